"""Imports openai without its thousands of typed models, which take most of that import's second and are never used."""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType

_DEFERRED = ("openai.types", "openai.types.responses", "openai.types.shared", "openai.types.shared_params")
"""The packages whose `__init__` imports every model in them, each after its parent."""
_OTHER_TRANSPORT = "httpcore2"
"""The SDK's aiohttp transport imports it, but uses it only if it is given no TLS context."""


def defer_typed_models() -> None:
    """Have those packages run their `__init__` only when one of its names is used. Call it before importing openai."""
    if "openai" in sys.modules or _DEFERRED[0] in sys.modules:
        return
    specs = {"openai": find_spec("openai")}
    for name in _DEFERRED:
        parent, _, attribute = name.rpartition(".")
        above = specs[parent]
        spec = specs[name] = above and PathFinder.find_spec(name, above.submodule_search_locations)
        if spec:
            sys.modules[name] = _deferred_package(spec)
            if parent in sys.modules:
                setattr(sys.modules[parent], attribute, sys.modules[name])
    if _OTHER_TRANSPORT not in sys.modules and (spec := find_spec(_OTHER_TRANSPORT)):
        sys.modules[_OTHER_TRANSPORT] = _deferred_package(spec)


def _deferred_package(spec: ModuleSpec) -> ModuleType:
    """Return a package whose modules can be imported one by one. LazyLoader would run it for the first of them."""
    package = module_from_spec(spec)

    def load(name: str) -> object:
        assert spec.loader
        del vars(package)["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load
    return package

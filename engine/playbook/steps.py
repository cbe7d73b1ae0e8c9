"""Compiles a pipeline's `steps`, and refuses a list by which anything could go out unchecked or unapproved."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from engine.base.errors import suggest
from engine.base.files import digest
from engine.kinds import Kind, Step, registered
from engine.playbook.compiled import Stage
from engine.playbook.scope import Scope
from engine.playbook.settings import Beside

K = TypeVar("K", bound=Kind)
_BESIDE = ("id", "when", "for")


def named_kind(entry: Any, family: type[K], scope: Scope, beside: Sequence[str] = ()) -> type[K] | None:
    """The kind of a list entry, which is a bare word or a mapping with the word as a key."""
    kinds, what = registered(family), family.__name__.lower()
    if not isinstance(entry, str | dict) or not entry:
        scope.fault(f"Write the {what} as a word, or as a word with options. {suggest('', kinds)}")
        return None
    words = [entry] if isinstance(entry, str) else [key for key in entry if key not in beside]
    word = next((word for word in words if word in kinds), None)
    if not words:
        scope.fault(f"The {what}'s word is missing. {suggest('', kinds)}")
    for other in words:
        if other == word:
            continue
        if word is None:
            message = f"Unknown {what} '{other}'. {suggest(other, kinds)}"
        elif other in kinds[word].model_fields or (
            kinds[word].nested and other in registered(kinds[word].nested or Kind)
        ):
            message = f"'{other}' is an option of '{word}'. Indent it further, so that it stands inside."
        elif other in kinds:
            message = f"'{other}' is a second {what}. Start it on a line of its own, with a dash."
        else:
            message = f"Unknown key '{other}'. {suggest(other, [*beside, *option_names(kinds[word])])}"
        scope.at(other).fault(message, at_key=True)
        if word is None:
            break
    return kinds[word] if word else None


def option_names(kind: type[Kind]) -> list[str]:
    own = [declared.alias or name for name, declared in kind.model_fields.items()]
    return [*own, *(registered(kind.nested) if kind.nested else ())]


def compile_steps(entries: Sequence[Any], platforms: Sequence[str | None], scope: Scope) -> list[Stage] | None:
    """None if a step is too faulty to be built."""
    stages: list[Stage] = []
    places: list[Scope] = []
    scopes = {platform: replace(scope, platform=platform) for platform in platforms}
    for index, entry in enumerate(entries):
        stage = _compile_step(entry, {platform: inside.at(index) for platform, inside in scopes.items()})
        if stage and any(stage.id == other.id for other in stages):
            scope.at(index).fault(f"'{stage.id}' stands twice. Give this step an id of its own: `id: {stage.id}_2`.")
        for platform, inside in scopes.items():
            scopes[platform] = _after(inside, stage.variants.get(platform) if stage else None)
        if stage:
            stages.append(stage)
            places.append(scope.at(index, stage.kind.kind))
    if len(stages) < len(entries):
        return None
    for index, stage in enumerate(stages):
        for message in _outward_faults(stage, stages[:index], stages[index + 1 :]) if stage.kind.outward else ():
            places[index].fault(message, at_key=True)
    if stages and stages[-1].kind.changes_record:
        message = f"'{stages[-1].id}' makes new items, and no step follows for them. Add one, such as crawl."
        places[-1].fault(message, at_key=True)
    return stages if all(len(stage.variants) == len(platforms) for stage in stages) else None


def _after(scope: Scope, step: Step | None) -> Scope:
    if step is None:
        return replace(scope, trusting=True)
    variables = dict(scope.variables) | ({"source": None} if step.changes_record else {})
    for name, inside in step.provides().items():
        known = variables.get(name, ())
        variables[name] = None if inside is None or known is None else {*known, *inside}
    return replace(scope, variables=variables, earlier=[*scope.earlier, step])


def _compile_step(entry: Any, scopes: Mapping[str | None, Scope]) -> Stage | None:
    scope = next(iter(scopes.values()))
    kind = named_kind(entry, Step, scope, _BESIDE)
    if kind is None:
        return None
    written = entry if isinstance(entry, dict) else {}
    beside = scope.build(Beside, {key: written[key] for key in _BESIDE if key in written}) or Beside.model_construct()
    for name in beside.for_.keys() - scopes.keys():
        message = f"The pipeline has no platform '{name}'. {suggest(name, filter(None, scopes))}"
        scope.at("for", name).fault(message, at_key=True)
    for name in kind.needs:
        if name not in scope.variables and not scope.trusting:
            scope.at(kind.kind).fault(f"'{kind.kind}' needs a step before it that makes the {name}.", at_key=True)
    variants, digests, parts = {}, {}, {}
    for platform, inside in scopes.items():
        options, inside = written.get(kind.kind), replace(inside.at(kind.kind), read_so_far=[])
        if platform and platform in beside.for_:
            options = _overridden(kind, options, beside.for_[platform])
            inside = replace(inside, place=replace(scope.place.at("for", platform), under=inside.place.path))
        if step := inside.build(kind, options):
            variants[platform], digests[platform] = step, digest([options, beside.when, inside.read_so_far])
            parts[platform] = _parts(_overridden(kind, options, {}), beside.when, inside)
    return Stage(beside.id or kind.kind, kind, beside.when, variants, digests, parts)


def _parts(options: dict[str, Any], when: str | None, scope: Scope) -> dict[str, str]:
    """Only fingerprints, since they are stored, and an option may hold a secret."""
    files = {path: mark for path, mark in scope.files.items() if mark and mark in scope.read_so_far}
    # A bundled file goes by the name that a copy in the workspace would have.
    names = {path: path.name if path.parent == scope.workspace.root else "/".join(path.parts[-2:]) for path in files}
    parts = {names[path]: mark for path, mark in files.items()}
    if models := [entry for entry in scope.read_so_far if entry not in files.values()]:
        parts["model"] = digest(models)
    return {name: mark[:12] for name, mark in (parts | _leaves(options | ({"when": when} if when else {}))).items()}


def _leaves(options: dict[str, Any], prefix: str = "") -> dict[str, str]:
    found: dict[str, str] = {}
    for key, value in options.items():
        found |= _leaves(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": digest([value])}
    return found


def _overridden(kind: type[Step], options: Any, own: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(options, dict):
        options = {kind.shorthand: options} if kind.shorthand and options is not None else {}
    if own.keys() & set(kind.alternatives):
        options = {key: value for key, value in options.items() if key not in kind.alternatives}
    return _merged(options, own)


def _merged(base: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    both = {key for key in base.keys() & over.keys() if isinstance(base[key], dict) and isinstance(over[key], dict)}
    return base | over | {key: _merged(base[key], over[key]) for key in both}


def _outward_faults(stage: Stage, before: Sequence[Stage], after: Sequence[Stage]) -> list[str]:
    word, faults = stage.kind.kind, []
    if after:
        faults.append(f"'{word}' must be the pipeline's last step. Move '{after[0].id}' up, or into another pipeline.")
    written = max((index for index, other in enumerate(before) if other.kind.changes_text), default=0)
    faults += [
        f"'{other.id}' stands before the text is written, so '{word}' would not wait for it. Move it after 'approve'."
        for other in before[:written]
        if other.kind.timing
    ]
    start = 0
    if "text" in stage.kind.needs:
        gates = [index for index, other in enumerate(before) if other.kind.gate]
        sure = [index for index in gates if not before[index].when]
        if not sure:
            faults.append(f"'{word}' needs a 'check' step before it{', without a when' if gates else ''}.")
        start = sure[0] if sure else 0
        for other in before[gates[0] :] if gates else ():
            if other.kind.changes_text or other.kind.changes_record:
                faults.append(
                    f"'{other.id}' changes the text after 'check', so '{word}' would send it unchecked. Move it up."
                )
    else:
        start = max((index for index, other in enumerate(before) if other.kind.changes_record), default=0)
    approvals = [other for other in before[start:] if other.kind.approval]
    if not any(not other.when for other in approvals):
        where = "after 'check' and before it" if "text" in stage.kind.needs else "before it"
        faults.append(f"'{word}' needs an 'approve' step {where}{', without a when' if approvals else ''}.")
    return faults

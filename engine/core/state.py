"""Typed state that an item carries beside its content, such as its approvals or its slot in the schedule.

Changing it makes no new revision, so it never makes a queue file or an open form stale.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import PlainSerializer, TypeAdapter

from engine.base.clock import stamp

Moment = Annotated[datetime, PlainSerializer(stamp)]
"""A time that is stored in UTC at a fixed width, so that SQL can compare it as text."""


@dataclass(frozen=True)
class State:
    """One part of an item's state. A subclass is a frozen dataclass whose fields all have defaults.

    An instance with only its defaults means that nothing is recorded, and is not stored.
    """

    key: ClassVar[str]
    """The name under which it is stored. No other type may have it, and it must not change once it is released."""


S = TypeVar("S", bound=State)
T = TypeVar("T")
_adapters: dict[type, TypeAdapter[Any]] = {}
_defaults: dict[type, Any] = {}


class ItemState:
    """All the state of one item, by type. It is immutable, and decodes or encodes a part only when that is needed."""

    __slots__ = ("_decoded", "_encoded", "_not_encoded")

    def __init__(self, stored: Mapping[str, object] | None = None) -> None:
        self._encoded: Mapping[str, object] = stored or {}
        self._decoded: dict[type, Any] = {}
        self._not_encoded: dict[type[State], State] = {}

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, ItemState) and self.stored == other.stored)

    def __repr__(self) -> str:
        return f"ItemState({self.stored})"

    @property
    def stored(self) -> Mapping[str, object]:
        """The state as JSON values."""
        if self._not_encoded:
            encoded = dict(self._encoded)
            for kind, part in self._not_encoded.items():
                encoded[part.key] = adapter_for(kind).dump_python(part, mode="json", exclude_defaults=True)
            self._encoded, self._not_encoded = {key: value for key, value in encoded.items() if value}, {}
        return self._encoded

    def get(self, kind: type[S]) -> S:
        """Return the part of this type, with its defaults if nothing is recorded."""
        if kind not in self._decoded:
            stored = self._encoded.get(kind.key)
            self._decoded[kind] = _defaults_of(kind) if stored is None else adapter_for(kind).validate_python(stored)
        found: S = self._decoded[kind]
        return found

    def with_parts(self, parts: Iterable[State]) -> "ItemState":
        """Return the state in which these parts replace those of their types."""
        different: dict[type[State], State] = {}
        for part in parts:
            present = self.get(kind := type(part))
            if part is not present and part != present:
                different[kind] = part
            elif kind in different:
                del different[kind]
        if not different:
            return self
        result = ItemState(self._encoded)
        result._decoded, result._not_encoded = self._decoded | different, self._not_encoded | different
        return result


def _defaults_of(kind: type[S]) -> S:
    if kind not in _defaults:
        _defaults[kind] = kind()
    found: S = _defaults[kind]
    return found


def adapter_for(kind: type[T]) -> TypeAdapter[T]:
    """Return what converts a type to JSON values and back. Making one is slow, so each is kept."""
    if kind not in _adapters:
        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind]

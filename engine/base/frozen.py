"""Copies of frozen dataclasses, for the paths that make dozens an item."""

from typing import Any, TypeVar

T = TypeVar("T")


def changed(value: T, /, **fields: Any) -> T:
    """`dataclasses.replace` at a tenth of the cost, for classes without slots or cached values."""
    copy = object.__new__(type(value))
    copy.__dict__.update(value.__dict__, **fields)
    if len(copy.__dict__) != len(value.__dict__):
        raise TypeError(f"{type(value).__name__} lacks one of {sorted(fields)}")
    return copy

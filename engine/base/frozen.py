"""Copies frozen dataclasses quickly. Use `dataclasses.replace` everywhere but on the path that each item takes."""

from typing import TypeVar

T = TypeVar("T")
# An instance gets a new `__dict__`. Filling its own would keep Python 3.11 from optimising reads of its attributes.
_new, _set = object.__new__, object.__setattr__


def fast_replace(value: T, /, **fields: object) -> T:
    """Do what `dataclasses.replace` does, for a class without slots or cached properties. It skips `__post_init__`.

    An item has 26 fields and is copied several times in each step. This saves about 6% of a post's CPU time.
    """
    before = value.__dict__
    after = {**before, **fields}
    if len(after) != len(before):
        raise TypeError(f"{type(value).__name__} lacks one of {sorted(fields)}")
    copy = _new(type(value))
    _set(copy, "__dict__", after)
    return copy


def fast_create(kind: type[T], /, **fields: object) -> T:
    """Make an instance of such a class from all its fields. Its own `__init__` sets them one by one, which is slow."""
    made = _new(kind)
    _set(made, "__dict__", fields)
    return made

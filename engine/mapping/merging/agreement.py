"""Tells whether two names or values say the same, although two pages word them differently."""

import re

from engine.mapping.field_state import TITLE_FIELDS
from engine.mapping.fields import Field
from engine.mapping.resolved_field import ResolvedField
from engine.text.words import fold

_WORD = re.compile(r"[^\W_]+")
_ABBREVIATION = re.compile(r"\b[^\W\d_]{2,4}\.(?=[ -]+\w)")
_ORDINAL = re.compile(r"\d+|[ivx]{1,4}|[a-z]")
_URL_NOISE = re.compile(r"^\w+://(www\.)?|/+$")


def word_set(text: str) -> frozenset[str]:
    """Return the words and numbers of a text, in a form that ignores case and the spelling of umlauts."""
    return frozenset(map(fold, _WORD.findall(text)))


def ordinals(words: frozenset[str]) -> set[str]:
    """Return the numbers and single letters, which tell "Kompass II" from "Kompass"."""
    return {word for word in words if _ORDINAL.fullmatch(word)}


def is_same_name(one: str, other: str) -> bool:
    """Return True if the names are equal, or one only adds words to the other."""
    shorter, longer = sorted((word_set(one), word_set(other)), key=len)
    return shorter == longer or (bool(shorter) and shorter < longer and not ordinals(longer - shorter))


def is_comparable(field: Field) -> bool:
    """Return False for what the model words by itself, which differs from page to page in any case."""
    return not field.composed or bool(field.choices) or field.type == "boolean"


def plain_entries(resolved: ResolvedField) -> list[str]:
    """Return a value's entries in a form that is equal for different spellings."""
    if resolved.type == "url":
        return [_URL_NOISE.sub("", str(resolved.value).lower())]
    if resolved.type in ("integer", "number"):
        return [str(float(resolved.value))]
    if resolved.type not in ("text", "list"):
        return [str(resolved.value).lower()]
    return [plain_text(name) for name in resolved.names]


def plain_text(text: str) -> str:
    """Return a text in a form that is equal for different spellings."""
    if any(map(str.isdigit, text)):
        return " ".join(map(fold, _WORD.findall(text)))
    # A person is named with or without degrees, and with either name first.
    return " ".join(sorted(word_set(_ABBREVIATION.sub("", text))))


def agrees(name: str, shown: ResolvedField, other: ResolvedField) -> bool:
    """Return True if the other page's value says nothing against the one that is shown, and adds no entry to it."""
    if shown.value == other.value:
        return True
    if shown.type == "date":
        return bool(shown.value.startswith(other.value) or other.value.startswith(shown.value))
    if name in TITLE_FIELDS and shown.type == "text":
        return is_same_name(shown.value, other.value)
    known = set(plain_entries(shown))
    entries = zip(other.names, plain_entries(other), strict=True)
    return all(plain in known or other.linked.get(entry) in shown.entities for entry, plain in entries)

"""Compares a model's wording of a value with a page's, and tells an ordinary value from an unusual one."""

import re
import unicodedata
from functools import lru_cache

from engine.base.lists import entries_of
from engine.mapping.field_state import FieldValue
from engine.mapping.fields import Field

WORD = re.compile(r"[^\W\d_]+|\d+")
_CONJUNCTIONS = frozenset(("und", "and", "sowie"))
_PLACEHOLDER = re.compile(
    r"(?i)\W*(?:k\.? ?a|n\W?a|n\. ?n|tb[acd]|none|null|unknown|unbekannt|entfällt|folgt|(?:noch )?offen|keine?"
    r"|keine angaben?|(?:noch )?nicht \w+|not (?:yet )?(?:available|specified|applicable|known|given))?\W*"
)
_MARKS = {
    "(": re.compile(r"[()\[\]]"),
    ",": re.compile(r"[,;|/·•]"),
    ":": re.compile(r":\s|\s[–—-]\s"),
    "@": re.compile(r"@|://"),
}


@lru_cache(maxsize=2048)
def words_of(text: str) -> tuple[str, ...]:
    words = WORD.findall(unicodedata.normalize("NFKC", text).casefold().replace("'", "").replace("’", ""))
    return tuple(word for word in words if word not in _CONJUNCTIONS)


def are_same(one: FieldValue, other: FieldValue, field: Field) -> bool:
    """Return True if two values differ at most in case, punctuation and the order of words or entries."""
    if one == other or one is None or other is None:
        return bool(one == other)
    if field.type == "list":
        return sorted(map(_sorted_words, entries_of(one))) == sorted(map(_sorted_words, entries_of(other)))
    if field.type == "text":
        return _letters(one) == _letters(other) or _sorted_words(one) == _sorted_words(other)
    return field.type in ("url", "email") and _address(one) == _address(other)


def overlap(one: FieldValue, other: FieldValue) -> bool:
    """Return True if one value is a part of the other, as when it was cut at the wrong point."""
    if one is None or other is None or isinstance(one, int | float):
        return False
    return is_part(one, other) or is_part(other, one)


def is_part(part: FieldValue, whole: FieldValue) -> bool:
    """Return True if a text or list has no word that the other lacks."""
    first, second = ({word for entry in entries_of(value) for word in words_of(entry)} for value in (part, whole))
    return first <= second


def is_placeholder(text: str) -> bool:
    """Return True for what a page writes where it has no value, such as a dash."""
    return bool(_PLACEHOLDER.fullmatch(text))


def marks_of(value: FieldValue, field: Field) -> set[str]:
    """Return the traits of a text's form. One that no confirmed value had may be a sign of more than the value."""
    if field.type not in ("text", "list"):
        return set()
    marks = set()
    for entry in value if field.type == "list" else [value]:
        marks.add("a" * any(map(str.isalpha, entry)) + "1" * any(map(str.isdigit, entry)))
        marks |= {mark for mark, pattern in _MARKS.items() if pattern.search(entry)}
    return marks


def length_of(value: FieldValue) -> int:
    return max((len(entry) for entry in entries_of(value) if isinstance(entry, str)), default=0)


def _letters(text: str) -> str:
    return "".join(words_of(text))


def _sorted_words(text: str) -> list[str]:
    """Return the words in an order that ignores theirs. Numbers keep their order, since 5/11 is not 11/5."""
    words = words_of(text)
    return sorted(word for word in words if not word.isdigit()) + [word for word in words if word.isdigit()]


def _address(text: str) -> str:
    return text.casefold().partition("://")[2 if "://" in text else 0].rstrip("/")

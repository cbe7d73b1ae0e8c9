"""Turns what a model, a page or a person gave into a value of a field's type."""

import math
import re
import unicodedata
from typing import Any
from urllib.parse import unquote

from engine.mapping import spelling
from engine.mapping.fields import Field

EMAIL = re.compile(r"(?<![\w.+'-])\w[\w.+'-]*@[\w-]+(?:\.[\w-]+)+")
URL = re.compile(r"""(?:https?://|www\.)(?:[^\s<>"()\[\]]|\([^\s()]*\))+(?<![.,;:!?'*“”«»])""", re.IGNORECASE)
_DISGUISE = re.compile(r" ?[(\[{] ?(?:(?P<at>at|ät|@)|dot|punkt) ?[)\]}] ?", re.IGNORECASE)
_FILE = re.compile(r"https?://\S+/[^:]*\.\w{3,4}", re.IGNORECASE)
MAX_LENGTH = 10_000
_BOOLEANS = {"true": True, "yes": True, "ja": True, "false": False, "no": False, "nein": False}
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff\ufffe\uffff]")


class Unusable(ValueError):
    """The message says what the value should have been."""


def tidy(text: str) -> str:
    """One line, without invisible characters."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def emails(text: str) -> list[str]:
    """Also those that are written as ada(at)talheim[dot]example."""
    return EMAIL.findall(_DISGUISE.sub(lambda found: "@" if found["at"] else ".", text))


def typed(given: Any, field: Field) -> Any:
    """None for an empty one. Text that holds one number, date or address gives that. Raises Unusable."""
    if given is None or given == [] or (isinstance(given, str) and not tidy(given)):
        return None
    if field.type == "list":
        entries = [_text(entry) for entry in (given if isinstance(given, list) else [given]) if entry is not None]
        chosen = (_choice(entry, field) if field.choices else entry for entry in entries if entry)
        return list(dict.fromkeys(chosen)) or None
    if field.type in ("integer", "number"):
        return _number(given, whole=field.type == "integer")
    text = _text(given)
    match field.type:
        case "boolean":
            if text.lower() not in _BOOLEANS:
                raise Unusable(f"'{text[:80]}' is neither true nor false")
            return _BOOLEANS[text.lower()]
        case "date":
            return _only([one for found in spelling.dates(text) for one in found.meanings], text, "date (2027-05-11)")
        case "email":
            return _only(emails(unquote(text)), text, "e-mail address")
        case "url":
            text = text.replace(" ", "%20") if _FILE.fullmatch(text) else text
            url = _only(URL.findall(text), text, "address that starts with https:// or http://")
            return f"https://{url}" if url.lower().startswith("www.") else url
        case "choice":
            return _choice(text, field)
    return text


def _text(given: Any) -> str:
    if isinstance(given, list | dict):
        raise Unusable("a single value is needed, not several")
    if len(text := tidy(str(given))) > MAX_LENGTH:
        raise Unusable(f"it is longer than {MAX_LENGTH:,} characters")
    return text


def _number(given: Any, *, whole: bool) -> int | float:
    if isinstance(given, bool) or not isinstance(given, int | float):
        text = _text(given)
        # In a sentence, "einer" or "one" is seldom a number.
        worded = (one for one in spelling.numbers(text) if one.meanings != (1,) or " " not in text)
        found = spelling.numbers(text, whole=whole, words=False) or worded
        given = _only([one for number in found for one in number.meanings], text, "number")
    if abs(given) >= 2**63 or math.isnan(given):
        raise Unusable("the number is out of range")
    if whole and given != int(given):
        raise Unusable(f"{given} is not a whole number")
    return int(given) if given == int(given) else float(given)


def _choice(text: str, field: Field) -> str:
    for choice in field.choices:
        if choice.casefold() == text.casefold():
            return choice
    raise Unusable(f"'{text[:80]}' is not one of {', '.join(field.choices)}")


def _only(found: list[Any], text: str, what: str) -> Any:
    if not found:
        raise Unusable(f"'{text[:80]}' is no {what}")
    if len(meant := list(dict.fromkeys(found))) > 1:
        first, second = (f"{one:.15g}" if isinstance(one, float) else one for one in meant[:2])
        raise Unusable(f"'{text[:80]}' can mean {first} or {second}")
    return found[0]

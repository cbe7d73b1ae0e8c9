"""The numbers and addresses in a text that its sources do not have, however either spells them."""

import re
from collections.abc import Iterator
from contextlib import suppress

from engine.base.cells import readings
from engine.checks.passages import URL, address

_ENDINGS = "de|at|ch|eu|com|org|net|info|io|shop|example"
_ADDRESS = re.compile(
    rf"(?i:{URL.pattern})|(?<![\w.@+-])(?:[\w.+-]+@[\w-]+(?:\.[\w-]+)+"
    rf"|(?:www(?:\.[\w-]+)+|(?:[\w-]+\.)+(?:{_ENDINGS})\b)(?:/[\w/.%?=&#-]*[\w/])?)"
)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_GROUPED = re.compile(r"(?<!\d)\d+(?:[ \u00a0\u202f'’/-]\d+)+")
_NO_CLAIM = re.compile("(?<!\\w)@[\\w.]+|\\d\ufe0f?\u20e3")
_LIST_MARK = re.compile(r"^\W{0,3}(\d{1,2})([.)]) ", re.MULTILINE)
_DATE_OR_TIME = re.compile(r"\d\d?\.\d\d?(?:\.(?!$)| ?(?:Uhr|h\b))")
_CENTURY = re.compile(r"(?:\.|st|nd|rd|th)[ -](?:Jahrhundert|Jh\b|century)")


def unknown_addresses(text: str, known: str) -> Iterator[str]:
    given = {address(found) for found in _ADDRESS.findall(known)}
    given |= {re.split("[/?#]", one)[0] for one in given}
    return (found for found in _ADDRESS.findall(text) if address(found) not in given)


def unknown_numbers(text: str, known: str) -> Iterator[str]:
    known = _ADDRESS.sub(" ", known)
    given = {value for found in _NUMBER.findall(known) for value in _values(found) or _parts(found)}
    given |= {value for found in _DATE_OR_TIME.findall(known) for value in _parts(found)}
    given |= {value for found in _GROUPED.findall(known) if (value := _joined(found))}
    text = _without_list_marks(_NO_CLAIM.sub(" ", _ADDRESS.sub(" ", text)))
    text = _GROUPED.sub(lambda found: " " if _joined(found[0]) in given else found[0], text).replace(":00", "")
    for found in _NUMBER.finditer(text):
        values = _values(found[0])
        in_parts = not values or _DATE_OR_TIME.match(text, found.start())
        if given.intersection(values) or (in_parts and given.issuperset(_parts(found[0]))):
            continue
        is_century = values and _CENTURY.match(text, found.end())
        if not (is_century and any(year // 100 + 1 == values[0] for year in given if year >= 100)):
            yield found[0]


def _values(number: str) -> list[float]:
    """12,50 and 12.5 are one number, and 1.234 can be two."""
    with suppress(ValueError):
        return readings(number)
    return []


def _parts(number: str) -> list[float]:
    """Of a date such as 11.05.2027, or a time such as 19.00."""
    return [float(part) for part in re.findall(r"\d+", number) if part != "00"]


def _joined(groups: str) -> float | None:
    """An ISBN, a telephone number or 10 000, without its separators."""
    digits = re.sub(r"\D", "", groups)
    return float(digits) if len(digits) > 4 or re.fullmatch(r"\d\D\d{3}", groups) else None


def _without_list_marks(text: str) -> str:
    """`2. ` counts a list only where the lines count up from 1; `1. Auflage` alone is a claim."""
    marks = _LIST_MARK.findall(text)
    counts_up = [int(number) for number, _ in marks] == list(range(1, len(marks) + 1))
    return _LIST_MARK.sub("", text) if counts_up and marks != [("1", ".")] else text

"""Numbers and dates as German and English write them."""

import re
from datetime import date
from typing import NamedTuple

from engine.base.cells import readings

_SCALES = {
    r"tsd|tausend|thousand|teur|t(?=€)|k(?= ?(?:€|eur))": 1e3,
    r"mio|mill?(?=\.)|million(?:en|s)?|m(?= ?(?:€|eur))": 1e6,
    r"mrd|milliarden?|billions?|bn": 1e9,
}
SCALE = rf"(?:{'|'.join(_SCALES)})\b"
_COUNTS = [
    "null|zero", "ein|eine[mnrs]?|eins|one", "zwei|two", "drei|three", "vier|four", "fünf|five", "sechs|six",
    "sieben|seven", "acht|eight", "neun|nine", "zehn|ten", "elf|eleven", "zwölf|twelve", "dreizehn|thirteen",
    "vierzehn|fourteen", "fünfzehn|fifteen", "sechzehn|sixteen", "siebzehn|seventeen", "achtzehn|eighteen",
    "neunzehn|nineteen", "zwanzig|twenty",
]  # fmt: skip
DIGITS = r"(?:(?<![\d.,])[1-9]\d{0,2}(?:[ '\u00a0\u202f]\d{3})+(?!\d)|\d+)(?:[.,]\d+)*"
_NUMBER = re.compile(
    rf"(?:(?P<minus>(?<![^\s(:])[-−])?(?P<digits>{DIGITS})|\b(?P<word>{'|'.join(_COUNTS)})\b)(?: ?(?P<scale>{SCALE}))?",
    re.IGNORECASE,
)

MONTHS = {
    "de": ["Januar", "Februar", "März", "April", "Mai", "Juni",
           "Juli", "August", "September", "Oktober", "November", "Dezember"],
    "en": ["January", "February", "March", "April", "May", "June",
           "July", "August", "September", "October", "November", "December"],
}  # fmt: skip
_MONTH_NUMBERS = {
    spelling.lower(): number
    for names in MONTHS.values()
    for number, name in enumerate(names, 1)
    for spelling in (name, name[:3])
} | {"jänner": 1, "maerz": 3, "mrz": 3, "sept": 9}
_DAY, _YEAR = r"(?P<day>\d{1,2})", r"(?P<year>[12]\d{3})"
_MONTH, _NAME = r"(?P<month>\d{1,2})", rf"(?P<month>{'|'.join(_MONTH_NUMBERS)})\b\.?"
_NTH, _UNTIL = r"(?:\.|st|nd|rd|th)?", r" ?(?:[-–—]|bis(?: zum)?|to|und|and) ?"
_FORMS = (
    rf"{_YEAR}[-/]{_MONTH}[-/]{_DAY}",
    # The first day of a range takes what it lacks from the last.
    rf"{_DAY}\. ?{_MONTH}\.(?={_UNTIL}\d{{1,2}}\. ?\d{{1,2}}\. ?{_YEAR})",
    rf"{_DAY}\.(?={_UNTIL}\d{{1,2}}\. ?{_MONTH}\. ?{_YEAR})",
    rf"{_DAY}{_NTH}(?={_UNTIL}\d{{1,2}}{_NTH} ?{_NAME} {_YEAR})",
    rf"{_DAY}{_NTH} ?{_NAME}(?={_UNTIL}\d{{1,2}}{_NTH} ?\w+\.? {_YEAR})",
    rf"{_DAY}\. ?{_MONTH}\. ?{_YEAR}",
    r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
    rf"(?P<either>\d{{1,2}})[/-](?P<other>\d{{1,2}})[/-]{_YEAR}",
    rf"{_DAY}{_NTH}(?: of)?[ -]?{_NAME},?[ -]{_YEAR}",
    rf"{_NAME} {_DAY}{_NTH},? {_YEAR}",
    rf"{_NAME},? {_YEAR}",
    rf"{_MONTH}[/.]{_YEAR}",
    rf"{_YEAR}-(?P<month>\d\d)",
    _YEAR,
)


class Spelled(NamedTuple):
    """A number or date in a text."""

    start: int
    end: int
    meanings: tuple[float | str, ...]
    """Two for the likes of 1.234 and 05/11/2027."""


def numbers(text: str, *, whole: bool = False, words: bool = True) -> list[Spelled]:
    """With `whole`, 1.234 is taken for what it must be to be a whole number."""
    found = []
    for match in _NUMBER.finditer(text):
        scale = next((size for word, size in _SCALES.items() if re.match(word, _rest(match), re.IGNORECASE)), 1)
        if match["word"]:
            counts = enumerate(_COUNTS if words else ())
            meant = [float(count) for count, word in counts if re.fullmatch(word, match["word"].lower())]
        else:
            meant = readings(match["digits"])
        if len(meant) == 2 and match["scale"]:
            meant = meant[:1]
        elif len(meant) == 2 and (whole or match["digits"].endswith("00")):
            meant = meant[1:]
        sign = -1 if match["minus"] else 1
        if meant:
            found.append(Spelled(*match.span(), tuple(round(sign * one * scale, 9) for one in meant)))
    return found


def _rest(match: re.Match[str]) -> str:
    return match.string[match.start("scale") :] if match["scale"] else ""


def dates(text: str) -> list[Spelled]:
    """Each as ISO text that is as exact as the spelling: a day, a month or a year."""
    found: list[Spelled] = []
    for form in _FORMS:
        for match in re.finditer(rf"(?<![^\W_])(?<!\d[.,]){form}(?!\d|[.,]\d)", text, re.IGNORECASE):
            taken = any(other.start < match.end() and match.start() < other.end for other in found)
            if not taken and (meant := _meanings(match.groupdict())):
                found.append(Spelled(*match.span(), meant))
    return sorted(found)


def _meanings(parts: dict[str, str]) -> tuple[str, ...]:
    year = int(parts["year"])
    year += 0 if year > 99 else 2000 if year < 70 else 1900
    if "either" in parts:
        orders = [(parts["either"], parts["other"]), (parts["other"], parts["either"])]
    else:
        orders = [(parts.get("month", ""), parts.get("day", ""))]
    meant = []
    for month, day in orders:
        try:
            moment = date(year, _MONTH_NUMBERS.get(month.lower()) or int(month or 1), int(day or 1))
        except ValueError:
            continue
        meant.append(moment.isoformat()[: 10 if day else 7 if month else 4])
    return tuple(dict.fromkeys(meant))


def written(value: object, type: str, language: str) -> str:
    """A value as readers of German, or else of English, expect it."""
    german = language.split("-")[0] == "de"
    if isinstance(value, list):
        return ", ".join(map(str, value))
    if isinstance(value, bool):
        return (("no", "yes"), ("nein", "ja"))[german][value]
    if isinstance(value, int | float):
        grouped = f"{value:,}" if abs(value) >= 10_000 else str(value)  # A year takes no separator.
        return grouped.translate(str.maketrans(",.", ".,")) if german else grouped
    if type == "date" and isinstance(value, str) and language.split("-")[0] in MONTHS:
        year, month, day = [*value.split("-"), "", ""][:3]
        name = month and MONTHS["de" if german else "en"][int(month) - 1]
        return f"{day.lstrip('0')}{'.' if german and day else ''} {name} {year}".strip()
    return "" if value is None else str(value)

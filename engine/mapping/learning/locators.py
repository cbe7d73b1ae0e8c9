"""A locator reads a field's value from a page. This module applies one, and finds those that give a known value."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import NamedTuple
from urllib.parse import urljoin

from engine.base.files import digest
from engine.base.lists import entries_of
from engine.mapping.field_state import FieldValue
from engine.mapping.fields import Field
from engine.mapping.learning.comparing import WORD, are_same, is_placeholder, words_of
from engine.mapping.learning.outline import Outline, trimmed
from engine.mapping.learning.places import Place, Spot, described_places, places_of, spots_at
from engine.mapping.values import to_field_type
from engine.text.dates import WrittenDate, find_dates
from engine.text.numbers import Number, find_numbers

ALL = -1
_FIGURE_TYPES = ("integer", "number", "date")
_SEPARATORS = {",": re.compile(r"\s*[,;|·•]\s+| (?:und|and|&|/) "), ";": re.compile(r"\s*[;|·•]\s*")}
_TOKEN = re.compile(r"[^\W\d]+|[^\w\s]")
_MAX_QUOTE_LENGTH = 300
_MAX_LINES, _MAX_SPOTS, _MAX_LINE_WITH_A_FIGURE = 12, 30, 400


@dataclass(frozen=True)
class Locator:
    place: Place
    index: int = 0
    """Which of the place's spots it takes, or ALL."""
    count: int = 0
    """How many spots the place must have, or 0 for any number. Only the first spot does not move with that number."""
    before: str = ""
    after: str = ""
    """What stands directly around the value in its spot. Where one is empty, the value reaches to the spot's edge."""
    separator: str = ""
    """For a list: how a spot is split into entries."""
    precision: int = 0
    """For a date: how many characters of its ISO form count, or 0 for all."""
    takes_link: bool = False

    @cached_property
    def id(self) -> str:
        return _id_of(self)

    @cached_property
    def cut(self) -> tuple[object, ...]:
        """What decides the value, given the texts."""
        return self.index == ALL, self.before, self.after, self.separator, self.precision, self.takes_link


@lru_cache(maxsize=4096)
def _id_of(locator: Locator) -> str:
    """A set's locators are read from the database again after each audit."""
    return digest(repr(locator))[:8]


class Reading(NamedTuple):
    value: FieldValue
    spots: Sequence[Spot]


class FieldReader:
    """Applies locators for one field to one page."""

    def __init__(self, page: Outline, url: str, field: Field, language: str) -> None:
        self._page, self._url, self.field, self._language = page, url, field, language
        self._spots: dict[Place, list[Spot]] = {}
        self._readings: dict[str, Reading | None] = {}
        self._values: dict[tuple[object, ...], FieldValue] = {}
        self._figures: dict[str, Sequence[Number | WrittenDate]] = {}

    def read(self, locator: Locator) -> Reading | None:
        """Return the locator's value, or None if the page has nothing there that is clearly one."""
        if locator.id not in self._readings:
            try:
                self._readings[locator.id] = self._read(locator)
            except ValueError:  # It is no value of the field's type, or a malformed link.
                self._readings[locator.id] = None
        return self._readings[locator.id]

    def quotes(self, reading: Reading) -> list[str]:
        """Return passages that show a value, the most telling first."""
        of_spots = (spot.quotes(self._page) for spot in reading.spots)
        *longer, bare = ("\n".join(dict.fromkeys(passages)) for passages in zip(*of_spots, strict=True))
        return [*dict.fromkeys([*(quote for quote in longer if len(quote) <= _MAX_QUOTE_LENGTH), bare])]

    def locators_of(self, value: FieldValue) -> list[Locator]:
        """Return every locator that gives this value on this page."""
        if value is None:
            return []
        lines = islice(filter(lambda line: self._may_hold(line, value), self._lines), _MAX_LINES)
        places = [place for line in lines for text in line[:_MAX_SPOTS] for place in places_of(text, self._page)]
        locators = (
            one for place in dict.fromkeys([*places, *described_places(self._page)]) for one in self._at(place, value)
        )
        readings = ((locator, self.read(locator)) for locator in dict.fromkeys(locators))
        return [locator for locator, reading in readings if reading and are_same(reading.value, value, self.field)]

    def spots_at(self, place: Place) -> list[Spot]:
        if (spots := self._spots.get(place)) is None:
            spots = self._spots[place] = spots_at(place, self._page)
        return spots

    @cached_property
    def _lines(self) -> list[range]:
        return self._page.lines(range(len(self._page.texts)))

    def _read(self, locator: Locator) -> Reading | None:
        spots = self.spots_at(locator.place)
        if not spots or locator.count not in (0, len(spots)):
            return None
        if locator.index != ALL:
            spots = [spots[locator.index]]
        # Most locators of a field reach the same text in different ways.
        key = (locator.cut, *[spot.text for spot in spots])
        if key not in self._values or locator.takes_link:
            is_whole = locator.index == ALL
            self._values[key] = self._all_of(spots, locator) if is_whole else self._value_in(spots[0], locator)
        return None if (value := self._values[key]) is None else Reading(value, spots)

    def _all_of(self, spots: Sequence[Spot], locator: Locator) -> FieldValue:
        separator = _SEPARATORS.get(locator.separator)
        pieces = (piece for spot in spots for piece in (separator.split(spot.text) if separator else [spot.text]))
        entries = [trimmed(piece) for piece in pieces if not is_placeholder(piece)]
        return to_field_type(entries if self.field.type == "list" else ", ".join(entries), self.field)

    def _value_in(self, spot: Spot, locator: Locator) -> FieldValue:
        if self.field.type in _FIGURE_TYPES:
            matching = [
                one for one, *around in self._figures_in(spot.text) if around == [locator.before, locator.after]
            ]
            if len(matching) != 1 or len(meanings := matching[0].meanings) != 1:
                return None
            value = meanings[0]
            return value[: locator.precision or None] if isinstance(value, str) else to_field_type(value, self.field)
        if locator.takes_link:
            return to_field_type(self._address(link), self.field) if (link := spot.link(self._page)) else None
        text = _between(spot.text, locator.before, locator.after)
        return None if is_placeholder(text) else to_field_type(text, self.field)

    def _address(self, link: str) -> str:
        return (
            link.partition(":")[2].partition("?")[0] if link.lower().startswith("mailto:") else urljoin(self._url, link)
        )

    def _figures_in(self, text: str) -> Iterator[tuple[Number | WrittenDate, str, str]]:
        """Yield each number or date of a text, with the word before it and the two after it."""
        if text not in self._figures:
            if len(text) > _MAX_LINE_WITH_A_FIGURE or not any(map(str.isdigit, text)):
                self._figures[text] = ()
            elif self.field.type == "date":
                self._figures[text] = find_dates(text, language=self._language)
            else:
                whole = self.field.type == "integer"
                self._figures[text] = find_numbers(text, whole=whole, words=False, language=self._language)
        figures, masked = self._figures[text], text
        for one in figures:
            masked = masked[: one.start] + "#".ljust(one.end - one.start) + masked[one.end :]
        for one in figures:
            before, after = _TOKEN.findall(masked[: one.start])[-1:], _TOKEN.findall(masked[one.end :])[:2]
            yield one, " ".join(before).casefold(), " ".join(after).casefold()

    def _may_hold(self, line: range, value: FieldValue) -> bool:
        text = self._page.joined(line)
        if self.field.type in _FIGURE_TYPES:
            return any(_means(figure, value) for figure, _, _ in self._figures_in(text))
        if self.field.type in ("url", "email"):
            links = (self._page.links.get(self._page.element_of[number], "") for number in line)
            text = " ".join([text, *links]).casefold()
            return str(value).casefold().rstrip("/").rpartition("/")[2] in text
        # A value may run over several lines, and is then found by its beginning.
        wanted = words_of(entries_of(value)[0])[:2]
        return bool(wanted) and max(wanted, key=len) in text.casefold() and {*wanted} <= {*words_of(text)}

    def _at(self, place: Place, value: FieldValue) -> Iterator[Locator]:
        """Yield the locators at a place that might give the value."""
        spots = self.spots_at(place)
        if self.field.type in ("list", "text") and len(spots) <= _MAX_SPOTS:
            separators = ["", *_SEPARATORS] if self.field.type == "list" else [""]
            yield from (Locator(place, ALL, separator=separator) for separator in separators)
        for index, spot in enumerate(spots[:_MAX_SPOTS] if self.field.type != "list" else ()):
            whole = Locator(place, index, len(spots) if index else 0)
            if self.field.type in _FIGURE_TYPES:
                for figure, before, after in self._figures_in(spot.text):
                    if _means(figure, value):
                        precision = 0 if value in figure.meanings else len(value)
                        yield replace(whole, before=before, after=after, precision=precision)
            elif self.field.type == "text":
                yield whole
                yield from (replace(whole, before=before, after=after) for before, after in _cuts(spot.text, value))
            else:
                yield from (whole, replace(whole, takes_link=True))


def _means(figure: Number | WrittenDate, value: FieldValue) -> bool:
    return any(one.startswith(value) if isinstance(one, str) else one == value for one in figure.meanings)


def _between(text: str, before: str, after: str) -> str:
    """Return the text between two delimiters. It is empty unless each occurs exactly once."""
    for delimiter, side in ((before, 1), (after, 0)):
        if delimiter:
            pieces = _pattern_of(delimiter).split(text)
            text = pieces[side] if len(pieces) == 2 else ""
    return trimmed(text)


@lru_cache(maxsize=1024)
def _pattern_of(delimiter: str) -> re.Pattern[str]:
    return re.compile(r"\b" * delimiter[0].isalnum() + re.escape(delimiter) + r"\b" * delimiter[-1].isalnum())


def _cuts(text: str, value: str) -> Iterator[tuple[str, str]]:
    """Yield pairs of delimiters around a value that is a part of a text: punctuation alone, and with the next word."""
    words = WORD.findall(value)
    if not words or words[0].casefold() not in text.casefold():
        return
    if not (found := re.search(r"(?i)(?<!\w)" + r"[\W_]*".join(map(re.escape, words)) + r"(?!\w)", text)):
        return
    head, tail = text[: found.start()][-60:], text[found.end() :]
    tail = tail.removeprefix(value[value.rindex(words[-1]) + len(words[-1]) :])
    befores = _matches(head, r"\s?[^\w\s]\s*$", r"[^\W\d]+\W*$") if WORD.search(head) else [""]
    afters = _matches(tail, r"^\s*[^\w\s]\s?", r"^\W*[^\W\d]+") if WORD.search(tail) else [""]
    yield from product(befores, afters)


def _matches(text: str, *patterns: str) -> list[str]:
    return [found[0] for pattern in patterns if (found := re.search(pattern, text))]

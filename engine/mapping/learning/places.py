"""Names a place on a page in ways that also hold on other pages: by its label, its elements, or its structured data."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from engine.mapping.learning.outline import NO_PARENT, Outline, label_key, trimmed

_LABEL_TAGS = frozenset(("dt", "th", "label", "b", "strong"))
_HEADING = re.compile(r"h[1-6]")
_MAX_TEXTS_IN_A_VALUE, _MAX_LINES_IN_A_VALUE, _MAX_ANCESTORS, _MAX_DISTANCE = 40, 3, 3, 8


class Kind(StrEnum):
    LABEL = "label"
    """Beside a text that the page marks as a label, as with a colon or in a table's head."""
    NEIGHBOUR = "neighbour"
    """After a heading, or after a word on the same line."""
    STRUCTURE = "structure"
    JSON_LD = "jsonld"
    META = "meta"


KIND_ORDER = {kind: position for position, kind in enumerate(Kind)}
"""The kinds from the most to the least telling."""


class Extent(StrEnum):
    TEXT = "text"
    """One text node."""
    LINE = "line"
    """From a text to the end of its line."""
    ELEMENT = "element"
    """All the text of an element."""
    LINES = "lines"
    """Each line of an element by itself."""


@dataclass(frozen=True)
class Place:
    kind: Kind
    address: str
    """The label, the path of elements, the path in the JSON-LD, or the meta tag's name."""
    extent: Extent = Extent.TEXT
    route: str = ""
    """The way from a label to its value. It keeps the next row from being taken when a label's own value is empty."""


class Spot(NamedTuple):
    """What a page has at a place."""

    text: str
    texts: range = range(0)
    """It is empty for what the page does not show."""
    label: int | None = None

    def link(self, page: Outline) -> str | None:
        return page.links.get(page.element_of[self.texts[0]]) if self.texts else None

    def quotes(self, page: Outline) -> list[str]:
        """Return passages that show the text: with its label, with the rest of its lines, and by itself."""
        if not self.texts:
            return [self.text] * 3
        lines = range(page.line(self.texts[0]).start, page.line(self.texts[-1]).stop)
        label = page.texts[self.label] if self.label is not None and self.label < lines.start else ""
        return [f"{label} {page.joined(lines)}".strip(), page.joined(lines), self.text]


def spots_at(place: Place, page: Outline) -> list[Spot]:
    """Return what the page has at a place. A label that stands beside different texts gives none."""
    if place.kind in (Kind.JSON_LD, Kind.META):
        return [
            Spot(text) for text in (page.json_ld if place.kind is Kind.JSON_LD else page.meta).get(place.address, ())
        ]
    if place.kind is Kind.STRUCTURE:
        return _in_structure(place, page)
    found = [
        [spot for texts in ranges if (spot := _spot(page, texts, label, is_split=place.route == ":"))]
        for label in page.labels(place.address)
        for beside, ranges in _beside(label, page)
        if beside == place
    ]
    return found[0] if len({tuple(spot.text for spot in spots) for spots in found}) == 1 else []


def places_of(text: int, page: Outline) -> Iterator[Place]:
    """Yield the places that include a text."""
    ancestors = page.ancestors(page.element_of[text])
    for index, element in enumerate(ancestors[:_MAX_ANCESTORS]):
        if len(page.lines(page.inside(element))) > _MAX_LINES_IN_A_VALUE and index:
            break
        near, far = page.near_paths[element], page.far_paths[element]
        for path in [near] if near == far or page.at_path(near) == page.at_path(far) else [near, far]:
            if not index:
                yield Place(Kind.STRUCTURE, path)
            yield Place(Kind.STRUCTURE, path, Extent.ELEMENT)
    heads = [page.starts[head] for cell in ancestors if (head := _head_of_column(cell, page)) is not None]
    for label in [*range(max(text - _MAX_DISTANCE, 0), text + 1), *heads]:
        yield from (place for place, ranges in _beside(label, page) if any(text in texts for texts in ranges))


def described_places(page: Outline) -> Iterator[Place]:
    """Yield the places in which a page describes itself for machines."""
    yield from (Place(Kind.JSON_LD, path) for path in page.json_ld)
    yield from (Place(Kind.META, name) for name in page.meta)


def _in_structure(place: Place, page: Outline) -> list[Spot]:
    elements = page.at_path(place.address)
    if place.extent is Extent.ELEMENT:
        ranges = [page.inside(element) for element in elements]
    else:
        own = (text for element in elements for text in page.inside(element) if page.element_of[text] == element)
        ranges = [range(text, text + 1) for text in own]
    return [spot for texts in ranges if (spot := _spot(page, texts))]


def _spot(page: Outline, texts: range, label: int | None = None, *, is_split: bool = False) -> Spot | None:
    """Return the spot of some texts. With `is_split`, they start with their label."""
    if not 0 < len(texts) <= _MAX_TEXTS_IN_A_VALUE:
        return None
    text = page.joined(texts)
    text = trimmed(trimmed(text).partition(": ")[2] if is_split else text)
    return Spot(text, texts, label) if text else None


def _beside(label: int, page: Outline) -> Iterator[tuple[Place, list[range]]]:
    """Yield the places for which a text is the label, each with its texts."""
    if not (key := label_key(page.texts[label])):
        return
    line = page.line(label)
    if ": " in trimmed(page.texts[label]):
        yield Place(Kind.LABEL, key, Extent.TEXT, ":"), [range(label, label + 1)]
        yield Place(Kind.LABEL, key, Extent.LINE, ":"), [range(label, line.stop)]
        return
    following = range(label + 1, min(label + _MAX_DISTANCE, len(page.texts)))
    if (value := next((text for text in following if trimmed(page.texts[text])), None)) is None:
        return
    kind = Kind.LABEL if _is_marked(label, value, page) else Kind.NEIGHBOUR
    if value in line:
        yield Place(kind, key, Extent.TEXT), [range(value, value + 1)]
        yield Place(kind, key, Extent.LINE), [range(value, line.stop)]
    elif label == line.start:
        yield from _in_column(key, label, page)
        if not page.texts[value].endswith(":"):
            yield from _after_line(kind, key, label, value, page)


def _after_line(kind: Kind, key: str, label: int, value: int, page: Outline) -> Iterator[tuple[Place, list[range]]]:
    """Yield the places of a value whose label has a line or a cell of its own."""
    own = [element for element in page.ancestors(page.element_of[label]) if page.ends[element] <= value]
    other = [element for element in page.ancestors(page.element_of[value]) if page.starts[element] > label]
    if own and page.starts[own[-1]] != label:
        return
    if own and other and page.positions[own[-1]] == 0 and page.tag(own[-1]) == "td":
        kind = Kind.LABEL
    if kind is Kind.NEIGHBOUR and not any(_HEADING.fullmatch(page.tag(element)) for element in own):
        return
    if not other or not page.line(value).stop <= page.ends[other[-1]]:
        yield Place(kind, key, Extent.LINE, "below"), [range(value, page.line(value).stop)]
    elif not own or _are_adjacent(own[-1], other[-1], page):
        route, texts = page.steps[other[-1]], _with_repeats(other[-1], own[-1] if own else None, page)
        yield Place(kind, key, Extent.TEXT, route), [range(value, value + 1)]
        yield Place(kind, key, Extent.ELEMENT, route), [texts]
        yield Place(kind, key, Extent.LINES, route), page.lines(texts)


def _with_repeats(value: int, label: int | None, page: Outline) -> range:
    """Return the texts of a value's element and of those like it that follow, such as the further `dd` of a `dt`."""
    step, end = page.steps[value], page.ends[value]
    if label is not None and step != page.steps[label] and page.tag(value) != "p":
        for element in range(value + 1, len(page.steps)):
            if page.parents[element] == page.parents[value] and page.steps[element] == step:
                end = page.ends[element]
            elif page.parents[element] < value:
                break
    return range(page.starts[value], end)


def _are_adjacent(first: int, second: int, page: Outline) -> bool:
    """Return True if no element but a line break, such as an empty cell, stands between two siblings."""
    between = (one for one in range(first + 1, second) if page.parents[one] == page.parents[first])
    return all(page.tag(element) in ("br", "hr") for element in between)


def _is_marked(label: int, value: int, page: Outline) -> bool:
    if page.texts[label].endswith(":") or page.texts[label + 1].lstrip().startswith(":"):
        return True
    own = [element for element in page.ancestors(page.element_of[label])[:2] if page.ends[element] <= value]
    return any(page.tag(element) in _LABEL_TAGS or "label" in page.steps[element].lower() for element in own)


def _in_column(key: str, label: int, page: Outline) -> Iterator[tuple[Place, list[range]]]:
    """Yield the cells below a label in a table's head."""
    ancestors = page.ancestors(page.element_of[label])
    head = next((element for element in ancestors[:_MAX_ANCESTORS] if page.tag(element) == "th"), None)
    table = next((element for element in ancestors if page.tag(element) == "table"), None)
    if head is None or table is None:
        return
    cells = []
    for element in range(head + 1, len(page.steps)):
        if page.starts[element] >= page.ends[table]:
            break
        if page.positions[element] == page.positions[head] and _head_of_column(element, page) == head:
            cells.append(page.inside(element))
    if cells:
        yield Place(Kind.LABEL, key, Extent.ELEMENT, "column"), cells


def _head_of_column(cell: int, page: Outline) -> int | None:
    """Return the `th` that stands above a `td` in the first row of its table."""
    if page.tag(cell) != "td":
        return None
    table = next((element for element in page.ancestors(cell) if page.tag(element) == "table"), NO_PARENT)
    row = next((element for element in range(table + 1, cell) if page.tag(element) == "tr"), NO_PARENT)
    heads = (one for one in range(row + 1, cell) if page.parents[one] == row and page.tag(one) == "th")
    return next((head for head in heads if page.positions[head] == page.positions[cell] and page.inside(head)), None)

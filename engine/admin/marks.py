"""Cuts a text into pieces for highlighting. The pieces stay text, which the template escapes."""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from engine.mapping.evidence import parts_of, unmarked

_TABLE_RULE = re.compile(r"^\|?(?: ?:?-{3,}:? ?\|)+[ \t]*\n?", re.MULTILINE)
_HEADING = re.compile(r"#{1,6} +")
_OMISSION = re.compile(r"\[?(?:\.\.\.|…)\]?")
HEADING = "#"


class Piece(NamedTuple):
    text: str
    labels: list[str]


Span = tuple[int, int, str]


def pieces(text: str, spans: Iterable[Span]) -> list[Piece]:
    """Where spans overlap, a piece has the labels of all."""
    spans = list(spans)
    cuts = sorted({0, len(text), *(edge for start, end, _ in spans for edge in (start, end))})
    return [
        Piece(text[left:right], list(dict.fromkeys(label for start, end, label in spans if start <= left < end)))
        for left, right in pairwise(cuts)
    ]


def findings_in(text: str, checks: Iterable[Mapping[str, Any]]) -> list[Piece]:
    """Each piece with the messages of the checks that object to it. One about the whole text marks nothing."""
    spans = []
    for result in checks:
        if (passage := result.get("passage")) and passage != text:
            # What hangs over a length limit is the end of the text, also if the same letters stand earlier.
            ending = result["check"] in ("platform", "length") and text.endswith(passage)
            pattern = re.escape(passage) + (r"\Z" if ending else "")
            spans += [(*found.span(), result["message"]) for found in _occurrences(pattern, text)]
    return pieces(text, spans)


def quotes_in(page: Mapping[str, Any], quotes: Mapping[str, tuple[str, str | None]]) -> list[dict[str, Any]]:
    """Each crawled page as plain text. `quotes` has each field's quote and its page; a piece names its fields."""
    parts = []
    for part in parts_of(page):
        text, spans = _plain(page["text"][part["start"] : part["end"]])
        for name, (quote, url) in quotes.items():
            if url in (None, part["url"]):
                spans += [(*span, name) for span in _quoted(quote, text)]
        parts.append({"url": part["url"], "title": part.get("title"), "pieces": pieces(text, spans)})
    return parts


def _occurrences(pattern: str, text: str) -> list[re.Match[str]]:
    """As whole words where there are any, so that 'rat' is not marked in 'gratis'."""
    return list(re.finditer(rf"(?<!\w){pattern}(?!\w)", text)) or list(re.finditer(pattern, text))


def _plain(markdown: str) -> tuple[str, list[Span]]:
    lines, spans, length = [], list[Span](), 0
    for line in unmarked(_TABLE_RULE.sub("", markdown)).split("\n"):
        if heading := _HEADING.match(line):
            line = line[heading.end() :]
            spans.append((length, length + len(line), HEADING))
        lines.append(line)
        length += len(line) + 1
    return "\n".join(lines), spans


def _quoted(quote: str, text: str) -> list[tuple[int, int]]:
    """A quote that leaves something out is found passage by passage."""
    whole = _first(quote, text)
    return [whole] if whole else list(filter(None, (_first(passage, text) for passage in _OMISSION.split(quote))))


def _first(passage: str, text: str) -> tuple[int, int] | None:
    words = re.findall(r"\w+", passage)
    pattern = r"\W*".join(map(re.escape, words))
    found = words and (re.search(rf"(?<!\w){pattern}(?!\w)", text) or re.search(pattern, text, re.IGNORECASE))
    return found.span() if found else None

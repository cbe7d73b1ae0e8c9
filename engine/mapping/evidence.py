"""Finds a quote in the crawled text, and a value in its quote.

Texts are compared word by word, so white space, punctuation, case and Markdown marks do not count, while 50.000 is not
found in 250.000, nor Hamburg in Hamburger. The quote that is kept is the page's own wording, never the model's.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

from engine.mapping import spelling
from engine.mapping.values import EMAIL, URL, tidy

# Scripts without spaces are compared sign by sign.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"([^\W\d_{_UNSPACED}]+|{spelling.DIGITS}|[€$£%§+@&{_UNSPACED}])")
_TARGET = re.compile(r"""\]\(<?((?:[^\s()<>]|\([^\s()]*\))*)>?(?: "[^"\n]*")?\)""")
_MARKS = re.compile(r"\\(?P<kept>[!-/:-@\[-`{-~])|\*\*+|(?<!\w)\*|\*(?!\w)|!?\[|[\]`\xad\u200b]|<br ?/?>(?P<gap>)")
_BLOCK_MARKS = re.compile(r"^[ \t]*(?:#+ |> |\|?(?: ?:?-{3,}:? ?\|)+)", re.MULTILINE)
_FIRST_LINK = 0xF0000
"""A link's target is replaced by one private-use character, which is no word and says which target stood there."""
_LINK = re.compile("[\U000f0000-\U0010fffd]")
_TAIL = re.compile(rf"(?: ?{spelling.SCALE})?[^\w\s|]*", re.IGNORECASE)
_HEAD = re.compile(r"[^\w\s|]*$")
_SYMBOL = re.compile(r"""[^\w\s.,:;!?()/'"„“”‚‘’«»‹›*|·‐‑–—-]""")
_OMISSION = re.compile(r"\n|\[?(?:\.\.\.|…)\]?")


class Passage(NamedTuple):
    text: str
    url: str | None
    links: Sequence[str] = ()


def unmarked(markdown: str) -> str:
    """Without emphasis, link targets and escapes."""
    return _plain(_TARGET.sub("", markdown))


def _plain(markdown: str) -> str:
    text = _MARKS.sub(lambda mark: mark["kept"] or ("" if mark["gap"] is None else " "), markdown)
    return unicodedata.normalize("NFC", re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text))


def _joined(words: Sequence[str]) -> str:
    spaced = "\0".join(words).replace(" ", "").replace("\u00a0", "").replace("\u202f", "")
    return f"\0{unicodedata.normalize('NFKC', spaced).casefold()}\0"


def words(text: str) -> str:
    """A form in which `in` means: the same words, in the same order."""
    return _joined(_WORD.findall(text))


def says(text: str, phrase: str) -> bool:
    return bool(_WORD.search(phrase)) and words(phrase) in words(text)


class _Part:
    """One crawled page, cut into words."""

    def __init__(self, markdown: str, url: str | None) -> None:
        self.url, self.links = url, list[str]()
        self.text = _plain(_TARGET.sub(self._link, _BLOCK_MARKS.sub("", _LINK.sub("", markdown))))
        self._pieces = _WORD.split(self.text)
        self._words = _joined(self._pieces[1::2])

    def _link(self, target: re.Match[str]) -> str:
        self.links.append(target[1])
        return chr(min(_FIRST_LINK + len(self.links) - 1, 0x10FFFD))

    def find(self, wanted: str) -> Iterator[Passage]:
        at = -1
        while (at := self._words.find(wanted, at + 1)) >= 0:
            first = 2 * self._words.count("\0", 0, at) + 1
            last = first + 2 * wanted.count("\0") - 3
            head = _HEAD.search(self._pieces[first - 1][-5:])
            tail = _TAIL.match("".join(self._pieces[last : last + 4]))
            assert head and tail
            # Punctuation that joins two words belongs to neither.
            before = "" if first > 1 and head[0] == self._pieces[first - 1] else head[0]
            text = before + "".join(self._pieces[first:last]) + tail[0]
            links = [self.links[ord(mark) - _FIRST_LINK] for mark in _LINK.findall(text)]
            yield Passage(tidy(_LINK.sub("", text)), self.url, links)

    @cached_property
    def addresses(self) -> set[str]:
        """Every URL and e-mail address, written out or linked."""
        text = _LINK.sub(" ", self.text)
        found = [*URL.findall(text), *EMAIL.findall(text), *(self.absolute(link) for link in self.links)]
        return set(map(_address, found))

    def absolute(self, link: str) -> str:
        try:
            return urljoin(self.url or "", link)
        except ValueError:
            return link


def _address(text: str) -> str:
    plain = unquote(text).rstrip("/")
    if plain.lower().startswith("mailto:") or EMAIL.fullmatch(plain):
        return plain.lower().removeprefix("mailto:").partition("?")[0]
    return re.sub(r"(?i)^https?://", "", plain)


def parts_of(page: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return page.get("parts") or [{"url": page.get("url"), "start": 0, "end": len(page["text"]), "html": None}]


class Evidence:
    """An item's crawled pages, ready to be searched. Nothing is prepared before the first search."""

    def __init__(self, page: Mapping[str, Any]) -> None:
        self._page = page

    @cached_property
    def _parts(self) -> list[_Part]:
        return [_Part(self._page["text"][part["start"] : part["end"]], part["url"]) for part in parts_of(self._page)]

    def passages(self, quote: str) -> list[Passage]:
        """The quote as the page has it: several passages if it leaves something out, none unless all are there."""
        if whole := self._first(quote):
            return [whole]
        found = [self._first(piece) for piece in _OMISSION.split(quote) if _WORD.search(piece)]
        return [passage for passage in found if passage] if all(found) else []

    def _first(self, quote: str) -> Passage | None:
        wanted = _WORD.findall(unmarked(quote))
        found = (passage for part in self._parts for passage in part.find(_joined(wanted)))
        return next(found, None) if wanted else None

    def address(self, value: str, quote: str) -> Passage | None:
        """Where a URL or e-mail address stands, to the letter: in the quote, or behind a link in it."""
        wanted = _address(value)
        for part in self._parts:
            if wanted not in part.addresses:
                continue
            for passage in part.find(words(unmarked(quote))):
                linked = wanted in (_address(part.absolute(link)) for link in passage.links)
                if linked or wanted in map(_address, [*URL.findall(passage.text), *EMAIL.findall(passage.text)]):
                    return passage
            if wanted in map(_address, [*URL.findall(quote), *EMAIL.findall(quote)]):
                return Passage(value, part.url)
        return None

    def lacks(self, composed: str) -> list[str]:
        """The numbers and addresses of a composed text that the page does not have."""
        addresses = [*URL.findall(composed), *EMAIL.findall(composed)]
        missing = [one for one in addresses if not any(_address(one) in part.addresses for part in self._parts)]
        rest = EMAIL.sub(" ", URL.sub(" ", composed))
        return missing + [figure for figure in figures(rest) if not self._has_figure(figure)]

    def _has_figure(self, figure: str) -> bool:
        return bool(self._first(figure)) or any(has_figure(part.text, figure) for part in self._parts)


def figures(text: str) -> list[str]:
    """The dates and the numbers in digits, each as it is written."""
    days = [found for found in spelling.dates(text) if len(str(found.meanings[0])) > 4]
    numbers = spelling.numbers(text, words=False)
    others = [one for one in numbers if not any(day.start <= one.start < day.end for day in days)]
    return [text[found.start : found.end] for found in sorted([*days, *others])]


def has_figure(text: str, figure: str) -> bool:
    """Whether a text has this date or number, in whichever spelling."""
    if says(text, figure):
        return True
    if days := [day for day in spelling.dates(figure) if (day.start, day.end) == (0, len(figure))]:
        return any(holds(text, meaning, "date") for meaning in days[0].meanings)
    return any(holds(text, meaning, "number") for one in spelling.numbers(figure) for meaning in one.meanings)


def holds(passage: str, value: Any, type: str) -> bool:
    """Whether a single value stands in a passage. A date may be less exact than the passage, but not more."""
    if type in ("integer", "number"):
        return any(value in found.meanings for found in spelling.numbers(passage, whole=type == "integer"))
    if type == "date":
        return any(str(one).startswith(value) for found in spelling.dates(passage) for one in found.meanings)
    return says(passage, value) and set(_SYMBOL.findall(value)) <= set(passage)

"""Finds a quote in the crawled text, and a value in its quote.

Texts are compared by their letters and numbers, so white space, hyphens, punctuation, case and Markdown marks do not
count. A match starts and ends with a word: 50.000 is not found in 250.000, nor Hamburg in Hamburger. The quote that is
kept is the page's own wording, never the model's.
"""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import accumulate, chain, islice, repeat
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

from engine.mapping import rewording
from engine.mapping.values import EMAIL, URL, emails, tidy
from engine.text.dates import WrittenDate, find_dates
from engine.text.numbers import DIGITS, Form, Number, find_numbers, scale_at

# Scripts without spaces are compared character by character.
_UNSPACED = r"\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_SMALL_DIGITS = "¹²³⁰⁴-⁹₀-₉"
# Ruling out a space at once is faster than trying each kind of word on it.
_WORD = re.compile(rf"(?=[^ ])([^\W\d_{_UNSPACED}{_SMALL_DIGITS}]+|{DIGITS}|[{_SMALL_DIGITS}]+|[€$£%§+@&{_UNSPACED}])")
# These patterns start with a literal character and only then look behind it, which makes the search much faster.
_LINK_TEXT = r"(?=(?:[^\[\]\\]++|\\.|\[[^\[\]]*\])*+\]\()"
_LINK_OPENING = re.compile(rf"\[(?<!\\\[){_LINK_TEXT}")
_IMAGE_OR_LINK_OPENING = re.compile(rf"(?:!\[|\[(?<!\\\[)){_LINK_TEXT}")
_LINK_TARGET = re.compile(r"""\]\((?:<([^<>\n]*)>|((?:[^\s()<>]++|\([^\s()]*\))*))(?: "[^"\n]*")?\)""")
# A star on its own is text, as in trans* and A*-Suche.
_EMPHASIS = re.compile(r"\*(?<![\w*\\]\*)(?=[^\s*])((?:[^*\n]|(?<=\w)\*(?=\w))+)(?<![\s\\])\*(?!\w)")
_MARK_STARTS = "\\*`\xad\u200b<"
_MARKS = re.compile(
    f"[{re.escape(_MARK_STARTS)}]"
    r"(?:(?<=\\)(?P<kept>[!-/:-@\[-`{-~])|(?<=\*)\*+|(?<=[`\xad\u200b])|(?<=<)br ?/?>(?P<gap>))"
)
_ANY_MARK = re.compile(r"[\[\]\\*`\xad\u200b<&]")
_BLOCK_MARKS = re.compile(r"\n[ \t]*(?:#+ |> |\|?(?: ?:?-{3,}:? ?\|)+)")
_JOINED_WORDS = re.compile(r"[\]*\[](?<=[a-zäöüß]{2}(?=(?:\]\([^\s()]*\)|\*\*|\[)++[A-ZÄÖÜ][a-zäöüß]).)")
_WRAPPED_LINE = re.compile(
    r"\n(?:(?<=[\w,]\n)(?=[a-zäöüß]+[.,;!?]?(?:\s|$))"
    r"|(?:(?<=\b(?:nicht|keine)\n)|(?<=\b(?:kein|ohne)\n)|(?<=\bkeine[mnrs]\n)|(?<=\bnot\n)|(?<= no\n))(?=\w))"
)
"""A line break within a sentence, which a PDF or the page's source has there. It must not hide a "nicht"."""
_FIRST_LINK, _LAST_LINK = 0xF0000, 0x10FFFD
"""A link's target is replaced by one private-use character, which is no word and says which target stood there."""
_LINK = re.compile("[\U000f0000-\U0010fffd]")
_TAIL = re.compile(r"[^\w\s|]*")
_HEAD = re.compile(r"[^\w\s|]*\Z")
_SYMBOL = re.compile(r"""[^\w\s.,:;!?()/'"„“”‚‘’´«»‹›*|·…‐‑–—−-]""")
_OMISSION = re.compile(r"\n|\[?(?:\.\.\.|…)\]?")
_INTERRUPTION = re.compile(
    r"(?<![\w-])(?:Anzeige|ANZEIGE|Werbung|WERBUNG|(?i:advertisement|sponsored|gesponsert))(?![\w-])"
    r"|[¹²³⁰⁴-⁹]+(?<![\dm][²³])|\[\d{1,3}\]"
    r"|\((?:[^\s()@]+@[^\s()]+|(?i:(?:externer? |external )link|öffnet |opens )[^()\n]{0,40})\)"
)
"""What a reader skips in the middle of a sentence: an advertisement's label, a footnote, a link's note."""
_SHORT_END_YEAR = re.compile(r"(?<![\w./-])([12]\d)(\d\d)( ?[–—/-] ?| bis | to )(\d\d)(?!\w|[.,/-]\d)")
_TITLED = re.compile(
    r"\b(?:(?:Prof|Dr)\.(?:-Ing\.)? (?:[a-z]+\. ?)*)+(?!Prof\.|Dr\.)([A-ZÄÖÜ][\w-]+(?: [A-ZÄÖÜ][\w-]+)?)"
)
_IN_A_WORD = re.compile(r"[\s'’]")
_BEFORE_A_NUMBER = re.compile(r"\0(?=\d)")
_OTHER_BYTES = bytes(set(range(256)) - set(b"abcdefghijklmnopqrstuvwxyz0123456789"))
_CONTEXT_WORDS, _MAX_OCCURRENCES, _MAX_YEARS = 8, 20, 30


class Passage(NamedTuple):
    """A quote in the wording of the page."""

    text: str
    url: str | None
    links: Sequence[str] = ()
    """The targets of the links in and beside it."""
    around: str = ""
    """The passage with its neighbouring words, one line for each place where it occurs."""


def unmarked(markdown: str) -> str:
    """Return Markdown as plain text, without emphasis, link targets and escapes."""
    if not _ANY_MARK.search(markdown):
        return unicodedata.normalize("NFC", markdown)
    return _plain(_LINK_TARGET.sub("", _without_openings(markdown)))


def _without_openings(markdown: str) -> str:
    """Remove the brackets that open links and images. Few texts have an image, and its pattern is much slower."""
    return (_IMAGE_OR_LINK_OPENING if "![" in markdown else _LINK_OPENING).sub("", markdown)


def _with_link_marks(markdown: str) -> tuple[str, list[str]]:
    """Return the text with one character in place of each link's target, and those targets."""
    pieces = _LINK_TARGET.split(markdown)
    targets = [bracketed or bare or "" for bracketed, bare in zip(pieces[1::3], pieces[2::3], strict=True)]
    del pieces[2::3]
    pieces[1::2] = map(chr, islice(chain(range(_FIRST_LINK, _LAST_LINK), repeat(_LAST_LINK)), len(targets)))
    return "".join(pieces), targets


def _plain(markdown: str) -> str:
    text = _EMPHASIS.sub(r"\1", markdown)
    if any(map(text.__contains__, _MARK_STARTS)):  # A single character is found much faster than one of a set.
        text = _MARKS.sub(lambda mark: mark["kept"] or ("" if mark["gap"] is None else " "), text)
    return unicodedata.normalize("NFC", re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text))


def _folded(words: Sequence[str]) -> list[str]:
    """Return the words as they are compared. A number gets a prefix, so that 2 and 5 do not make 25."""
    joined = _IN_A_WORD.sub("", unicodedata.normalize("NFKC", "\0" + "\0".join(words))).casefold()
    return _BEFORE_A_NUMBER.sub("\0#", joined).split("\0")[1 : len(words) + 1]


@lru_cache(maxsize=16)
def _letters_of(phrase: str) -> str:
    """A quote is looked for in several pieces of a page, one after the other."""
    return "".join(_folded(_WORD.findall(phrase)))


class _Words:
    """A searchable text. It is split into `pieces`, of which every second one is a word."""

    def __init__(self, text: str) -> None:
        self.pieces = _WORD.split(text)
        folded = _folded(self.pieces[1::2])
        self._letters = "".join(folded)
        self._starts = list(accumulate(map(len, folded), initial=0))

    def find(self, phrase: str) -> Iterator[tuple[int, int]]:
        """Yield the slices of `pieces` that match the phrase."""
        wanted, at = _letters_of(phrase), -1
        while wanted and (at := self._letters.find(wanted, at + 1)) >= 0:
            first, last = bisect_right(self._starts, at) - 1, bisect_right(self._starts, at + len(wanted)) - 1
            if (self._starts[first], self._starts[last]) == (at, at + len(wanted)):
                yield 2 * first + 1, 2 * last


def _may_say(text: str, phrase: str) -> bool:
    """Return False if the text lacks the phrase's row of ASCII letters and digits. Cutting it up is much slower."""
    return not _is_normalized(text) or not _is_normalized(phrase) or _ascii_row(phrase) in _ascii_row(text)


def _is_normalized(text: str) -> bool:
    """Return True if `_folded` would find nothing to normalize. Two usual signs do not count, as they are no words."""
    return text.isascii() or unicodedata.is_normalized("NFKC", text.replace("…", ".").replace("™", "."))


def _ascii_row(text: str) -> bytes:
    return text.casefold().encode("ascii", "ignore").translate(None, _OTHER_BYTES)


def says(text: str, phrase: str) -> bool:
    """Return True if the text contains the phrase as whole words."""
    return any(_Words(text).find(phrase))


def spans(text: str, phrases: Sequence[str]) -> list[tuple[int, int]]:
    """Return the start and end of each place at which a text has one of the phrases as whole words."""
    words = _Words(text)
    starts = list(accumulate(map(len, words.pieces), initial=0))
    return [(starts[first], starts[last]) for phrase in phrases for first, last in words.find(phrase)]


def people(text: str) -> list[str]:
    """Return the names that follow Prof. or Dr."""
    return _TITLED.findall(text)


class _Part:
    """One crawled page, cut into words."""

    def __init__(self, markdown: str, url: str | None, *, skip_interruptions: bool = False) -> None:
        self.url, self._markdown = url, markdown
        lines = f"\n{markdown}" if markdown.isascii() else _LINK.sub("", f"\n{markdown}")
        # A page's styles can separate words that its HTML joins, as in <b>Leitung</b>Ada Muster
        spaced = _JOINED_WORDS.sub(r" \g<0>", _BLOCK_MARKS.sub("\n", lines)[1:])
        text, self.links = _with_link_marks(_without_openings(spaced))
        self.text = _WRAPPED_LINE.sub(" ", _plain(text))
        if skip_interruptions:
            self.text = _INTERRUPTION.sub(" ", self.text)
        self._budget = len(self.text)
        """How many more characters may be cut into words piece by piece, before cutting the whole page pays."""

    @cached_property
    def _words(self) -> _Words:
        return _Words(self.text)

    @cached_property
    def _lowered(self) -> str:
        return self.text.replace("İ", "i").lower()

    @cached_property
    def uninterrupted(self) -> "_Part":
        return _Part(self._markdown, self.url, skip_interruptions=True) if _INTERRUPTION.search(self.text) else self

    def find(self, quote: str) -> Iterator[Passage]:
        """Yield each place of a quote. The whole page is searched only if the lines with its longest word lack it."""
        if not _WORD.search(quote := unmarked(quote)):
            return
        likely = (lines for lines in self._likely_lines(quote) if _may_say(lines, quote))
        passages = (one for lines in likely for one in self._find_in(_Words(lines), quote))
        if first := next(passages, None):
            yield first
            yield from passages
        elif "_words" in vars(self) or _may_say(self.text, quote):
            yield from self._find_in(self._words, quote)

    def _likely_lines(self, quote: str) -> list[str]:
        word, reach = max(re.findall(r"[a-z]+|\d+", quote.lower()), key=len, default=""), len(quote) + 40
        spans, at = list[list[int]](), -1
        while word and self._budget > 0 and (at := self._lowered.find(word, at + 1)) >= 0:
            start, end = self.text.rfind("\n", 0, max(at - reach, 0)) + 1, self.text.find("\n", at + reach)
            end = len(self.text) if end < 0 else end
            if not spans or start > spans[-1][1]:
                spans.append([start, start])
            self._budget -= end - spans[-1][1] + 1
            spans[-1][1] = end
        return [self.text[start:end] for start, end in spans] if self._budget > 0 else []

    def _find_in(self, words: _Words, quote: str) -> Iterator[Passage]:
        pieces = words.pieces
        for first, last in words.find(quote):
            before = "".join(pieces[max(first - 2 * _CONTEXT_WORDS, 0) : first]).rpartition("\n")[2]
            after = "".join(pieces[last : last + 2 * _CONTEXT_WORDS]).partition("\n")[0]
            head, tail = _HEAD.search(pieces[first - 1][-5:]), _TAIL.match(after, scale_at(after, 0)[1])
            assert head and tail
            # Punctuation that joins two words belongs to neither.
            opening = "" if first > 1 and head[0] == pieces[first - 1] else head[0]
            core = "".join(pieces[first:last])
            links = [self.links[ord(mark) - _FIRST_LINK] for mark in _LINK.findall(core + after)]
            text, around = (
                tidy(_LINK.sub("", one)) for one in (opening + core + after[: tail.end()], before + core + after)
            )
            yield Passage(text, self.url, links, around)

    @cached_property
    def addresses(self) -> set[str]:
        """Every URL and e-mail address, written out or linked."""
        return _addresses(_LINK.sub(" ", self.text)) | {_address(self.absolute(link)) for link in self.links}

    @cached_property
    def amounts(self) -> set[float | str]:
        return amounts(_LINK.sub("", self.text))

    def absolute(self, link: str) -> str:
        try:
            return urljoin(self.url or "", link)
        except ValueError:
            return link


def _address(text: str) -> str:
    plain = unquote(text).rstrip("/")
    if plain.lower().startswith("mailto:") or EMAIL.fullmatch(plain):
        return plain.lower().removeprefix("mailto:").partition("?")[0]
    return re.sub(r"(?i)^(?:https?://)?([^/]*)", lambda host: host[1].lower(), plain)


def _addresses(text: str) -> set[str]:
    return set(map(_address, [*URL.findall(text), *emails(text)]))


def parts_of(page: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Return the crawled pages of which an item's text consists, each with its URL and its span in that text."""
    return page.get("parts") or [{"url": page.get("url"), "start": 0, "end": len(page["text"]), "html": None}]


class Evidence:
    """An item's crawled pages, ready to be searched. Nothing is prepared before the first search."""

    def __init__(self, page: Mapping[str, Any], language: str = "") -> None:
        self._page, self.language = page, language
        self.text: str = page["text"]
        self._known: dict[str, Passage] = {}
        """The passages that have been found, by their text."""
        self._searched: dict[str, list[Passage]] = {}
        """The results of `search_ahead`, by quote."""

    @cached_property
    def _parts(self) -> list[_Part]:
        return [_Part(self._page["text"][part["start"] : part["end"]], part["url"]) for part in parts_of(self._page)]

    async def search_ahead(
        self, quotes: Sequence[str], run: "Callable[[Callable[[], _Search]], Awaitable[_Search]]"
    ) -> None:
        """Have `run` look for these quotes, as in another process, so that `passages` later knows them at once."""
        search = await run(partial(_search, self._page, quotes))
        self._searched |= search.by_quote
        self._known |= search.by_text

    def passages(self, quote: str) -> list[Passage]:
        """Return the quote as the page has it. One with omissions gives several passages, or none if one is missing."""
        if quote in self._searched:
            return self._searched[quote]
        if whole := self._first(quote) or self._first(quote, skip_interruptions=True):
            return [whole]
        found = [self._first(piece) for piece in _OMISSION.split(quote) if _WORD.search(piece)]
        return [passage for passage in found if passage] if all(found) else []

    def _first(self, quote: str, *, skip_interruptions: bool = False) -> Passage | None:
        if known := self._known.get(quote):
            return known
        parts = (part.uninterrupted if skip_interruptions else part for part in self._parts)
        places = list(islice((passage for part in parts for passage in part.find(quote)), _MAX_OCCURRENCES))
        if not places:
            return None
        first = self._known[places[0].text] = places[0]._replace(around="\n\n".join(place.around for place in places))
        return first

    def lines_around(self, quote: str) -> list[str]:
        """Return each place of a stored quote with its neighbouring words. A quote from the HTML is its own line."""
        lines = []
        for piece in quote.split(" … "):
            passage = self._first(piece) or self._first(piece, skip_interruptions=True)
            lines += passage.around.split("\n\n") if passage else [piece]
        return lines

    def address(self, value: str, quote: str) -> Passage | None:
        """Return the passage that has exactly this URL or e-mail address, in the quote or as the target of a link."""
        wanted = _address(value)
        for part in self._parts:
            if wanted not in part.addresses:
                continue
            for passage in part.find(quote):
                if wanted in {*_addresses(passage.text), *(_address(part.absolute(link)) for link in passage.links)}:
                    return passage
                # The crawler writes the address of a mailto link behind its label.
                if f"{passage.text} ({wanted})".lower() in passage.around.lower():
                    return passage._replace(text=f"{passage.text} ({value})")
            if wanted in _addresses(quote):
                return Passage(value, part.url)
        return None

    def lacks(self, composed: str) -> list[str]:
        """Return the addresses, numbers and titled people of a composed text that the page does not have."""
        addresses = [*URL.findall(composed), *EMAIL.findall(composed)]
        missing = [one for one in addresses if not any(_address(one) in part.addresses for part in self._parts)]
        rest = EMAIL.sub(" ", URL.sub(" ", composed))
        if _figures(rest):
            missing += unsupported_figures(rest, {amount for part in self._parts for amount in part.amounts})
        return missing + [name for name in people(rest) if not all(map(self._has_name, name.split()))]

    def _has_name(self, word: str) -> bool:
        return bool(self._first(word) or self._first(word.removesuffix("s")))


class _Search(NamedTuple):
    by_quote: dict[str, list[Passage]]
    by_text: dict[str, Passage]


def _search(page: Mapping[str, Any], quotes: Sequence[str]) -> _Search:
    evidence = Evidence(page)
    return _Search({quote: evidence.passages(quote) for quote in quotes}, evidence._known)


def holds(passage: Passage, value: Any, type: str, language: str = "") -> bool:
    """Return True if a passage contains a single value, and the words around it do not give it another meaning."""
    if type in ("integer", "number", "date"):
        return all(any(readings(text, value, type)) for text in (passage.text, passage.around))
    said = says(passage.text, value) or _is_reworded(passage, value, language)
    return said and set(_SYMBOL.findall(value)) <= set(passage.around)


def readings(text: str, value: Any, type: str, language: str = "") -> Iterator[Number | WrittenDate]:
    """Yield the numbers or dates of a text that can mean the value. A date may be less precise than the text."""
    if type == "date" or (isinstance(value, int) and 1000 <= value < 3000):
        text = _with_full_years(text)
    if type == "date":
        days = find_dates(text, language=language)
        return (found for found in days if any(one.startswith(value) for one in found.meanings))
    return (one for one in find_numbers(text, whole=type == "integer", language=language) if value in one.meanings)


def amounts(text: str) -> set[float | str]:
    """Return everything that the numbers and dates of a text can mean. A day also stands for its month and year."""
    text = f"{text}\n{full}" if (full := _with_full_years(text)) != text else text
    days = {meaning for found in find_dates(text) for meaning in found.meanings}
    numbers = {meaning for found in find_numbers(text) for meaning in found.meanings}
    return {*numbers, *days, *(day[:7] for day in days), *(int(day[:4]) for day in days)}


def unsupported_figures(text: str, known: set[float | str]) -> list[str]:
    """Return the numbers and dates of a text, as they are written, that are not among the known amounts."""
    return [text[one.start : one.end] for one in _figures(text) if known.isdisjoint(one.meanings)]


def _figures(text: str) -> list[Number | WrittenDate]:
    """Return the dates and numbers that a text states. Words such as "zwei" and "dreisprachig" often state none."""
    days = [found for found in find_dates(text) if len(found.meanings[0]) > 4]
    numbers = [
        one
        for one in find_numbers(text)
        if one.form is Form.DIGITS or one.scale.factor > 1 or (one.form is Form.CARDINAL and one.meanings[0] > 2)
        if not any(day.start <= one.start < day.end for day in days)
    ]
    figures: list[Number | WrittenDate] = [*days, *numbers]
    return sorted(figures, key=lambda one: one.start)


def _with_full_years(text: str) -> str:
    """Write "2023–26" as "2023–2026". "2010-12" stays, since it is as likely to be a month."""

    def full(found: re.Match[str]) -> str:
        century, first, joint, last = found.groups()
        if (joint == "-" and int(last) <= 12) or not 0 < (int(last) - int(first)) % 100 <= _MAX_YEARS:
            return found[0]
        return f"{century}{first}{joint}{int(century) + (last < first)}{last}"

    return _SHORT_END_YEAR.sub(full, text)


def _is_reworded(passage: Passage, value: str, language: str) -> bool:
    if not re.search(r"\w", value):
        return False
    text = _INTERRUPTION.sub(" ", passage.text)
    if says(rewording.without_conjunctions(text), rewording.without_conjunctions(value)):
        return True
    if rewording.has_reordered(text, value) and rewording.has_reordered(passage.around, value):
        return True
    # The words before the quote can say which case a word is in.
    return bool(rewording.spans_of_forms(text, value)) and rewording.has_inflected(passage.around, value, language)

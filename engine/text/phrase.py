"""Finds a short text in others, whatever its case, its punctuation and the usual endings of its words."""

import re
from collections.abc import Iterator
from functools import lru_cache

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_ENDING = re.compile(r"(?<=[^\W\d]{4})(?:e[mnrs]?|[ns])$")
_INSIDE_A_WORD = re.compile(r"(?<=[^\W\d_])[^\W\d_]|(?<=\d)\d|(?<=\d[.,])\d")
_OBFUSCATIONS = ("at", "dot", "punkt")
_MAX_WORDS = 12


class Phrase:
    """It compiles no pattern, which would take longer than all of its searches."""

    def __init__(self, text: str) -> None:
        self._skipped = _OBFUSCATIONS if "@" in text else ()
        words = [word for word in _WORD.findall(_lower(text)) if word not in self._skipped][:_MAX_WORDS]
        self._stems = [_ENDING.sub("", word) for word in words]
        pieces = re.findall(r"[a-z]+|\d+", " ".join(self._stems)) or self._stems
        self.key = max(pieces, key=len, default="")
        """What every match contains, in lower case. If possible it is ASCII, whose case any search can ignore."""

    def may_be_in(self, text: str) -> bool:
        """Return False if the text lacks one of the words. This is much faster than `spans`."""
        return self._has_stems(_lower(text))

    def _has_stems(self, lowered: str) -> bool:
        return bool(self._stems) and self.key in lowered and all(map(lowered.__contains__, self._stems))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        lowered, start = _lower(text), -1
        if not self._has_stems(lowered):
            return
        while (start := lowered.find(self._stems[0], start + 1)) >= 0:
            if not _INSIDE_A_WORD.match(lowered, start) and (end := self._end_of_match(lowered, start)):
                yield start, end

    def _end_of_match(self, lowered: str, start: int) -> int | None:
        words = (word for word in _WORD.finditer(lowered, start) if word[0] not in self._skipped)
        end = None
        for stem in self._stems:
            if not (word := next(words, None)) or (word[0] != stem and _ENDING.sub("", word[0]) != stem):
                return None
            end = word.end()
        return end

    def lines_of(self, text: str) -> Iterator[tuple[int, int]]:
        """Yield the spans of the lines that may have the phrase."""
        lowered, end = _lower_page(text), 0
        while self.key and (found := lowered.find(self.key, end)) >= 0:
            start, end = lowered.rfind("\n", 0, found) + 1, lowered.find("\n", found) % (len(lowered) + 1)
            if self._has_stems(lowered[start:end]):
                yield start, end


def _lower(text: str) -> str:
    """Return the text in lower case, with each letter in its place. Only İ would become two."""
    return text.replace("İ", "i").lower()


_lower_page = lru_cache(maxsize=1)(_lower)
"""Each value of a page is looked for in the same text."""

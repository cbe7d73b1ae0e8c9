"""Tells whether a text has a word, in any inflected form or as part of a compound.

The dictionaries come from simplemma. Each is loaded when a question cannot be answered without it, and in its compact
form: German then takes 20 MB instead of 150.
"""

import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path

from engine.text.language import base_language

WORD = re.compile(r"[^\W\d_]+")
"""A run of letters. A hyphen or an apostrophe ends it."""
NAME_PARTICLES = frozenset({"von", "van", "de", "da", "di", "del", "du", "le", "la", "ten", "ter"})
"""The lower-case words that can stand within a person's name in running text."""

_LISTS = Path(__file__).parent / "wordlists"
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_ENDINGS = {"de": ("s", "es", "e", "en", "n", "er", "ern", "em", "nen"), "en": ("s", "es", "ed", "d", "ing")}
_DERIVATIONS = {
    "de": re.compile(r"(?:ung|heit|keit|schaft|(?:er)?in|er|(?:er)?isch|lich|ig|ation|ier(?:en|ung|t)|end|e?n|e|t)$"),
    "en": re.compile(r"(?:ment|ness|ation|ion|ity|ive|ical|ic|al|ian|ish|ing|ly|er|or|ed|ate|e|y|a)$"),
}
_JOINTS = ("", "s", "es", "n", "en", "e", "er")
"""What German puts between the parts of a compound."""
_MIN_PART, _MIN_STEM, _MAX_WORD = 3, 4, 64
_loading = threading.Lock()


@cache
def word_list(name: str) -> frozenset[str]:
    """Return the words of a file in wordlists/, or none if there is no such file."""
    path = _LISTS / f"{name}.txt"
    return frozenset(path.read_text("utf-8").partition("\n")[2].split()) if path.is_file() else frozenset()


def dictionary(language: str) -> Mapping[str, str]:
    """Return the lemma of each form of a language. Case matters. It is empty for a language that simplemma lacks."""
    with _loading:
        from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

        try:
            return LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(base_language(language))
        except ValueError:
            return {}


@lru_cache(maxsize=50_000)
def look_up(form: str, language: str) -> str | None:
    """Return the lemma of a form in exactly this spelling, or None if the dictionary lacks it."""
    return dictionary(language).get(form)


@lru_cache(maxsize=50_000)
def fold(word: str) -> str:
    """Return a key that is equal for "Müller", "MUELLER" and "müller", and for "Brontë" and "Bronte"."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", unicodedata.normalize("NFKC", word).casefold().translate(_UMLAUTS))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(text: str) -> list[str]:
    """Return all words of a text in their order."""
    return WORD.findall(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)))


def is_stop_word(word: str, language: str) -> bool:
    """Return True for an article, a pronoun, an auxiliary and the like. Without a list, any short word is one."""
    known = word_list(f"stop_words_{base_language(language)}")
    return word.lower() in known if known else len(word) < 4 and not word.isupper()


def content_words(text: str, language: str) -> list[str]:
    """Return the words that carry a text's meaning, as written and each once. Numbers and negations are left out."""
    words = (word for word in words_of(text) if len(word) > 2 or (len(word) == 2 and word.isupper()))
    return list(dict.fromkeys(word for word in words if not is_stop_word(word, language)))


@lru_cache(maxsize=50_000)
def lemmas(word: str, language: str) -> frozenset[str]:
    """Return the folded base forms that a word can have, and the word itself. Two forms of one word share one."""
    language, folded = base_language(language), fold(word)
    found = {lemma for form in {word, word.lower(), word.capitalize()} if (lemma := look_up(form, language))}
    if not found:
        found = {folded.removesuffix(end) for end in _ENDINGS.get(language, ()) if len(folded) - len(end) >= _MIN_STEM}
        for _, head in compound_splits(word, language):
            found |= {word[: -len(head)] + lemma for lemma in lemmas(head, language)}
    return frozenset({folded, *map(fold, found)})


@lru_cache(maxsize=20_000)
def compound_splits(word: str, language: str) -> tuple[tuple[str, str], ...]:
    """Return the ways to read a word as two words of the dictionary, such as ("liebe", "roman") for "Liebesroman"."""
    return tuple(dict.fromkeys(_splits(word.lower(), base_language(language)))) if len(word) <= _MAX_WORD else ()


def _splits(word: str, language: str) -> Iterator[tuple[str, str]]:
    for cut in range(_MIN_PART, len(word) - _MIN_PART + 1):
        start, head = word[:cut], word[cut:]
        if not _is_part(head, language):
            continue
        modifiers = [start]
        if language == "de":
            # "Schulbuch" and "Lesebuch" have lost the ends of "Schule" and "lesen".
            modifiers = [*(start.removesuffix(joint) for joint in _JOINTS), f"{start}e", f"{start}n", f"{start}en"]
        known = [one for one in modifiers if _is_part(one, language)]
        if not known and language == "de" and len(start) > 7 and compound_splits(start.removesuffix("s"), language):
            known = [start.removesuffix("s")]
        yield from ((modifier, head) for modifier in known)


def _is_part(part: str, language: str) -> bool:
    if len(part) < _MIN_PART or is_stop_word(part, language):
        return False
    # The dictionary has so many rare forms of three letters that only a noun's base form counts.
    if len(part) == _MIN_PART and language == "de":
        return look_up(part.capitalize(), language) == part.capitalize()
    return bool(look_up(part, language) or look_up(part.capitalize(), language))


def stems(word: str, language: str) -> set[str]:
    """Return what a word shares with those derived from it, as "Förderung" does with "gefördert"."""
    suffix = _DERIVATIONS.get(base_language(language))
    bases = lemmas(word, language)
    return {*bases, *(stem for base in bases if suffix and len(stem := suffix.sub("", base)) >= _MIN_STEM)}


class Vocabulary:
    """The words of a text. `"Isotope" in Vocabulary("in Zinn-Isotopen", "de")` is True."""

    def __init__(self, text: str, language: str) -> None:
        self.language = base_language(language)
        self._written = {fold(word): word for word in dict.fromkeys(words_of(text))}

    def __contains__(self, words: str) -> bool:
        """Return True if the text has each of these words: in any form, inside a compound, or as a compound's parts."""
        return all(self._has(word) for word in words_of(words))

    def has_exactly(self, word: str) -> bool:
        """Return True if the text has this very form, in any case. This needs no dictionary."""
        return fold(word) in self._written

    def has_any(self, folded: frozenset[str]) -> bool:
        """Return True if the text has one of these forms, which are given as `fold` returns them."""
        return not self._written.keys().isdisjoint(folded)

    def has_form_of(self, word: str) -> bool:
        """Return True if the text has the word on its own, in any inflected form."""
        if self.has_exactly(word):
            return True
        wanted = lemmas(word, self.language)
        return any(wanted & lemmas(own, self.language) for own in self._similar_to(wanted))

    def has_related(self, word: str) -> bool:
        """Return True if the text has the word, or one of the same stem: "erforscht" for "Erforschung"."""
        if word in self:
            return True
        wanted = stems(word, self.language)
        return any(wanted & stems(own, self.language) for own in self._similar_to(frozenset(wanted)))

    def missing_from(self, text: str) -> list[str]:
        """Return the content words of another text, as written, to which no word of this one is related."""
        return [word for word in content_words(text, self.language) if not self.has_related(word)]

    def _has(self, word: str) -> bool:
        return self._has_whole(word) or any(
            self._has(modifier) and self._has_whole(head) for modifier, head in compound_splits(word, self.language)
        )

    def _has_whole(self, word: str) -> bool:
        if self.has_form_of(word):
            return True
        wanted = lemmas(word, self.language)
        starts = {base[: max(len(base) - 2, _MIN_PART)] for base in wanted}
        compounds = (own for key, own in self._written.items() if any(start in key for start in starts))
        return any(wanted & lemmas(part, self.language) for own in compounds for part in _parts(own, self.language))

    def _similar_to(self, bases: frozenset[str]) -> Iterator[str]:
        """Yield the words that can be forms of these, so that a long text need not be looked up word by word."""
        for initial in {base[:1] for base in bases}:
            yield from self._by_initial.get(initial, ())

    @cached_property
    def _by_initial(self) -> Mapping[str, list[str]]:
        index = defaultdict(list)
        for key, word in self._written.items():
            for initial in {key[:1], key.removeprefix("ge")[:1]}:
                index[initial].append(word)
        return index


def _parts(word: str, language: str) -> Iterator[str]:
    for modifier, head in compound_splits(word, language):
        yield from (modifier, head)
        yield from (part for split in compound_splits(modifier, language) for part in split)

"""Finds the names of people, places and organisations in a text, and tells whether another text has them.

German capitalises every noun, so a capital letter proves nothing. A word is taken for a name if the dictionary lacks
it, or knows no plural of it and it stands without an article, or if it follows a given name or a title. A name that
consists of everyday words, such as "Bundesamt für Sicherheit", is not found.
"""

import re
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from engine.text.language import base_language
from engine.text.links import URL
from engine.text.words import (
    NAME_PARTICLES,
    Vocabulary,
    compound_splits,
    fold,
    is_stop_word,
    look_up,
    word_list,
    words_of,
)

_NO_PROSE = re.compile(
    rf"(?i:{URL.pattern})|(?<![\w.+-])[\w.+-]*[@#][\w.-]*\w|(?<![\w.-])[\w-]+(?:\.[a-z]{{2,}})+\b\S*"
)
_TOKEN = re.compile(r"(?<!\w)(?:[A-ZÄÖÜÉ]\.(?= ?[A-ZÄÖÜ])|(?:[OD]['’](?=[A-Z]))?[^\W\d_]+(?:-[^\W\d_]+)*(?!\w))")
_TITLE = re.compile(r"\b(?:(?:Prof|Dr|Mrs?|Ms)\.?|Herrn?|Professor(?:in)?|Sir|Lady|Lord) $")
_BYLINE = re.compile(r"(?:[“”\"«] (?:von|by)|\b(?:Autor|Schriftsteller|Dichter|Übersetzer)(?:in)?|\bübersetzt von) $")
"""After this, two capitalised words are a person's name, even if both are everyday words."""
_DETERMINER = re.compile(
    r"(?i:\b(?:(?P<definite>d(?:er|ie|as|e[mns])|[aiv]o?m|[ai]ns|beim|zu[mr])"
    r"|(?:k?ein|[mds]ein|ihr|unser|eue?r|dies|jed|welch|viel|voll|all)(?:e[mnrs]?)?))"
    r" (?:[a-zäöüß]+e[mnrs]?,? ){0,2}$"
)
_LISTED_BEFORE = re.compile(r"\b([A-ZÄÖÜ]\w+)(?:,| und| oder| &) $")
_LISTED_AFTER = re.compile(r"(?:,| und| oder| &) ([A-ZÄÖÜ]\w+)")
_NOUN_SUFFIX = re.compile(
    r"\w{3}(?:ung|heit|keit|schaft|tum|ismus|tion|sion|tät|nis|lein|ling|ment|logie|graphie|grafie|[ae]nz|ik|erei|ende"
    r"|istin|erin|morgen|abend)(?:s|e|en|n|nen)?$|Innen$|(?<![nsaeiou])chens?$"
)
_ADJECTIVE_SUFFIX = re.compile(r"\w{3}(?:able|ful|less|ing|ly|ous|ive|ed|ness|ish|y)$")
_SURNAME_SUFFIX = re.compile(r"\w{3}(?:[^aeiou]sen|son|sk[iy]|ow|ew)$")
_GREETING = re.compile(r"\b(?:Hello|Hi|Hey|Dear),? $")
_NATIONALITY = re.compile(r"\w{2}(?:ian|ean|can|ish|ese|esque)s?$")
_ORGANISATION = re.compile(
    r"University|College|Institute|Society|Foundation|Academy|Ministry|Council|Agency|Library|Museum|Press|Times|Street"
)
_FAMILY = frozenset({"Mutter", "Vater", "Großmutter", "Großvater", "Urgroßvater", "Onkel", "Nachbar"})
_PLURAL_ENDINGS = ("e", "en", "n", "er", "es", "nen")
_UMLAUTS = {"au": "äu", "a": "ä", "o": "ö", "u": "ü"}
_ADJECTIVE_ENDINGS = ("er", "ner", "en", "isch", "ische", "ischen", "ischer", "isches", "ischem")
_NAME_ENDINGS = ("s", "es", "ens", "er", "ers", "ern", "erin", "sche", "schen", "scher", "sches", "isch", "esk", "n")
"""What turns a name into its genitive or its adjective: "Fontanes", "Lübecker"."""


class Name(NamedTuple):
    """A name in a text."""

    start: int
    end: int
    written: str


class _Kind(Enum):
    """What a capitalised word is, apart from its place in the sentence."""

    GRAMMAR = auto()
    """A stop word, a month or a weekday, which is never part of a name."""
    COMMON = auto()
    UNCOUNTED = auto()
    """A word of the dictionary that may be a name: a German one without a plural, an English one in either case."""
    UNKNOWN = auto()
    PROPER = auto()
    PLACE = auto()
    GIVEN = auto()
    INITIAL = auto()
    """An initial, or another word that a surname must follow."""


def find_names(text: str, language: str) -> list[str]:
    """Return the people, places and organisations of a text, as written, in their order and each once."""
    return list(dict.fromkeys(name.written for name in locate_names(text, language)))


def unknown_names(text: str, known: Vocabulary, language: str = "") -> list[Name]:
    """Return the names of a text that `known` lacks. `language` is that of the text, if it differs."""
    found = locate_names(text, language or known.language, skip=lambda words: has_name(known, words))
    return [name for name in found if not has_name(known, name.written)]


def has_name(known: Vocabulary, name: str) -> bool:
    """Return True if a text has each word of a name, be it as a genitive or an adjective. Initials do not count."""
    words = (word for word in words_of(name) if len(word) > 1 and word not in NAME_PARTICLES)
    return all(known.has_exactly(word) or known.has_any(_spellings(word)) for word in words)


def is_well_known(word: str, language: str) -> bool:
    """Return True if a word is a name wherever it stands: a given name, a known place, or a famous surname."""
    return word[:1].isupper() and _kind(word, base_language(language)) in (_Kind.GIVEN, _Kind.PLACE, _Kind.PROPER)


@lru_cache(maxsize=500)
def _spellings(word: str) -> frozenset[str]:
    """Return the folded forms that a name has as a genitive or an adjective, or has without being one."""
    word = fold(word)
    bases = {word.removesuffix(ending) for ending in _NAME_ENDINGS if len(word) - len(ending) > 2} | {word}
    # "München" and "Preußen" lose their ends in "Münchner" and "preußisch".
    short = {re.sub("e?n$|e$", "", base) for base in bases if len(base) > 5}
    adjectives = (base + ending for base in short for ending in _ADJECTIVE_ENDINGS)
    return frozenset([*(base + ending for base in bases for ending in ("", *_NAME_ENDINGS)), *adjectives])


def locate_names(text: str, language: str, skip: Callable[[str], bool] = lambda words: False) -> list[Name]:
    """Return each name of a text with its position. Words for which `skip` is true are not looked up."""
    language = base_language(language)
    prose = _NO_PROSE.sub(lambda found: "\ufffc" * len(found[0]), text)
    runs = (run for run in _capitalised_runs(prose, language) if not skip(prose[run[0].start() : run[-1].end()]))
    return [Name(start, end, text[start:end]) for run in runs for start, end in _names_in(run, prose, language)]


def _capitalised_runs(text: str, language: str) -> Iterator[list[re.Match[str]]]:
    """Yield the capitalised words that follow each other, or have only a particle such as "von" between them."""
    run: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        word = token[0]
        if not word[0].isupper() or len(word) == 1 or is_stop_word(word, language):
            continue
        if word in _calendar(language) and not _follows_byline(token):
            continue
        if run and text[run[-1].end() : token.start()].strip(" \u00a0") not in ("", *NAME_PARTICLES):
            yield run
            run = []
        run.append(token)
    if run:
        yield run


def _names_in(run: list[re.Match[str]], text: str, language: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of the names in a run of capitalised words."""
    kinds, first = [_kind(token[0], language) for token in run], 0
    if language != "de" and len(run) > 1 and any(_ORGANISATION.fullmatch(token[0]) for token in run):
        yield run[0].start(), run[-1].end()
        return
    if len(run) > 1 and _follows_byline(run[0]) and kinds[0] is not _Kind.GIVEN:
        kinds[0] = kinds[0] if _is_inflected(run[0][0], language) else _Kind.INITIAL
    while first < len(run):
        last = first
        if _starts_a_name(run, kinds, first, text, language):
            while last + 1 < len(run) and _continues(run, kinds, first, last + 1, text, language):
                last += 1
            if kinds[last] is not _Kind.INITIAL:
                yield run[first].start(), run[last].end()
        elif "-" in run[first][0]:
            yield from _names_in_compound(run[first], language)
        first = last + 1


def _starts_a_name(run: list[re.Match[str]], kinds: list[_Kind], index: int, text: str, language: str) -> bool:
    token, kind = run[index], kinds[index]
    before = text[max(token.start() - 60, 0) : token.start()]
    if kind in (_Kind.GIVEN, _Kind.PLACE, _Kind.INITIAL):
        return True
    if kind is _Kind.GRAMMAR or _TITLE.match(f"{token[0]} "):
        return False
    if _TITLE.search(before):
        return True
    if language != "de":
        starts_sentence = not re.search(r"[\w,;] +$", before) or bool(_GREETING.search(before))
        is_in_heading = index > 0 and kinds[index - 1] is _Kind.COMMON
        is_followed = kinds[index + 1 : index + 2] in ([_Kind.UNKNOWN], [_Kind.PROPER])
        return kind is not _Kind.COMMON and (
            kind is not _Kind.UNCOUNTED or is_followed or not (starts_sentence or is_in_heading)
        )
    determiner = _DETERMINER.search(before)
    if kind is _Kind.COMMON:
        is_before_a_noun = index + 1 < len(run) or text.startswith((" „", " »", ' "'), token.end())
        return is_before_a_noun and (_is_place_adjective(token[0]) or (not determiner and _is_possessor(token[0])))
    if kind is _Kind.UNCOUNTED:
        is_alone = index + 1 == len(run)
        return not determiner and not (is_alone and (text.startswith(":", token.end()) or _is_among_nouns(token)))
    return not determiner or bool(determiner["definite"])


def _continues(run: list[re.Match[str]], kinds: list[_Kind], first: int, index: int, text: str, language: str) -> bool:
    """Return True if the word at `index` belongs to the name that starts at `first`."""
    previous, kind = run[index - 1], kinds[index]
    has_particle = bool(text[previous.end() : run[index].start()].strip())
    if kinds[index - 1] is _Kind.INITIAL:
        return True
    if kinds[index - 1] is _Kind.GIVEN and previous[0].rpartition("-")[2] in word_list("given_names"):
        return kind is not _Kind.COMMON or _is_surname(run[first], run[index], text, language)
    if has_particle or (language == "de" and _is_genitive(previous[0])) or kinds[index - 1] is _Kind.COMMON:
        return False
    return kind is not _Kind.COMMON and (kind is _Kind.PLACE) == (kinds[index - 1] is _Kind.PLACE)


def _is_surname(first: re.Match[str], token: re.Match[str], text: str, language: str) -> bool:
    """Return True if an everyday word after a given name is a surname, unlike that in "weil Anna Briefe schreibt"."""
    word = token[0]
    if language != "de" or "-" in word:
        return True
    lemma = look_up(word, "de")
    if _NOUN_SUFFIX.search(word) or lemma not in (None, word, word.removesuffix("s")):
        return False
    before = text[max(first.start() - 20, 0) : first.start()]
    return not re.search(r"\b(?:dass|weil|wenn|ob|bis|während|nachdem|bevor|obwohl|hat|hatte) $", before, re.I)


def _is_genitive(word: str) -> bool:
    return word.endswith("s") and look_up(word, "de") != word


def _is_among_nouns(token: re.Match[str]) -> bool:
    """Return True for a word in a list of everyday nouns, such as "Mut, Elan und Hybris"."""
    start, end = token.span()
    before = _LISTED_BEFORE.search(token.string, max(start - 50, 0), start)
    neighbours = [found[1] for found in (before, _LISTED_AFTER.match(token.string, end)) if found]
    return bool(neighbours) and all(_kind(word, "de") is _Kind.COMMON for word in neighbours)


def _is_inflected(word: str, language: str) -> bool:
    return look_up(word, language) not in (None, word) or bool(_TITLE.match(f"{word} "))


def _follows_byline(token: re.Match[str]) -> bool:
    return bool(_BYLINE.search(token.string, max(token.start() - 20, 0), token.start()))


def _is_possessor(word: str) -> bool:
    """Return True for the genitive of "Kellers Novelle". Without an article, German puts only names before a noun."""
    lemma = word.removesuffix("s")
    return lemma != word and lemma not in _FAMILY and look_up(word, "de") == lemma and _has_plural(lemma)


def _is_place_adjective(word: str) -> bool:
    """Return True for "Wiener" and "Bremer"."""
    stem = word.removesuffix("er")
    return stem != word and not _places("de").isdisjoint((stem, f"{stem}en", f"{stem[:-1]}en"))


def _names_in_compound(token: re.Match[str], language: str) -> Iterator[tuple[int, int]]:
    """Yield the "Fontane" of "Fontane-Abend"."""
    parts = token[0].split("-")[:-1]
    count = next((n for n, part in enumerate(parts) if _kind(part, language) in (_Kind.COMMON, _Kind.GRAMMAR)), None)
    if count != 0:
        count = 2 if len(parts) > 1 and parts[0] in word_list("given_names") else count
        yield token.start(), token.start() + len("-".join(parts[:count]))


@lru_cache(maxsize=20_000)
def _kind(word: str, language: str) -> _Kind:
    if word.endswith("."):
        return _Kind.INITIAL
    if word in _places(language) or word.removesuffix("s") in _places(language):
        return _Kind.PLACE
    if "-" in word:
        kinds = [_kind(part, language) for part in word.split("-")]
        return _Kind.COMMON if {_Kind.COMMON, _Kind.GRAMMAR} & {kinds[0], kinds[-1]} else kinds[-1]
    if len(word) < 2 or not word[0].isupper() or is_stop_word(word, language) or word in _calendar(language):
        return _Kind.GRAMMAR
    if {word, word.removesuffix("s")} & word_list("given_names"):
        return _Kind.GIVEN
    if {word, word.removesuffix("s")} & word_list("common_nouns") or re.fullmatch("[IVX]+", word):
        return _Kind.COMMON
    if word.isupper():
        is_shouted = look_up(word.lower(), language) or (len(word) > 3 and look_up(word.capitalize(), language))
        return _Kind.COMMON if is_shouted or len(word) > 7 else _Kind.UNKNOWN
    return _german_kind(word) if language == "de" else _kind_by_case(word, language)


def _kind_by_case(word: str, language: str) -> _Kind:
    """Classify a word of a language that capitalises only names and the starts of sentences."""
    as_name, as_word = look_up(word, language), look_up(word.lower(), language)
    if language == "en" and (word in _language_names() or (as_name and _NATIONALITY.search(word))):
        return _Kind.COMMON
    if as_word:
        return _Kind.UNCOUNTED if as_name and as_name[0].isupper() else _Kind.COMMON
    if as_name:
        return _Kind.PROPER
    is_compound = any(min(map(len, split)) > 3 for split in compound_splits(word, language))
    return _Kind.UNCOUNTED if is_compound or _ADJECTIVE_SUFFIX.search(word) else _Kind.UNKNOWN


def _german_kind(word: str) -> _Kind:
    lemma, lower = look_up(word, "de"), word.lower()
    if _NOUN_SUFFIX.search(word) or look_up(lower, "de") or look_up(re.sub("(?<=en)s$", "", lower), "de"):
        return _Kind.COMMON
    if (
        lemma is None
        and _SURNAME_SUFFIX.search(word)
        and not word.endswith(("ssen", "hsen", "saison", "person", "show"))
    ):
        return _Kind.UNKNOWN
    if lemma is None:
        is_compound = any(len(head) > 3 or len(modifier) > 4 for modifier, head in compound_splits(word, "de"))
        return _Kind.COMMON if is_compound or _is_english(lower) else _Kind.UNKNOWN
    if word.removesuffix("s") != lemma != word or _has_plural(lemma):
        return _Kind.COMMON
    if look_up(lemma, "en") == lemma and not look_up(lemma.lower(), "en"):
        return _Kind.PROPER
    # Feminine nouns such as "Geduld" have no genitive in -s, which names have.
    has_genitive = lemma.endswith(("s", "x", "z")) or look_up(f"{lemma}s", "de") == lemma
    is_compound = any(_is_common_head(head) for _, head in compound_splits(lemma, "de"))
    return _Kind.UNCOUNTED if has_genitive and not is_compound and not _is_english(lemma.lower()) else _Kind.COMMON


def _is_common_head(head: str) -> bool:
    """Return True for the end of a compound that is a noun with a plural, or a verb as in "Radrennen"."""
    is_noun = head.capitalize() in word_list("common_nouns") or _has_plural(head.capitalize())
    return len(head) > 3 and (is_noun or (len(head) > 4 and look_up(head, "de") == head))


def _has_plural(lemma: str) -> bool:
    with_umlaut = re.sub(r"(au|[aou])(?=[^aou]*$)", lambda found: _UMLAUTS[found[0]], lemma.lower()).capitalize()
    forms = {stem + ending for stem in (lemma, with_umlaut) for ending in ("", *_PLURAL_ENDINGS)} - {lemma}
    latin = {re.sub("(?:um|us|a)$", "en", lemma)} - {lemma}
    return any(look_up(form, "de") == lemma for form in forms | latin)


def _is_english(word: str) -> bool:
    """Return True for a loan word such as "Highlight" or "Pageturner"."""
    splits = compound_splits(word, "en")
    return bool(look_up(word, "en")) or any(all(len(x) > 3 and look_up(x, "en") for x in split) for split in splits)


@cache
def _places(language: str) -> frozenset[str]:
    """Return the places with a name of one word: Babel's continents, countries and capitals, and those of the list."""
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global

    try:
        locale = Locale.parse(language)
    except (ValueError, UnknownLocaleError):
        return frozenset()
    zones = (zone for zone in get_global("zone_territories") if zone.startswith("Europe/"))
    cities = {locale.time_zones.get(zone, {}).get("city") or zone.rpartition("/")[2] for zone in zones}
    regions = {name for code, name in locale.territories.items() if code not in ("001", "ZZ", "XA", "XB")}
    return frozenset(name for name in cities | regions if name.isalpha()) | word_list("places")


@cache
def _language_names() -> frozenset[str]:
    from babel import Locale

    return frozenset(name for code, name in Locale("en").languages.items() if len(code) == 2)


@cache
def _calendar(language: str) -> frozenset[str]:
    """Return the names of the months and weekdays."""
    from babel import Locale, UnknownLocaleError

    try:
        locale = Locale.parse(language)
    except (ValueError, UnknownLocaleError):
        return frozenset()
    return frozenset([*locale.months["format"]["wide"].values(), *locale.days["format"]["wide"].values()])

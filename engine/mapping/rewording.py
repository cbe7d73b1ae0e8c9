"""Tells whether a passage has a text value in other words: inflected, in another order, or as a row of names.

Each rule is narrow, since a value that only resembles its quote is often another name: Hanne is not Hannes.
"""

import re
from collections.abc import Iterator, Sequence

from engine.text.words import NAME_PARTICLES, fold, lemmas, word_list

_TITLE = (
    r"(?:(?:Univ|Jun|Hon|apl)\.-? ?)?Prof(?:\.(?:in\b)?|essor(?:in)?\b)|Dr\.(?:in\b|-Ing\.)?(?: [a-z]{1,5}\.)*"
    r"|Dipl\.-\w+\.|PD\b|Ph\.?D\b\.?|[MB]\. ?(?:Sc|A|Eng)\."
)
TITLES = re.compile(rf"(?<!\w)(?:{_TITLE})")
"""Academic titles and degrees."""
_ROW_OF_TITLES = rf"(?:(?:{_TITLE}) ?)"
_TOKEN = re.compile(r"[^\W\d]+|\d+(?:[.,]\d+)*")
_PARTICLES = NAME_PARTICLES | {"der", "zu"}
_ADJECTIVE_ENDING = re.compile(r"(?<=\w{3})e[mnrs]?$")
_GENITIVE_ARTICLE = re.compile(r"\b(?:des|eines|dieses|unseres) (?:[a-zäöüß]+en )*$", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;] | (?:und|and|sowie|&|/) ")
_MAX_NAME_WORDS = 5


def without_titles(name: str) -> str:
    return " ".join(TITLES.sub(" ", name).split()).strip(" ,")


def _similar_runs(text: str, value: str) -> Iterator[list[re.Match[str]]]:
    wanted, tokens = _TOKEN.findall(value), list(_TOKEN.finditer(text))
    for start in range(len(tokens) - len(wanted) + 1) if wanted else ():
        run = tokens[start : start + len(wanted)]
        if all(_may_be_forms(word, token[0]) for word, token in zip(wanted, run, strict=True)):
            yield run


def spans_of_forms(text: str, value: str) -> list[tuple[int, int]]:
    """Return where the text has the value, or failing that, its words apart from their endings."""
    spans, start = [], -1
    while (start := text.find(value, start + 1)) >= 0:
        end = start + len(value)
        if not text[start - 1 : start].isalnum() and not text[end : end + 1].isalnum():
            spans.append((start, end))
    return spans or [(run[0].start(), run[-1].end()) for run in _similar_runs(text, value)]


def has_inflected(text: str, value: str, language: str) -> bool:
    """Return True if the text has the value in another case or number, as "in Zinn-Isotopen" has "Zinn-Isotope"."""
    wanted = _TOKEN.findall(value)
    for own in _similar_runs(text, value):
        before, after = text[: own[0].start()], text[own[-1].end() :]
        changed = [(word, token[0]) for word, token in zip(wanted, own, strict=True) if fold(word) != fold(token[0])]
        if _is_a_person(value, before):
            # A name has only a genitive, which stands before its noun: "Ada Musters Team".
            if (
                changed == [(wanted[-1], f"{wanted[-1]}s")]
                and len(wanted) > 1
                and re.match(r" [A-ZÄÖÜ]\w+\b(?!:)", after)
            ):
                return True
        elif changed and all(_are_forms(*pair, before, language, is_last=pair[0] == wanted[-1]) for pair in changed):
            return True
    return False


def _is_a_person(value: str, before: str) -> bool:
    is_titled = TITLES.match(value) or re.search(rf"(?:{_TITLE}|Frau|Herrn?) $", before)
    return bool(is_titled) or re.split("[ -]", value)[0] in word_list("given_names")


def _may_be_forms(one: str, other: str) -> bool:
    """Rule out most pairs of words without a dictionary."""
    one, other = (re.sub("(?<=[aou])e", "", fold(word)) for word in (one, other))
    shared = max(min(len(one), len(other)) - 2, 3)
    return one == other or (one[:shared] == other[:shared] and abs(len(one) - len(other)) <= 3 and one.isalpha())


def _are_forms(word: str, written: str, before: str, language: str, *, is_last: bool) -> bool:
    if word.isupper() or written.isupper():
        return written == f"{word}s" or word == f"{written}s"  # LLM and LLMs
    if written in (f"{word}s", f"{word}es") and _GENITIVE_ARTICLE.search(before):
        return True
    if not is_last and written == f"{word}s" and written[0].isupper():
        return False  # Hannes Muster
    if not is_last and _ADJECTIVE_ENDING.sub("", fold(word)) == _ADJECTIVE_ENDING.sub("", fold(written)):
        return True
    # A page is often German although the playbook is not, and the other way round.
    return any(lemmas(word, one) & lemmas(written, one) for one in dict.fromkeys((language or "de", "de")))


def has_reordered(text: str, value: str) -> bool:
    """Return True if the text has a person's name with the surname first or last, and with at least its titles."""
    words = without_titles(value).replace(",", " , ").split()
    names = [word for word in words if word != ","]
    if not 2 <= len(names) <= _MAX_NAME_WORDS or not all(word[0].isupper() or word in _PARTICLES for word in names):
        return False
    if "," in words:
        cut = words.index(",")
        orders = [(names[cut:], names[:cut])]
    else:
        orders = [(names[:cut], names[cut:]) for cut in range(1, len(names))]
    titles = set(_TOKEN.findall(" ".join(TITLES.findall(value))))
    for given, family in orders:
        first, last = (" ".join(map(re.escape, part)) for part in (given, family))
        # Titles after a name are its own only if no other name follows them.
        behind = rf"(?:(?:, | \(| ){_ROW_OF_TITLES}++(?![A-ZÄÖÜ]))?"
        for core in (rf"{first} {last}", rf"{last}, (?:{_ROW_OF_TITLES}+,? ?)?{first}"):
            for found in re.finditer(rf"(?<![\w-]){_ROW_OF_TITLES}*(?i:{core})(?![\w-]){behind}", text):
                is_own = core.startswith(first) or not _joins_two_names(text, found)
                if is_own and titles <= set(_TOKEN.findall(found[0])):
                    return True
    return False


def _joins_two_names(text: str, found: re.Match[str]) -> bool:
    """Return True for the "Muster, Ben" of "Ada Muster, Ben Probe"."""
    before = re.search(r"([A-ZÄÖÜ]\w+) $", text[: found.start()])
    is_followed = re.match(r" [A-ZÄÖÜ][\w-]+\b(?![:.-])", text[found.end() :])
    return bool(before and (is_followed or before[1] in word_list("given_names")))


def row_of_names(value: str) -> Sequence[str]:
    """Return the names of a value such as "Ada Alt, Ben Neu", or none unless each has at least two words."""
    names = [name.strip() for name in _SEPARATOR.split(value)]
    is_row = all(len(_TOKEN.findall(without_titles(name))) > 1 and name[0].isupper() for name in names)
    return names if is_row and len(names) > 1 else ()


def without_conjunctions(text: str) -> str:
    return _SEPARATOR.sub(", ", text)

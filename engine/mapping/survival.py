"""What a translation has to keep, and must not add: names, addresses, numbers and abbreviations."""

import re
from collections.abc import Collection, Mapping

from engine.mapping.evidence import figures, has_figure, says
from engine.mapping.values import EMAIL, URL

_TITLED = re.compile(r"\b(?:(?:Prof|Dr)\.(?:-Ing\.)? )+([A-ZÄÖÜ][\w-]+)( [A-ZÄÖÜ][\w-]+)?")


def kept(original: str, names: Collection[str]) -> list[str]:
    """The names and abbreviations in a text."""
    prose = _prose(original)
    abbreviations = [word for word in re.findall(r"[^\W_]+", prose) if sum(map(str.isupper, word)) > 1]
    if prose.isupper() and len(prose.split()) > 2:
        abbreviations = []  # A heading in capitals.
    people = [first + last for first, last in _TITLED.findall(prose)]
    return list(dict.fromkeys([*(name for name in names if says(prose, name)), *people, *abbreviations]))


def faults(original: str, translation: str, names: Collection[str], glossary: Mapping[str, str]) -> list[str]:
    """Each thing that was lost or made up, in words."""
    before, after = _prose(original), _prose(translation)
    lost = [one for one in _addresses(original) if one not in _addresses(translation)]
    lost += [one for one in figures(before) if not has_figure(after, one)]
    lost += [one for one in kept(original, names) if not _has(after, one) and not _has(after, glossary.get(one, one))]
    added = [one for one in _addresses(translation) if one not in _addresses(original)]
    added += [one for one in figures(after) if not has_figure(before, one)]
    return [f"{verb} {', '.join(dict.fromkeys(found))}" for verb, found in (("loses", lost), ("adds", added)) if found]


def _has(text: str, name: str) -> bool:
    """An abbreviation may gain or lose a plural s, and IT is not found in "it"."""
    if " " in name:
        return says(text, name)
    return bool(re.search(rf"(?<![^\W_]){re.escape(name.removesuffix('s'))}s?(?![^\W_])", text))


def _addresses(text: str) -> list[str]:
    return [*URL.findall(text), *EMAIL.findall(text)]


def _prose(text: str) -> str:
    return EMAIL.sub(" ", URL.sub(" ", text))

"""Notices a text value that is only a part of a name or of a code, such as "Thomas" of "Thomas Arkenau"."""

import re
from collections.abc import Sequence

from engine.core.messages import Message
from engine.mapping.rewording import TITLES, spans_of_forms, without_titles
from engine.mapping.value_checks.structure import PageStructure
from engine.mapping.value_checks.subject import Subject
from engine.text.names import find_names, locate_names
from engine.text.words import NAME_PARTICLES, is_stop_word, word_list

ORGANISATION = re.compile(
    r"(?i:\b\w*(?:universität|hochschule|institut|zentrum|ministerium|(?<!ges)amt|anstalt|agentur|akademie|stiftung"
    r"|gesellschaft|gemeinschaft|verein|verband|fakultät|fachbereich|fachgebiet|lehrstuhl|professur|abteilung|referat"
    r"|klinik(?:um)?|bibliothek|museum|archiv|kommission)(?:e?s)?\b"
    r"|\b(?:university|college|institute|cent(?:er|re)|ministry|department|faculty|school|academy|foundation|society"
    r"|council|agency|office|association|laboratory|library)\b)|\b(?:TU|TH|FH|PH|HS|HAW|Uni)\b"
)
"""A word that says what kind of organisation a name belongs to."""
_CAPITALISED = r"[A-ZÀ-ÖØ-ÞĆČŁŚŠŽİŞ][\w'’]*(?:-\w+)*"
_NOUN_GROUP = rf"(?:[a-zäöü]{{5,}}e[nrs]? )?{_CAPITALISED}(?:-(?= und))?"
_PARTICLE = f"(?:{'|'.join(sorted(NAME_PARTICLES))}|zu)(?: de[nr])?"
_NEXT_WORD = re.compile(rf" (?:{_PARTICLE} )?(?:[A-Z]\. )*({_CAPITALISED})(?![\w'’-]|\.?:)")
_PREVIOUS_WORD = re.compile(rf"(?<![\w-])({_CAPITALISED}) (?:[A-Z]\. )*(?:{_PARTICLE} )?$")
_HYPHENATED = re.compile(r"(?:[-‑]\w+(?:\.\d+)*)+")
_SHARES_ITS_END = re.compile(rf"-(?:, {_CAPITALISED}-)* (?:und|&) {_CAPITALISED}")
"""What follows the "Luft" of "Zentrum für Luft- und Raumfahrt"."""
_FIELD_OF_WORK = re.compile(rf" (?:für|for|of|zur) (?:d(?:ie|as|en) )?{_NOUN_GROUP}(?: und {_NOUN_GROUP})?")
_OF_THE_ARTS = re.compile(r" der (?:[Bb]ildenden )?(?:Wissenschaften|Künste|Medien)\b")
_MORE_FIELDS = re.compile(
    rf"(?:, {_NOUN_GROUP})*,? (?:und|and|&) (?P<last>{_NOUN_GROUP})(?![\w-]|:| [A-ZÄÖÜ]| für| of)"
)
_QUALIFIER = re.compile(rf" (?:in der|im|in den|in) (?P<last>{_NOUN_GROUP})(?![\w-]| [A-ZÄÖÜ„\"»])")
_DISCIPLINE = re.compile(
    r"(?:ik|ie|medizin|(?:wissen|wirt)schaft(?:en)?|wesen|bildung|forschung|produktion|verwaltung)$"
)
_ADJECTIVE = re.compile(r"(?<![\w-])[A-ZÄÖÜ]\w*(?:ische|liche|ale|eutsche|reie|wandte|ierte|ige)[mnrs]? $")
_KIND_OF_THING = re.compile(
    r"(?i)(?:projekt|programm|team|gruppe|verbund|konsortium|mittel|dienst|ung|ion)(?:e?[ns]?)$"
)
_PURPOSE = re.compile(r" für (?:d\w+ )?(?:Projekt|Vorhaben|Studierende|Lehrende|Forschende)e?$")
_GENERAL_SCHOOL = re.compile(r"(?i)(?:hochschule|akademie|universität) (?:für|der) ")
_CODE_GOES_ON = re.compile(r"(?:[-/]\d+)+")
_CODE_BEGAN = re.compile(r"(?:\(\d+\) ?|\d+[-/])+$")
_LEGAL_FORMS = frozenset({"AG", "GmbH", "SE", "KG", "Inc", "Ltd", "LLC", "Corp", "Co"})
_CONNECTORS = frozenset({"für", "und", "der", "des", "die", "in", "im", "zur", "of", "for", "and", "the", "von", "van"})
_ASKS_WHO = re.compile(r"^(?:who|wer|wen|von wem)\b|person|leit|lead|author|autor|contact|kontakt")
_ASKS_FOR_A_PART = re.compile(
    r"(?:vor|nach|familien|kurz|sur)name|(?:first|last|given|family|short) name|a[ck]ronym|abkürzung|kürzel|abbrev"
)
_NAME_OR_CODE = re.compile(r"(?![a-zäöü])\w[^:|!?;]{0,120}|[\d ()/+-]{1,40}")
_MAX_NAME_WORDS = 3


def doubt(
    entry: str, lines: Sequence[str], others: Sequence[str], subject: Subject, structure: PageStructure, language: str
) -> Message | None:
    """Return a doubt if the entry is cut from a longer name in all these lines. `others` is the rest of its list."""
    if not _NAME_OR_CODE.fullmatch(entry) or subject.asks_for(_ASKS_FOR_A_PART):
        return None
    cuts = [
        _Cut(line[start:end], line[:start], line[end:], subject, language)
        for line in lines
        for start, end in spans_of_forms(line, entry)
    ]
    if not cuts or not all(cut.may_go_on() for cut in cuts):
        return None
    wholes = [cut.whole() for cut in cuts]
    if not all(wholes) or any(other in str(wholes[0]) and other not in entry for other in others):
        return None
    # Markup can set apart what the text joins, as in <b>Ada Muster</b> Talheim. A given name is never whole.
    if without_titles(entry) not in word_list("given_names") and structure.stands_alone(entry):
        return None
    words = [str(wholes[0]), entry]
    return Message(
        "value.part_of_name", '"{value}" is only a part of "{whole}".', value=entry, whole=words[0], words=words
    )


class _Cut:
    """One occurrence of an entry, with the text before and after it."""

    def __init__(self, entry: str, before: str, after: str, subject: Subject, language: str) -> None:
        self._entry, self._before, self._after, self._language = entry, before, after, language
        self._words = without_titles(entry).split()
        self._is_name = bool(self._words) and all(
            word[0].isupper() or (number and (word in _CONNECTORS or re.search("e[nrs]?$", word)))
            for number, word in enumerate(self._words)
        )
        self._is_organisation = self._is_name and bool(ORGANISATION.search(entry))
        self._asks_who = subject.asks_for(_ASKS_WHO)

    def may_go_on(self) -> bool:
        """Return False if nothing beside the entry can belong to it. This needs no dictionary."""
        if self._code() != self._entry:
            return True
        if not self._is_name or (len(self._words) > _MAX_NAME_WORDS and not self._is_organisation):
            return False
        return bool(re.match(r"[ ,-] ?\w", self._after) or re.search(r"[\w.][ -]$", self._before))

    def whole(self) -> str | None:
        """Return the longer name, or None if the entry is whole here."""
        whole = self._code()
        if self._is_name and whole == self._entry:
            whole = f"{self._start()}{self._entry}{self._end()}"
        return None if whole == self._entry else whole

    def _code(self) -> str:
        """Return the whole of a telephone number, an ISBN or a version."""
        if not re.fullmatch(r"[\d ()/+-]+", self._entry):
            letter = self._entry[-1].isdigit() and re.match(r"[a-z]\b", self._after)  # The "o" of "GPT-4o"
            return self._entry + letter[0] if letter else self._entry
        began, goes_on = _CODE_BEGAN.search(self._before), _CODE_GOES_ON.match(self._after)
        whole = f"{began[0] if began else ''}{self._entry}{goes_on[0] if goes_on else ''}"
        return self._entry if re.fullmatch(r"[12]\d{3}", self._entry) else whole

    @property
    def _is_person(self) -> bool:
        is_titled = TITLES.match(self._entry) or any(TITLES.fullmatch(word) for word in self._before.split()[-1:])
        is_given = self._words[0].partition("-")[0] in word_list("given_names")
        return not self._is_organisation and bool(is_titled or is_given)

    def _start(self) -> str:
        if hyphenated := re.search(rf"(?<![\w-]){_CAPITALISED}[-‑]$", self._before):
            is_part = self._is_person or (self._asks_who and not self._entry.isupper())
            return hyphenated[0] if is_part or ORGANISATION.fullmatch(self._words[0]) else ""
        if self._is_organisation:
            adjective = _ADJECTIVE.search(self._before)
            return adjective[0] if adjective and ORGANISATION.fullmatch(self._words[0]) else ""
        previous = _PREVIOUS_WORD.search(self._before)
        if not previous or TITLES.match(self._entry) or self._entry.isupper():
            return ""
        is_given = previous[1].partition("-")[0] in word_list("given_names")
        is_titled = any(TITLES.fullmatch(word) for word in self._before[: previous.start()].split()[-1:])
        return previous[0] if (is_given or is_titled) and (len(self._words) == 1 or self._is_person) else ""

    def _end(self) -> str:
        if self._is_organisation and len(self._words) > 1 and (shared := _SHARES_ITS_END.match(self._after)):
            return shared[0]
        if hyphenated := _HYPHENATED.match(self._after):
            return hyphenated[0] if self._is_hyphenated_name(hyphenated[0][1:]) else ""
        if self._is_organisation and (more := self._rest_of_organisation()):
            return more
        following = _NEXT_WORD.match(self._after)
        if not following or following[1] in _LEGAL_FORMS or is_stop_word(following[1], self._language):
            return ""
        if TITLES.match(self._after, following.start(1)):
            return ""
        if ORGANISATION.fullmatch(self._words[-1]):  # "Technische Universität" before its town
            return following[0] if following.start(1) == 1 else ""
        if len(self._words) == 1 and self._asks_who and self._is_person:
            ends_clause = following.start(1) == 1 and not re.match(r" [a-zäöü]", self._after[following.end() :])
            if ends_clause or self._is_given_name():
                return following[0]
        if self._is_organisation and following.start(1) == 1 and self._lacks_its_end(following[1]):
            return following[0]
        if self._entry.isupper() or len(self._words) > _MAX_NAME_WORDS:
            return ""
        if following.start(1) > 1 and not (self._is_person and self._is_given_name()):
            return ""  # "Ada Muster von Siemens"
        line, end = f"{self._before}{self._entry}{self._after}", len(self._before) + len(self._entry)
        longer = next((name for name in locate_names(line, self._language) if name.start < end < name.end), None)
        return line[end : longer.end] if longer else ""

    def _lacks_its_end(self, word: str) -> bool:
        """Return True before the noun of "Institut für Medizinische", and the town of "Hochschule für Musik"."""
        if _ADJECTIVE.search(f"{self._words[-1]} "):
            return True
        is_general = _GENERAL_SCHOOL.search(self._entry) and not ORGANISATION.search(word)
        return bool(is_general and word not in word_list("given_names") and find_names(f"in {word}", self._language))

    def _is_given_name(self) -> bool:
        return all(word.partition("-")[0] in word_list("given_names") for word in self._words)

    def _is_hyphenated_name(self, tail: str) -> bool:
        """Return True for "Muster-Schmidt" and "GPT-4", and False for a compound such as "DFG-Projekt"."""
        if not tail[0].isupper():
            return tail[0].isdigit()
        if self._is_person or (len(self._words) > 1 and self._is_organisation):
            return True
        if self._entry.isupper() or _KIND_OF_THING.search(tail):
            return False
        is_two_names = len(self._words) > 1 and self._asks_who
        return bool((self._asks_who and ORGANISATION.search(tail)) or find_names(tail, self._language)) or (
            is_two_names and bool(find_names(self._entry, self._language))
        )

    def _rest_of_organisation(self) -> str:
        if self._entry.endswith(("Akademie", "Universität", "Hochschule")) and (
            arts := _OF_THE_ARTS.match(self._after)
        ):
            return arts[0]
        if ORGANISATION.fullmatch(self._words[-1].rpartition("-")[2]):
            found = _FIELD_OF_WORK.match(self._after)
            # Such a name is whole in "von der Deutschen Forschungsgemeinschaft für Geräte".
            is_named = re.search(
                r"(?i)[ -]\w*(?:gemeinschaft|stiftung|universität|foundation|university)$", self._entry
            )
            return found[0] if found and not is_named and not _PURPOSE.match(found[0]) else ""
        if not re.search(r" (?:für|for|of) ", self._entry):
            return ""
        more = _MORE_FIELDS.match(self._after)
        is_subject = more and not ORGANISATION.search(more[0]) and not TITLES.search(f"{more[0]}.")
        if more and is_subject and not re.search(r"\w[A-Z]", more[0]) and not re.search(" (?:und|and) ", self._entry):
            return "" if self._language == "de" and find_names(f"für {more['last']}", "de") else more[0]
        qualifier = _QUALIFIER.match(self._after)
        if qualifier and not qualifier[0].startswith(f" in {qualifier['last']}"):
            has_acronym = re.match(r" \([A-Z]\w*[A-Z]\)", self._after[qualifier.end() :])
            is_discipline = _DISCIPLINE.search(qualifier["last"]) and not re.search("(?i)linie$|förder", qualifier[0])
            return qualifier[0] if has_acronym or is_discipline else ""
        return ""

"""Compares a record with one that was seen before, to tell whether both describe the same thing."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from engine.base.files import digest
from engine.core.item import Values
from engine.posting.subjects import wording
from engine.text.cells import EVERY_COLUMN

_TITLE_COLUMNS = ("title", "titel", "buchtitel", "kurztitel", "werk", "buch", "veranstaltung", "bezeichnung", "name")
_AUTHOR_COLUMN = re.compile(r"(?:authors?|autor(?:_?in|en)?|verfasser(?:_?in)?)(?:_name)?")
_PART_COLUMN = re.compile(r"(?:band|bd|teil|folge|heft|vol|volume|part)(?:_?(?:nr|nummer|no|number))?|zitat|quote")
_SUBTITLE_COLUMN = re.compile(r"untertitel|subtitle")
_DAY_COLUMN = re.compile(r"(?:event_|veranstaltungs|start_?)?(?:date|datum)|termin|tag|day|wann|when|beginn|start")
_LINK_COLUMNS = ("url", "link")
_PRODUCT_COLUMN = re.compile(r"isbn|gtin|(?:^|_)ean")
_PRODUCT_NUMBER = re.compile(r"97[89](?:[- ]?\d){10}")
_LETTER = re.compile(r"[^\W\d_]")
_COPY_NAME = re.compile(r"copy|kopie|conflict|konflikt", re.IGNORECASE)
_NEARLY_THE_SAME, _COPIED = 90, 60
"""Scores out of 100: of two versions of a note, and of a note and its copy."""
_TELLING_TEXT, _LONG_TEXT = 25, 80
"""Lengths: of a text that is more than a genre or a price, and of one that no two subjects share by chance."""
_TEXT_MARKS = 3
_MOST_CORRECTED_WORDS = 1
NOTE_START = 300
SPELLING_MARK = "spelling:"


class Likeness(Enum):
    SAME = "same"
    UNSURE = "unsure"
    DIFFERENT = "different"


def plain(value: object) -> str:
    """Return a cell without the differences that saving it again can make, such as case, spacing and 12.0 for 12."""
    text = " ".join(unicodedata.normalize("NFKC", "" if value is None else str(value)).casefold().split())
    return text.removesuffix(".0").lstrip("0") or text if text[:1].isdecimal() else text


@lru_cache(maxsize=256)
def _matching_names(pattern: re.Pattern[str], names: tuple[str, ...]) -> list[str]:
    return [name for name in names if pattern.fullmatch(name)]


@lru_cache(maxsize=64)
def _product_columns(names: tuple[str, ...]) -> set[str]:
    return set(filter(_PRODUCT_COLUMN.search, names))


class Description:
    """What a record says about its subject."""

    def __init__(self, values: Values) -> None:
        self.values = values

    @cached_property
    def digest(self) -> str:
        return digest(self.values)

    @cached_property
    def product_numbers(self) -> set[str]:
        """Its ISBNs and EANs, each as the twelve digits before the check digit."""
        return {code[:12] if len(code) == 13 else f"978{code[:9]}" for code in self._product_codes}

    @property
    def has_valid_product_number(self) -> bool:
        return any(map(_has_right_check_digit, self._product_codes))

    @cached_property
    def _product_codes(self) -> list[str]:
        named = _product_columns(tuple(self.values))
        codes = (
            re.sub(r"^ISBN|[- :]|\.0$", "", str(value).upper())
            for column, value in self.values.items()
            if column in named or _PRODUCT_NUMBER.fullmatch(str(value))
        )
        return [code for code in codes if re.fullmatch(r"\d{13}|\d{9}[\dX]", code) and len(set(code)) > 1]

    @cached_property
    def author(self) -> str:
        return self._cell(_AUTHOR_COLUMN)

    @cached_property
    def part(self) -> str:
        """The volume or the quotation, which tells records with one title and author apart."""
        return self._cell(_PART_COLUMN)

    @cached_property
    def subtitle(self) -> str:
        return self._cell(_SUBTITLE_COLUMN)

    @cached_property
    def day(self) -> str:
        """The date of an event or a note. In a book's record, a date only says when to post it."""
        return "" if self.author or self.product_numbers else self._cell(_DAY_COLUMN)

    def _cell(self, column: re.Pattern[str]) -> str:
        names = _matching_names(column, tuple(self.values))
        return next((plain(self.values[name]) for name in names if self.values[name]), "")

    @property
    def name(self) -> str:
        """Its title, or else its longest text."""
        return next(iter(self.texts.values()), "")

    @cached_property
    def link(self) -> str:
        """Its address without scheme, `www.` and a closing slash."""
        written = next(filter(None, map(self.values.get, _LINK_COLUMNS)), "")
        return re.sub(r"^https?://(?:www\.)?|/$", "", str(written).strip())

    @cached_property
    def texts(self) -> dict[str, str]:
        """Its cells that hold words, by column: the title first, and then the longest."""
        cells = {
            name: value for name, value in self.values.items() if isinstance(value, str) and "://" not in value[:8]
        }
        worded = sorted(
            (name for name, value in cells.items() if _LETTER.search(value)), key=lambda name: -len(cells[name])
        )
        titles = [
            name for name in _TITLE_COLUMNS if self.values.get(name) and not isinstance(self.values[name], list | dict)
        ]
        return {name: plain(self.values[name]) for name in (*titles[:1], *worded)}

    @cached_property
    def note(self) -> str | None:
        """The text of a note from a folder, whose name says little."""
        return plain(self.values["text"]) if self.values.get("file") and self.values.get("text") else None

    @cached_property
    def marks(self) -> list[str]:
        """The values by which records that may have the same subject are found."""
        texts = [f"text:{text[:100]}" for text in list(self.texts.values())[:_TEXT_MARKS]]
        # The name alone does not find one of many volumes, or of a weekly event's dates.
        details = [
            *sorted(wording.days(self.day) if self.day else ()),
            self.part[:100],
            self.subtitle[:100],
            self.author[:100],
        ]
        return [
            *([f"details:{'/'.join([self.name[:100], *details])}"] if any(details) else []),
            *(f"product:{number}" for number in self.product_numbers),
            *([f"link:{self.link}"] if self.link else []),
            *texts,
        ]

    def spelling_marks(self) -> list[str]:
        """Return the values by which a record that has vanished is found again if its title was corrected."""
        return [] if self.note else [SPELLING_MARK + spelling for spelling in wording.spellings(self.name)]


@dataclass(frozen=True)
class Comparison:
    new: Description
    old: Description
    old_key: str
    used_columns: Collection[str]
    """The columns that the old record's drafts used. Empty if it has had no draft."""

    def under_another_key(self) -> Likeness:
        """Judge a record that has appeared where the old one is no longer to be found."""
        if self.new.note and self.old.note:
            return self._as_renamed_note(self.old.note, self.new.note)
        shares_product = bool(self.new.product_numbers & self.old.product_numbers)
        if not shares_product and self._is_another_work():
            return Likeness.DIFFERENT
        shares_link = bool(self.new.link) and self.new.link == self.old.link
        is_consistent = self.has_same_content or ((shares_product or shares_link) and not self._contradicts())
        if is_consistent and (shares_product or self._has_similar_name()):
            return Likeness.UNSURE if self._may_be_next_in_series() else Likeness.SAME
        if self._says_the_same() or shares_product or (shares_link and self._has_similar_name()):
            return Likeness.UNSURE
        has_same_name = wording.is_respelt(self._old_name, self._new_name)
        return Likeness.UNSURE if (has_same_name or shares_link) and not self._contradicts() else Likeness.DIFFERENT

    def is_copy(self) -> bool:
        """Judge a record that stands beside the old one. Their keys say that they are two, unless they say the same."""
        if self.new.note and self.old.note:
            return self._is_copied_note(self.old.note, self.new.note)
        return self._says_the_same() and not self._is_another_work() and not self._may_be_next_in_series()

    def is_unchanged(self) -> bool:
        """Judge a record under the old one's key. Return True if nothing that identifies it has changed."""
        is_same_product = bool(self.new.product_numbers & self.old.product_numbers)
        is_another = self._old_name != self._new_name or self._is_another_work() or self._may_be_next_in_series()
        return self.has_same_content and (is_same_product or not is_another)

    def keeps_its_subject(self) -> bool:
        """Judge a record under the old one's key. Return False if it plainly describes something else now."""
        if self.new.product_numbers & self.old.product_numbers:
            return True
        if self.new.link and self.new.link == self.old.link == Description({"url": self.old_key}).link:
            return True
        if self._has_other_details():
            return False
        if self._is_another_product():
            return self._old_name == self._new_name or self._says_the_same()
        return self._has_similar_name() or self._says_the_same()

    @cached_property
    def has_same_content(self) -> bool:
        """Whether the record has the same values in the columns that the draft used."""
        return bool(self._content_columns) and not self._differences

    @cached_property
    def _content_columns(self) -> list[str]:
        # A row number or a file's name changes although the subject does not.
        old = self.old.values
        row_number = plain(self.old_key) if self.old_key.isdecimal() else ""

        def telling(names: Iterable[str]) -> list[str]:
            return [name for name in names if plain(old[name]) not in ("", row_number)]

        used = [] if EVERY_COLUMN in self.used_columns else telling(name for name in old if name in self.used_columns)
        return used or telling(old)

    @cached_property
    def _differences(self) -> dict[str, tuple[str, str]]:
        """The old and the new value of each content column that differs. A renamed column is found by its value."""
        new, found = self.new.values, {}
        for name in self._content_columns:
            before = plain(self.old.values[name])
            if before != plain(new.get(name)) and (name in new or before not in map(plain, new.values())):
                found[name] = before, plain(new.get(name))
        return found

    @cached_property
    def _name_column(self) -> str | None:
        """The old record's title, or else the longest text that the draft used."""
        columns = [name for name in self.old.texts if name in _TITLE_COLUMNS or name in self._content_columns]
        return next(iter(columns or self.old.texts), None)

    @property
    def _old_name(self) -> str:
        return self.old.texts.get(self._name_column or "", "")

    @property
    def _new_name(self) -> str:
        renamed = self._old_name if self._old_name in self.new.texts.values() else ""
        return self.new.texts.get(self._name_column or "") or renamed or self.new.name

    def _has_similar_name(self) -> bool:
        return wording.are_similar(self._old_name, self._new_name)

    def _says_the_same(self) -> bool:
        """Return True if it has the same content, and that is more than the genre or author of two titles."""
        texts = (self.old.texts.get(name, "") for name in self._content_columns if not _AUTHOR_COLUMN.fullmatch(name))
        return self.has_same_content and (
            self._old_name == self._new_name
            or wording.is_respelt(self._old_name, self._new_name)
            or any(name in self._content_columns for name in _LINK_COLUMNS)
            or any(len(text) >= _TELLING_TEXT for text in texts)
        )

    def _is_another_product(self) -> bool:
        old, new = self.old.product_numbers, self.new.product_numbers
        is_corrected = self.new.has_valid_product_number and not self.old.has_valid_product_number
        return bool(old and new and not old & new) and not is_corrected

    def _is_another_work(self) -> bool:
        return self._is_another_product() or self._has_other_details()

    def _has_other_details(self) -> bool:
        """Return True if it has another author or volume, whether or not the draft used that."""
        return _differ(self.old.author, self.new.author) or _differ(self.old.part, self.new.part)

    def _may_be_next_in_series(self) -> bool:
        """Return True if it has another date or subtitle. In the old record's place, that can also be a correction."""
        return self._is_on_another_day() or _differ(self.old.subtitle, self.new.subtitle)

    def _is_on_another_day(self) -> bool:
        old, new = self.old, self.new
        return wording.name_other_days(old.day or old.note or "", new.day or new.note or "")

    def _contradicts(self) -> bool:
        """Return True if the draft would speak of another date, page or text, as for the next event of a series."""
        has_same_text = any(
            len(plain(self.old.values[name])) >= _LONG_TEXT
            for name in self._content_columns
            if name in self.old.texts and name not in self._differences
        )
        # A book stays the same when its blurb or its availability changes.
        is_same_book = (
            bool(self.old.author and self.new.author)
            and self._name_column in _TITLE_COLUMNS
            and self._old_name == self._new_name
        )
        for name, (before, now) in self._differences.items():
            if name in _LINK_COLUMNS:
                if not has_same_text and self.old.link.partition("/")[2] != self.new.link.partition("/")[2]:
                    return True
            elif wording.days(before) and wording.days(now) and len(before) < _LONG_TEXT:
                if wording.name_other_days(before, now):
                    return True
            elif name in self.old.texts and now and (not is_same_book or _SUBTITLE_COLUMN.fullmatch(name)):
                is_reworded = wording.is_respelt(before, now) or _AUTHOR_COLUMN.fullmatch(name)
                if not is_reworded and wording.score(before, now) < wording.SIMILAR:
                    return True
        return False

    def _as_renamed_note(self, old: str, new: str) -> Likeness:
        if wording.score(old, new) < _NEARLY_THE_SAME:
            return Likeness.UNSURE if self._is_copied_note(old, new) else Likeness.DIFFERENT
        replaced, is_on_another_day = wording.replaced_words(old, new), self._is_on_another_day()
        # With another date alone, it may be a correction. With other words too, it is the next of a series.
        if is_on_another_day and replaced > _MOST_CORRECTED_WORDS and not self._is_copied_note(old, new):
            return Likeness.DIFFERENT
        is_reworded = replaced or wording.numbers(old) != wording.numbers(new)
        return Likeness.UNSURE if is_reworded or is_on_another_day or self._has_other_details() else Likeness.SAME

    def _is_copied_note(self, old: str, new: str) -> bool:
        """A sync tool or a file manager names a copy after its original: `lesung (conflicted copy).md`."""
        if (score := wording.score(old, new)) < _COPIED:
            return False
        short, long = sorted((PurePosixPath(str(one.values["file"])).stem for one in (self.old, self.new)), key=len)
        if short in long and _COPY_NAME.search(long.replace(short, "", 1)):
            return True
        replaced, is_on_another_day = wording.replaced_words(old, new), self._is_on_another_day()
        if long.startswith(short) and long != short and not long[len(short)].isalnum():
            return not (is_on_another_day and replaced > _MOST_CORRECTED_WORDS)
        if is_on_another_day or self._has_other_details():
            return False
        if wording.numbers(old) != wording.numbers(new):
            replaced = max(replaced, 1)  # In a short note, such as "Tipp 5", the number is much of what it says.
        return not replaced or (replaced <= _MOST_CORRECTED_WORDS and score >= _NEARLY_THE_SAME)


def _differ(old: str, new: str) -> bool:
    return bool(old and new) and not wording.are_similar(old, new)


def _has_right_check_digit(code: str) -> bool:
    digits = [10 if digit == "X" else int(digit) for digit in code]
    if len(digits) == 13:
        return (sum(digits[::2]) + 3 * sum(digits[1::2])) % 10 == 0
    return sum(place * digit for place, digit in enumerate(digits, 1)) % 11 == 0

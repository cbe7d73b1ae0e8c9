"""Writes profiles as an Excel workbook, with a sheet for each category."""

import io
import re
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias
from zipfile import BadZipFile, ZipFile
from zoneinfo import ZoneInfo

import xlsxwriter
from xlsxwriter.utility import xl_range

from engine.base.files import digest
from engine.core.messages import Message, translate
from engine.mapping.field_state import TITLE_FIELDS
from engine.mapping.fields import Field
from engine.mapping.profile import Profile, Value
from engine.text.language import base_language
from engine.text.units import meanings_of

_MARK = "Playbook Engine export"
"""The document property by which a workbook is known as an export, even after a person has saved it."""
_MAX_SHEET_NAME, _MAX_CELL = 31, 32_767
"""Excel counts both in UTF-16 units."""
_MAX_DIGITS = 15
"""Excel turns any further digit of a number into 0."""
_FIRST_DAY = date(1900, 3, 1)
"""Excel has no days before 1900, and programs disagree about the first two months of that year."""
_MIN_WIDTH, _MAX_WIDTH = 10, 60
_SEPARATOR = " | "
_CONTROL = r"[\x00-\x08\x0b-\x1f\ufffe\uffff]"
_OVERLAPPING_ESCAPES = re.compile(rf"_x[0-9A-Fa-f]{{4}}(?:_x[0-9A-Fa-f]{{4}}|{_CONTROL})")
"""The library protects a literal _x000D_ from being read as an escape, but not two that share an underscore."""

_Content: TypeAlias = str | bool | int | float | date | datetime | None


@dataclass(frozen=True)
class Category:
    label: str
    fields: Mapping[str, Field]
    profiles: Sequence[Profile]


@dataclass(frozen=True)
class _Column:
    header: str
    cells: Sequence[_Content]
    is_amount: bool = False
    """Its numbers get a thousands separator, which a year or an identifier must not have."""


def workbook(categories: Sequence[Category], language: str, zone: ZoneInfo) -> bytes:
    """Return the file's content, which is the same for the same profiles."""
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        times = (profile.checked_at for category in categories for profile in category.profiles)
        book.set_properties({"created": max(times, default=datetime(2000, 1, 1, tzinfo=UTC))})
        book.set_custom_property(_MARK, True)
        styles = _Styles(book, language)
        for name, category in zip(_sheet_names([one.label for one in categories]), categories, strict=True):
            columns = [part for column in _columns(category, language, zone) for part in _within_limit(column)]
            _write_sheet(book.add_worksheet(name), columns, styles)
    with ZipFile(content, "a") as archive:
        archive.comment = _checksum(archive)
    return content.getvalue()


def origin_of(path: Path) -> Literal["export", "edited_export", "foreign"]:
    """Tell a workbook that the engine wrote from one that a person has saved since, and from any other file."""
    try:
        with ZipFile(path) as archive:
            if archive.comment == _checksum(archive):
                return "export"
            return "edited_export" if _MARK.encode() in archive.read("docProps/custom.xml") else "foreign"
    except (BadZipFile, KeyError, zlib.error):
        return "foreign"


def _checksum(archive: ZipFile) -> bytes:
    return digest([(member.filename, member.CRC) for member in archive.infolist()]).encode()


def _sheet_names(labels: Sequence[str]) -> list[str]:
    """Return a name for each label that Excel accepts, and that differs from the others."""
    names, taken = list[str](), {"history"}  # Excel keeps this name for itself.
    for label in labels:
        clean = " ".join(re.sub(r"[\[\]:*?/\\\x00-\x1f\ufffe\uffff]", " ", label).split()).strip("' ")
        for number in range(1, len(labels) + 2):
            suffix = f" ({number})" if number > 1 or not clean else ""
            name = (_cut(clean, _MAX_SHEET_NAME - len(suffix)).rstrip("' ") + suffix).strip()
            if name.casefold() not in taken:
                break
        names.append(name)
        taken.add(name.casefold())
    return names


def _cut(text: str, units: int) -> str:
    """Return as much of a text as fits into this many UTF-16 units."""
    return text.encode("utf-16-le", "replace")[: 2 * units].decode("utf-16-le", "ignore")


def _columns(category: Category, language: str, zone: ZoneInfo) -> Iterator[_Column]:
    profiles, say = category.profiles, partial(translate, language=language)
    by_name = [{value.name: value for value in profile.values} for profile in profiles]
    titles = [profile.titles[language] for profile in profiles]
    title_field = next((name for name in TITLE_FIELDS if name in category.fields), "")
    if not title_field or titles != [own[title_field].value if title_field in own else None for own in by_name]:
        yield _Column(say(Message("export.column.profile", "Profile")), titles)
    labels = {name: field.labels(name, language)[language] for name, field in category.fields.items()}
    for name, field in category.fields.items():
        # Two columns with one header would be confused by a pivot table, and by a reader.
        label = f"{labels[name]} ({name})" if [*labels.values()].count(labels[name]) > 1 else labels[name]
        yield from _field_columns(label, field, [own.get(name) for own in by_name], language, say)
    scanned = [_SEPARATOR.join(labels[one.name] for one in own.values() if one.scanned) for own in by_name]
    if any(scanned):
        yield _Column(say(Message("export.column.scanned", "Read from a scan")), scanned)
    yield _Column(say(Message("export.column.source", "Source page")), [profile.url for profile in profiles])
    times = [profile.checked_at.astimezone(zone).replace(tzinfo=None, second=0, microsecond=0) for profile in profiles]
    yield _Column(say(Message("export.column.checked_at", "Last checked")), times)
    yield _Column(say(Message("export.column.id", "Profile ID")), [profile.id for profile in profiles])


def _names_unit(label: str, unit: str) -> bool:
    """Return True if a label has the unit as a word, or in another spelling, as "Förderung in Euro" has EUR."""
    if re.search(rf"(?<!\w){re.escape(unit)}(?!\w)", label):
        return True
    return any(meanings_of(word) & meanings_of(unit) for word in re.findall(r"\w+|[^\w\s]", label))


def _field_columns(
    label: str, field: Field, values: Sequence[Value | None], language: str, say: Callable[[Message], str]
) -> Iterator[_Column]:
    header = f"{label} ({field.unit})" if field.unit and not _names_unit(label, field.unit) else label
    yield _Column(header, [_content(one) if one else None for one in values], is_amount=bool(field.unit))
    if field.entity:
        names = [_SEPARATOR.join(entity.name for entity in one.entities) if one else None for one in values]
        yield _Column(say(Message("export.column.entity", "{label} (standard name)", label=label)), names)
        ids = [_SEPARATOR.join(entity.id for entity in one.entities) if one else None for one in values]
        yield _Column(say(Message("export.column.entity_id", "{label} (ID)", label=label)), ids)
    for code in sorted({code for one in values if one for code in one.translations} - {language}):
        yield _Column(f"{label} ({code})", [_joined(one.translations.get(code)) if one else None for one in values])


def _content(value: Value) -> _Content:
    """Return a value as the type that its cell should have. Whatever Excel would change becomes text."""
    content = _joined(value.value)
    if value.type == "date" and isinstance(content, str) and re.fullmatch(r"\d{4}-\d\d-\d\d", content):
        return day if (day := date.fromisoformat(content)) >= _FIRST_DAY else content
    if isinstance(content, int) and not isinstance(content, bool) and len(str(abs(content))) > _MAX_DIGITS:
        return str(content)
    return content


def _joined(value: Any) -> _Content:
    joined: _Content = _SEPARATOR.join(map(str, value)) if isinstance(value, list) else value
    return joined


def _within_limit(column: _Column) -> Iterator[_Column]:
    """Yield the column, and further ones in which the texts go on that are too long for one cell."""
    cells, header, number = column.cells, column.header, 1
    while True:
        heads = [_cut(cell, _MAX_CELL) if isinstance(cell, str) else cell for cell in cells]
        yield _Column(header, heads, column.is_amount)
        cells = [
            cell[len(str(head)) :] if isinstance(cell, str) else None for cell, head in zip(cells, heads, strict=True)
        ]
        if not any(cells):
            return
        number += 1
        header = f"{column.header} ({number})"


class _Styles:
    def __init__(self, book: xlsxwriter.Workbook, language: str) -> None:
        def style(number_format: str, **more: object) -> object:
            return book.add_format({"num_format": number_format, "valign": "top", **more})

        day = "dd\\.mm\\.yyyy" if base_language(language) == "de" else "yyyy\\-mm\\-dd"
        self.header = style("@", bold=True, bottom=1, bg_color="#E8ECF2")
        # With this format, a text also stays one when a person edits its cell.
        self.text = style("@")
        self.general = style("General")
        right = partial(style, align="right", indent=1)
        self.day, self.time = right(day), right(f"{day}\\ hh:mm")
        self.integer, self.fraction = right("0"), right("General")
        self.amount, self.fractional_amount = right("#,##0"), right("#,##0.00########")


def _write_sheet(sheet: Any, columns: Sequence[_Column], styles: _Styles) -> None:
    for number, column in enumerate(columns):
        sheet.write_string(0, number, column.header, styles.header)
        for row, cell in enumerate(column.cells, 1):
            _write_cell(sheet, row, number, cell, styles, is_amount=column.is_amount)
        longest = max(len(column.header) + 4, *(_width(cell) for cell in column.cells), _MIN_WIDTH)
        sheet.set_column(number, number, min(longest, _MAX_WIDTH))
    rows = len(columns[0].cells)
    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, rows, len(columns) - 1)
    # Excel would otherwise offer to turn each postcode and each year into a number.
    sheet.ignore_errors({"number_stored_as_text": xl_range(0, 0, rows, len(columns) - 1)})


def _write_cell(sheet: Any, row: int, column: int, cell: _Content, styles: _Styles, *, is_amount: bool) -> None:
    """Write a cell by its type. The library's own `write` would take some texts for formulas or links."""
    if cell is None or cell == "":
        return
    if isinstance(cell, str) and _OVERLAPPING_ESCAPES.search(cell):
        # No run of such a text holds a whole escape. A run cannot hold a control character either.
        runs = filter(None, re.split("(?<=_)(?=x)", re.sub(_CONTROL, " ", cell)))
        sheet.write_rich_string(row, column, *(part for run in runs for part in (styles.general, run)), styles.general)
    elif isinstance(cell, str):
        # Older versions of Excel show a long text as ### if its cell is formatted as text.
        sheet.write_string(row, column, cell, styles.text if len(cell) <= 255 else styles.general)
    elif isinstance(cell, bool):
        sheet.write_boolean(row, column, cell, styles.general)
    elif isinstance(cell, date):
        sheet.write_datetime(row, column, cell, styles.time if isinstance(cell, datetime) else styles.day)
    elif isinstance(cell, int):
        sheet.write_number(row, column, cell, styles.amount if is_amount else styles.integer)
    else:
        sheet.write_number(row, column, cell, styles.fractional_amount if is_amount else styles.fraction)


def _width(cell: _Content) -> int:
    """Return a column width at which a number or a date is not shown as ###."""
    return len(f"{cell:,}") + 5 if isinstance(cell, int | float) else len(str(cell or "")) + 4

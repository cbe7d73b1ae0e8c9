"""Excel workbooks."""

from collections.abc import Iterator
from datetime import date, datetime, time
from io import BytesIO
from zipfile import BadZipFile, ZipFile

from engine.base.cells import readings
from engine.base.errors import BadInput, suggest
from engine.base.files import MB
from engine.base.tables import grid
from engine.base.tables.grid import Line
from engine.base.tables.row import Row, TableFile

MAX_UNPACKED = 300 * MB


def rows(file: TableFile) -> Iterator[Row]:
    """Those of the first sheet that has an expected column, or else of the first that holds anything."""
    chosen: list[Line] = []
    for lines in _sheets(file):
        if any(line.names(file.expect) for line in lines[: grid.SAMPLE]):
            return grid.rows(iter(lines), file)
        chosen = chosen or lines
    return grid.rows(iter(chosen), file)


def _sheets(file: TableFile) -> Iterator[list[Line]]:
    """The sheet that is named, or else the visible ones."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if sum(entry.file_size for entry in ZipFile(BytesIO(file.content)).infolist()) > MAX_UNPACKED:
            raise BadInput(f"{file.name} unpacks to more than the limit of {MAX_UNPACKED // MB} MB. Save it as CSV.")
        book = CalamineWorkbook.from_filelike(BytesIO(file.content))
        if file.part and file.part not in book.sheet_names:
            raise BadInput(f"{file.name} has no sheet '{file.part}'. {suggest(file.part, book.sheet_names)}")
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        for name in [file.part] if file.part else visible:
            sheet = book.get_sheet_by_name(name, load_merged_cells=True)
            cells = sheet.to_python(skip_empty_area=False)
            # A cell that spans several rows holds for each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
                for line in cells[top + 1 : bottom + 1]:
                    line[left : left + 1] = cells[top][left : left + 1]
            yield [Line(number, [_as_typed(cell) for cell in line]) for number, line in enumerate(cells, 1)]
    except (BadZipFile, CalamineError):
        raise BadInput(f"{file.name} is no whole Excel workbook. Save it again as .xlsx, without a password.") from None


def _as_typed(cell: object) -> str | float:
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        text = f"{cell:.0f}" if cell.is_integer() else f"{cell:.15g}"
        # As text, 1.234 could also mean a thousand and more. The workbook knows that it does not.
        return text if len(readings(text)) == 1 else cell
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds") if cell.time() != time() else cell.date().isoformat()
    if isinstance(cell, date | time):
        return cell.isoformat()
    return str(cell).replace("\r\n", "\n").strip()

"""Turns a sheet into delimited text, in which the library then finds the table as in any CSV."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from datetime import datetime
from typing import Any, NamedTuple

# As in source/workbook.h.
_DELIMITER, _NEWLINE = "\x1f", "\x1e"
_NEEDS_QUOTES = re.compile(f'["\r{_DELIMITER}{_NEWLINE}]')
_LONE_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c\b[^>]*\bt=)"e"')


class Sheet(NamedTuple):
    text: str = ""
    notes: Sequence[str] = ()
    problem: str = ""


def read_sheet(workbook: bytes, name: str) -> Sheet:
    try:
        import python_calamine as calamine
    except ImportError:
        return Sheet(problem="reading a workbook needs an extra: pip install 'parshall[excel]'")
    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(_with_errors_as_text(workbook)))
        if name and name not in book.sheet_names:
            return Sheet(problem=f"there is no sheet {name!r}; there are {book.sheet_names}")
        shown = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == calamine.SheetVisibleEnum.Visible
            and sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        return _first_table([book.get_sheet_by_name(each) for each in ([name] if name else shown)])
    except (calamine.CalamineError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        return Sheet(problem=f"cannot be read as a workbook: {error}")


def _with_errors_as_text(workbook: bytes) -> bytes:
    """Calamine gives a cell such as #DIV/0! as empty, which would pass for a null."""
    if not workbook.startswith(b"PK"):
        return workbook
    with zipfile.ZipFile(io.BytesIO(workbook)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheets = [name for name in parts if name.startswith("xl/worksheets/") and name.endswith(".xml")]
    if not any(b't="e"' in parts[name] for name in sheets):
        return workbook
    patched = io.BytesIO()
    with zipfile.ZipFile(patched, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, _ERROR_CELL.sub(rb'\1"str"', part) if name in sheets else part)
    return patched.getvalue()


def _first_table(sheets: list[Any]) -> Sheet:
    filled = [sheet for sheet in sheets if sheet.height > 0]
    if not filled:
        return Sheet()
    # A cover or a page of notes has one column.
    sheet = next((sheet for sheet in filled if sheet.width > 1), filled[0])
    values = [row[sheet.start[1] :] for row in sheet.to_python(skip_empty_area=False)]
    rows = ([_cell(value) for value in row] for row in values)
    text = _NEWLINE.join(_DELIMITER.join(row) if any(row) else "" for row in rows)
    notes = []
    if len(filled) > 1:
        notes.append(f"only the sheet {sheet.name!r} is read; the suite's source can name another")
    if any(isinstance(cell, str) and _LONE_POINT.fullmatch(cell) for row in values for cell in row):
        notes.append(
            "a point in a number stored as text is taken to mark a fraction, not thousands"
        )
    return Sheet(text.rstrip(_NEWLINE) + _NEWLINE, notes)


def _cell(value: object) -> str:
    match value:
        case str():
            return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value
        case bool():
            return "true" if value else "false"
        case float() if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        case datetime():
            return value.isoformat(" ")
    return str(value)

"""Reads an .xls file with xlrd, which tells errors and loads one sheet at a time."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import time, timedelta
from typing import Any

from .grid import Grid, Unknown, WorkbookError

_DAYS_TO_YEAR_10000 = 2_958_466


class XlsBook:
    def __init__(self, workbook: bytes) -> None:
        import xlrd

        if "EncryptedPackage".encode("utf-16-le") in workbook:
            raise WorkbookError("this workbook is protected by a password")
        self._size = len(workbook)
        with _damage():
            self._book = xlrd.open_workbook(
                file_contents=workbook,
                logfile=io.StringIO(),
                formatting_info=True,
                on_demand=True,
                ragged_rows=True,
            )
        self.names: list[str] = self._book.sheet_names()

    def preview(self, rows: int) -> list[Grid]:
        grids = (self._read(name, rows) for name in self.names)
        return [grid for grid in grids if grid.values > 0]

    def read(self, name: str) -> Grid:
        return self._read(name, None)

    def _read(self, name: str, rows: int | None) -> Grid:
        with _damage():
            sheet = self._book.sheet_by_name(name)
            self._book.unload_sheet(name)
        grid, cells = Grid(name), []
        for row in range(sheet.nrows if rows is None or sheet.visibility == 0 else 0):
            found = [(at, cell) for at, cell in enumerate(sheet.row(row)) if cell.value != ""]
            if found and grid.ends_before(row, rows):
                break
            for column, cell in found:
                grid.add(row, column)
                grid.repeated_characters += len(cell.value) if isinstance(cell.value, str) else 0
                cells.append((row, column, self._value(cell)))
        grid.require_small(self._size)
        for row, column, value in cells:
            grid.put(row, column, value)
        return grid

    def _value(self, cell: Any) -> object:
        import xlrd

        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#ERROR!")
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype != xlrd.XL_CELL_DATE or not abs(cell.value) < _DAYS_TO_YEAR_10000:
            return cell.value
        pattern = self._book.format_map[self._book.xf_list[cell.xf_index].format_key].format_str
        if pattern.lower().startswith(("[h]", "[hh]", "[m]", "[mm]", "[s]", "[ss]")):
            return timedelta(milliseconds=round(cell.value * 86_400_000))
        if cell.value < 0:
            return Unknown.EARLY
        moment = xlrd.xldate_as_datetime(cell.value, self._book.datemode)
        if cell.value < 1:
            return moment.time()
        return moment.date() if moment.time() == time() else moment


@contextmanager
def _damage() -> Iterator[None]:
    """xlrd meets a damaged file with exceptions of any class."""
    try:
        yield
    except Exception as error:
        raise WorkbookError(f"cannot be read as a workbook: {error}") from None

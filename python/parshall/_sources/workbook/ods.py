"""Finds in an OpenDocument file what Calamine does not tell: extents, errors and unsaved formulas.

One part holds all the sheets, so Calamine gets a copy without the rows that are not asked for.
"""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from .archive import Archive, zipped
from .grid import Grid, Unknown, filled

_CELLS = ("table:table-cell", "table:covered-table-cell")
_OPENING_TAG = re.compile(rb"""((?:[^"'/>]|"[^"]*"|'[^']*')*)""")
# OpenOffice saves a formula's error as 0, and only the cell's text shows it.
_ERROR = re.compile(r"#[A-Z][A-Z/0]*[!?]|#N/A|Err:\d+")
_END = b"</office:spreadsheet></office:body></office:document-content>"


@dataclass
class _Row:
    start: int
    number: int
    repeats: int
    end: int = 0
    # For each stored cell that has a value: its first and last column, its length, and what
    # Calamine would not give.
    cells: list[tuple[int, int, int, object]] = field(default_factory=list)


@dataclass
class _Table:
    start: int
    rows: list[_Row] = field(default_factory=list)


class OdsBook:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._content = archive.read("content.xml")
        self._tables = _TableParser(self._content).run()
        self.names = list(self._tables)

    def preview(self, rows: int) -> list[Grid]:
        return self._read(self.names, rows)

    def read(self, name: str) -> Grid:
        return self._read([name], None)[0]

    def _read(self, names: list[str], rows: int | None) -> list[Grid]:
        grids = [Grid(name) for name in names]
        first = min((table.start for table in self._tables.values()), default=0)
        content = [self._content[:first], *(self._cut(grid, rows) for grid in grids), _END]
        parts = {name: self._archive.read(name) for name in ("mimetype", "META-INF/manifest.xml")}
        parts["content.xml"] = b"".join(content)
        return filled(zipped(parts), grids, only_visible=rows is not None)

    def _cut(self, grid: Grid, rows: int | None) -> bytes:
        """Surveys a table, and gives its XML."""
        table = self._tables[grid.name]
        end, kept = table.rows[0].start if table.rows else 0, []
        for row in filter(lambda row: row.cells, table.rows):
            if grid.ends_before(row.number, rows):
                break
            end = row.end
            kept.append(row)
            for left, right, length, _ in row.cells:
                grid.add(row.number, left)
                grid.bottom, grid.right = row.number + row.repeats - 1, max(grid.right, right)
                grid.repeated_characters += length * row.repeats * (right - left + 1)
        grid.require_small(len(self._content))
        for row in kept:
            for left, right, _, value in filter(lambda cell: cell[3], row.cells):
                for number in range(row.number, row.number + row.repeats):
                    grid.overrides.update({(number, at): value for at in range(left, right + 1)})
        # Rows may lie in groups, whose tags are left out.
        stored = (self._content[row.start : row.end] for row in table.rows if row.start < end)
        opening = _OPENING_TAG.match(self._content, table.start)
        return b"".join([opening[1] if opening else b"", b">", *stored, b"</table:table>"])


class _TableParser:
    def __init__(self, content: bytes) -> None:
        self._content = content
        self._tables: dict[str, _Table] = {}
        self._table = _Table(0)
        self._row = _Row(0, 0, 0)
        self._column = 0
        # The open cell's attributes and text.
        self._cell: dict[str, str] | None = None
        self._texts: list[str] = []
        self._spaces = 0
        self._has_paragraph = False
        # The depth of tables, as a drawing may have one of its own.
        self._depth = 0
        self._parser = expat.ParserCreate()

    def run(self) -> dict[str, _Table]:
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._texts.append
        self._parser.Parse(self._content, True)
        return self._tables

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += name == "table:table"
        if self._depth != 1:
            return
        if name in _CELLS:
            self._cell, self._spaces, self._has_paragraph = attributes, 0, False
            self._texts.clear()
        elif name == "text:p":
            self._has_paragraph = True
        elif name == "text:s":
            self._spaces += int(attributes.get("text:c", 1))
        elif name == "table:table-row":
            repeats = max(int(attributes.get("table:number-rows-repeated", 1)), 1)
            number = self._row.number + self._row.repeats
            self._row, self._column = _Row(self._parser.CurrentByteIndex, number, repeats), 0
            self._table.rows.append(self._row)
        elif name == "table:table":
            self._table, self._row = _Table(self._parser.CurrentByteIndex), _Row(0, 0, 0)
            if "table:name" in attributes:
                self._tables[attributes["table:name"]] = self._table

    def _end(self, name: str) -> None:
        if self._depth == 1 and name in _CELLS and self._cell is not None:
            self._end_cell(self._cell)
        elif self._depth == 1 and name == "table:table-row":
            # The parser stands at a closing tag, or else just after a tag that closes itself.
            at = self._parser.CurrentByteIndex
            closes = self._content.startswith(b"</table:table-row>", at)
            self._row.end = at + len(b"</table:table-row>") if closes else at
        self._depth -= name == "table:table"

    def _end_cell(self, cell: dict[str, str]) -> None:
        left = self._column
        self._column += max(int(cell.get("table:number-columns-repeated", 1)), 1)
        has_value = any(key.startswith("office:") and "value" in key for key in cell)
        if not has_value and "table:formula" not in cell:
            return
        text = "".join(self._texts)
        override: object = None
        shows_error = "table:formula" in cell and _ERROR.fullmatch(text.strip())
        if shows_error or cell.get("calcext:value-type") == "error":
            override = text.strip() or "#ERROR!"
        elif not has_value:
            # LibreOffice saves an empty result as an empty paragraph.
            override = text.strip() if self._has_paragraph else Unknown.UNSAVED
        length = len(text) + self._spaces + len(cell.get("office:string-value", ""))
        self._row.cells.append((left, self._column - 1, length, override))

"""The bytes of small workbooks, in each format that is a zip file."""

import io
import struct
import zipfile

import openpyxl


def workbook(**sheets):
    """Each sheet is a list of rows, or a mapping from cells' names to values."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name == "Hidden" else "visible"
        for row in rows:
            if isinstance(rows, dict):
                sheet[row] = rows[row]
            else:
                sheet.append(row)
    book.save(sink := io.BytesIO())
    return sink.getvalue()


def zipped(parts):
    with zipfile.ZipFile(
        sink := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return sink.getvalue()


def unzipped(book):
    with zipfile.ZipFile(io.BytesIO(book)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def ods(**sheets):
    """Each sheet is a list of rows. A row or a cell that starts with < is XML."""

    def cell(value):
        if not isinstance(value, str):
            return f'<table:table-cell office:value-type="float" office:value="{value}"/>'
        text = f'<table:table-cell office:value-type="string"><text:p>{value}</text:p>'
        return value if value.startswith("<") else f"{text}</table:table-cell>"

    def row(cells):
        if isinstance(cells, str):
            return cells
        return f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>"

    tables = "".join(
        f'<table:table table:name="{name}">{"".join(map(row, rows))}</table:table>'
        for name, rows in sheets.items()
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:{name}"' for name in ("office", "table", "text", "calcext")
    )
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f"{tables}</office:spreadsheet></office:body></office:document-content>",
        }
    )


def xlsb(**sheets):
    """Each sheet maps (row, column) to a text, a rich one in a tuple, a number or an error byte."""

    def record(kind, content=b""):
        start = [kind] if kind < 0x80 else [kind & 0x7F | 0x80, kind >> 7]
        return bytes([*start, len(content)]) + content

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def cell(row, column, value):
        start = record(0, struct.pack("<I", row) + bytes(13))
        place = struct.pack("<II", column, 0)
        if isinstance(value, bytes):
            return start + record(3, place + value)
        if isinstance(value, tuple):
            return start + record(62, place + b"\x00" + text(*value))
        if isinstance(value, str):
            return start + record(6, place + text(value))
        return start + record(5, place + struct.pack("<d", value))

    def links(kind, targets):
        entries = "".join(
            f'<Relationship Id="{name}" Type="http://schemas.openxmlformats.org/officeDocument/'
            f'2006/relationships/{kind}" Target="{target}"/>'
            for name, target in targets.items()
        )
        return f"<Relationships>{entries}</Relationships>"

    listed = b"".join(record(156, bytes(8) + text(name) * 2) for name in sheets)
    parts = {
        "_rels/.rels": links("officeDocument", {"book": "xl/workbook.bin"}),
        "xl/workbook.bin": listed + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": links(
            "worksheet", {n: f"worksheets/{n}.bin" for n in sheets}
        ),
    }
    for name, cells in sheets.items():
        data = b"".join(cell(*place, value) for place, value in cells.items())
        parts[f"xl/worksheets/{name}.bin"] = (
            record(148, bytes(16)) + record(145) + data + record(146) + record(130)
        )
    return zipped(parts)

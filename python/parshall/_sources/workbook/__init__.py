"""Turns a sheet into delimited text, in which the library then finds the table as in any CSV."""

import struct
import zipfile
import zlib
from collections.abc import Callable
from typing import NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

from .archive import Archive
from .grid import Book, WorkbookError
from .ods import OdsBook
from .office import OfficeBook
from .text import Sheet, sheet_of
from .xls import XlsBook

_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    ExpatError,
    ParseError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    ValueError,
)


class Answer(NamedTuple):
    sheets: list[Sheet]
    problem: str = ""


def preview_sheets(workbook: bytes, rows: int) -> Answer:
    """The first rows of each visible sheet. A workbook's only sheet comes as a name alone."""

    def preview(book: Book) -> list[Sheet]:
        if len(book.names) == 1:
            return [Sheet(book.names[0])]
        return [sheet_of(grid) for grid in book.preview(rows)]

    return _answer(workbook, preview)


def read_sheet(workbook: bytes, name: str) -> Answer:
    def read(book: Book) -> list[Sheet]:
        if name not in book.names:
            raise WorkbookError(f"there is no sheet {name!r}; there are {book.names}")
        return [sheet_of(book.read(name))]

    return _answer(workbook, read)


def _answer(workbook: bytes, ask: Callable[[Book], list[Sheet]]) -> Answer:
    try:
        return Answer(ask(_open(workbook)))
    except ImportError:
        return Answer([], "reading a workbook needs an extra: pip install 'parshall[excel]'")
    except WorkbookError as error:
        return Answer([], str(error))
    except _DAMAGE as error:
        return Answer([], f"cannot be read as a workbook: {error}")


def _open(workbook: bytes) -> Book:
    if workbook.startswith(b"\xd0\xcf\x11\xe0"):
        return XlsBook(workbook)
    archive = Archive(workbook)
    return OdsBook(archive) if archive.has("content.xml") else OfficeBook(archive)

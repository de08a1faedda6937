"""The zip file around a workbook, of which only the parts that are needed are unzipped."""

import io
import zipfile
from collections.abc import Iterator

from .grid import WorkbookError

_FREE_BYTES, _MOST_RATIO = 32 << 20, 100


def _key(name: str) -> str:
    return name.replace("\\", "/").lstrip("/").lower()


class Archive:
    def __init__(self, workbook: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(workbook))
        self._parts = {_key(part.filename): part for part in self._zip.infolist()}
        self._most_bytes = max(_FREE_BYTES, _MOST_RATIO * len(workbook))
        self._unzipped = 0

    def has(self, name: str) -> bool:
        return _key(name) in self._parts

    def chunks(self, name: str) -> Iterator[bytes]:
        part = self._parts[_key(name)]
        # Other methods unzip without a bound, and no spreadsheet writes them.
        if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile(f"{name} is not compressed with Deflate")
        with self._zip.open(part) as stream:
            while chunk := stream.read(1 << 16):
                self._unzipped += len(chunk)
                if self._unzipped > self._most_bytes:
                    raise WorkbookError(self._too_large(name))
                yield chunk

    def read(self, name: str) -> bytes:
        self.require_room(name)
        return b"".join(self.chunks(name))

    def require_room(self, name: str) -> None:
        """Refuses a part that is too large to be read to its end."""
        if self._unzipped + self._parts[_key(name)].file_size > self._most_bytes:
            raise WorkbookError(self._too_large(name))

    def _too_large(self, name: str) -> str:
        return (
            f"{name} unzips past the limit, which is {_FREE_BYTES >> 20} MB or {_MOST_RATIO} times "
            "the size of the workbook; save the sheet as CSV"
        )


def zipped(parts: dict[str, bytes]) -> io.BytesIO:
    """Empties `parts`, so that they are not held twice."""
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w") as archive:
        while parts:
            archive.writestr(*parts.popitem())
    sink.seek(0)
    return sink

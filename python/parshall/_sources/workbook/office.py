"""The parts of an .xlsx, .xlsm or .xlsb file. Calamine gets a copy with only those it needs."""

import posixpath
import re
from xml.etree import ElementTree

from . import xlsb, xlsx
from .archive import Archive, zipped
from .grid import Grid, filled

# The format General in Japanese, Chinese and Korean, which Calamine takes for a date's.
_LOCAL_GENERAL = re.compile("G/(?:標準|通用格式|표준)".encode())


class OfficeBook:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._parts: dict[str, bytes] = {}
        main = self._targets("", "officeDocument").values()
        path = next(iter(main), "xl/workbook.xml")
        self._format = xlsb if path.endswith(".bin") else xlsx
        self._workbook = self._keep(path)
        self._path = path
        targets = self._targets(path, "worksheet")
        self._sheets = {
            name: (targets[link], visible)
            for name, link, visible in self._format.sheets(self._workbook)
            if link in targets
        }
        self.names = list(self._sheets)

    def preview(self, rows: int) -> list[Grid]:
        return self._read([name for name, (_, visible) in self._sheets.items() if visible], rows)

    def read(self, name: str) -> Grid:
        self._archive.require_room(self._sheets[name][0])
        return self._read([name], None)[0]

    def _read(self, names: list[str], rows: int | None) -> list[Grid]:
        self._keep_shared("styles")
        strings = self._keep_shared("sharedStrings")
        survey = self._format.Survey(self._workbook, strings)
        grids = []
        for name in names:
            path = self._sheets[name][0]
            grids.append(grid := Grid(name))
            self._parts[path] = survey.sheet(self._archive.chunks(path), grid, rows)
            grid.require_small(len(strings))
        return filled(zipped(self._parts), grids, only_visible=False)

    def _keep(self, path: str) -> bytes:
        if path not in self._parts:
            self._parts[path] = self._archive.read(path)
        return self._parts[path]

    def _keep_shared(self, kind: str) -> bytes:
        """Calamine looks for such a part by its usual name."""
        folder, extension = posixpath.dirname(self._path), posixpath.splitext(self._path)[1]
        usual = posixpath.join(folder, kind + extension)
        paths = [*self._targets(self._path, kind).values(), usual]
        path = next(filter(self._archive.has, paths), None)
        if path is None:
            return b""
        self._parts[usual] = self._keep(path)
        if (kind, extension) == ("styles", ".xml"):
            self._parts[usual] = _LOCAL_GENERAL.sub(b"General", self._parts[usual])
        elif (kind, extension) == ("sharedStrings", ".xml"):
            self._parts[usual] = xlsx.keeping_spaces(self._parts[usual])
        return self._parts[usual]

    def _targets(self, path: str, kind: str) -> dict[str, str]:
        """By their ids, the parts of one kind that a part links to."""
        folder, name = posixpath.split(path)
        links = posixpath.join(folder, "_rels", f"{name}.rels")
        if not self._archive.has(links):
            return {}
        targets = {}
        for link in ElementTree.fromstring(self._keep(links)):
            if link.get("Type", "").endswith(f"/{kind}"):
                target = link.attrib["Target"]
                # Some writers start from the root, and leave its slash out.
                start = "" if target.startswith("xl/") else folder
                from_root = posixpath.normpath(posixpath.join("/", start, target))
                targets[link.attrib["Id"]] = from_root[1:]
        return targets

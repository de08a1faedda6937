from collections.abc import Callable
from typing import Any

from .._core import Data, RemoteScan, RemoteTask, Suite
from .._run import Run
from .._split import Paths

_Report = tuple[str, list[dict[str, Any]]]
_Table = tuple[list[Any], Any]
_Scan = Callable[[RemoteScan], Any]
_Route = Callable[[bytes], _Scan]

class RemoteParts:
    report: _Report
    doubt: str
    orders: bytes
    passed_columns: int
    marked_names: list[str]

class RemoteRouter:
    columns: list[int]
    unchanged: Any
    def __init__(self, suite: Suite, orders: bytes, /) -> None: ...
    def mark(self, columns: list[Any], rows: int, /) -> Any: ...
    def route(self, shard: bytes, task: RemoteTask | None, /) -> None: ...
    def finish(self, task: RemoteTask | None, /) -> bytes: ...
    def next_kept(self) -> Any: ...

def split(
    suite: Suite, data: Data, run: Run, /
) -> tuple[_Report, str, _Table | None, _Table, _Table]: ...
def quarantine(suite: Suite, data: Data, paths: Paths, run: Run, /) -> _Report: ...
def quarantine_on_files(
    suite: Suite, files: Data, paths: Paths, scan: _Scan, route: _Route, run: Run, /
) -> _Report: ...
def split_on_files(
    suite: Suite, files: Data, scan: _Scan, route: _Route, run: Run, /
) -> RemoteParts: ...
def split_on_frame(suite: Suite, schema: Any, scan: _Scan, run: Run, /) -> RemoteParts: ...

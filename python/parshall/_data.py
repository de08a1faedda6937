import os
from collections.abc import Sequence
from typing import Any, Protocol

import pyarrow as pa

from . import _core
from ._errors import Error


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Path = str | os.PathLike[str]
Data = Path | Sequence[Path] | ArrowStream


def load_data(data: Data) -> _core.Data:
    if hasattr(data, "__arrow_c_stream__"):
        return _core.Data.from_stream(data, isinstance(data, pa.RecordBatchReader))
    paths: Sequence[Any] = data if isinstance(data, list | tuple) else [data]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise Error(
            "the data must be a path, a list of paths, or an object with __arrow_c_stream__, "
            f"not {type(data).__name__}",
            "data",
        )
    return _core.Data.from_files([os.fsencode(path) for path in paths])

"""Data-quality checks in one pass, with every row counted exactly once."""

# Loads the Arrow libraries that the extension needs, wherever pyarrow is installed.
import pyarrow as _pyarrow  # noqa: F401

from ._api import check, explain
from ._contracts import ClassicCheck, ObservableCheck, RowCheck, Verdict
from ._errors import Error
from ._report import CheckResult, Report, Sample

__all__ = [
    "CheckResult",
    "ClassicCheck",
    "Error",
    "ObservableCheck",
    "Report",
    "RowCheck",
    "Sample",
    "Verdict",
    "check",
    "explain",
]

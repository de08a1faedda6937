from collections.abc import Callable

from ._data import Path
from ._report import Report
from ._run import Run


def check_with_history(
    run: Run, evaluate: Callable[[Run], Report], history: Path | None, dataset: str | None
) -> Report:
    if history is None:
        if dataset is not None:
            raise ValueError("dataset= needs history=")
        return evaluate(run)
    raise NotImplementedError

from ._report import Report
from ._run import Run


class Split:
    pass


def split() -> Split:
    raise NotImplementedError


def check_with_quarantine(
    run: Run, passed: str | None, failed: str | None, overwrite: bool
) -> Report:
    raise NotImplementedError

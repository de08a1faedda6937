from ._data import Path
from ._report import Report
from ._run import Run


def check_with_state(
    run: Run, state: Path, partition: object = None, scope: str = "partition"
) -> Report:
    raise NotImplementedError


def drop_partition(state: Path, partition: object) -> bool:
    raise NotImplementedError

from .._core import Data, Suite, _Report
from .._run import Run

class State:
    def __init__(
        self,
        directory: bytes,
        partition: bytes | None,
        judges_all: bool,
        versions: dict[str, str],
        /,
    ) -> None: ...

def run_with_state(suite: Suite, data: Data, state: State, run: Run, /) -> _Report: ...
def judge_kept(suite: Suite, state: State, run: Run, /) -> _Report: ...
def kept_partitions(directory: bytes, /) -> list[bytes]: ...
def drop_partition(directory: bytes, partition: bytes, /) -> bool: ...

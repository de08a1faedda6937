"""Kills runs with SIGKILL between two system calls, and prints what each left behind.

It is a program, so that it forks from a warm process that has no other test's threads.
"""

import ctypes
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pyarrow as pa

import parshall
from states import as_full_run, files_read, metric, save, state_notes

SUITE = [metric("sum(n)"), {"check": "between", "column": "n", "max": 4}]
POINTS = 50
TRACE_ME, TO_NEXT_SYSTEM_CALL = 0, 24
ptrace = ctypes.CDLL(None).ptrace
ptrace.argtypes = [ctypes.c_long] * 4


def run_until(run, state, before_write=None, after_write=None):
    """Stops at each entry to a system call and each exit, and kills at the stop of that number:
    counted from the start, or from when the write begins. Returns the two counts, and the status.
    """
    child = os.fork()
    if child == 0:
        try:
            if ptrace(TRACE_ME, 0, 0, 0) == 0:
                os.kill(os.getpid(), signal.SIGSTOP)
                run()
                os._exit(0)
        finally:
            os._exit(1)
    before, after = 0, 0
    while os.WIFSTOPPED(status := os.waitpid(child, 0)[1]):
        is_writing = after > 0 or any(state.glob("*/.unfinished"))
        before, after = before + (not is_writing), after + is_writing
        # Threads make the count before the write vary from run to run.
        if after == after_write or (before_write and (before == before_write or is_writing)):
            os.kill(child, signal.SIGKILL)
        else:
            ptrace(TO_NEXT_SYSTEM_CALL, child, 0, 0)
    return before, after, os.waitstatus_to_exitcode(status)


def outcomes(run, state, look):
    old = shutil.copytree(state, state.with_suffix(".old"))

    def restore():
        shutil.rmtree(state)
        shutil.copytree(old, state)

    before, after, status = run_until(run, state)
    assert status == 0, "the run failed, or this system does not allow ptrace"
    late = [{"after_write": stop} for stop in range(1, min(after, POINTS // 2))]
    count = POINTS - len(late)
    early = [{"before_write": 1 + before * i // count} for i in range(count)]
    for point in early + late:
        restore()
        status = run_until(run, state, **point)[2]
        yield {"status": status, "in_write": any(state.glob("*/.unfinished")), "state": look()}


def of_files(folder):
    data, state = folder / "data", folder / "files"
    for day in range(4):
        save(data / f"{day}.parquet", n=[day, 5])
        parshall.check(data, SUITE, state=state)
    parshall.check(data, [metric("max(n)")], state=state)
    (data / "0.parquet").unlink()
    save(data / "1.parquet", n=[7])
    save(data / "9.parquet", n=[9])

    def look():
        report = as_full_run(data, SUITE, state)
        assert "damaged" not in state_notes(report)
        assert files_read(as_full_run(data, SUITE, state)) == 0
        return {2: "old", 0: "new"}[files_read(report)]

    return outcomes(lambda: parshall.check(data, SUITE, state=state), state, look)


def of_partitions(folder):
    state = folder / "partitions"

    def keep(name, n):
        return parshall.check(pa.table({"n": [n]}), SUITE, state=state, partition=name, scope="all")

    def look():
        return {111: "old", 121: "new"}[keep("c", 100).checks[0].value]

    keep("a", 1)
    keep("b", 10)
    return outcomes(lambda: keep("b", 20), state, look)


if __name__ == "__main__":
    scenario = {"files": of_files, "partitions": of_partitions}[sys.argv[1]]
    print(json.dumps(list(scenario(Path(sys.argv[2])))))

"""The micro-batches of foreachBatch, so that one that is replayed replaces its earlier self."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

# As many as a checkpoint keeps by default, and so can replay.
REPLAYABLE = 100


@dataclass(eq=False)
class Batch:
    session: str
    clone: str  # Spark runs a stream in a copy of its session.
    # Each makes something that the batch added final, or with False takes it back.
    releases: dict[Hashable, Callable[[bool], None]] = field(default_factory=dict)

    def release(self, keep: bool) -> None:
        for release in self.releases.values():
            release(keep)


_thread = threading.local()
_by_query: defaultdict[str, dict[int, Batch]] = defaultdict(dict)


def current() -> Batch | None:
    return getattr(_thread, "batch", None)


def owner(session: str) -> str:
    """The user's session, if this is the running stream's copy of it."""
    batch = current()
    return batch.session if batch and batch.clone == session else session


@contextmanager
def running(query: str, number: int, batch: Batch) -> Iterator[None]:
    batches = _by_query[query]
    if number in batches:
        batches.pop(number).release(keep=False)
    for old in [old for old in batches if old <= number - REPLAYABLE]:
        batches.pop(old).release(keep=True)
    _thread.batch = batch
    try:
        yield
    finally:
        _thread.batch = None
        if batch.releases:
            batches[number] = batch

"""A classic stream to a sink of Spark's own. A micro-batch counts once it is committed."""

import contextlib
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from parshall.spark.compat import _private
from . import _accumulator
from ._accumulator import LOCK
from ._actions import listeners
from ._batches import REPLAYABLE
from ._count import Count
from ._plans import Uses
from ._task import Report


@dataclass
class _Ledger:
    """One query's batches. A sink skips a batch from an earlier run, whose count is kept."""

    pending: dict[int, tuple["Run", Count]] = field(default_factory=dict)
    replaceable: set[int] = field(default_factory=set)


_ledgers: defaultdict[str, _Ledger] = defaultdict(_Ledger)


class Run:
    """One run of a streaming query, from its start to its end."""

    def __init__(self, uses: Uses) -> None:
        self.name = uuid.uuid4().hex
        self._uses = uses
        self._query: Any = None
        self._id = ""
        self._early: list[Report] = []
        listeners[self.name] = self._take

    def follow(self, query: Any) -> None:
        query_id = str(query.id)
        with LOCK:
            self._query, self._id = query, query_id
            _accumulator.streams.append(self._catch_up)
            while self._early:
                self._take(self._early.pop(0))

    def end(self) -> None:
        with LOCK:
            listeners.pop(self.name, None)
            with contextlib.suppress(ValueError):
                _accumulator.streams.remove(self._catch_up)

    def _take(self, report: Report) -> None:
        if self._query is None:
            self._early.append(report)
        elif report.batch is not None:
            batch, pending = int(report.batch), _ledgers[self._id].pending
            # The sink has one batch before the next begins.
            self._publish_through(batch - 1)
            if batch not in pending or pending[batch][0] is not self:
                pending[batch] = self, Count(f"{self._id} {batch}", self._uses)
            pending[batch][1].take(report)

    def _catch_up(self) -> None:
        has_ended = not self._query.isActive
        if _ledgers[self._id].pending and not _private.has_stopped(self._query):
            committed = _private.last_committed_batch(self._query)
            with LOCK:
                self._publish_through(committed)
        if has_ended:
            self.end()

    def _publish_through(self, last: int) -> None:
        ledger = _ledgers[self._id]
        for batch in sorted(batch for batch in ledger.pending if batch <= last):
            ledger.pending.pop(batch)[1].publish((self._id, batch))
            ledger.replaceable.add(batch)
        for batch in [batch for batch in ledger.replaceable if batch <= last - REPLAYABLE]:
            _accumulator.release((self._id, batch), keep=True)
            ledger.replaceable.remove(batch)

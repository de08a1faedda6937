"""A suite in the form that other processes need to compute its partials."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pyarrow as pa

from parshall import _core
from parshall._aggregate.aggregator import Aggregator, UserDefinedAggregate, to_register
from .custom_checks import Adapter
from .suite import SuiteParts

Aggregators = Mapping[str, Aggregator | UserDefinedAggregate]


class _Declared:
    """What a user's check asks the scan for. The check itself stays on the driver."""

    def __init__(self, adapter: Adapter) -> None:
        vars(self).update({k: v for k, v in vars(adapter).items() if not k.startswith("_")})
        self._parameters = adapter.parameters()
        self._asked: Any = None
        try:
            if adapter.contract != "classic":
                self._asked = (
                    adapter.predicate() if adapter.contract == "row" else adapter.aggregations()
                )
        except Exception:
            return  # The driver reports it, and both sides plan without this check.

    def parameters(self) -> str:
        return self._parameters

    def predicate(self) -> Any:
        if self._asked is None:
            raise ValueError("the check could not say what it needs")
        return self._asked

    aggregations = predicate


def build(parts: SuiteParts, aggregators: Aggregators) -> _core.Suite:
    suite = parts.build()
    for name, aggregator in aggregators.items():
        suite.register(name, to_register(aggregator))
    return suite


class JobResult(NamedTuple):
    """What a cluster answers to a job."""

    outcomes: Sequence[bytes] = ()
    key_outcomes: Sequence[bytes] = ()
    aggregates: pa.RecordBatch | None = None
    scans: int = 1


class Workers:
    """Makes the workers of one job. It can be pickled, and any thread may use it."""

    def __init__(self, parts: SuiteParts, aggregators: Aggregators, recipe: bytes) -> None:
        checks = [_Declared(item) if isinstance(item, Adapter) else item for item in parts.checks]
        self._parts = parts._replace(checks=checks)
        self._origins: dict[str, Any] = {
            name: getattr(f, "_origin", f) for name, f in aggregators.items()
        }
        self._recipe = recipe
        self._idle: list[_core.Worker] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_idle": []}

    def new(self) -> _core.Worker:
        aggregators = {name: UserDefinedAggregate(name, f) for name, f in self._origins.items()}
        return _core.Worker(build(self._parts, aggregators), self._recipe)

    def _reused(self) -> _core.Worker:
        try:
            return self._idle.pop()
        except IndexError:
            return self.new()

    def _take(self, worker: _core.Worker) -> bytes:
        outcome = worker.take()
        self._idle.append(worker)
        return outcome

    def outcome_of(self, columns: list[Any], rows: int) -> bytes:
        worker = self._reused()
        worker.add_rows(columns, rows)
        return self._take(worker)

    def merged(self, outcomes: Iterable[bytes]) -> bytes:
        worker = self._reused()
        for outcome in outcomes:
            worker.add_outcome(outcome)
        return self._take(worker)

"""A suite in the form that other processes need to compute its partials."""

from collections.abc import Iterable, Mapping
from typing import Any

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


class Tasks:
    """Makes the tasks of one scan. It can be pickled, and any thread may use it."""

    def __init__(self, parts: SuiteParts, aggregators: Aggregators, plan: bytes) -> None:
        checks = [_Declared(item) if isinstance(item, Adapter) else item for item in parts.checks]
        self._parts = parts._replace(checks=checks)
        self._origins: dict[str, Any] = {
            name: getattr(f, "_origin", f) for name, f in aggregators.items()
        }
        self._plan = plan
        self._idle: list[_core.RemoteTask] = []

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_idle": []}

    def suite(self) -> _core.Suite:
        aggregators = {name: UserDefinedAggregate(name, f) for name, f in self._origins.items()}
        return build(self._parts, aggregators)

    def new(self) -> _core.RemoteTask:
        return _core.RemoteTask(self.suite(), self._plan)

    def _reused(self) -> _core.RemoteTask:
        try:
            return self._idle.pop()
        except IndexError:
            return self.new()

    def _take(self, task: _core.RemoteTask) -> bytes:
        partial = task.take()
        self._idle.append(task)
        return partial

    def partial_of(self, columns: list[Any], rows: int) -> bytes:
        task = self._reused()
        task.add_rows(columns, rows)
        return self._take(task)

    def merged(self, partials: Iterable[bytes]) -> bytes:
        task = self._reused()
        for partial in partials:
            task.add_partial(partial)
        return self._take(task)

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from functools import cache, reduce
from typing import Any, Generic, NoReturn, Self, TypeVar

from parshall import _core
from .rules import Merge, Sum, rules_for

T = TypeVar("T")
R = TypeVar("R")


def partition_id() -> int:
    """The partition whose rows the calling UDF has been given; 0 if no query is running."""
    partition = _core.partition_id()
    return _spark_task().partition_id() if partition == 0 and _may_be_on_spark() else partition


def _may_be_on_spark() -> bool:
    return "pyspark.taskcontext" in sys.modules


@cache
def _spark_task() -> Any:
    from parshall.spark.accumulators import _task

    return _task


class _OneInProcess:
    """A copy would take adds that the original never sees."""

    add: Callable[..., None]

    def __iadd__(self, value: Any) -> Self:
        self.add(value)
        return self

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "an accumulator cannot be pickled: what another process added would be lost. On Spark, "
            "call parshall.attach(spark), make it with spark.accumulator, and use it in a scalar "
            "UDF, mapInPandas, mapInArrow, applyInPandas or applyInArrow"
        )


class Accumulator(_OneInProcess):
    """Counts what UDFs add, once for each successful action. `Session.accumulator` makes one."""

    def __init__(
        self, session: int, name: str, zero: Any, merge: Merge | None, combine: Merge | None
    ) -> None:
        if not isinstance(name, str):
            raise TypeError(f"an accumulator's name comes first, and is text, not {name!r}")
        self._rules = rules_for(name, zero, merge, combine)
        self._tally = _core.Tally(name, session, self._rules, isinstance(self._rules, Sum))
        # Saves each row a Python frame.
        self.add = self._tally.quick_add()  # type: ignore[method-assign]

    def add(self, value: Any = 1) -> None:
        """Inside a UDF it counts when the action succeeds; with no query running, at once."""
        self._tally.add(value)

    @property
    def name(self) -> str:
        return self._rules.name

    @property
    def value(self) -> Any:
        """The zero and all that has been added since."""
        self._tally.require_driver()
        return self._rules.state["value"]

    @property
    def last(self) -> Any:
        """The zero and what the latest successful action that used it added."""
        self._tally.require_driver()
        return self._rules.state["last"]

    @property
    def _last_whole(self) -> Any:
        """Read `last` first, which waits for what is on its way."""
        return self._rules.state["last_whole"]

    def reset(self) -> None:
        self._tally.reset()

    def __repr__(self) -> str:
        return f"Accumulator({self.name!r})"


class PartitionKeyedAccumulator(_OneInProcess, Generic[T]):
    """One value for each partition. The last write wins, so one that is computed twice counts once.

    Any thread may call any method. What a UDF adds arrives when its action succeeds.
    """

    def __init__(self, name: str = "partition-keyed") -> None:
        self._name = name
        self._tally = _core.PartitionKeyed(name)
        # A stream on Spark publishes its committed batches when they are asked for.
        self._before_reading: Callable[[], None] = lambda: None

    def add(self, pair: tuple[int, T]) -> None:
        """Takes a partition's number and its value, which cannot be None."""
        partition, value = pair
        if value is None:
            raise ValueError("a partition's value cannot be None")
        if _may_be_on_spark():
            _spark_task().require_shipped(self)
        self._tally.add(operator.index(partition), value)

    def merge(self, other: PartitionKeyedAccumulator[T]) -> None:
        """The other's values win."""
        if not isinstance(other, PartitionKeyedAccumulator):
            raise TypeError(f"expected a PartitionKeyedAccumulator, not {other!r}")
        other._before_reading()
        self._tally.merge(other._tally)

    @property
    def value(self) -> dict[int, T]:
        """A copy, in the order of the partitions."""
        self._before_reading()
        return self._tally.value()

    def accumulated_num_partitions(self) -> int:
        self._before_reading()
        return self._tally.size()

    def is_zero(self) -> bool:
        return self.accumulated_num_partitions() == 0

    def fold_values(self, zero: R, op: Callable[[R, T], R]) -> R:
        return reduce(op, self.value.values(), zero)

    def reset(self) -> None:
        self._before_reading()
        self._tally.reset()

    def copy(self) -> PartitionKeyedAccumulator[T]:
        other = self.copy_and_reset()
        other.merge(self)
        return other

    def copy_and_reset(self) -> PartitionKeyedAccumulator[T]:
        """A new, empty one of the same name. This one is not changed."""
        return PartitionKeyedAccumulator(self._name)

    def __repr__(self) -> str:
        return f"PartitionKeyedAccumulator({self._name!r})"

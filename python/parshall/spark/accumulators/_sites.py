"""A site is one use of a function that holds accumulators, packed for the workers."""

import io
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, NoReturn

from pyspark import cloudpickle

from parshall._accumulate.accumulator import IN_A_MODULE, PartitionKeyedAccumulator
from parshall._base.closures import find_accumulators
from parshall._base.errors import Error
from parshall.spark.compat import _private
from parshall.spark.compat._workers import Shipped
from parshall.spark.plan import _marks
from . import _accumulator, _task


def _is_shared(item: object) -> bool:
    return issubclass(type(item), _accumulator.SparkAccumulator | PartitionKeyedAccumulator)


class _Pickler(cloudpickle.CloudPickler):
    def __init__(self, function: object, stand_in: Callable[[Any], Any]) -> None:
        self.file = io.BytesIO()
        super().__init__(self.file)  # type: ignore[no-untyped-call]
        self._stand_in = stand_in
        self.found: dict[_accumulator.Shared, Any] = {}
        self.broadcasts: list[object] = []
        self.dump(function)  # type: ignore[no-untyped-call]

    def reducer_override(self, item: Any) -> Any:
        # Such as `bad.add`, which would otherwise take the driver's code with it.
        if type(item) is MethodType and _is_shared(item.__self__):
            return getattr, (item.__self__, item.__name__)
        return super().reducer_override(item)  # type: ignore[no-untyped-call]

    def persistent_id(self, item: Any) -> object:
        # PySpark gives a broadcast to the function that it is pickling, so it waits until then.
        if _private.is_broadcast(item):
            self.broadcasts.append(item)
            return len(self.broadcasts) - 1
        if not _is_shared(item):
            return None
        if item not in self.found:
            self.found[item] = self._stand_in(item)
        return self.found[item]


def accumulators_of(function: object) -> list[_accumulator.Shared]:
    """The walk may find too many, but spares other functions from being pickled."""
    if not find_accumulators(function):
        return []
    found = _Pickler(function, id).found
    if isinstance(function, FunctionType):
        for item in map(function.__globals__.get, function.__code__.co_names):
            if _is_shared(item) and item not in found:
                raise Error(IN_A_MODULE, "suite")
    return list(found)


class Frozen:
    """A function, with the values that its variables have now."""

    def __init__(self, function: Callable[..., Any]) -> None:
        pickler = _Pickler(function, _accumulator.ship)
        self.pickled, self.broadcasts = pickler.file.getvalue(), pickler.broadcasts
        self.identity = self.pickled, *self.broadcasts  # Equal for functions that do the same.
        self.keys = {accumulator: key for accumulator, (key, _) in pickler.found.items()}


class _Packed:
    """Pickled once: Connect sends a plan with each action, and finds its cache by the bytes."""

    def __init__(self, site: str, shape: str, function: Frozen) -> None:
        self._arguments = site, shape, function.pickled, function.broadcasts

    def __call__(self, *args: Any) -> NoReturn:
        raise TypeError("only a Spark worker can call this")

    def __reduce__(self) -> tuple[Any, ...]:
        return _task.start, self._arguments


def pack(function: Callable[..., Any] | Frozen, shape: str) -> tuple[Shipped, str]:
    """What to give Spark in place of the function, and its name."""
    frozen = function if isinstance(function, Frozen) else Frozen(function)
    site = _marks.new_site(frozen.keys.values())
    return Shipped(_Packed(site, shape, frozen)), site


class PackedLater(_Packed):
    """Packs when pickled: only then does PySpark take an RDD's function and its broadcasts."""

    def __init__(self, function: Callable[..., Any], shape: str) -> None:
        self._function, self._shape = function, shape

    def __reduce__(self) -> tuple[Any, ...]:
        return pack(self._function, self._shape)[0].__reduce__()

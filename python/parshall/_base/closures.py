"""Finds the accumulators that a function holds, without running any code of the user's."""

import gc
import sys
from collections import defaultdict, deque
from collections.abc import Iterable
from itertools import chain, islice
from types import CodeType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from parshall import _core

_MOST_OBJECTS = 50_000
_MOST_ELEMENTS = 5_000
_ATOMS = (str, bytes, int, float, complex, type(None))
_LIBRARIES = {"parshall", "pyspark", "py4j", "pyarrow", "pandas", "numpy", "polars", "duckdb"}


def find_accumulators(function: object) -> list[Any]:
    """The library's own objects behind them. It is bounded, and so may miss one."""
    walk = _Walk()
    walk.run(function)
    return walk.found


def _package(module: object) -> str:
    return module.partition(".")[0] if type(module) is str else ""


def is_users(module: object) -> bool:
    package = _package(module)
    return package not in _LIBRARIES and package not in sys.stdlib_module_names


def _class_attribute(of: type, name: str) -> Any:
    return type.__dict__[name].__get__(of)


class _Walk:
    """Breadth first. An attribute is followed only once some code that was reached names it."""

    def __init__(self) -> None:
        self.found: list[Any] = []
        self._pending: deque[object] = deque()
        # Holds the objects too, so that no id is used again.
        self._seen: dict[int, object] = {}
        self._names: set[str] = set()
        self._unnamed: defaultdict[str, list[object]] = defaultdict(list)

    def run(self, root: object) -> None:
        self._add([root])
        while self._pending:
            try:
                self._visit(self._pending.popleft())
            except Exception:
                continue  # Such as a dict that another thread is changing.

    def _add(self, objects: Iterable[object]) -> None:
        for item in islice(objects, _MOST_ELEMENTS):
            is_new = not issubclass(type(item), _ATOMS) and id(item) not in self._seen
            if is_new and len(self._seen) < _MOST_OBJECTS:
                self._seen[id(item)] = item
                self._pending.append(item)

    def _add_attributes(self, attributes: Iterable[tuple[Any, object]], *, dunders: bool) -> None:
        for name, value in list(islice(attributes, _MOST_ELEMENTS)):
            if name in self._names or (dunders and name.startswith("__") and name.endswith("__")):
                self._add([value])
            else:
                self._unnamed[name].append(value)

    def _visit(self, item: Any) -> None:
        kind = type(item)
        if kind is _core.Tally or kind is _core.PartitionKeyed:
            self.found.append(item)
        elif kind is FunctionType:
            self._visit_function(item)
        elif issubclass(kind, ModuleType):
            attributes = object.__getattribute__(item, "__dict__")
            if is_users(attributes.get("__name__")):
                self._add_attributes(attributes.items(), dunders=False)
        elif issubclass(kind, type):
            for base in _class_attribute(item, "__mro__"):
                if is_users(_class_attribute(base, "__module__")):
                    self._add_attributes(_class_attribute(base, "__dict__").items(), dunders=True)
        else:
            self._visit_instance(item, kind)

    def _visit_function(self, function: FunctionType) -> None:
        self._add(chain(function.__closure__ or (), function.__defaults__ or ()))
        self._add([function.__kwdefaults__, function.__dict__])
        if not is_users(function.__globals__.get("__name__")):
            return
        codes = [function.__code__]
        for code in codes:
            codes += [constant for constant in code.co_consts if type(constant) is CodeType]
            self._add(function.__globals__.get(name) for name in code.co_names)
            # The texts are for getattr.
            for name in chain(code.co_names, (c for c in code.co_consts if type(c) is str)):
                self._names.add(name)
                self._add(self._unnamed.pop(name, ()))

    def _visit_instance(self, item: Any, kind: type) -> None:
        module = _class_attribute(kind, "__module__")
        if _package(module) in _LIBRARIES:
            # Sessions, frames and the like are not entered.
            if _package(module) == "parshall":
                attributes = getattr(item, "__dict__", {})
                self._add([attributes.get("_tally"), attributes.get("func")])
            return
        for container in (list, tuple, set, frozenset, deque):
            if issubclass(kind, container):
                self._add(container.__iter__(item))
                return
        if issubclass(kind, dict):
            self._add(chain.from_iterable(dict.items(item)))
        elif not is_users(module):
            self._add(gc.get_referents(item))  # Cells, methods, partials, namespaces.
        if not is_users(module):
            return
        self._add([kind])
        for base in _class_attribute(kind, "__mro__"):
            for name, slot in _class_attribute(base, "__dict__").items():
                if type(slot) is MemberDescriptorType:
                    self._add_slot(item, name, slot)
        self._add_attributes(object.__getattribute__(item, "__dict__").items(), dunders=True)

    def _add_slot(self, item: object, name: str, slot: MemberDescriptorType) -> None:
        try:
            self._add_attributes([(name, slot.__get__(item))], dunders=True)
        except AttributeError:
            return

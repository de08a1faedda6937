from collections.abc import Callable, Iterable
from functools import lru_cache
from operator import itemgetter
from typing import Any, ClassVar


class Row(tuple[Any, ...]):
    """A tuple whose values also have names: `row[0]`, `row.name` and `row["name"]`."""

    __slots__ = ()
    __fields__: ClassVar[tuple[str, ...]] = ()

    def __new__(cls, /, **fields: Any) -> "Row":
        return row_class(tuple(fields))(fields.values())

    def __getitem__(self, key: Any) -> Any:
        if not isinstance(key, str):
            return tuple.__getitem__(self, key)
        if key not in self.__fields__:
            raise KeyError(key)
        return tuple.__getitem__(self, self.__fields__.index(key))

    def __getattr__(self, name: str) -> Any:
        if name not in self.__fields__:
            raise AttributeError(f"the row has no field {name!r}")
        return self[name]

    def asDict(self) -> dict[str, Any]:
        """The values by their names."""
        return dict(zip(self.__fields__, self, strict=True))

    def __repr__(self) -> str:
        pairs = zip(self.__fields__, self, strict=True)
        return f"Row({', '.join(f'{name}={value!r}' for name, value in pairs)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.__fields__, tuple(self))


@lru_cache(maxsize=256)
def row_class(names: tuple[str, ...]) -> Callable[[Iterable[Any]], Row]:
    """The names are kept once, in a class, so that a row costs no more than a tuple."""
    # A field must win over tuple's own methods.
    shadowing = {name: property(itemgetter(name)) for name in {"count", "index"} & {*names}}
    members = {"__slots__": (), "__fields__": names, "__new__": tuple.__new__}
    return type("Row", (Row,), members | shadowing)


def _restore(names: tuple[str, ...], values: Iterable[Any]) -> Row:
    return row_class(names)(values)

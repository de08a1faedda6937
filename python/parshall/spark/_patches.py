"""Changes to PySpark's classes, which can be taken back."""

import functools
from collections.abc import Callable
from typing import Any

_ABSENT = object()


class Patches:
    def __init__(self) -> None:
        self._before: list[tuple[Any, str, Any]] = []

    def set(self, owner: Any, name: str, value: object) -> None:
        self._before.append((owner, name, vars(owner).get(name, _ABSENT)))
        setattr(owner, name, value)

    def wrap(self, owner: type, name: str, around: Callable[..., Any]) -> None:
        """The method becomes `around(original, self, *args, **kwargs)`."""
        original = getattr(owner, name)

        @functools.wraps(original)
        def method(*args: Any, **kwargs: Any) -> Any:
            return around(original, *args, **kwargs)

        self.set(owner, name, method)

    def undo(self) -> None:
        while self._before:
            owner, name, value = self._before.pop()
            delattr(owner, name) if value is _ABSENT else setattr(owner, name, value)

"""attach and detach."""

from typing import Any

from ._patches import Patches

_attached: list[Any] = []
_patches: dict[type, Patches] = {}


def attach(spark: Any) -> None:
    if any(session is spark for session in _attached):
        return
    if type(spark) not in _patches:
        _patches[type(spark)] = Patches()
    _attached.append(spark)


def detach(spark: Any) -> None:
    _attached[:] = [session for session in _attached if session is not spark]
    if not any(type(session) is type(spark) for session in _attached):
        _patches.pop(type(spark), Patches()).undo()

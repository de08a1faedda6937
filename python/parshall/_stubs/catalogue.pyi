from .._catalogue import Form
from .._core import Suite

__all__ = ["check_kinds", "common_keys", "replace_check"]

_Key = tuple[str, Form, str, bool, tuple[str, ...]]

def check_kinds() -> list[tuple[str, str, bool, list[_Key], str]]: ...
def common_keys(judges_rows: bool, /) -> list[_Key]: ...
def replace_check(suite: Suite, position: int, adapter: object, /) -> None: ...

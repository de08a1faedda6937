"""Pages that are one file, with no script and nothing to fetch."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from parshall._base.text import counted, percent, printable

if TYPE_CHECKING:
    from jinja2 import Environment


def _visible(value: object) -> object:
    is_markup = hasattr(value, "__html__")
    return printable(value) if isinstance(value, str) and not is_markup else value


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(counted=counted, percent=percent, grouped="{:,}".format)
    return environment


def render(template: str, *, fragment: bool = False, **values: object) -> str:
    """Every value is escaped. A `fragment` goes into another's page, such as a notebook."""
    return _environment().get_template(template).render(fragment=fragment, **values)

"""Pins the wheel to the pyarrow of its build, whose soname holds the major and minor version."""

from collections.abc import Mapping
from importlib.metadata import version


def dynamic_metadata(
    _settings: Mapping[str, object], _project: Mapping[str, object]
) -> dict[str, list[str]]:
    major, minor = version("pyarrow").split(".")[:2]
    others = ["jinja2>=3.1", "rich>=13", "ruamel.yaml>=0.18"]
    return {"dependencies": [f"pyarrow=={major}.{minor}.*", *others]}

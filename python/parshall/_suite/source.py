"""Files, with the settings that say how to read them."""

import os
from collections.abc import Sequence

from parshall import _core
from parshall._base.errors import Error
from parshall._sources.data import Path, Source
from .suite import to_json


def source(location: Path | Sequence[Path], **settings: object) -> Source:
    """Files that are read with the keys of a suite's `source:` block, such as `decimal=","`.

    It serves wherever paths do: as the data, a reference, or for `profile`, `suggest` and
    `Session.read`. For checked data, each key takes the place of that key in the suite's block.
    """
    paths = location if isinstance(location, list | tuple) else [location]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        raise Error(
            f"source settings are for a path or a list of paths, not {type(location).__name__}",
            "data",
        )
    given = {key: value for key, value in settings.items() if value is not None}
    text = to_json(given) if given else ""
    _core.Data.from_files([], text)  # A mistake is raised where it is made.
    return Source(location, text)

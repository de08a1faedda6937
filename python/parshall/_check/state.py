"""Runs that keep what they measure."""

import os
from dataclasses import replace
from datetime import UTC, date, datetime
from numbers import Integral

from parshall import _core
from parshall._base.running import keeping_interrupts
from parshall._report.report import Report
from parshall._sources.data import Path, load_data
from .run import Run


def check_with_state(
    run: Run, state: Path, partition: object = None, scope: str = "partition"
) -> Report:
    if scope not in ("partition", "all"):
        raise ValueError(f"scope must be 'partition' or 'all', not {scope!r}")
    if run.data is None and (scope != "all" or partition is not None):
        raise ValueError("with no data, give scope='all' and no partition")
    name = None if partition is None else _name_of(partition)
    options = _core.State(_folder_of(state), name, scope == "all", _versions(run))
    if run.data is None:
        return Report(*_core.judge_kept(run.build_suite(), options, run))
    if run.on_spark:
        return replace(run, state=options).check()
    with keeping_interrupts():
        return Report(*_core.run_with_state(run.build_suite(), load_data(run.data), options, run))


def drop_partition(state: Path, partition: object) -> bool:
    """Forgets what `check` kept under this name. Returns whether there was anything."""
    return _core.drop_partition(_folder_of(state), _name_of(partition))


def kept_partitions(state: Path) -> list[str]:
    """The names under which `check` has kept something, as text and sorted."""
    names = _core.kept_partitions(_folder_of(state))
    return [name.decode(errors="surrogateescape") for name in names]


def _folder_of(state: Path) -> bytes:
    folder = os.fsencode(state)
    # pathlib makes s3:/bucket of s3://bucket, which would be a local folder named "s3:".
    scheme, colon, rest = folder.partition(b":/")
    if colon and scheme.isalnum() and not rest.startswith(b"/"):
        return scheme + b"://" + rest
    return folder


def _versions(run: Run) -> dict[str, str]:
    if not run.aggregators:
        return {}
    from parshall._aggregate.version import version_of

    versions = {name: version_of(given) for name, given in run.aggregators.items()}
    return {name: version for name, version in versions.items() if version is not None}


def _name_of(partition: object) -> bytes:
    if not isinstance(partition, tuple | list):
        return _text_of(partition).encode(errors="surrogateescape")
    parts = (_text_of(part).replace("%", "%25").replace("/", "%2F") for part in partition)
    return _name_of("/".join(parts))


def _text_of(part: object) -> str:
    """Only for types whose text is the same in every run."""
    if isinstance(part, datetime):
        return (part.astimezone(UTC) if part.tzinfo else part).isoformat()
    if isinstance(part, str):
        return str.__str__(part)
    if isinstance(part, Integral) and not isinstance(part, bool):
        return str(int(part))
    if isinstance(part, date) or type(part).__module__ == "uuid":
        return str(part)
    raise TypeError(
        "a partition's name is text, an integer, a date, a datetime, a UUID, or a tuple of those, "
        f"not {type(part).__name__}"
    )

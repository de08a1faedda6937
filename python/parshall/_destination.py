"""Local files that a command writes."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from ._errors import Error

# Path("s3://bucket") keeps only one slash.
_URL = re.compile("[A-Za-z][A-Za-z0-9+.-]+:/")


def is_url(path: str) -> bool:
    return _URL.match(path) is not None


def without_secrets(path: str) -> str:
    """A URL may hold keys before its host, or in its query."""
    return re.sub(r"(?<=://)[^/]*:.*@|(?<=://)[^/]*@|\?\w+=.*", "", path) if is_url(path) else path


def local_path(path: str | os.PathLike[str], what: str) -> Path:
    text = os.fspath(path)
    if is_url(text):
        raise Error(f"{what} must be a local file's path, not {without_secrets(text)}", "suite")
    if not text or text.endswith("/") or Path(text).is_dir():
        raise Error(f"{what} must be a file, and '{text}' is a folder", "suite")
    return Path(text)


def write_whole(path: str, text: str, inputs: Iterable[str] = ()) -> None:
    """A reader sees the old file or the new. It never replaces one of `inputs`."""
    target = local_path(path, "--output")
    try:
        if target.exists() and not target.is_file():  # A pipe or a device.
            target.write_text(text, encoding="utf-8")
        elif target.exists() and any(Path(p).exists() and target.samefile(p) for p in inputs):
            raise Error(f"--output would replace {path}, which the command reads", "suite")
        else:
            _replace(target.resolve(), text.encode())
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}", "io") from None


def _replace(target: Path, content: bytes) -> None:
    if not target.parent.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
    staged = target.with_name(f".parshall-{os.urandom(8).hex()}.tmp")
    try:
        with staged.open("xb") as file:
            if target.exists():
                shutil.copymode(target, staged)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)

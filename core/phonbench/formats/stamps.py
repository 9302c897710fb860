"""Telling a file's versions apart without reading it."""

import os
from pathlib import Path
from typing import NamedTuple


class Stamp(NamedTuple):
    path: str
    inode: int
    changed_ns: int
    size: int


def stamp_of(path: Path | str | None) -> Stamp | None:
    """None if there is no such file."""
    try:
        status = os.stat(path) if path else None  # noqa: PTH116 - asked for every recording, and a Path costs more
    except OSError:
        return None
    return Stamp(str(path), status.st_ino, status.st_mtime_ns, status.st_size) if status else None

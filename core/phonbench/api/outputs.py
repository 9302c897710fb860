"""Refusing an output's name before any work is done."""

import os
from collections.abc import Iterable
from pathlib import Path

from phonbench.errors import InputError


def check_output(path: Path, suffixes: tuple[str, ...], inputs: Iterable[Path], *, overwrite: bool = True) -> None:
    """An output never replaces an input, and any other file only with `overwrite`."""
    if path.suffix.lower() not in map(str.lower, suffixes):
        raise InputError(f"{path}: the output's name must end in {' or '.join(suffixes)}")
    if path.is_dir():
        raise InputError(f"{path}: that is a folder; choose another name for the output")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: that is one of the inputs; choose another name for the output")
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{path}: it exists already; choose another name, or replace it with --overwrite")

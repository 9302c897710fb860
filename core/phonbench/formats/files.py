"""Reading small files whole, and writing files so that a crash never leaves half of one."""

import os
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from phonbench.errors import InputError

LARGEST_FILE_MB = 500
OPEN_FILES = Path("/proc/self/fd")


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST_FILE_MB * 2**20:
            raise InputError(f"{path}: larger than the limit of {LARGEST_FILE_MB} MB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def decoded(data: bytes) -> str:
    """By the byte order mark if there is one, else as UTF-8 if it is that, else as Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or "" if data else ""


def read_text(path: Path) -> str:
    return decoded(read_bytes(path))


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole and, if `durable`, on the disk.

    Where the system allows, it has no name until then, so that not even a kill leaves it behind.
    """
    partial = path.with_name(f"{_partial_prefix(path)}{uuid.uuid4().hex[:12]}.part")
    try:
        with (nameless := _nameless_file(path.parent)) or partial.open("xb") as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
            if nameless:  # giving src_dir_fd makes Python follow the link
                os.link(f"{OPEN_FILES}/{file.fileno()}", partial, src_dir_fd=file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _nameless_file(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux" and OPEN_FILES.is_dir():
        with suppress(OSError):  # network and FAT file systems have none
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _partial_prefix(path: Path) -> str:
    return f".{zlib.crc32(os.fsencode(path.name)):08x}-"


def remove_partials(path: Path) -> None:
    """What a killed program left of this file, on a system that has no nameless files."""
    with suppress(OSError):
        for partial in path.parent.glob(f"{_partial_prefix(path)}*.part"):
            partial.unlink()


@contextmanager
def written(path: Path) -> Iterator[BinaryIO]:
    """`replacing`, for an output that the user named."""
    try:
        with replacing(path) as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error

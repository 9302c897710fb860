"""Results kept on disk under a digest of all that they depend on: the sound, the settings, the code and the models."""

import hashlib
import math
import os
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
import polars as pl
from xxhash import xxh3_128

import phonbench
from phonbench.analysis.network import MODELS
from phonbench.errors import InputError
from phonbench.formats.files import replacing

LIMIT_MB, PRUNED_TO = 2000, 0.8
PAGE_BYTES = 4096  # the least room that a file takes
SPARED_BYTES = 2**30  # results that can be made again never fill a disk
_pruning = threading.Lock()


def folder() -> Path:
    return Path(os.environ.get("PHONBENCH_CACHE") or platformdirs.user_cache_dir("phonbench")) / "results"


def limit_pages() -> int:
    megabytes = os.environ.get("PHONBENCH_CACHE_MB", "").strip() or str(LIMIT_MB)
    if not megabytes.isdecimal():
        raise InputError(f"PHONBENCH_CACHE_MB must be a whole number of megabytes, not {megabytes!r}")
    return int(megabytes) * 2**20 // PAGE_BYTES


@cache
def program_digest() -> str:
    """The desktop bundle keeps the core as source files, so it has the same digest as any other copy."""
    digest = xxh3_128(phonbench.__version__.encode())
    files = [*Path(phonbench.__file__).parent.rglob("*.py"), *MODELS.glob("*.*")]
    for path in sorted(files, key=lambda path: (path.parent.name, path.name)):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def program_version() -> str:
    return f"{phonbench.__version__}+{program_digest()[:8]}"


def digest_of(key: object) -> str:
    return xxh3_128(repr(key).encode(errors="backslashreplace")).hexdigest()


def sound_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, xxh3_128).hexdigest()
    except OSError as error:  # it was moved, or its drive went away, since it was opened
        raise InputError(f"{path}: {error.strerror}") from error


def cached(key: object, compute: Callable[[], pl.DataFrame], journal: Path | None = None) -> pl.DataFrame:
    """The table stored under `repr(key)`, or else a new one. A cache that cannot be used only costs time.

    The folder `journal` gets a copy too, which the cache's limit does not touch.
    """
    name = f"{digest_of((program_digest(), key))}.arrow"
    if journal and (data := _read(journal / name)):
        return pl.read_ipc_stream(data)
    if data := _read(folder() / name):
        table = pl.read_ipc_stream(data)
    else:
        table = compute()
        data = table.write_ipc_stream(None).getvalue()
        with suppress(OSError):
            if _make_room(len(data)):
                _write(folder() / name, data)
    if journal:
        with suppress(OSError):
            journal.mkdir(parents=True, exist_ok=True, mode=0o700)
            _write(journal / name, data)
    return table


def _read(path: Path) -> bytes | None:
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)  # what was used last is pruned last
    return data if stored[:16] == xxh3_128(data := stored[16:]).digest() else None


def _write(path: Path, data: bytes) -> None:
    if shutil.disk_usage(path.parent).free > SPARED_BYTES:
        with replacing(path, durable=False) as file:
            file.writelines([xxh3_128(data).digest(), data])


def _pages(size_bytes: int) -> int:
    return math.ceil(size_bytes / PAGE_BYTES)


def _make_room(size_bytes: int) -> bool:
    """Whether a result of this size may be stored.

    The tally is a file with one byte for each page in use. Every process adds to it, so none need list the cache
    until it is full.
    """
    pages, limit = _pages(size_bytes + 16), limit_pages()
    folder().mkdir(parents=True, exist_ok=True, mode=0o700)
    fits = pages <= (1 - PRUNED_TO) * limit
    with _pruning, (folder() / "tally").open("ab", buffering=0) as tally:
        if tally.tell() + pages * fits > limit:
            tally.truncate(_prune(int(PRUNED_TO * limit)))
        tally.write(bytes(pages * fits))
    return fits


def _prune(wanted_pages: int) -> int:
    """Remove the results that were used longest ago, and say how many pages are left."""
    entries = []
    for path in folder().glob("*.arrow"):
        with suppress(FileNotFoundError):  # another process is pruning too
            status = path.stat()
            entries.append((status.st_mtime, _pages(status.st_size), path))
    pages = sum(entry[1] for entry in entries)
    for _, size, path in sorted(entries):
        if pages <= wanted_pages:
            break
        path.unlink(missing_ok=True)
        pages -= size
    return pages

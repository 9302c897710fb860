"""Results kept on disk under a digest of all that they depend on: the sound, the settings, the code and the models."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import platformdirs
import polars as pl
from xxhash import xxh3_128

import phonbench
from phonbench.analysis.network import MODELS
from phonbench.formats.files import replacing

LIMIT_MB, PRUNE_EVERY_S = 2000, 60


def folder() -> Path:
    return Path(os.environ.get("PHONBENCH_CACHE") or platformdirs.user_cache_dir("phonbench")) / "results"


@cache
def program_digest() -> str:
    digest = xxh3_128(phonbench.__version__.encode())
    for path in sorted([*Path(phonbench.__file__).parent.rglob("*.py"), *MODELS.iterdir()]):
        digest.update(path.read_bytes())
    return digest.hexdigest()


def sound_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxh3_128).hexdigest()


def cached(key: object, compute: Callable[[], pl.DataFrame]) -> pl.DataFrame:
    """The table stored under `repr(key)`, or else a new one. A cache that cannot be used only costs time."""
    path = folder() / (xxh3_128(f"{program_digest()}{key!r}".encode()).hexdigest() + ".arrow")
    with suppress(OSError, ValueError):
        stored = path.read_bytes()
        if stored[:16] == xxh3_128(stored[16:]).digest():
            return pl.read_ipc(stored[16:])
    table = compute()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        data = table.write_ipc(None).getvalue()
        with replacing(path, durable=False) as file:
            file.writelines([xxh3_128(data).digest(), data])
    return table


def prune() -> None:
    """Remove the oldest results until the rest fit the limit. Listing them all is slow, so not after every batch."""
    with suppress(OSError):
        stamp = folder() / "pruned"
        if stamp.exists() and 0 <= time.time() - stamp.stat().st_mtime < PRUNE_EVERY_S:
            return
        stamp.touch()
        entries, kept_bytes = [(path.stat(), path) for path in folder().glob("*.arrow")], 0
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            kept_bytes += status.st_size
            if kept_bytes > LIMIT_MB * 2**20:
                path.unlink()

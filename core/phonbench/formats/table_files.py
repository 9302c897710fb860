"""Writing a table of any length, part by part, as CSV or as Parquet."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import polars as pl

from phonbench.formats.files import written
from phonbench.formats.tables import write_csv

TABLE_SUFFIXES = (".csv", ".parquet")
ROWS_A_PART, MOST_JOINED = 5000, 256
ROWS_A_GROUP = 50_000


def write_table(parts: pl.DataFrame | Iterable[pl.DataFrame], path: Path) -> None:
    """In the format that the name ends in. The file appears only when it is whole."""
    if path.suffix.lower() == ".parquet":
        _write_parquet([parts] if isinstance(parts, pl.DataFrame) else parts, path)
    else:
        write_csv(parts, path)


def joined(parts: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same rows in fewer parts. A step on a tiny table costs as much as one on thousands of rows."""
    waiting, rows = [], 0
    for part in parts:
        waiting.append(part)
        rows += len(part)
        if rows >= ROWS_A_PART or len(waiting) == MOST_JOINED:
            yield pl.concat(waiting, rechunk=True)
            waiting, rows = [], 0
    if waiting:
        yield pl.concat(waiting, rechunk=True)


def _write_parquet(parts: Iterable[pl.DataFrame], path: Path) -> None:
    """polars pulls rows on a thread of its own, where they could not be interrupted, so they wait on disk first."""
    from polars.io.plugins import register_io_source

    with written(path) as file, tempfile.TemporaryFile(dir=path.parent) as spool:
        count = 0
        for part in parts:
            pickle.dump(part, spool)
            count += 1
        spool.seek(0)
        rows = register_io_source(lambda *_: (pickle.load(spool) for _ in range(count)), schema=part.schema)
        rows.sink_parquet(file, row_group_size=ROWS_A_GROUP)

"""Another tool's results for one recording and subject, as a study keeps them."""

from pathlib import Path

import msgspec
import polars as pl

from phonbench.errors import InputError
from phonbench.formats.files import written
from phonbench.formats.versioned import Damaged, Versioned, read_versioned

FORMAT = 1


class _File(Versioned):
    source: str  # the name of the file that it came from
    numbers: dict[str, list[float | None]]  # by column
    kinds: list[str] | None = None


def write_imported(table: pl.DataFrame, source: str, path: Path) -> None:
    numbers = table.drop("kind", strict=False).to_dict(as_series=False)
    content = _File(FORMAT, source, numbers, table["kind"].to_list() if "kind" in table.columns else None)
    with written(path) as file:
        file.write(msgspec.json.encode(content) + b"\n")


def read_imported(path: Path) -> pl.DataFrame:
    try:
        content = read_versioned(path, _File, FORMAT)
        table = pl.DataFrame(content.numbers, dict.fromkeys(content.numbers, pl.Float64))
        kinds = pl.Series("kind", content.kinds or [None] * len(table), pl.String)
        return table.hstack([kinds]).drop_nulls("time_s").sort("time_s")
    except (Damaged, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path}: damaged ({error.__cause__ or error}); import the results again") from error

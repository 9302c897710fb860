"""Reading tables to compare, and making their names for recordings agree."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import polars as pl

from phonbench.errors import InputError
from phonbench.evaluate.pairing import PLACES, Side, is_measured, pair_tables
from phonbench.formats.formant_columns import FORMANT_COLUMN
from phonbench.formats.tables import read_table

TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
MOST_FOLDERS = 30


def read_side(path: Path, notice: Callable[[str], object] = lambda message: None) -> Side:
    table = read_table(path, is_number=is_measured)
    if {"id", "measure", "value"} <= set(table.columns):
        table = _one_row_a_token(read_table(path, is_number=lambda name: is_measured(name) or name == "value"), path)
    if len(table) and str(last := table.row(-1)[0]).lower() in TOTALS:
        notice(f"{path}: the last row, {last!r}, is read as a token. If it sums up the others, remove it.")
    if "kind" in table.columns:
        table = table.with_columns(pl.col("kind").str.to_lowercase().str.replace_all(r"[\s-]+", "_"))
    return Side(str(path), table)


def _one_row_a_token(table: pl.DataFrame, path: Path) -> pl.DataFrame:
    """The wide form of a table that has a row for each value, as `table --long` writes it."""
    name = pl.col("measure").str.to_lowercase()
    if "place" in table.columns:
        placed = pl.format("{}_{}_hz", name.str.strip_suffix("_hz"), pl.col("place").str.to_lowercase())
        name = pl.when(placed.str.contains(FORMANT_COLUMN)).then(placed).otherwise(name)
    table = table.with_columns(measure=name).drop_nulls("measure")
    if len(repeated := table.filter(table.select("id", "measure").is_duplicated())):
        raise InputError(f"{path}: the id {repeated['id'][0]!r} has more than one value of {repeated['measure'][0]}")
    suffixes = {column: suffix for column, suffix in (("value", ""), ("source", "_source")) if column in table.columns}
    columns = {each: pl.col(each).first() for each in PLACES if each in table.columns and each != "id"}
    for measure in filter(is_measured, table["measure"].unique(maintain_order=True)):
        own = pl.col("measure") == measure
        columns |= {measure + suffix: pl.col(column).filter(own).first() for column, suffix in suffixes.items()}
    return table.group_by("id", maintain_order=True).agg(**columns)


def _full_paths(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """One system writes é as one character and another as two, but it is the same recording."""
    paths = {name: str(folder / name.replace("\\", "/")) for name in names}
    for name, path in paths.items():
        with suppress(ValueError):  # a name that no file here could have
            paths[name] = os.path.realpath(path)
    return {name: unicodedata.normalize("NFC", path) for name, path in paths.items()}


def _endings(*sides: dict[str, str]) -> list[dict[str, str]]:
    """File names, with as few folders as tell each side's recordings apart."""
    depth, counts = 0, [len(set(paths.values())) for paths in sides]
    while True:
        depth += 1
        ends = [{name: str(Path(*Path(path).parts[-depth:])) for name, path in paths.items()} for paths in sides]
        if [len(set(each.values())) for each in ends] == counts or depth == MOST_FOLDERS:
            return ends


def named_as(side: Side, folder: Path, known: Iterable[str], known_folder: Path) -> Side:
    """With each recording under its known name: by its path or, if no paths agree, by how its path ends."""
    if "file" not in side.table.columns:
        return side
    ours, theirs = (
        _full_paths(known_folder, sorted(known)),
        _full_paths(folder, side.table["file"].drop_nulls().unique()),
    )
    if not set(ours.values()) & set(theirs.values()):
        ours, theirs = _endings(ours, theirs)
    name_of = {path: name for name, path in ours.items()}
    names = {name: name_of.get(path, path) for name, path in theirs.items()}
    return side._replace(table=side.table.with_columns(pl.col("file").replace(names)))


def pairs_of_files(
    reference: Path, others: Iterable[Path], tolerance_s: float | None, notice: Callable[[str], object]
) -> list[pl.DataFrame]:
    ours = read_side(reference, notice)

    def alike(side: Side, folder: Path) -> Side:
        side = side._replace(table=side.table.with_columns(pl.col("^id$").str.normalize("NFC")))
        if "file" not in ours.table.columns:
            return side
        return named_as(side, folder, ours.table["file"].drop_nulls().unique(), reference.parent)

    named = alike(ours, reference.parent)
    return [pair_tables(named, alike(read_side(path, notice), path.parent), tolerance_s) for path in others]

"""Reading tables to compare, and making their names for recordings agree."""

import os
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import polars as pl

from phonbench.evaluate.pairing import Side, is_measured, pair_tables
from phonbench.formats.tables import read_table

TOTALS = ("total", "totals", "grand total", "sum", "mean", "average")
MOST_FOLDERS = 30


def read_side(path: Path, notice: Callable[[str], object] = lambda message: None) -> Side:
    table = read_table(path, is_number=is_measured)
    if len(table) and str(last := table.row(-1)[0]).lower() in TOTALS:
        notice(f"{path}: the last row, {last!r}, is read as a token. If it sums up the others, remove it.")
    if "kind" in table.columns:
        table = table.with_columns(pl.col("kind").str.to_lowercase().str.replace_all(r"[\s-]+", "_"))
    return Side(str(path), table)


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

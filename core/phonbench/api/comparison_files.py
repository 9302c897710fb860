"""A comparison as a report, as JSON or as a table, and the paired values from which it can be made again."""

import io
import zipfile
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from phonbench.api.outputs import check_output
from phonbench.cache import program_version
from phonbench.errors import InputError
from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.paired import PAIRED, paired, selected
from phonbench.evaluate.settings import CompareSettings
from phonbench.formats.files import read_bytes, written
from phonbench.formats.table_files import TABLE_SUFFIXES, write_table
from phonbench.formats.tables import csv_of, read_table
from phonbench.report import numbers
from phonbench.report.parts import Section

SUFFIXES = (".html", ".json", *TABLE_SUFFIXES)
_SIDES = ("reference_name", "other_name", "between_judges")


class _Recipe(msgspec.Struct):
    """On the first row of a table of pairs."""

    format: int
    reference: str
    others: list[str]
    settings: CompareSettings
    provenance: dict[str, str]


def program() -> str:
    return f"Phonbench {program_version()}"


def libraries() -> str:
    return ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "polars"))


def pairs_table(comparison: Comparison) -> pl.DataFrame:
    """Every value, with the reason if it is left out. Columns that would be empty are dropped."""
    sides = [((comparison.reference, name, False), table) for name, table in comparison.others.items()]
    sides += [((*names, True), table) for names, table in comparison.judges.items()]
    table = pl.concat(
        rows.with_columns(
            (pl.col("other") - pl.col("reference")).round(9).alias("difference"),
            selected(rows, comparison.settings)["left_out"],
            *(pl.lit(value).alias(name) for name, value in zip(_SIDES, names, strict=True)),
        ).sort("file", "time_s", maintain_order=True)
        for names, rows in sides
    )
    recipe = _Recipe(
        numbers.FORMAT, comparison.reference, list(comparison.others), comparison.settings, dict(comparison.provenance)
    )
    table = table.with_columns(
        recipe=pl.when(pl.int_range(pl.len()) == 0).then(pl.lit(msgspec.json.encode(recipe).decode()))
    )
    return table.select(column for column in table if column.count() or not len(table))


def read_pairs(path: Path) -> Comparison:
    """From a table of pairs, or from the JSON that holds one."""
    try:
        if path.suffix.lower() == ".json":
            table = pl.DataFrame(msgspec.json.decode(read_bytes(path), type=_Document).pairs, strict=False)
        else:
            table = read_table(
                path, keys=("measure", "id", "file", "time_s"), is_number=lambda name: PAIRED.get(name) == pl.Float64
            )
        if not {"measure", "recipe", *_SIDES} <= set(table.columns) or not table["recipe"].count():
            raise InputError(
                f"{path}: not a table of pairs that Phonbench wrote. Name a second table to compare it with."
            )
        recipe = msgspec.json.decode(table["recipe"].drop_nulls()[0], type=_Recipe)
        if recipe.format > numbers.FORMAT:
            raise InputError(f"{path}: written by a newer Phonbench")
        flags = [name for name in table.columns if PAIRED.get(name) == pl.Boolean or name == "between_judges"]
        table = table.with_columns(pl.col(flags).cast(pl.String).str.to_lowercase() == "true").drop_nulls("measure")
        parts: dict[Any, pl.DataFrame] = {
            key: paired(rows) for key, rows in table.partition_by(_SIDES, as_dict=True).items()
        }
    except (msgspec.DecodeError, pl.exceptions.PolarsError, TypeError, RecursionError) as error:
        raise InputError(f"{path}: the pairs cannot be read: {error}") from error
    others = {name: parts.get((recipe.reference, name, False), PAIRED.to_frame()) for name in recipe.others}
    if not any(map(len, others.values())):
        raise InputError(f"{path}: there are no pairs in this table")
    judges = {(first, second): rows for (first, second, between), rows in parts.items() if between}
    return Comparison(recipe.reference, others, recipe.settings, judges, recipe.provenance)


class _Document(msgspec.Struct):
    pairs: dict[str, list[float | str | bool | None]]


def write_pairs(comparison: Comparison, path: Path, inputs: Iterable[Path] = ()) -> None:
    check_output(path, TABLE_SUFFIXES, inputs)
    write_table(pairs_table(comparison), path)


def write_comparison(
    comparison: Comparison, path: Path, *, long: bool = False, more: Sequence[Section] = (), inputs: Iterable[Path] = ()
) -> None:
    """By the name's ending. `long` is for a table, and `more` for a report."""
    check_output(path, SUFFIXES, inputs)
    if path.suffix.lower() in TABLE_SUFFIXES:
        return write_table((numbers.as_long_table if long else numbers.as_table)(comparison), path)
    document = numbers.as_document(comparison) | {"libraries": libraries()}
    figures, pairs = msgspec.json.format(msgspec.json.encode(document), indent=1), pairs_table(comparison)
    if path.suffix.lower() == ".json":
        # The pairs go on one line, where they take a fifth of the room.
        content = b'%s,\n "pairs": %s\n}\n' % (figures[:-2], msgspec.json.encode(pairs.to_dict(as_series=False)))
    else:
        from phonbench.report.page import html_of
        from phonbench.report.topics import closing_sections, report_sections

        sections = [*report_sections(comparison), *more, *closing_sections(comparison, libraries())]
        files = {"pairs.csv": csv_of(pairs), "errors.csv": csv_of(numbers.as_table(comparison)), "errors.json": figures}
        content = html_of(
            f"{comparison.other} against {comparison.reference}", sections, {"data.zip": _zipped(files)}
        ).encode()
    with written(path) as file:
        file.write(content)
    return None


def _zipped(files: dict[str, bytes]) -> bytes:
    """With no dates, so that the same comparison gives the same page."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 3)
    return buffer.getvalue()

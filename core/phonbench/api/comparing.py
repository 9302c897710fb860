"""Error statistics between any two of a judge, the pooled reference, an automatic method and a table."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from phonbench.api.batch import Monitor
from phonbench.api.comparer import Comparer, short_names
from phonbench.api.comparison_files import pairs_table, program, read_pairs, write_comparison, write_pairs
from phonbench.api.recalibrating import recalibrate
from phonbench.api.sides import AUTOMATIC, described_table, usual_reference
from phonbench.api.table_pairs import pairs_of_files
from phonbench.errors import InputError
from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.paired import as_text
from phonbench.evaluate.settings import CompareSettings
from phonbench.report.numbers import as_table
from phonbench.study.recalibration import Recalibration
from phonbench.study.results import Choices
from phonbench.study.study import Study


@dataclass
class Compared:
    """A finished comparison, and what can be made from it."""

    comparison: Comparison
    comparer: Comparer | None = None
    inputs: tuple[Path, ...] = ()

    def table(self) -> pl.DataFrame:
        """A row for each measure and other side."""
        return as_table(self.comparison)

    def pairs(self) -> pl.DataFrame:
        """A row for each value, with the reason if it is left out."""
        return pairs_table(self.comparison)

    def write(self, path: Path | str, *, long: bool = False, monitor: Monitor | None = None) -> None:
        """A report (.html), all the figures and pairs (.json), or the table (.csv, .parquet)."""
        more = []
        if (
            Path(path).suffix.lower() == ".html"
            and self.comparer
            and (asked := self.comparer.place_question(self.comparison))
        ):
            from phonbench.api.place_ranking import place_section

            more = [section] if (section := place_section(asked, monitor or Monitor())) else []
        write_comparison(self.comparison, Path(path), long=long, more=more, inputs=self.inputs)

    def write_pairs(self, path: Path | str) -> None:
        write_pairs(self.comparison, Path(path), self.inputs)

    def recalibrate(self) -> Recalibration:
        """Fit the formant bands to the reference's blind marks. The study's window and commands then use them."""
        if self.comparer is None:
            raise InputError("Recalibrated bands are kept with a study. Name one, and compare its marks with a method.")
        return recalibrate(self.comparer, self.comparison)


def compare(reference: Path | str, *others: Path | str, **options: Any) -> pl.DataFrame:
    """The error table of `comparison(...)`: for each measure, the bias, SD and the rest of OTHER minus REFERENCE."""
    return comparison(reference, *others, **options).table()


def comparison(
    reference: Path | str,
    *others: Path | str,
    study: Path | str | None = None,
    monitor: Monitor | None = None,
    **settings: Any,
) -> Compared:
    """Compare tables or, in a `study`, judges, "pooled", methods and tables. `settings` are those of CompareSettings.

    A folder as the reference stands for its study's judges, and the other side is then "automatic" unless named.
    A table of pairs, alone, gives its comparison again.
    """
    names, inputs = [str(name) for name in (reference, *others)], tuple(map(Path, (reference, *others)))
    if "where" in settings:
        settings["where"] = {name: _texts(values) for name, values in settings["where"].items()}
    chosen, comparer, monitor = CompareSettings(**settings), None, monitor or Monitor()
    if study is not None or inputs[0].is_dir():
        opened = Study(reference if study is None else study)
        first = usual_reference(opened) if study is None else names[0]
        comparer = Comparer(opened, first, names[1:] or [AUTOMATIC], Choices(), chosen.tolerance_s)
        comparer.refresh(monitor)
        result = comparer.comparison(chosen)
    elif others:
        short, tables = short_names(names), pairs_of_files(inputs[0], inputs[1:], chosen.tolerance_s, monitor.notice)
        sources = {f"“{name}” is": described_table(path) for name, path in zip(short, inputs, strict=True)}
        result = Comparison(
            short[0], dict(zip(short[1:], tables, strict=True)), chosen, {}, {"program": program(), **sources}
        )
    else:
        old = read_pairs(inputs[0])
        if chosen.tolerance_s:
            raise InputError(f"{reference}: these values are paired already, so the tolerance cannot be changed")
        result = replace(old, settings=replace(old.settings, **settings))
    _check(result)
    return Compared(result, comparer, inputs)


def _texts(values: Any) -> list[str]:
    listed = [values] if isinstance(values, str | int | float) else values
    return [value if isinstance(value, str) else f"{value:g}" for value in listed]


def _check(result: Comparison) -> None:
    """A slip of the pen must not pass as a result."""
    settings, everything = result.settings, pl.concat(result.others.values())
    if not len(everything):
        raise InputError(f"{result.reference} and {result.other} have no measure in common")
    known: Mapping[str, Any] = {"measure": [*settings.outliers, *settings.precision], **settings.where}
    for column, wanted in known.items():
        present = set(everything.select(as_text(column)).to_series().drop_nulls())
        present |= set(everything["slot"].drop_nulls()) if column == "measure" else set()
        if unknown := [value for value in wanted if value not in present]:
            raise InputError(
                f"no value has the {column} {unknown[0]!r}; there are: {', '.join(sorted(present)[:30]) or 'none'}"
            )

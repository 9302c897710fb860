"""Error statistics between two tables, two judges, or a judge and the automatic methods."""

import os
from collections.abc import Iterable
from dataclasses import asdict
from functools import cache
from pathlib import Path

import msgspec
import polars as pl

from phonbench.api.batch import check_output
from phonbench.errors import InputError
from phonbench.evaluate.pairing import STATISTICS, Side, compare_tables
from phonbench.formats.files import written
from phonbench.formats.tables import path_from, read_table, rounded, write_csv
from phonbench.study.marks import FORMANT_KINDS, subject_of
from phonbench.study.pairs import Pair, automatic_pairs, judge_pairs, measure_name, summarise
from phonbench.study.results import Choices
from phonbench.study.study import Study

AUTOMATIC = "automatic"


def compare(reference: Path | str, other: Path | str, *, study: Path | str | None = None) -> pl.DataFrame:
    """For each measure: n, unpaired, and the mean, SD and mean absolute value of OTHER minus REFERENCE.

    The two are CSV tables or, with `study`, judges' names. OTHER may then be "automatic", and there is a row for
    each origin of the reference's marks.
    """
    if study is None:
        return compare_tables(*_sides(Path(reference), Path(other)))
    opened, reference, other = Study(study), str(reference), str(other)
    judges = {judge for recording in opened.recordings for judge in opened.marks(recording)}
    for judge in (reference, other) if other != AUTOMATIC else (reference,):
        if judge not in judges:
            raise InputError(
                f"{study}: {judge!r} has no marks here; the judges are: {', '.join(sorted(judges)) or 'none'}"
            )
    pairs = []
    for recording in opened.recordings:
        if other == AUTOMATIC:
            pairs += automatic_pairs(opened, recording, Choices(), reference)
        else:
            pairs += judge_pairs(opened, recording, reference, other)
    return statistics_table(pairs).drop("judge")


def statistics_table(pairs: Iterable[Pair]) -> pl.DataFrame:
    rows = [(measure_name(s.kind), s.judge, s.origin, *asdict(s.errors).values()) for s in summarise(pairs)]
    return pl.DataFrame(
        rows, {"measure": pl.String, "judge": pl.String, "origin": pl.String, **STATISTICS}, orient="row"
    )


def write_statistics(statistics: pl.DataFrame, path: Path, inputs: Iterable[Path] = ()) -> None:
    """As CSV, or as JSON in which a measure's first origin (blind, if any) stands for it and all are listed."""
    check_output(path, (".csv", ".json"), inputs)
    if path.suffix.lower() == ".csv":
        return write_csv(statistics, path)
    measures = {}
    for (name,), table in statistics.group_by("measure", maintain_order=True):
        rows = table.drop("measure").to_dicts()
        measures[name] = rows[0] | ({"by_origin": rows} if "origin" in table.columns else {})
    with written(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode({"measures": measures}), indent=1) + b"\n")
    return None


def write_pairs(study: Study, pairs: Iterable[Pair], choices: Choices, path: Path) -> None:
    """Every mark beside its automatic value."""
    check_output(path, (".csv",), ())
    rows, name_of = [], cache(lambda recording: path_from(path, study.path_of(recording)))
    for pair in pairs:
        mark = pair.mark
        values = (pair.manual, pair.other, pair.other - pair.manual, pair.low, pair.high)
        digits = 1 if mark.kind in FORMANT_KINDS else 6
        labels = (name_of(pair.recording), mark.token, pair.judge, mark.origin, measure_name(mark.kind))
        rows.append(
            (*labels, getattr(choices, subject_of(mark.kind)), mark.time_s, *(round(v, digits) for v in values))
        )
    texts = dict.fromkeys(("file", "token", "judge", "origin", "measure", "method"), pl.String())
    numbers = dict.fromkeys(("time_s", "manual", "automatic", "difference", "band_low", "band_high"), pl.Float64())
    write_csv(rounded(pl.DataFrame(rows, texts | numbers, orient="row")), path)


def _sides(*paths: Path) -> list[Side]:
    """The tables, naming recordings alike: by their paths or, if those never agree, by names that are unique."""
    tables = [read_table(path) for path in paths]
    if all("file" in table.columns for table in tables):
        full = [
            {
                name: os.path.realpath(path.parent / name.replace("\\", "/"))
                for name in table["file"].drop_nulls().unique()
            }
            for path, table in zip(paths, tables, strict=True)
        ]
        bare = [{name: Path(file).name for name, file in side.items()} for side in full]
        unique = all(
            len(set(short.values())) == len(set(side.values())) for short, side in zip(bare, full, strict=True)
        )
        names = bare if unique and not set(full[0].values()) & set(full[1].values()) else full
        tables = [table.with_columns(pl.col("file").replace(side)) for table, side in zip(tables, names, strict=True)]
    if all("kind" in table.columns for table in tables):
        tables = [table.with_columns(pl.col("kind").str.to_lowercase()) for table in tables]
    return [Side(str(path), table) for path, table in zip(paths, tables, strict=True)]

"""Which side of a comparison a name stands for, and the pairs of two sides that hold no marks."""

from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import polars as pl

import phonbench
from phonbench.analysis import methods
from phonbench.analysis.measures.protocol import read_protocol, shipped_protocols
from phonbench.analysis.measures.rows import schema_of
from phonbench.api.batch import Monitor
from phonbench.api.choice import Choice
from phonbench.api.table_pairs import named_as, read_side
from phonbench.errors import InputError
from phonbench.evaluate.measures import FORMANTS, family_of
from phonbench.evaluate.pairing import Side, measures_in, pair_tables
from phonbench.formats.files import read_bytes
from phonbench.study.marks import NOT_JUDGED, Mark, Subject, first_sitting
from phonbench.study.offered import offered_methods
from phonbench.study.pooling import ADJUDICATED, POOLED, Pool
from phonbench.study.results import Choices
from phonbench.study.sides import JudgeSide, MethodSide
from phonbench.study.study import Study
from phonbench.study.table_side import TableSide

AUTOMATIC = "automatic"
SUBJECTS: tuple[Subject, ...] = ("formants", "pulses", "landmarks")
AnySide = JudgeSide | MethodSide | TableSide


def _some_marks(study: Study, judge: str) -> list[Mark]:
    for recording in study.recordings:
        with suppress(InputError):  # a damaged file is named when its recording is paired
            if marks := study.marks(recording).get(judge):
                return marks
    return []


def judges_with_marks(study: Study) -> list[str]:
    """A judge who has only looked has a folder too."""
    return [judge for judge in study.judges() if _some_marks(study, judge)]


def usual_reference(study: Study) -> str:
    """The pool if two people have marked, and else the one who has."""
    judges = [judge for judge in judges_with_marks(study) if judge != ADJUDICATED]
    if not judges:
        raise InputError(f"{study.opened}: nobody has marked anything here yet")
    people = [judge for judge in judges if judge == first_sitting(judge) and is_person(study, judge)]
    return POOLED if len(people) > 1 else (people or judges)[0]


def is_person(study: Study, judge: str) -> bool:
    marks = _some_marks(study, judge)
    return judge != ADJUDICATED and any(mark.origin not in NOT_JUDGED for mark in marks)


def method_names(study: Study) -> list[str]:
    """Each with its subject, as in "formants:lpc"."""
    return [f"{subject}:{name}" for subject in SUBJECTS for name in offered_methods(study, subject)]


def side_named(study: Study, name: str, choices: Choices, pool: Pool) -> AnySide:
    """A judge, a method, or else a table. "automatic" is the methods of `choices`, with the burst rules."""
    if name == AUTOMATIC:
        return MethodSide(name, study, choices, (*SUBJECTS, "burst"))
    judges = judges_with_marks(study)
    if name in judges or name in (POOLED, "pooled"):
        return JudgeSide(name if name in judges else POOLED, study, pool)
    offered = [each.split(":", 1) for each in method_names(study)]
    if chosen := {subject: method for subject, method in offered if name in (method, f"{subject}:{method}")}:
        if (formants := chosen.get("formants")) != choices.formants and formants in methods.FORMANTS:
            choices = replace(choices, lpc=methods.FORMANTS[formants].lpc)
        subjects = tuple(subject for subject in SUBJECTS if subject in chosen)
        return MethodSide(name, study, replace(choices, **chosen), subjects)  # type: ignore[arg-type]
    if Path(name).is_file():
        return _table_side(study, Path(name))
    raise InputError(
        f"{study.opened}: {name!r} has no marks here, and is no method or table. The judges are: "
        f"{', '.join(judges) or 'none'}. The methods are: {', '.join(dict.fromkeys(m for _, m in offered))}."
    )


def _table_side(study: Study, path: Path) -> TableSide:
    side = named_as(read_side(path), path.parent, study.recordings, study.folder)
    if "file" not in side.table.columns and len(study.recordings) == 1:
        side = side._replace(table=side.table.with_columns(file=pl.lit(study.recordings[0])))
    return TableSide(side, study.recordings)


def described(side: AnySide) -> str:
    if isinstance(side, TableSide):
        return described_table(Path(side.name))
    if isinstance(side, JudgeSide):
        return "the mean of the judges (Hasegawa-Johnson 1996, §3.4.2)" if side.name == POOLED else "a judge's marks"
    said = []
    for subject in (subject for subject in SUBJECTS if subject in side.subjects):
        name = side.choices.method_of(subject)
        method = offered_methods(side.study, subject)[name]
        title = Choice(subject, name, side.choices.lpc if method.takes_lpc else None).title
        said.append(f"{subject} by {title}: {method.title}")
    return "; ".join(said + ["bursts by the thesis's rules, at the judge's release"] * ("burst" in side.subjects))


def described_table(path: Path) -> str:
    return f"a table whose SHA-256 starts {sha256(read_bytes(path)).hexdigest()[:16]}"


def unmarked_pairs(
    reference: MethodSide | TableSide,
    other: MethodSide | TableSide,
    within_s: float | None,
    monitor: Monitor,
) -> pl.DataFrame:
    """Each method is run as its command would run it, and the tables are compared."""
    sides, parts = (reference, other), []
    table = next((side for side in sides if isinstance(side, TableSide)), None)
    asked = set(SUBJECTS) if table is None else {table.subject}
    subjects = [
        s for s in SUBJECTS if s in asked and all(s in side.subjects for side in sides if isinstance(side, MethodSide))
    ]
    if not subjects:
        raise InputError(f"{reference.name} and {other.name} have no measure in common")
    for subject in subjects:
        first, second = (
            Side(side.name, side.table if isinstance(side, TableSide) else _run(side, subject, table, monitor))
            for side in sides
        )
        if "voiced" in first.table.columns and isinstance(reference, MethodSide):
            first = first._replace(table=first.table.filter(pl.col("voiced").ne_missing(0)))
        parts.append(pair_tables(first, second, within_s))
    return pl.concat(parts)


def _run(side: MethodSide, subject: Subject, facing: TableSide | None, monitor: Monitor) -> pl.DataFrame:
    study, name = side.study, side.choices.method_of(subject)
    if subject != "formants":
        found = getattr(phonbench, subject)(study.opened, method=name).collect(monitor)
    else:
        lpc = side.choices.lpc if offered_methods(study, subject)[name].takes_lpc else None
        if facing and facing.holds_tokens:
            columns = set(facing.table.columns)
            protocol = max(shipped_protocols(), key=lambda each: len(columns & set(schema_of(read_protocol(each)))))
            tokens = facing.name if "file" in columns else study.opened
            batch = phonbench.measure(tokens, protocol=protocol, method=name, lpc=lpc)
        elif not facing and any(map(study.tokens, study.recordings)):
            batch = phonbench.measure(study.opened, method=name, lpc=lpc)
        else:
            batch = phonbench.formants(study.opened, method=name, lpc=lpc)
        found = batch.collect(monitor)
        if "burst" not in side.subjects:
            found = found.drop(name for name in measures_in(found) if family_of(name) not in FORMANTS)
    return named_as(Side(side.name, found), Path(), study.recordings, study.folder).table

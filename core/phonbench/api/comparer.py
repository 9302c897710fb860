"""The pairs of a study's comparison, kept so that an edit costs only its own recording."""

import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path

import polars as pl

from phonbench.api.batch import Monitor, outcome_of
from phonbench.api.comparison_files import program
from phonbench.api.place_question import PlaceQuestion, kept_by, set_aside_by
from phonbench.api.sides import AnySide, described, is_person, side_named, unmarked_pairs
from phonbench.errors import InputError
from phonbench.evaluate.comparison import LOST, Comparison
from phonbench.evaluate.paired import swapped
from phonbench.evaluate.settings import CompareSettings
from phonbench.jobs import in_order
from phonbench.study import recalibration
from phonbench.study.changes import Version, changed_tokens
from phonbench.study.entries import matched
from phonbench.study.pair_rows import Row, rows_of, table_of
from phonbench.study.pooling import ADJUDICATED, POOLED, Pool
from phonbench.study.results import Choices
from phonbench.study.sides import JudgeSide, MethodSide, Only
from phonbench.study.study import Study
from phonbench.study.table_side import TableSide

Key = str | tuple[str, str]  # another side's name, or two judges'


def short_names(names: Sequence[str]) -> list[str]:
    """Tables go by their file names, if those tell them apart."""
    short = [Path(name).name if Path(name).is_file() else name for name in names]
    return short if len(set(short)) == len(set(names)) else list(names)


class Comparer:
    def __init__(
        self, study: Study, reference: str, others: Sequence[str], choices: Choices, tolerance_s: float | None = None
    ) -> None:
        self.study, self._tolerance_s, self._pool = study, tolerance_s, Pool(study)
        self.reference, *sides = (side_named(study, name, choices, self._pool) for name in (reference, *others))
        self._name, *names = short_names([side.name for side in (self.reference, *sides)])
        self.others = dict(zip(names, sides, strict=True))
        self._other = next(iter(self.others.values()))  # the one in the headline
        self._described = {self._name: described(self.reference)} | {n: described(s) for n, s in self.others.items()}
        self.inputs = tuple(Path(side.name) for side in (self.reference, *sides) if isinstance(side, TableSide))
        self._tables: dict[Key, pl.DataFrame] = {}
        self._versions: dict[str, Version] = {}
        self._failures: dict[str, str] = {}
        self._missing = study.missing()
        self._edition, self._busy = object(), threading.Lock()

    def _asker(self, other: AnySide) -> tuple[JudgeSide | TableSide, AnySide] | None:
        """The side that says where to look, and the one that is looked at there."""
        for asker, asked in ((self.reference, other), (other, self.reference)):
            if isinstance(asker, JudgeSide):
                return asker, asked
        if isinstance(self.reference, TableSide) and self.reference.holds_tracks and isinstance(other, MethodSide):
            return self.reference, other
        return None

    def _versions_now(self) -> dict[str, Version]:
        study, sides = self.study, (self.reference, *self.others.values())
        pooled = [side for side in sides if isinstance(side, JudgeSide) and side.name == POOLED]
        for side in pooled:
            side.pool = Pool(study)
        shared = study.settings.audit, [side.pool.shifts_db for side in pooled]
        methods, versions = [side for side in sides if isinstance(side, MethodSide)], {}
        for recording in study.recordings:
            try:
                marks = study.marks(recording)
                bound = [side.version(recording) for side in methods] if marks else []
                versions[recording] = Version(marks, study.tokens(recording), (bound, shared))
            except InputError as error:
                versions[recording] = Version({}, [], str(error))
        return versions

    def refresh(self, monitor: Monitor) -> None:
        """Pair what has changed, which the first time is everything."""
        with self._busy:
            versions, tables = self._versions_now(), {}
            by_token = not isinstance(self.reference, TableSide)
            changes = {
                name: changed_tokens(
                    self._versions.get(name) if by_token and name not in self._failures else None, version
                )
                for name, version in versions.items()
                if self._versions.get(name) != version
            }
            rows = self._rows(changes, monitor)
            whole = [name for name in self._versions if name not in versions or changes.get(name, ()) is None]
            stale = pl.col("file").is_in([*whole, *self._failures])
            for name, only in changes.items():
                if only:
                    stale |= (pl.col("file") == name) & pl.col("id").is_in(only) & (pl.col("measure") != "pulse_s")
            for key in dict.fromkeys([*self.others, *self._tables, *rows]):
                old, other = self._tables.get(key), self.others[key] if isinstance(key, str) else None
                if other is None or self._asker(other):
                    kept = [] if old is None else [old.remove(stale)]
                    tables[key] = pl.concat([*kept, self._table_of(rows.get(key, []), other)], rechunk=True)
                elif old is None:
                    assert not isinstance(self.reference, JudgeSide) and not isinstance(other, JudgeSide)
                    tables[key] = unmarked_pairs(self.reference, other, self._tolerance_s, monitor)
            if changes or whole:
                self._edition = object()
            self._tables, self._versions = self._tables | tables, versions

    def _table_of(self, rows: list[Row], other: AnySide | None) -> pl.DataFrame:
        if other is None or isinstance(self.reference, JudgeSide):
            return table_of(rows)
        if isinstance(self.reference, TableSide) and not isinstance(other, JudgeSide):
            return self.reference.labelled(table_of(rows))
        return swapped(table_of(rows))

    def _rows(self, changes: Mapping[str, Only], monitor: Monitor) -> dict[Key, list[Row]]:
        people = [judge for judge in self.study.judges() if is_person(self.study, judge)]
        rows, attempt = defaultdict[Key, list[Row]](list), partial(self._attempt, people, self.study.audit_ids())
        with closing(in_order(partial(attempt, *change) for change in changes.items())) as outcomes:
            for done, (recording, outcome) in enumerate(zip(changes, outcomes, strict=True), 1):
                monitor.stop_if_cancelled()
                self._failures.pop(recording, None)
                if isinstance(outcome, InputError):
                    self._failures[recording] = str(outcome)
                    monitor.fail(outcome)
                    continue
                for key, own in outcome.items():
                    rows[key] += own
                monitor.progress(done / len(changes))
        return rows

    def _attempt(
        self, people: list[str], audit: frozenset[str], recording: str, only: Only
    ) -> dict[Key, list[Row]] | InputError:
        return outcome_of(lambda: dict(self._rows_of(people, audit, recording, only)))

    def _rows_of(
        self, people: list[str], audit: frozenset[str], recording: str, only: Only
    ) -> Iterator[tuple[Key, list[Row]]]:
        study, marks = self.study, self.study.marks(recording)
        tokens = {token.id: token for token in study.tokens(recording) if only is None or token.id in only}
        for name, other in self.others.items():
            if pair := self._asker(other):
                asker = replace(pair[0], only=only) if isinstance(pair[0], JudgeSide) else pair[0]
                asked = replace(pair[1], only=only) if isinstance(pair[1], JudgeSide) else pair[1]
                entries, by_judge = asked.asked(asker.entries(recording, tokens)), isinstance(asked, JudgeSide)
                if entries or by_judge:
                    answer = asked.answer(recording, entries, tokens, self._tolerance_s)
                    yield name, rows_of(recording, entries, answer, tokens, audit, by_judge=by_judge)
        if len(here := [judge for judge in people if judge in marks]) > 1:
            own = {judge: JudgeSide(judge, study, self._pool, only).entries(recording, tokens) for judge in here}
            settled = {(mark.token, mark.slot) for mark in marks.get(ADJUDICATED, ()) if mark.slot}
            for first, second in combinations(here, 2):
                answer = matched(own[first], own[second], self._tolerance_s)
                yield (
                    (first, second),
                    rows_of(recording, own[first], answer, tokens, audit, by_judge=True, settled=settled),
                )

    @property
    def formant_method(self) -> str | None:
        """The method whose bands the headline tests, if they can be recalibrated."""
        other = self._other
        tested = isinstance(other, MethodSide) and "formants" in other.subjects and self._asker(other)
        return other.choices.formants if tested and isinstance(other, MethodSide) else None

    def comparison(self, settings: CompareSettings) -> Comparison:
        if self._failures and not any(map(len, self._tables.values())):
            raise InputError(f"Nothing could be compared. {next(iter(self._failures.values()))}")
        tables, kind = self._tables, "judge" if isinstance(self.reference, JudgeSide) else "method or table"
        provenance = {
            "program": program(),
            "study": self.study.opened.name,
            "reference kind": "pooled" if self.reference.name == POOLED else kind,
            **{f"“{name}” is": text for name, text in self._described.items()},
        }
        if audit := self.study.settings.audit:
            provenance["audit sample"] = f"{len(audit.tokens)} tokens, seed {audit.seed}"
        if kept := recalibration.stored(self.study).get(self.formant_method or ""):
            factors = ", ".join(f"{factor:.2f}" for factor in kept.factors)
            provenance["bands in use"] = f"recalibrated by ×{factors}; those tested here are the original ones"
        if lost := sorted([*self._failures, *self._missing]):
            provenance[LOST] = ", ".join(lost)
        judges = {key: table for key, table in tables.items() if isinstance(key, tuple)}
        return Comparison(self._name, {name: tables[name] for name in self.others}, settings, judges, provenance)

    @property
    def has_place_question(self) -> bool:
        return isinstance(self.reference, JudgeSide) and isinstance(self._other, MethodSide)

    def place_question(self, comparison: Comparison) -> PlaceQuestion | None:
        """There is one only if a method is compared with marks."""
        other, settings = self._other, comparison.settings
        if not (isinstance(self.reference, JudgeSide) and isinstance(other, MethodSide)):
            return None
        kept = kept_by(settings.where, {name: version.tokens for name, version in self._versions.items()})
        marks = set_aside_by(comparison), settings.marks == "latest"
        return PlaceQuestion(self.study, self.reference.name, other.choices, kept, *marks, self._edition)

"""The sides that can be compared in a study: a judge or the pooled reference, and automatic methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from phonbench import cache
from phonbench.analysis import methods
from phonbench.records import Token
from phonbench.study.entries import Answer, Entry, automatic_answer, entries_of, matched
from phonbench.study.marks import BURST_KINDS, FREE_KINDS, Mark, Subject, subject_of
from phonbench.study.offered import method_for
from phonbench.study.pooling import POOLED, Pool, marks_of
from phonbench.study.readings import Query, Reader, Reading, analysed
from phonbench.study.recalibration import original
from phonbench.study.results import Choices, Proposals
from phonbench.study.study import Study

Tokens = Mapping[str, Token]
Only = frozenset[str] | None  # some tokens, whose pulses are left aside; or else everything
_READINGS = pl.Schema({"query": pl.Int64(), **dict.fromkeys(Reading._fields, pl.Float64())})


@dataclass
class JudgeSide:
    name: str
    study: Study
    pool: Pool
    only: Only = None

    def entries(self, recording: str, tokens: Tokens) -> list[Entry]:
        marks = self._narrowed(marks_of(self.study, recording, self.name, self.pool))
        if self.name != POOLED:
            return entries_of(marks, self._narrowed(self.study.withdrawn(recording, self.name)), tokens)
        # A withdrawn mark stands in for the pool's only where no other judge's blind one is left.
        judges = list(self.study.dossier(recording).judges)
        withdrawn = self._narrowed([mark for judge in judges for mark in self.study.withdrawn(recording, judge)])
        blind = {(m.token, m.slot) for m in marks if m.slot and (m.first_blind or m).origin == "blind"}
        return entries_of(marks, [mark for mark in withdrawn if (mark.token, mark.slot) not in blind], tokens)

    def _narrowed(self, marks: list[Mark]) -> list[Mark]:
        return marks if self.only is None else [m for m in marks if m.token in self.only and m.kind != "pulse"]

    def asked(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        return entries

    def answer(self, recording: str, entries: Sequence[Entry], tokens: Tokens, within_s: float | None) -> Answer:
        return matched(entries, self.entries(recording, tokens), within_s)


@dataclass
class MethodSide:
    name: str
    study: Study
    choices: Choices
    subjects: tuple[Subject, ...]
    _readers: dict[str, tuple[object, Reader]] = field(default_factory=dict)

    def version(self, recording: str) -> object:
        """What the readings depend on. An imported or trained method can change while the study is open."""
        bound = []
        for subject, built_in in methods.BY_SUBJECT.items():
            name = getattr(self.choices, subject)
            if name not in built_in or built_in[name].binder:
                bound.append(original(method_for(self.study, recording, subject, name)))
        return self.study.channel(recording), bound

    def asked(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        kinds = {kind for kind in (*FREE_KINDS, *BURST_KINDS) if subject_of(kind) in self.subjects}
        return [entry for entry in entries if entry.kind in kinds]

    def answer(self, recording: str, entries: Sequence[Entry], tokens: Tokens, within_s: float | None) -> Answer:
        version, kept = self.version(recording), self._readers.get(recording)
        if kept is None or kept[0] != version:
            kept = self._readers[recording] = version, Reader(partial(self._analysed, recording))
        locates = self.choices.landmarks == methods.DEFAULT
        return automatic_answer(entries, tokens, kept[1], locates=locates, within_s=within_s)

    def _analysed(self, recording: str, queries: Sequence[Query]) -> list[list[Reading]]:
        """A recording's first readings are kept on disk. Those that an edit adds are few, and wanted at once."""
        audio = self.study.open_audio(recording)
        proposals = Proposals.of(self.study, recording, audio, self.choices)
        proposals = replace(proposals, formant_method=original(proposals.formant_method))
        if self._readers[recording][1].known:
            return analysed(proposals, queries)

        def table() -> pl.DataFrame:
            rows = [(index, *each) for index, found in enumerate(analysed(proposals, queries)) for each in found]
            return pl.DataFrame(rows, _READINGS, orient="row")

        used = proposals.formant_method, proposals.pulse_method, proposals.landmark_method
        readings: list[list[Reading]] = [[] for _ in queries]
        for index, *values in cache.cached(
            (cache.sound_digest(audio.path), audio.channel, used, queries), table
        ).iter_rows():
            readings[index].append(Reading(*values))
        return readings

"""A table as one side of a comparison in a study."""

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import polars as pl

from phonbench.errors import InputError
from phonbench.evaluate.matching import track_positions, values_at
from phonbench.evaluate.measures import FORMANTS
from phonbench.evaluate.paired import LABELS
from phonbench.evaluate.pairing import Side, check_frames, keyed, measures_in, values_of, widened
from phonbench.study.entries import Answer, Entry, matched, with_releases
from phonbench.study.marks import FORMANT_KINDS, FREE_KINDS, Subject, subject_of
from phonbench.study.pair_rows import measure_of
from phonbench.study.readings import Reading
from phonbench.study.sides import Tokens
from phonbench.study.slots import LANDMARK, VOICE_ONSET


class TableSide:
    """Of tokens by id, of events, or of formant tracks. Its `file` column names recordings as the study does."""

    def __init__(self, side: Side, recordings: Collection[str]) -> None:
        self.name, self.table = side
        columns, self.measures = self.table.columns, measures_in(self.table)
        self.holds_tokens = "id" in columns and bool(self.measures)
        self.holds_tracks = not self.holds_tokens and bool(set(self.measures) & set(FORMANTS))
        self._events = not (self.holds_tokens or self.holds_tracks)
        self.subject: Subject = "formants" if not self._events else "landmarks" if "kind" in columns else "pulses"
        if self.subject == "pulses" and self.measures:
            raise InputError(
                f"{self.name}: without a column id, only its f1_hz, f2_hz and f3_hz could be compared here"
            )
        if self.holds_tokens:
            self._prepare_tokens(keyed(widened(side), ["id"]))
            return
        if not {"file", "time_s"} <= set(columns) or self.table["time_s"].has_nulls():
            raise InputError(f"{self.name}: each row needs an id and measures, or else a file and a time_s")
        if self.holds_tracks:
            check_frames(side, ["file"])
        self._parts = {
            key[0]: rows for key, rows in self.table.sort("time_s").partition_by("file", as_dict=True).items()
        }
        if not self._parts.keys() & set(recordings):
            raise InputError(f"{self.name} names none of this study's recordings")

    def _prepare_tokens(self, table: pl.DataFrame) -> None:
        columns = table.columns
        if "diffuseness" not in columns and "peak_count" in columns:
            table = table.with_columns(diffuseness="peak_count")
        if "vot_ms" in columns and LANDMARK in columns:  # a judge marks prevoicing as the voice onset
            table = table.with_columns((pl.col(LANDMARK) + pl.col("vot_ms") / 1000).alias(VOICE_ONSET))
        self._rows = {name: index for index, name in enumerate(table["id"])}
        self._readings = {slot: _readings(values_of(table, slot)) for slot in measures_in(table)}

    def asked(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        if self.holds_tokens:
            return [entry for entry in entries if entry.slot in self._readings]
        if not self._events:
            return [
                entry for entry in entries if entry.kind in FORMANT_KINDS and measure_of(entry.kind) in self.measures
            ]
        return [entry for entry in entries if subject_of(entry.kind) == self.subject]

    def entries(self, recording: str, tokens: Tokens) -> list[Entry]:
        """Its events, or the points of its tracks."""
        if (rows := self._parts.get(recording)) is None:
            return []
        times_s = rows["time_s"].to_list()
        if self._events:
            kinds: list[Any] = rows["kind"].to_list() if "kind" in rows.columns else ["pulse"] * len(rows)
            readings = _readings(values_of(rows, "time_s"), times_s)
            found = [Entry(kind, each, each) for kind, each in zip(kinds, readings, strict=True) if kind in FREE_KINDS]
            return with_releases(found, {})
        return [
            Entry(kind, each, each)
            for kind in FORMANT_KINDS
            if measure_of(kind) in self.measures
            for each in _readings(values_of(rows, measure_of(kind)), times_s)
            if not math.isnan(each.value)
        ]

    def answer(self, recording: str, entries: Sequence[Entry], tokens: Tokens, within_s: float | None) -> Answer:
        if self.holds_tokens:
            return Answer([self._of_token(entry) for entry in entries], [])
        if self._events:
            return matched(entries, self.entries(recording, tokens), within_s)
        partners: list[Entry | None] = [None] * len(entries)
        rows = self._parts.get(recording)
        for kind in {entry.kind for entry in entries} if rows is not None else ():
            assert rows is not None
            asked = [index for index, entry in enumerate(entries) if entry.kind == kind]
            at_s = np.array([(entries[index].first.time_s, entries[index].latest.time_s) for index in asked]).ravel()
            positions = track_positions(rows["time_s"].to_numpy(), at_s)
            sampled = {each.name: values_at(positions, each.to_numpy()) for each in values_of(rows, measure_of(kind))}
            readings = _readings(pl.DataFrame(sampled))
            for index, first, latest in zip(asked, readings[::2], readings[1::2], strict=True):
                partners[index] = Entry(kind, first, latest)
        return Answer(partners, [])

    def labelled(self, pairs: pl.DataFrame) -> pl.DataFrame:
        """Pairs that were made at this table's times, with its own speakers and labels."""
        keys, names = ["file", "time_s"], [name for name in (*LABELS, "offset_ms") if name in self.table.columns]
        return pairs.update(self.table.select(*keys, *names), on=keys)

    def _of_token(self, entry: Entry) -> Entry | None:
        if (row := self._rows.get(entry.token)) is None or entry.slot is None:
            return None
        reading = self._readings[entry.slot][row]
        if entry.slot == VOICE_ONSET and LANDMARK in self._readings:
            reading = reading._replace(release_s=self._readings[LANDMARK][row].value)
        return Entry(entry.kind, reading, reading)


def _readings(values: pl.DataFrame, times_s: Sequence[float] | None = None) -> list[Reading]:
    names = ("other", "band_low", "band_high", "doubt")
    columns = (
        values[n].cast(pl.Float64).fill_null(math.nan) if n in values.columns else [math.nan] * len(values)
        for n in names
    )
    return [
        Reading(value, time_s, math.nan, low, high, math.nan, doubt)
        for value, low, high, doubt, time_s in zip(*columns, times_s or [math.nan] * len(values), strict=True)
    ]

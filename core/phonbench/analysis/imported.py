"""Methods that compute nothing, but give what another tool found. Where it found nothing, so do they."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from phonbench.analysis.formants.track import STEP_S, FormantTrack, frame_times_s
from phonbench.analysis.gaps import longest_step_s
from phonbench.audio import Recording
from phonbench.formats.imported import read_imported
from phonbench.formats.praat_tracks import read_formant, read_point_process
from phonbench.records import LANDMARK_KINDS, Floats, Landmark, Pin, Span

HELD_S = 0.0005  # how far a value next to a gap still holds, so that a rounded time finds it
HAIR_S = 1e-6
Source = tuple[str, int, int, int]  # a file's path, with the inode, time and size that tell its versions apart


def track(audio: Recording, span: Span, *, source: Source | None, pins: Sequence[Pin] = ()) -> FormantTrack:
    """At the tool's own frames as well as every 5 ms, so that interpolating it gives just the tool's values."""
    grid_s = frame_times_s(audio.frames_in(span, STEP_S))
    if source is None:
        return FormantTrack(grid_s, np.full((len(grid_s), 3), np.nan))
    knots_s, columns = _knots(source)
    first, stop = np.searchsorted(knots_s, [max(span.start_s, 0), min(span.end_s, audio.duration_s)])
    times_s, near = np.union1d(grid_s, knots_s[first:stop]), slice(max(first - 1, 0), stop + 1)

    def column(name: str) -> Floats:
        if name not in columns or not len(knots_s):
            return np.full(len(times_s), np.nan)
        return np.asarray(np.interp(times_s, knots_s[near], columns[name][near], left=np.nan, right=np.nan))

    def part(suffix: str) -> Floats:
        return np.column_stack([column(f"f{formant}_{suffix}") for formant in (1, 2, 3)])

    extras = (part(name) if f"f1_{name}" in columns else None for name in ("low_hz", "high_hz", "gross_p"))
    low_hz, high_hz, gross_p = extras
    voiced = column("voiced") >= 0.5 if "voiced" in columns else None
    return FormantTrack(times_s, part("hz"), low_hz, high_hz, gross_p, voiced=voiced)


def find_pulses(audio: Recording, span: Span, *, source: Source | None) -> Floats:
    return np.array(_within(source, span)["time_s"]) if source else np.empty(0)


def find_landmarks(audio: Recording, span: Span, *, source: Source | None) -> list[Landmark]:
    rows = _within(source, span).select("time_s", "kind").iter_rows() if source else ()
    return [Landmark(time_s, kind) for time_s, kind in rows if kind in LANDMARK_KINDS]


def _within(source: Source, span: Span) -> pl.DataFrame:
    table = _table(source)
    first, stop = np.searchsorted(table["time_s"].to_numpy(), span)
    return table[int(first) : int(stop)]


@lru_cache(maxsize=6)
def _table(source: Source) -> pl.DataFrame:
    path = Path(source[0])
    if path.suffix == ".json":
        return read_imported(path)
    return (read_formant if path.suffix.lower() == ".formant" else read_point_process)(path)[0]


@lru_cache(maxsize=3)
def _knots(source: Source) -> tuple[Floats, dict[str, Floats]]:
    """The frames, with more beside each gap or missing value, which hold the last value for a moment."""
    table = _table(source).select("time_s", pl.exclude("time_s", "kind", "intensity"))
    rows = table.to_numpy().astype(float)
    gap = np.diff(rows[:, 0]) > max(longest_step_s(rows[:, 0]), 3 * HELD_S)
    missing_value = np.diff(np.isnan(rows), axis=0).any(axis=1) & ~gap
    parts, later = [rows], np.eye(1, table.width)
    for side, neighbours, outermost in ((1, rows[:-1], rows[-1:]), (-1, rows[1:], rows[:1])):
        held = np.concatenate([neighbours[gap], outermost]) + side * HELD_S * later
        blank = np.where(later, held + side * HAIR_S, np.nan)
        parts += [held, blank, neighbours[missing_value] + side * HAIR_S * later]
    rows = np.concatenate(parts)
    columns = dict(zip(table.columns, np.ascontiguousarray(rows[np.argsort(rows[:, 0])].T), strict=True))
    return columns["time_s"], columns

"""Methods that compute nothing, but give what another tool found. Where it found nothing, so do they."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl

from phonbench.analysis.formants.track import STEP_S, FormantTrack, frame_times_s
from phonbench.analysis.gaps import longest_step_s
from phonbench.audio import Recording
from phonbench.formats.imported import read_imported
from phonbench.formats.praat_tracks import read_formant, read_point_process
from phonbench.formats.stamps import Stamp
from phonbench.records import LANDMARK_KINDS, Floats, Landmark, Pin, Span

HELD_S = 0.0005  # how far a value next to a gap still holds, so that a rounded time finds it
HAIR_S = 1e-6
_PARTS = {"values_hz": "hz", "low_hz": "low_hz", "high_hz": "high_hz", "gross_p": "gross_p"}


@dataclass(frozen=True)
class _Resampled(FormantTrack):
    """Every 5 ms like any track, but between those it goes back to the tool's own frames, so as not to smooth them."""

    knots: dict[str, Floats] = field(default_factory=dict)

    def at(self, times_s: Floats, values: Floats | None) -> Floats:
        for part, suffix in _PARTS.items():
            if values is not None and values is getattr(self, part):
                return _formants_at(times_s, self.knots, suffix)
        return super().at(times_s, values)


def track(audio: Recording, span: Span, *, source: Stamp | None, pins: Sequence[Pin] = ()) -> FormantTrack:
    times_s = frame_times_s(audio.frames_in(span, STEP_S))
    if source is None or not len((knots := _knots(source))["time_s"]):
        return FormantTrack(times_s, np.full((len(times_s), 3), np.nan))
    first, stop = np.searchsorted(knots["time_s"], span.widened(STEP_S))
    near = {name: column[max(first - 1, 0) : stop + 1] for name, column in knots.items()}
    low_hz, high_hz, gross_p = (
        _formants_at(times_s, near, name) if f"f1_{name}" in near else None for name in ("low_hz", "high_hz", "gross_p")
    )
    voiced = _column_at(times_s, near, "voiced") >= 0.5 if "voiced" in near else None
    return _Resampled(times_s, _formants_at(times_s, near, "hz"), low_hz, high_hz, gross_p, voiced=voiced, knots=near)


def _formants_at(times_s: Floats, knots: dict[str, Floats], suffix: str) -> Floats:
    return np.column_stack([_column_at(times_s, knots, f"f{formant}_{suffix}") for formant in (1, 2, 3)])


def _column_at(times_s: Floats, knots: dict[str, Floats], name: str) -> Floats:
    if name not in knots:
        return np.full(len(times_s), np.nan)
    return np.asarray(np.interp(times_s, knots["time_s"], knots[name], left=np.nan, right=np.nan))


def find_pulses(audio: Recording, span: Span, *, source: Stamp | None) -> Floats:
    return np.array(_within(source, span)["time_s"]) if source else np.empty(0)


def find_landmarks(audio: Recording, span: Span, *, source: Stamp | None) -> list[Landmark]:
    rows = _within(source, span).select("time_s", "kind").iter_rows() if source else ()
    return [Landmark(time_s, kind) for time_s, kind in rows if kind in LANDMARK_KINDS]


def _within(source: Stamp, span: Span) -> pl.DataFrame:
    table = _table(source)
    first, stop = np.searchsorted(table["time_s"].to_numpy(), span)
    return table[int(first) : int(stop)]


@lru_cache(maxsize=6)
def _table(source: Stamp) -> pl.DataFrame:
    path = Path(source.path)
    if path.suffix == ".json":
        return read_imported(path)
    return (read_formant if path.suffix.lower() == ".formant" else read_point_process)(path)[0]


@lru_cache(maxsize=3)
def _knots(source: Stamp) -> dict[str, Floats]:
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
    return dict(zip(table.columns, np.ascontiguousarray(rows[np.argsort(rows[:, 0])].T), strict=True))

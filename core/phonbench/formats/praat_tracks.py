"""Praat's PointProcess and Formant, as tables with the columns that `pulses` and `formants` write."""

import math
import re
from array import array
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from phonbench.errors import InputError
from phonbench.formats.praat import Source, number, read_object, time_from, write_object
from phonbench.records import Floats, Integers, Span

MOST_FORMANTS, MOST_FRAMES = 20, 10_000_000
FINE_STEP_S = 0.001  # of the frames that hold values taken at uneven times
SHORTEST_STEP_S, LONGEST_STEP_S = 0.0002, 0.1
OFF_GRID_S = 0.0006  # a table may have its times rounded to milliseconds


def read_point_process(path: Path) -> tuple[pl.DataFrame, Span]:
    def read(source: Source) -> tuple[pl.DataFrame, Span]:
        span = Span(time_from(source), time_from(source))
        times_s = sorted({time_from(source) for _ in range(source.count())})
        return pl.DataFrame({"time_s": times_s}, {"time_s": pl.Float64}), span

    return read_object(path, ("PointProcess",), read)


def write_point_process(times_s: Floats, path: Path, span: Span | None = None) -> None:
    times_s = np.unique(times_s)
    lines = [*_edges(times_s, span, 0.0), f"nt = {len(times_s)}", "t []:"]
    lines += (f"    t [{index}] = {number(time_s)}" for index, time_s in enumerate(times_s.tolist(), 1))
    write_object(path, "PointProcess", lines)


def _edges(times_s: Floats, span: Span | None, margin_s: float) -> list[str]:
    """Those of the span, or else from 0 to a margin past the last time, and never so as to leave a time outside."""
    start_s, end_s = span or (0.0, times_s.max(initial=0.0) + margin_s)
    start_s, end_s = times_s.min(initial=start_s), times_s.max(initial=end_s)
    return [f"xmin = {number(start_s)}", f"xmax = {number(end_s if end_s > start_s else start_s + 1)}"]


def read_formant(path: Path) -> tuple[pl.DataFrame, Span]:
    """One row a frame, at its window's centre, which is where Praat puts it too."""
    return read_object(path, ("Formant 2",), _frames)


def _frames(source: Source) -> tuple[pl.DataFrame, Span]:
    span, count = Span(time_from(source), time_from(source)), source.count()
    step_s, first_s, _ = time_from(source), time_from(source), source.count(2)
    if not (step_s > 0 and count <= MOST_FRAMES and math.isfinite(first_s + count * step_s)):
        raise ValueError(f"it needs a positive time step, and at most {MOST_FRAMES:,} frames")
    intensities, counts, numbers = array("d"), array("q"), array("d")
    for _ in range(count):
        intensities.append(source.number())
        if (formants := source.count(2)) > MOST_FORMANTS:
            raise ValueError(f"a frame has more than {MOST_FORMANTS} formants")
        counts.append(formants)
        numbers.extend(source.numbers(2 * formants))
    present = np.arange(max(max(counts, default=0), 3)) < np.array(counts)[:, None]
    values_hz = np.full((*present.shape, 2), np.nan)
    values_hz[present] = np.reshape(numbers, (-1, 2))
    values_hz[~(np.isfinite(values_hz) & (values_hz > 0))] = np.nan
    columns = {
        f"f{formant + 1}_{name}": values_hz[:, formant, part]
        for part, name in enumerate(("hz", "bandwidth_hz"))
        for formant in range(present.shape[1])
    }
    times_s = np.round(first_s + step_s * np.arange(count), 12)
    return pl.DataFrame({"time_s": times_s, **columns, "intensity": np.array(intensities)}, nan_to_null=True), span


def write_formant(table: pl.DataFrame, path: Path, span: Span | None = None) -> None:
    """A Formant's frames are evenly spaced. Those for which the table has no row are left without formants."""
    times_s = table["time_s"].to_numpy() if len(table) else np.array([sum(span or (0.0, 1.0)) / 2])
    if np.ptp(times_s) > MOST_FRAMES * LONGEST_STEP_S:
        raise InputError(f"{path}: the times lie too far apart for one Formant; are they in seconds?")
    first_s, step_s, frames = _grid(times_s)
    if (count := int(frames[-1]) + 1) > MOST_FRAMES:
        raise InputError(f"{path}: that would take {count:,} frames, and the limit is {MOST_FRAMES:,}")
    highest = max(int(found[1]) for name in table.columns if (found := re.fullmatch(r"f(1?[1-9]|[12]0)_hz", name)))
    names = ["intensity", *(f"f{n}_{part}" for n in range(1, highest + 1) for part in ("hz", "bandwidth_hz"))]
    values = np.full((count, len(names)), np.nan)
    for column, name in enumerate(names):
        if name in table.columns and len(table):
            given = table[name].cast(pl.Float64, strict=False).to_numpy()
            values[frames[~np.isnan(given)], column] = given[~np.isnan(given)]
    header = _edges(np.array([first_s, first_s + (count - 1) * step_s]), span, step_s / 2)
    header += [f"nx = {count}", f"dx = {number(step_s)}", f"x1 = {number(first_s)}", f"maxnFormants = {highest}"]
    write_object(path, "Formant 2", _lines(header, values))


def _grid(times_s: Floats) -> tuple[float, float, Integers]:
    """The first frame's time, the step, and the frame of each of some rising times."""
    gaps_s = np.diff(times_s)
    if len(gaps_s) and SHORTEST_STEP_S < gaps_s.min() <= LONGEST_STEP_S:
        frames = np.append(0, np.round(gaps_s / gaps_s[gaps_s < 1.5 * gaps_s.min()].mean()).cumsum()).astype(int)
        step_s, first_s = np.round(np.polyfit(frames, times_s, 1), 12).tolist()
        if np.abs(first_s + frames * step_s - times_s).max() <= min(OFF_GRID_S, step_s / 4):
            return first_s, step_s, frames
    return times_s[0], FINE_STEP_S, np.round((times_s - times_s[0]) / FINE_STEP_S).astype(int)


def _lines(header: list[str], values: Floats) -> Iterator[str]:
    yield from (*header, "frames []:")
    for frame, row in enumerate(values, 1):
        intensity, *numbers = row.tolist()
        while numbers and math.isnan(numbers[-2]):
            del numbers[-2:]
        # Praat draws only the frames that are nearly as intense as the most intense.
        yield f"    frames [{frame}]:\n        intensity = {number(1 if math.isnan(intensity) else intensity)}"
        yield f"        numberOfFormants = {len(numbers) // 2}\n        formant []:"
        for formant, (frequency_hz, bandwidth_hz) in enumerate(zip(numbers[::2], numbers[1::2], strict=True), 1):
            yield f"            formant [{formant}]:\n                frequency = {number(frequency_hz)}"
            yield f"                bandwidth = {number(bandwidth_hz)}"

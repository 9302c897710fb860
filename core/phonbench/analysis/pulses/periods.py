"""What follows from pulses: F0, runs of voicing, and the places on the waveform that a pulse can be moved to."""

from typing import Literal

import numpy as np

from phonbench.audio import Recording
from phonbench.records import Floats, Span

LONGEST_PERIOD_S = 0.025
SNAP_REACH_S = 0.0015
ZERO_CROSSING_REACH_S = 0.05


def f0_contour(pulses_s: Floats) -> tuple[Floats, Floats]:
    """The middle of each period, and its frequency in hertz, which is NaN across a gap in voicing."""
    periods_s = np.diff(pulses_s)
    return pulses_s[:-1] + periods_s / 2, np.where(periods_s <= LONGEST_PERIOD_S, 1 / periods_s, np.nan)


def median_f0_hz(pulses_s: Floats, span: Span) -> float | None:
    times_s, f0_hz = f0_contour(pulses_s)
    inside_hz = f0_hz[span.holds(times_s) & ~np.isnan(f0_hz)]
    return float(np.median(inside_hz)) if len(inside_hz) else None


def voiced_runs(pulses_s: Floats) -> list[Span]:
    """From first to last pulse of each unbroken run of three or more."""
    runs = np.split(pulses_s, np.flatnonzero(np.diff(pulses_s) > LONGEST_PERIOD_S) + 1)
    return [Span(float(run[0]), float(run[-1])) for run in runs if len(run) >= 3]


def snapped_s(audio: Recording, time_s: float, to: Literal["peak", "zero crossing"]) -> float:
    """The largest excursion within 1.5 ms, or the nearest change of sign; the time itself if there is none."""
    reach = round((SNAP_REACH_S if to == "peak" else ZERO_CROSSING_REACH_S) * audio.rate_hz)
    first = round(time_s * audio.rate_hz) - reach
    samples = audio.read(first, 2 * reach + 1).astype(float)
    if to == "peak":
        return float(first + np.abs(samples).argmax()) / audio.rate_hz if samples.any() else time_s
    before = np.flatnonzero((samples[:-1] < 0) != (samples[1:] < 0))
    crossings_s = (first + before + samples[before] / (samples[before] - samples[before + 1])) / audio.rate_hz
    return float(crossings_s[np.abs(crossings_s - time_s).argmin()]) if len(before) else time_s


def filled_in(first_s: float, last_s: float, automatic_s: Floats) -> Floats:
    """Pulses between two that a person placed: at their points in the cycle, and at the automatic pulses' pace."""
    times_s, f0_hz = f0_contour(automatic_s)
    voiced = ~np.isnan(f0_hz) & Span(first_s, last_s).widened(LONGEST_PERIOD_S).holds(times_s)
    if not voiced.any():
        return np.empty(0)
    # Cycles so far, as a function of time. The pace carries on through a gap, which is what needs filling in.
    grid_s = np.linspace(first_s, last_s, round((last_s - first_s) * 4000) + 2)
    paces_hz = np.interp(grid_s, times_s[voiced], f0_hz[voiced])
    cycles = np.concatenate([[0], np.cumsum((paces_hz[1:] + paces_hz[:-1]) / 2 * np.diff(grid_s))])
    return np.interp(np.linspace(0, cycles[-1], max(round(cycles[-1]), 1) + 1)[1:-1], cycles, grid_s)

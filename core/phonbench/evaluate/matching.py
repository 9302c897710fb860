"""Which value on one side goes with which on the other, when all that they share is time."""

import numpy as np

from phonbench.analysis.gaps import longest_step_s
from phonbench.records import Floats, Integers

PULSE_TOLERANCE_S = 0.003
LANDMARK_TOLERANCE_S = 0.020
SAME_TIME_S = 1e-6


def match_events(reference_s: Floats, other_s: Floats, tolerance_s: float) -> Integers:
    """For each reference event the index of its partner, or −1. The closest pairs are made first, one to one."""
    order = np.argsort(other_s, kind="stable")
    sorted_s = other_s[order]
    first = np.searchsorted(sorted_s, reference_s - tolerance_s - SAME_TIME_S)
    counts = np.searchsorted(sorted_s, reference_s + tolerance_s + SAME_TIME_S) - first
    references = np.repeat(np.arange(len(reference_s)), counts)
    others = order[np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)]
    closest_first = np.argsort(np.abs(reference_s[references] - other_s[others]), kind="stable")
    partners, taken = [-1] * len(reference_s), set()
    for reference, other in zip(references[closest_first].tolist(), others[closest_first].tolist(), strict=True):
        if partners[reference] < 0 and other not in taken:
            partners[reference] = other
            taken.add(other)
    return np.array(partners, int)


def tolerance_of(kind: str) -> float:
    return PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S


def track_positions(times_s: Floats, at_s: Floats) -> Floats:
    """Where other times fall among a track's frames, and NaN beyond its ends or in a gap. `times_s` must rise."""
    if not len(times_s):
        return np.full(len(at_s), np.nan)
    after = np.minimum(np.searchsorted(times_s, at_s - SAME_TIME_S), len(times_s) - 1)
    exact = np.abs(times_s[after] - at_s) <= SAME_TIME_S
    bridged = times_s[after] - times_s[np.maximum(after - 1, 0)] <= longest_step_s(times_s)
    between = np.interp(at_s, times_s, np.arange(len(times_s)), left=np.nan, right=np.nan)
    return np.where(exact, after, np.where(bridged, between, np.nan))


def values_at(positions: Floats, values: Floats) -> Floats:
    """Interpolated, and NaN where a position is, or a value next to it."""
    padded, positions = np.append(values, np.nan), np.nan_to_num(positions, nan=len(values))
    before, after = padded[np.floor(positions).astype(int)], padded[np.ceil(positions).astype(int)]
    return np.asarray(before + positions % 1 * (after - before))


def sample_track(times_s: Floats, values: Floats, at_s: Floats) -> Floats:
    return values_at(track_positions(times_s, at_s), values)

"""From posteriors over states to values, bands and doubt."""

import numpy as np

from phonbench.analysis.formants.states import STATE_EDGES_HZ
from phonbench.analysis.formants.track import GROSS_HZ
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats


@compiled
def ordered(probabilities: Floats) -> None:
    """Condition each frame's three posteriors on F1 < F2 < F3, in place. Their medians are then in order too."""
    states = probabilities.shape[2]
    f1_below, f3_above = np.empty(states), np.empty(states)
    for frame in range(len(probabilities)):
        f1, f2, f3 = probabilities[frame, 0], probabilities[frame, 1], probabilities[frame, 2]
        below = above = 0.0
        for state in range(states):
            f1_below[state], f3_above[states - 1 - state] = below, above
            below += f1[state]
            above += f3[states - 1 - state]
        total = 0.0
        for state in range(states):
            total += f1_below[state] * f2[state] * f3_above[state]
        below = above = 0.0
        for state in range(states):
            mirror = states - 1 - state
            f3[state] *= below / total
            f1[mirror] *= above / total
            below += f1_below[state] * f2[state]
            above += f2[mirror] * f3_above[mirror]
        for state in range(states):
            f2[state] *= f1_below[state] * f3_above[state] / total


def summarise(probabilities: Floats) -> Floats:
    """The 5% point, the median, the 95% point and the chance of a gross error: shape (4, frames, 3)."""
    return _summaries(probabilities, STATE_EDGES_HZ, GROSS_HZ)


@compiled
def _summaries(probabilities: Floats, edges_hz: Floats, gross_hz: float) -> Floats:
    frames, formants, states = probabilities.shape
    summaries, cumulative = np.empty((4, frames, formants)), np.zeros(states + 1)
    for frame in range(frames):
        for formant in range(formants):
            for state in range(states):
                cumulative[state + 1] = cumulative[state] + probabilities[frame, formant, state]
            for index, share in enumerate((0.05, 0.5, 0.95)):
                summaries[index, frame, formant] = _interpolated(share, cumulative, edges_hz)
            median_hz = summaries[1, frame, formant]
            below = _interpolated(median_hz - gross_hz, edges_hz, cumulative)
            above = cumulative[states] - _interpolated(median_hz + gross_hz, edges_hz, cumulative)
            summaries[3, frame, formant] = below + above
    return summaries


@compiled
def _interpolated(x: float, xs: Floats, ys: Floats) -> float:
    """np.interp for one value, without its allocations."""
    low, high = 0, len(xs) - 1
    x = min(max(x, xs[low]), xs[high])
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if xs[middle] < x else (low, middle)
    return float(ys[low] + (ys[high] - ys[low]) * (x - xs[low]) / (xs[high] - xs[low]))

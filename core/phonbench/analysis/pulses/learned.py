"""The default pulse finder. A network follows the glottal phase, and each turn of it gives one closure."""

import numpy as np

from phonbench.analysis.network import sigmoid
from phonbench.analysis.pulses import front_end
from phonbench.audio import Recording
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Span

CELL_S = front_end.STEP / front_end.CELLS / front_end.RATE_HZ
ROW_S = front_end.STEP / front_end.RATE_HZ
LONGEST_CREAK_S, SHORTEST_RUN_S = 0.03, 0.02
SETTLING_S = 0.1  # enough of a run that starts outside the span must be seen to judge it
CLOSED_ABOVE_P = 0.5


def candidates(audio: Recording, span: Span) -> tuple[Floats, Floats]:
    """The time of each glottal cycle in and around the span, and the probability that the folds closed in it."""
    # Whole pairs of rows, so that the LPC frames fall in the same places for every span.
    pairs, context = audio.frames_in(span.widened(SETTLING_S), 2 * ROW_S), front_end.NETWORK.context_frames
    margin = (context + context % 2 + front_end.EDGE_FRAMES) * front_end.STEP
    first, count = 2 * pairs.start * front_end.STEP, 2 * (len(pairs) + 1) * front_end.STEP
    outputs = front_end.NETWORK(front_end.features(audio.read(first - margin, count + 2 * margin, front_end.RATE_HZ)))
    cosine, sine, closure = (outputs[:, part].ravel() for part in (front_end.COSINE, front_end.SINE, front_end.CLOSURE))
    cells = _closures(cosine, sine, sigmoid(closure))
    closed_p = sigmoid(outputs[(cells // front_end.CELLS).astype(int), front_end.VOICED])
    return (2 * pairs.start - context % 2) * ROW_S + cells * CELL_S, closed_p


def find_pulses(audio: Recording, span: Span) -> Floats:
    times_s, closed_p = candidates(audio, span)
    times_s = times_s[(closed_p > CLOSED_ABOVE_P) & audio.span.holds(times_s)]
    # One or two alone are a click or a burst.
    runs = np.split(times_s, np.flatnonzero(np.diff(times_s) > LONGEST_CREAK_S) + 1)
    times_s = np.concatenate([[], *(run for run in runs if len(run) >= 3 and run[-1] - run[0] >= SHORTEST_RUN_S)])
    return times_s[span.holds(times_s)]


@compiled
def _closures(cosine: Floats, sine: Floats, closure_p: Floats) -> Floats:
    """One cell, with its fraction, for each swing of the phase from behind a closure to past it.

    It lies midway between where a closure is likeliest and where the phase is 0, which is steadier than either.
    Moving it on to a peak of the waveform would make it jump between the ripples of F1.
    """
    cells, count, start = np.empty(len(cosine) // 2), 0, -1
    for cell in range(1, len(cosine) - 1):
        if start < 0:
            start = cell if sine[cell] < -0.08 else -1
        elif sine[cell] > 0.08 and cosine[cell] < sine[cell]:
            best = start + closure_p[start : cell + 1].argmax()
            if cosine[best] > 0.1:
                before, here, after = closure_p[best - 1], closure_p[best], closure_p[best + 1]
                phases = np.arctan2(sine[best - 1 : best + 2], cosine[best - 1 : best + 2])
                to_zero = -phases.mean() / max((phases[2] - phases[0]) / 2, 0.1)
                offset = ((after - before) / (before + here + after) + min(max(to_zero, -4.0), 4.0)) / 2
                cells[count] = min(max(best + offset, start), cell)
                count += 1
            start = -1
    return cells[:count]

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
CLOSED_ABOVE_P = 0.6
TROUGH_REACH, TROUGH_SLIDE = 8, 6  # samples: the lowest point within 1 ms, and on downhill from there


def candidates(audio: Recording, span: Span) -> tuple[Floats, Floats]:
    """The time of each glottal cycle in and around the span, and the probability that the folds closed in it."""
    # Whole pairs of rows, so that the LPC frames fall in the same places for every span.
    pairs, context = audio.frames_in(span.widened(SETTLING_S), 2 * ROW_S), front_end.NETWORK.context_frames
    margin = (context + context % 2 + front_end.EDGE_FRAMES) * front_end.STEP
    first, count = 2 * pairs.start * front_end.STEP, 2 * (len(pairs) + 1) * front_end.STEP
    rows = front_end.features(audio.read(first - margin, count + 2 * margin, front_end.RATE_HZ))
    outputs, upright = front_end.NETWORK(rows), rows[context:-context, : front_end.STEP].ravel()
    cosine, sine, closure = (outputs[:, part].ravel() for part in (front_end.COSINE, front_end.SINE, front_end.CLOSURE))
    cells = _closures(cosine, sine, sigmoid(closure))
    closed_p = sigmoid(outputs[(cells // front_end.CELLS).astype(int), front_end.VOICED])
    samples = _on_troughs(cells * (front_end.STEP / front_end.CELLS), upright)
    return (2 * pairs.start - context % 2) * ROW_S + samples / front_end.RATE_HZ, closed_p


def find_pulses(audio: Recording, span: Span) -> Floats:
    times_s, closed_p = candidates(audio, span)
    times_s = times_s[(closed_p > CLOSED_ABOVE_P) & audio.span.holds(times_s)]
    # One or two alone are a click or a burst.
    runs = np.split(times_s, np.flatnonzero(np.diff(times_s) > LONGEST_CREAK_S) + 1)
    times_s = np.concatenate([[], *(run for run in runs if len(run) >= 3 and run[-1] - run[0] >= SHORTEST_RUN_S)])
    return times_s[span.holds(times_s)]


@compiled
def _on_troughs(positions: Floats, upright: Floats) -> Floats:
    """Move each closure to the trough that it makes in the waveform, where a person would mark it, if one is near."""
    moved = positions.copy()
    for index, position in enumerate(positions):
        first = round(position) - TROUGH_REACH
        if not TROUGH_SLIDE < first < len(upright) - 2 * TROUGH_REACH - TROUGH_SLIDE - 2:
            continue
        lowest = first + upright[first : first + 2 * TROUGH_REACH + 1].argmin()
        for _ in range(TROUGH_SLIDE):
            lowest += upright[lowest - 1 : lowest + 2].argmin() - 1
        before, here, after = upright[lowest - 1], upright[lowest], upright[lowest + 1]
        if here < min(before, after):
            moved[index] = lowest + 0.5 * (before - after) / (before - 2 * here + after)
    return moved


@compiled
def _closures(cosine: Floats, sine: Floats, closure_p: Floats) -> Floats:
    """The likeliest cell, with its fraction, in each swing of the phase from behind a closure to past it."""
    cells, count, start = np.empty(len(cosine) // 2), 0, -1
    for cell in range(1, len(cosine) - 1):
        if start < 0:
            start = cell if sine[cell] < -0.08 else -1
        elif sine[cell] > 0.08 and cosine[cell] < sine[cell]:
            best = start + closure_p[start : cell + 1].argmax()
            if cosine[best] > 0.1 and count < len(cells):
                before, here, after = closure_p[best - 1], closure_p[best], closure_p[best + 1]
                cells[count] = best + (after - before) / (before + here + after)
                count += 1
            start = -1
    return cells[:count]

"""The default pulse finder. A network follows the glottal phase, and each turn of it gives one closure."""

import numpy as np

from phonbench.analysis.network import sigmoid
from phonbench.analysis.pulses import front_end
from phonbench.audio import Recording
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Span

CELL_S = front_end.STEP / front_end.CELLS / front_end.RATE_HZ
ROW_S = front_end.STEP / front_end.RATE_HZ
SETTLING_S = 0.05  # a cycle that starts before the span must be seen whole
VOICED_ABOVE_P = 0.5


def network_outputs(audio: Recording, span: Span) -> tuple[float, Floats]:
    """The time of the first cell, and one row of outputs for every 2 ms."""
    # Whole pairs of rows, so that the LPC frames fall in the same places for every span.
    pairs = audio.frames_in(span.widened(SETTLING_S), 2 * ROW_S)
    margin = front_end.NETWORK.context_frames + front_end.EDGE_FRAMES
    margin_samples = (margin + margin % 2) * front_end.STEP
    first, count = 2 * pairs.start * front_end.STEP, 2 * (len(pairs) + 1) * front_end.STEP
    samples = audio.read(first - margin_samples, count + 2 * margin_samples, front_end.RATE_HZ)
    return (2 * pairs.start - margin % 2) * ROW_S, front_end.NETWORK(front_end.features(samples))


def pulses_in(first_s: float, outputs: Floats, voiced_above_p: float = VOICED_ABOVE_P) -> Floats:
    cosine, sine, closure = (outputs[:, part].ravel() for part in (front_end.COSINE, front_end.SINE, front_end.CLOSURE))
    cells = _closures(cosine, sine, sigmoid(closure))
    voiced_p = sigmoid(outputs[(cells // front_end.CELLS).astype(int), front_end.VOICED])
    return first_s + CELL_S * cells[voiced_p > voiced_above_p]


def find_pulses(audio: Recording, span: Span) -> Floats:
    times_s = pulses_in(*network_outputs(audio, span))
    return times_s[span.holds(times_s) & audio.span.holds(times_s)]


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

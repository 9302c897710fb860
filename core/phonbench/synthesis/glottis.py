"""The glottal source, with its true instants of closure."""

from typing import NamedTuple

import numpy as np

from phonbench.dsp.compiled import compiled
from phonbench.records import Floats
from phonbench.synthesis.gestures import CONTROL_RATE_HZ, Gestures, wander
from phonbench.synthesis.voice import Voice

WEAKEST_CYCLE = 0.03
# The folds need a wider swing to come into contact than to stay in it.
CONTACT_STARTS_ABOVE, CONTACT_ENDS_BELOW = 0.35, 0.13


class GlottalSource(NamedTuple):
    excitation: Floats  # the derivative of the flow, as radiated
    opening: Floats  # 0 when shut, 1 at each cycle's widest
    closures_s: Floats
    cycles_s: Floats  # also those too weak to close


def glottal_source(gestures: Gestures, voice: Voice, rate_hz: int, rng: np.random.Generator) -> GlottalSource:
    length_ms = len(gestures.voicing)
    contour = voice.intonation * (wander(length_ms, 220, rng) + np.linspace(0.8, -0.8, length_ms))
    f0_hz = voice.f0_hz * np.exp(contour + 0.012 * voice.variability * wander(length_ms, 30, rng))
    effort = voice.variability * wander(length_ms, 150, rng)
    # The folds take some cycles to build up to contact, and swing on for some after losing it.
    growth_ms, decay_ms = np.array([4, 10]) * np.exp(0.6 * voice.variability * rng.standard_normal(2))
    dying = _lingering(gestures.voicing, decay_ms)
    swing = _lingering(dying[::-1], growth_ms)[::-1]
    contact = np.clip(gestures.voicing / (swing + 1e-9), 0, 1)
    open_quotient = voice.open_quotient - 0.05 * effort + 0.3 * gestures.spread + 0.4 * (1 - contact)
    corner_hz = voice.tilt_corner_hz * np.exp(0.4 * effort - 1.8 * gestures.spread + 0.6 * gestures.creak)
    corner_hz *= np.clip(gestures.voicing, 0.2, 1)  # weak voicing is also dull
    corner_hz = np.minimum(corner_hz, voice.f0_hz * 100**contact)
    chance = rng.standard_normal((length_ms, 2))
    cycles = _cycles(swing, gestures.creak, f0_hz, open_quotient.clip(0.3, 0.99), voice.jitter, voice.shimmer, chance)
    excitation, opening = _waveform(cycles, corner_hz, voice.pulse_skew, rate_hz)
    closures_s, closed = [], False
    for time_s in cycles[:, 0].tolist():
        now = int(time_s * CONTROL_RATE_HZ)
        needed = max(CONTACT_STARTS_ABOVE * gestures.voicing[now : now + 10].max(), 1.5 * CONTACT_ENDS_BELOW)
        closed = gestures.voicing[now] > needed or (closed and dying[now] > CONTACT_ENDS_BELOW)
        closures_s += [time_s] * bool(closed)
    return GlottalSource(excitation, opening, np.array(closures_s), cycles[:, 0])


@compiled
def _lingering(track: Floats, decay_ms: float) -> Floats:
    result = np.zeros(len(track))
    for now in range(1, len(track)):
        result[now] = max(track[now], result[now - 1] * np.exp(-1 / decay_ms))
    return result


@compiled
def _cycles(
    voicing: Floats,
    creak: Floats,
    f0_hz: Floats,
    open_quotient: Floats,
    jitter: float,
    shimmer: float,
    chance: Floats,
) -> Floats:
    """Rows of closure time, open time (both in seconds) and strength."""
    cycles = np.empty((len(voicing), 3))
    count, time_s = 0, 0.02
    while int(time_s * CONTROL_RATE_HZ) < len(voicing):
        now = int(time_s * CONTROL_RATE_HZ)
        if voicing[now] < WEAKEST_CYCLE:
            time_s += 0.0005 + 0.002 * abs(chance[now, 0])
            continue
        alternation = creak[now] * (count % 2)  # creak often comes in strong and weak pairs
        strength = voicing[now] * np.exp((shimmer + 0.25 * creak[now]) * chance[now, 0] - 0.4 * alternation)
        cycles[count] = time_s, open_quotient[now] * (1 - 0.3 * creak[now]) / f0_hz[now], strength
        count += 1
        stretch = 0.75 * creak[now] - 0.2 * alternation + (jitter + 0.18 * creak[now]) * chance[now, 1]
        time_s += min(max(np.exp(stretch) / f0_hz[now], 0.0011), 0.035)
    return cycles[:count]


@compiled
def _waveform(cycles: Floats, corner_hz: Floats, skew: float, rate_hz: int) -> tuple[Floats, Floats]:
    """Flow of the form x^skew (1 − x) over each open phase, differentiated and tilted."""
    step = rate_hz // CONTROL_RATE_HZ
    flow, opening = np.zeros(len(corner_hz) * step), np.zeros(len(corner_hz) * step)
    widest = (skew / (skew + 1)) ** skew / (skew + 1)
    for closure_s, open_s, strength in cycles:
        for sample in range(max(int((closure_s - open_s) * rate_hz) + 1, 0), int(closure_s * rate_hz) + 1):
            phase = min(max(1 - (closure_s - sample / rate_hz) / open_s, 0.0), 1.0)
            shape = phase**skew * (1 - phase)
            flow[sample] += strength * open_s * rate_hz * shape
            opening[sample] = shape / widest
    excitation = np.zeros_like(flow)
    for sample in range(1, len(flow) - 1):
        keep = np.exp(-2 * np.pi * corner_hz[sample // step] / rate_hz)
        excitation[sample] = (1 - keep) * (flow[sample + 1] - flow[sample]) + keep * excitation[sample - 1]
    return excitation, opening

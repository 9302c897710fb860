"""The glottal pulse tracker of Wang 2003, §2.1.

A stretch of exactly two periods has no power in its odd harmonics, so the period is half the length that minimises
the first four of them. The thesis does not say where in a period the pulse lies; here it is the largest peak.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from phonbench.audio import Recording
from phonbench.dsp.frames import TINY_POWER, framed, running_max
from phonbench.records import Flags, Floats, Span

RATE_HZ = 8000
STEP = 40
STEP_S = STEP / RATE_HZ
LENGTHS = np.unique(np.geomspace(2 * RATE_HZ / 550, 2 * RATE_HZ / 60, 110).round().astype(int))
HARMONICS = np.arange(1, 9)
NEARLY_BEST = 0.04  # four periods also have no odd harmonics, so the shortest length this near the best one wins
VOICED_BELOW, STEADY_WITHIN = 0.14, 0.07
QUIETEST_DB = -35.0  # relative to the loudest frame nearby
NEARBY_FRAMES = 100


class Periods(NamedTuple):
    times_s: Floats
    periods_s: Floats
    odd_share: Floats  # of the power in the first eight harmonics; near 0 in steady voicing
    voiced: Flags


@cache
def _fourier_basis() -> Floats:
    """Cosines and sines of each length, centred in a frame of the longest: shape (samples, 2 × harmonics × lengths)."""
    position = np.arange(LENGTHS[-1])[:, None, None] - (LENGTHS[-1] - LENGTHS) // 2
    waves = np.exp(2j * np.pi * HARMONICS[:, None] * position / LENGTHS) * ((position >= 0) & (position < LENGTHS))
    return np.stack([waves.real, waves.imag], axis=1).reshape(LENGTHS[-1], -1).astype(np.float32)


def track_periods(audio: Recording, span: Span) -> Periods:
    frames, longest = audio.frames_in(span.widened(NEARBY_FRAMES * STEP_S), STEP_S), int(LENGTHS[-1])
    samples = audio.read(frames.start * STEP - longest // 2, max(len(frames) - 1, 0) * STEP + longest, RATE_HZ)
    stretches = framed(samples, longest, STEP)
    stretches = stretches - stretches.mean(axis=1, keepdims=True)
    power = np.square(stretches @ _fourier_basis()).reshape(len(stretches), 2, len(HARMONICS), -1).sum(axis=1)
    odd_share = (power[:, ::2].sum(axis=1) + TINY_POWER) / (power.sum(axis=1) + TINY_POWER)
    # A length whose harmonics miss most of the sound proves nothing.
    energy = stretches[:, longest // 2 - STEP : longest // 2 + STEP].var(axis=1)
    odd_share[2 * power.sum(axis=1) / LENGTHS**2 < 0.06 * energy[:, None]] = 1
    dips = np.pad(odd_share, ((0, 0), (1, 1)), constant_values=1)
    dips = (odd_share <= dips[:, :-2]) & (odd_share <= dips[:, 2:])
    best = (dips & (odd_share <= odd_share.min(axis=1, keepdims=True) + NEARLY_BEST)).argmax(axis=1)
    frame = np.arange(len(best))
    share, harmonics = odd_share[frame, best], np.sort(power[frame, :, best], axis=1)
    loud = energy > running_max(energy, NEARBY_FRAMES) * 10 ** (QUIETEST_DB / 10)
    pure_tone = harmonics[:, -2] < 2e-3 * harmonics[:, -1]
    # Noise has a good length now and then, but not the same one frame after frame.
    held = np.abs(np.diff(np.log(LENGTHS[best]), prepend=0)) < STEADY_WITHIN
    steady = np.convolve((share < VOICED_BELOW) & held & loud & ~pure_tone, np.ones(11), "full")[5:-5] >= 7
    steady = running_max(steady.astype(float), 2).astype(bool) & (share < 2 * VOICED_BELOW)
    return Periods((frames.start + frame) * STEP_S, LENGTHS[best] / 2 / RATE_HZ, share, steady & loud)


def find_pulses(audio: Recording, span: Span) -> Floats:
    return pulses_from(audio, track_periods(audio, span), span)


def pulses_from(audio: Recording, periods: Periods, span: Span) -> Floats:
    first = round(periods.times_s[0] * RATE_HZ) - STEP // 2
    samples = audio.read(first, len(periods.times_s) * STEP, RATE_HZ)
    skew = np.convolve((samples.reshape(-1, STEP).astype(float) ** 3).sum(axis=1), np.ones(NEARBY_FRAMES + 1))
    upright = samples * np.repeat(np.sign(skew[NEARBY_FRAMES // 2 : -NEARBY_FRAMES // 2]), STEP)
    peaks = np.flatnonzero((upright == running_max(upright, 8)) & np.repeat(periods.voiced, STEP) & (upright > 0))
    reaches = (0.7 * RATE_HZ * periods.periods_s[peaks // STEP]).astype(int)
    kept = [
        peak
        for peak, reach in zip(peaks.tolist(), reaches.tolist(), strict=True)
        if upright[max(peak - reach, 0) : peak + reach].argmax() == min(peak, reach)
    ]
    times_s: Floats = (first + np.array(kept, float)) / RATE_HZ
    return times_s[span.holds(times_s) & audio.span.holds(times_s)]

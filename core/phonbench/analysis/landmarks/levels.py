"""Band levels every millisecond, for the rule-based landmark finders."""

from typing import NamedTuple

import numpy as np

from phonbench.audio import Recording
from phonbench.dsp.frames import decibels, framed, hann, power_spectra, running_max
from phonbench.records import Floats, Span

RATE_HZ, STEP, WINDOW = 16000, 16, 64
STEP_S = STEP / RATE_HZ
HIGH_FROM_BIN = 4  # 1 kHz
NEARBY_MS = 500


class Levels(NamedTuple):
    """Powers relative to the loudest millisecond nearby."""

    times_s: Floats
    low: Floats
    high: Floats


def band_levels(audio: Recording, span: Span) -> Levels:
    frames = audio.frames_in(span.widened(NEARBY_MS * STEP_S + 0.1), STEP_S)
    samples = audio.read(frames.start * STEP - WINDOW // 2, max(len(frames) - 1, 0) * STEP + WINDOW, RATE_HZ)
    power = power_spectra(framed(samples, WINDOW, STEP), hann(WINDOW), WINDOW).astype(float)
    low, high = power[:, : HIGH_FROM_BIN - 1].sum(axis=1), power[:, HIGH_FROM_BIN:].sum(axis=1)
    loudest = running_max(low + high, NEARBY_MS) + 1e-30
    return Levels((frames.start + np.arange(len(low))) * STEP_S, low / loudest, high / loudest)


def mean_db(power: Floats, from_ms: int, to_ms: int) -> Floats:
    """For each millisecond, the mean level from `from_ms` to `to_ms` away. The ends of the recording are held."""
    reach = max(abs(from_ms), abs(to_ms))
    means = np.convolve(np.pad(power, reach, "reflect"), np.full(to_ms - from_ms, 1 / (to_ms - from_ms)), "valid")
    return decibels(means[reach + from_ms :][: len(power)] + 1e-7)

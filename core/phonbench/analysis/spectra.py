"""Spectra at one time, and the spectrogram.

Levels are power densities in dB re full scale squared per hertz (dBFS/Hz), whatever the window or sampling rate.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phonbench.audio import Recording
from phonbench.dsp.frames import decibels, framed, hamming, hann, power_spectra, pre_emphasised
from phonbench.records import Floats

LEVEL_REFERENCE = "dBFS/Hz"
RATE_HZ = 16000
FFT_SIZE = 1024
FREQUENCIES_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)
AVERAGED_WINDOW, AVERAGED_STEP = hamming(96), 16  # 6 ms, every millisecond
SPECTROGRAM_FFT_SIZE = 512


class Peak(NamedTuple):
    frequency_hz: float
    level_db: float


@dataclass(frozen=True)
class Spectrum:
    frequencies_hz: Floats
    levels_db: Floats
    degrees_of_freedom: float = 2.0

    def peaks(self, *, low_hz: float, high_hz: float) -> list[Peak]:
        """Local maxima from `low_hz` to `high_hz` inclusive, in rising frequency."""
        levels_db, inner_hz = self.levels_db, self.frequencies_hz[1:-1]
        convex = (levels_db[1:-1] > levels_db[:-2]) & (levels_db[1:-1] >= levels_db[2:])
        found = np.flatnonzero(convex & (low_hz <= inner_hz) & (inner_hz <= high_hz)) + 1
        return list(map(Peak, self.frequencies_hz[found].tolist(), levels_db[found].tolist()))

    def confidence_limits_db(self, confidence: float = 0.9) -> tuple[Floats, Floats]:
        """Limits on the true level of a noise-excited spectrum (Hasegawa-Johnson 1996, eq. 2.15)."""
        from scipy.special import chdtri

        tail, freedom = (1 - confidence) / 2, self.degrees_of_freedom
        low_db, high_db = (10 * math.log10(freedom / chdtri(freedom, p)) for p in (tail, 1 - tail))
        return self.levels_db + low_db, self.levels_db + high_db


def power_densities(frames: Floats, window: Floats, fft_size: int = FFT_SIZE) -> Floats:
    return power_spectra(frames, window * np.sqrt(2 / RATE_HZ / (window @ window)), fft_size)


def dft_spectrum(audio: Recording, time_s: float, *, window_s: float = 0.025) -> Spectrum:
    window = hann(round(window_s * RATE_HZ))
    samples = audio.read(round(time_s * RATE_HZ) - len(window) // 2, len(window), RATE_HZ)
    return Spectrum(FREQUENCIES_HZ, decibels(power_densities(samples, window)))


def time_averaged_spectrum(audio: Recording, time_s: float, *, windows: int = 7) -> Spectrum:
    """The mean power of 6 ms Hamming windows, 1 ms apart and centred on `time_s` (Hasegawa-Johnson 1996, §2.1.4)."""
    length = len(AVERAGED_WINDOW) + (windows - 1) * AVERAGED_STEP
    samples = audio.read(round(time_s * RATE_HZ) - length // 2, length, RATE_HZ)
    power = power_densities(framed(samples, len(AVERAGED_WINDOW), AVERAGED_STEP), AVERAGED_WINDOW).mean(axis=0)
    return Spectrum(FREQUENCIES_HZ, decibels(power), welch_degrees_of_freedom(AVERAGED_WINDOW, AVERAGED_STEP, windows))


def welch_degrees_of_freedom(window: Floats, step: int, count: int) -> float:
    """Overlapping windows are far from independent, so `count` of them give fewer than 2 × `count`."""
    overlaps = np.correlate(window, window, "full")[len(window) - 1 :: step][1:count] / (window @ window)
    return float(2 * count / (1 + 2 * np.sum((1 - np.arange(1, len(overlaps) + 1) / count) * overlaps**2)))


def spectrogram(audio: Recording, columns: range, step: int, *, window_s: float = 0.005) -> Floats:
    """Levels from 0 to 8 kHz, of shape (columns, 257), pre-emphasised for display.

    Column k is centred on sample k × `step` at 16 kHz. As in Praat, the Gaussian window is twice `window_s` long.
    """
    length = min(2 * round(window_s * RATE_HZ), SPECTROGRAM_FFT_SIZE)
    window = np.exp(-12 * np.linspace(-1, 1, length, endpoint=False, dtype=np.float32) ** 2)
    samples = audio.read(columns.start * step - length // 2 - 1, (len(columns) - 1) * step + length + 1, RATE_HZ)
    frames = framed(pre_emphasised(samples, 0.98)[1:], length, step)
    return decibels(power_densities(frames, window, SPECTROGRAM_FFT_SIZE))

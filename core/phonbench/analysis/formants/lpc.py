"""Plain LPC roots: the lowest three in each frame, with no tracking (Hasegawa-Johnson 1996, §1.2.2)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonbench.analysis.formants.track import STEP_S, FormantTrack, frame_times_s
from phonbench.analysis.settings import LpcSettings
from phonbench.analysis.spectra import Spectrum
from phonbench.audio import Recording
from phonbench.dsp.frames import decibels, hann, pre_emphasised
from phonbench.dsp.lpc import autocorrelations, envelopes_db, levinson, resonances
from phonbench.records import Floats, Pin, Span

EDGE_HZ = 50.0  # a root this close to 0 Hz or the ceiling only models the spectrum's slope
PRE_EMPHASIS_FROM_HZ = 50.0
NOISE_FLOOR = 1e-9


class Roots(NamedTuple):
    """Arrays of shape (frames, roots), in rising frequency and filled up with NaN."""

    times_s: Floats
    frequencies_hz: Floats
    bandwidths_hz: Floats
    levels_db: Floats  # of each frame


class _Prediction(NamedTuple):
    lags: Floats
    coefficients: Floats
    rate_hz: int
    emphasis: float


def _predict(audio: Recording, first_s: float, count: int, settings: LpcSettings) -> _Prediction:
    # Poles are wasted on a band that the recording lacks, so the ceiling and the order come down together.
    ceiling_hz = min(settings.ceiling_hz, audio.rate_hz // 200 * 100)
    order = max(6, 2 * round(settings.order * ceiling_hz / settings.ceiling_hz / 2))
    order = settings.order if ceiling_hz == settings.ceiling_hz else order
    rate_hz = 2 * ceiling_hz
    # A Hann window 1.2 times as long resolves time as Praat's Gaussian of this nominal length does.
    window, step = hann(round(1.2 * settings.window_s * rate_hz)), round(STEP_S * rate_hz)
    samples = audio.read(round(first_s * rate_hz) - len(window) // 2 - 1, (count - 1) * step + len(window) + 1, rate_hz)
    emphasis = float(np.exp(-2 * np.pi * PRE_EMPHASIS_FROM_HZ / rate_hz))
    lags = autocorrelations(pre_emphasised(samples, emphasis)[1:], window / np.linalg.norm(window), step, order)
    return _Prediction(lags, levinson(lags, NOISE_FLOOR), rate_hz, emphasis)


def roots(audio: Recording, span: Span, settings: LpcSettings) -> Roots:
    frames = audio.frames_in(span, STEP_S)
    prediction = _predict(audio, frames.start * STEP_S, len(frames), settings)
    frequencies_hz, bandwidths_hz = resonances(prediction.coefficients, prediction.rate_hz, EDGE_HZ)
    return Roots(frame_times_s(frames), frequencies_hz, bandwidths_hz, decibels(prediction.lags[0]))


def envelope(audio: Recording, time_s: float, settings: LpcSettings) -> Spectrum:
    """The LPC spectrum with the pre-emphasis taken out again, so that it lies on the DFT."""
    lags, coefficients, rate_hz, emphasis = _predict(audio, time_s, 1, settings)
    radians = np.linspace(0, np.pi, 400)[4:]
    levels_db = envelopes_db(coefficients, radians)[0] + envelopes_db(np.array([[1], [-emphasis]]), radians)[0]
    error_db = decibels(np.abs((lags * coefficients).sum()) * 2 / rate_hz)
    return Spectrum(radians * rate_hz / (2 * np.pi), levels_db + error_db)


def track(
    audio: Recording, span: Span, *, settings: LpcSettings | None = None, pins: Sequence[Pin] = ()
) -> FormantTrack:
    found = roots(audio, span, settings or LpcSettings())
    return FormantTrack(found.times_s, found.frequencies_hz[:, :3], bandwidths_hz=found.bandwidths_hz[:, :3])

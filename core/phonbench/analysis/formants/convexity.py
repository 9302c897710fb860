"""The HMM tracker of Hasegawa-Johnson 1996, §4.1, with one prior for all phonemes.

A formant is judged by the amplitude and the convexity of the time-averaged spectrum at its own frequency.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from phonbench.analysis.formants.hmm import Chain, Evidence, gauss_markov, track_with
from phonbench.analysis.formants.states import FORMANT_STATES, HMM_STEP_S, STATES_HZ
from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.settings import LpcSettings
from phonbench.analysis.spectra import AVERAGED_STEP, AVERAGED_WINDOW, RATE_HZ
from phonbench.audio import Recording
from phonbench.dsp.frames import TINY_POWER, decibels, framed, power_spectra
from phonbench.records import Floats, Pin, Span

FFT_SIZE = 256
BIN_HZ = RATE_HZ / FFT_SIZE
BINS_HZ = np.arange(FFT_SIZE // 2 + 1) * BIN_HZ
WINDOWS = round(HMM_STEP_S * RATE_HZ / AVERAGED_STEP)
FRAMES_AT_ONCE = 100  # the windows of a whole block would take tens of megabytes
RHO = 0.88  # §4.2.2
# Mean and SD for F1–F3 in the audible frames of synthetic speech, as `python -m training thesis-prior` prints them.
FREQUENCY_HZ = ((509.3, 161.1), (1659.1, 486.1), (2764.4, 484.9))
AMPLITUDE_DB = ((-9.9, 3.8), (-21.2, 8.4), (-32.4, 11.3))
CONVEXITY = ((4.0, 2.8), (4.1, 2.5), (2.7, 2.3))


def _lifter() -> Floats:
    """Seven samples of a resonance 125 Hz wide, with zero mean and unit energy (figure 4-2)."""
    shape_db = -10 * np.log10(1 + (np.arange(-3, 4) * BIN_HZ / (125 / 2)) ** 2)
    centred = shape_db - shape_db.mean()
    return np.asarray(centred / np.linalg.norm(centred))


class Spectra(NamedTuple):
    """Time-averaged spectra 10 ms apart. Amplitude (eq. 4.3) and convexity have the shape (frames, DFT bins)."""

    amplitude_db: Floats
    convexity: Floats
    energy_db: Floats


def spectra_from(audio: Recording, first_s: float, count: int) -> Spectra:
    length = len(AVERAGED_WINDOW)
    first = round(first_s * RATE_HZ) - (length + (WINDOWS - 1) * AVERAGED_STEP) // 2
    samples = audio.read(first, (count * WINDOWS - 1) * AVERAGED_STEP + length, RATE_HZ)
    windows, power = framed(samples, length, AVERAGED_STEP), []
    for start in range(0, count * WINDOWS, FRAMES_AT_ONCE * WINDOWS):
        some = power_spectra(windows[start : start + FRAMES_AT_ONCE * WINDOWS], AVERAGED_WINDOW, FFT_SIZE)
        power.append(some.reshape(-1, WINDOWS, len(BINS_HZ)).sum(axis=1) + TINY_POWER)
    return _spectra(np.concatenate(power))


def _spectra(power: Floats) -> Spectra:
    share = power / power.sum(axis=1, keepdims=True)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(decibels(share), ((0, 0), (3, 3)), "reflect"), 7, 1)
    return Spectra(decibels(share / (1 - share)), around @ _lifter(), decibels(power.sum(axis=1)))


def amplitude_and_convexity(audio: Recording, frames: range) -> tuple[Floats, Floats]:
    """Each of shape (frames, states)."""
    spectra = spectra_from(audio, frames.start * HMM_STEP_S, len(frames))
    at_states = np.maximum(1 - np.abs(BINS_HZ[:, None] - STATES_HZ) / BIN_HZ, 0)
    return spectra.amplitude_db @ at_states, spectra.convexity @ at_states


@dataclass(frozen=True)
class ConvexityModel:
    memory_s: ClassVar[float] = 1.5

    def chain(self, formant: int, frames: range) -> Chain:
        return Chain.steady(gauss_markov(STATES_HZ[FORMANT_STATES[formant]], *FREQUENCY_HZ[formant], RHO), len(frames))

    def outputs(self, frames: range) -> Floats:
        """The mean and SD of amplitude and of convexity in each frame: shape (formant, 2 quantities, 2, frames)."""
        return np.repeat(np.stack([AMPLITUDE_DB, CONVEXITY], axis=1)[..., None], len(frames), axis=-1)

    def evidence(self, audio: Recording, frames: range) -> Evidence:
        """Eq. 4.4: a Gaussian in amplitude times a half-Gaussian in convexity."""
        amplitude_db, convexity = amplitude_and_convexity(audio, frames)
        likelihoods = []
        for states, (amplitude, convex) in zip(FORMANT_STATES, self.outputs(frames)[..., None], strict=True):
            distance = ((amplitude_db[:, states] - amplitude[0]) / amplitude[1]) ** 2
            distance += np.minimum((convexity[:, states] - convex[0]) / convex[1], 0) ** 2
            likelihoods.append(np.exp(-0.5 * (distance - distance.min(axis=1, keepdims=True))))
        return Evidence(likelihoods, convexity / 2)

    def calibrated(self, formant: int, posterior: Floats, evidence: Evidence) -> Floats:
        return posterior


def track(
    audio: Recording, span: Span, *, settings: LpcSettings | None = None, pins: Sequence[Pin] = ()
) -> FormantTrack:
    return track_with(ConvexityModel(), audio, span, pins)

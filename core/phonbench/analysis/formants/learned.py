"""The default tracker: the formant HMM with a learned output model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import msgspec
import numpy as np

from phonbench.analysis.formants import front_end
from phonbench.analysis.formants.hmm import Chain, Evidence, gauss_markov, track_with
from phonbench.analysis.formants.states import FORMANT_STATES, STATE_COUNT
from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.network import MODELS, sigmoid
from phonbench.analysis.settings import LpcSettings
from phonbench.audio import Recording
from phonbench.dsp.frames import running_max
from phonbench.records import Floats, Pin, Span

STEP_SD_STATES = (2.5, 1.6, 1.2)  # how far F1–F3 usually move in 10 ms
JUMP_P, JUMP_FACTOR = 0.08, 4.0  # at a release they move several times as far
SHARPNESS = 0.5  # the network has seen the neighbouring frames too, so the chain must not count it in full
VAGUE_STATES, LEAST_MIXED, MOST_MIXED = 25.0, 0.2, 0.95
STEADY_REACH_FRAMES, STEADY_DB, UNSTEADY_DB = 4, 6.0, 16.0
UNSTEADY_DISTRUST = 0.6  # near a release many peaks are tracheal or nasal (Hasegawa-Johnson 1996, §3.2.4)


@dataclass(frozen=True)
class Calibration:
    """The chains find the tract's resonances, but a phonetician marks the spectral peak that a resonance makes.

    These say, for F1–F3, how the one becomes the other. Distances are in states.
    """

    peak_pull: tuple[float, float, float]
    peak_reach: tuple[float, float, float]
    shift: tuple[float, float, float]
    steady_power: float  # above 1 it narrows the bands of steady sounds
    # Not fitted: near releases two trained judges differ by an SD of 36, 47 and 55 Hz (Hasegawa-Johnson 1996,
    # table 3.1), which is about this many states.
    unsteady_scatter: tuple[float, float, float] = (2.5, 1.5, 1.2)


UNCALIBRATED = Calibration((0, 0, 0), (0.1, 0.1, 0.1), (0, 0, 0), 1, (0.01, 0.01, 0.01))


@cache
def shipped_calibration() -> Calibration:
    return msgspec.json.decode((MODELS / "formants.json").read_bytes(), type=Calibration)


@dataclass(frozen=True)
class LearnedModel:
    calibration: Calibration
    memory_s: ClassVar[float] = 0.3

    def chain(self, formant: int, frames: range) -> Chain:
        return Chain.steady(_transitions(formant), len(frames))

    def evidence(self, audio: Recording, frames: range) -> Evidence:
        context = front_end.NETWORK.context_frames
        margin = context + front_end.EDGE_FRAMES
        first, count = (frames.start - margin) * front_end.STEP, (len(frames) + 2 * margin - 1) * front_end.STEP
        rows = front_end.features(audio.read(first, count, front_end.RATE_HZ))
        outputs, rows = front_end.NETWORK(rows[:, : front_end.INPUTS]), rows[context:-context]
        likelihoods = []
        for logits in front_end.state_logits(outputs, rows):
            logits -= logits.max(axis=1, keepdims=True)
            logits *= SHARPNESS
            likelihoods.append(np.exp(logits.clip(min=-20, out=logits), out=logits))
        return Evidence(likelihoods, front_end.peakiness(rows), sigmoid(outputs[:, -1]), front_end.levels_db(rows))

    def calibrated(self, formant: int, posterior: Floats, evidence: Evidence) -> Floats:
        # Where the network is vague it says the same in frame after frame, and the chain would grow sure by mere
        # repetition. So the vaguer the frame, the more of the network's own posterior is mixed back in.
        own = evidence.likelihoods[formant] ** (1 / SHARPNESS)
        own /= own.sum(axis=1, keepdims=True)
        mixed = np.clip(1 / np.einsum("ij,ij->i", own, own) / VAGUE_STATES, LEAST_MIXED, MOST_MIXED)[:, None]
        posterior = posterior + mixed * (own - posterior)
        assert evidence.levels_db is not None
        swing_db = sum(running_max(sign * evidence.levels_db, STEADY_REACH_FRAMES) for sign in (1, -1))
        unsteady = np.clip((swing_db - STEADY_DB) / (UNSTEADY_DB - STEADY_DB), 0, 1)[:, None]
        # Each state's probability moves to the peaks within its own reach, so one mode never robs another.
        pull = self.calibration.peak_pull[formant] * (1 - UNSTEADY_DISTRUST * unsteady)
        appeal = np.exp((pull * evidence.peakiness[:, FORMANT_STATES[formant]]).clip(-8, 12))
        reach = _kernel(formant, self.calibration.peak_reach[formant], self.calibration.shift[formant], heavy=False)
        pulled = appeal * ((posterior / (appeal @ reach.T)) @ reach)
        result: Floats = pulled**self.calibration.steady_power
        result *= (1 - unsteady) / result.sum(axis=1, keepdims=True)
        result += (pulled * unsteady) @ _kernel(formant, self.calibration.unsteady_scatter[formant])
        return result


def _states(formant: int) -> Floats:
    return np.arange(STATE_COUNT, dtype=float)[FORMANT_STATES[formant]]


@cache
def _transitions(formant: int) -> Floats:
    # The network has the prior already, so the process is given so wide a range that it is nearly a random walk.
    states, wide_sd = _states(formant), 200.0
    usual, jump = (
        gauss_markov(states, states.mean(), wide_sd, np.sqrt(1 - (step_sd / wide_sd) ** 2))
        for step_sd in (STEP_SD_STATES[formant], JUMP_FACTOR * STEP_SD_STATES[formant])
    )
    return (1 - JUMP_P) * usual + JUMP_P * jump


@cache
def _kernel(formant: int, scale: float, shift: float = 0.0, *, heavy: bool = True) -> Floats:
    """Rows that spread each state over its neighbours, as Student's t with 3 degrees of freedom or as a Gaussian."""
    squared = ((_states(formant) - _states(formant)[:, None] - shift) / scale) ** 2
    kernel = ((1 + squared / 3) ** -2 if heavy else np.exp(-squared / 2)) + 1e-12
    return np.asarray(kernel / kernel.sum(axis=1, keepdims=True), np.float32)


def track(
    audio: Recording, span: Span, *, settings: LpcSettings | None = None, pins: Sequence[Pin] = ()
) -> FormantTrack:
    return track_with(LearnedModel(shipped_calibration()), audio, span, pins)

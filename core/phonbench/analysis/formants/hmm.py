"""One hidden Markov chain for each formant, decoded by forward-backward (Hasegawa-Johnson 1996, §4.1 and §4.3).

What a spectrum says about each state comes from an output model, which is a separate piece.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from phonbench.analysis.formants.bands import ordered, summarise
from phonbench.analysis.formants.pins import PIN_REACH_S, away_from, hold_to, pinned_likelihoods
from phonbench.analysis.formants.states import FORMANT_STATES, HMM_STEP_S, STATE_COUNT
from phonbench.analysis.formants.track import STEP_S, FormantTrack, Posteriors, frame_times_s, interpolated
from phonbench.audio import Recording
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Integers, Pin, Span

UNLIKELY = 1e-7  # no likelihood or transition is smaller, so a chain can always recover


class Evidence(NamedTuple):
    """What an output model makes of some frames."""

    likelihoods: list[Floats]  # for each formant: (frames, its states), with any scale in each frame
    peakiness: Floats  # (frames, all states): how much each looks like a resonance, whichever formant it may be
    voiced_p: Floats | None = None
    levels_db: Floats | None = None


class Chain(NamedTuple):
    """One formant's transitions over some frames."""

    matrices: Floats  # p(state | last state), of shape (kinds of step, states, states)
    entering: Integers  # which of them leads into each frame

    @classmethod
    def steady(cls, matrix: Floats, frames: int) -> "Chain":
        return cls(matrix[None], np.zeros(frames, np.int64))


class FormantModel(Protocol):
    memory_s: ClassVar[float]  # evidence further away than this moves no value by a hertz

    def __hash__(self) -> int: ...

    def chain(self, formant: int, frames: range) -> Chain:
        """For formant 0, 1 or 2."""

    def evidence(self, audio: Recording, frames: range) -> Evidence:
        """The output model, on 10 ms frames that may reach outside the recording."""

    def calibrated(self, formant: int, posterior: Floats, evidence: Evidence) -> Floats:
        """The posterior as it is reported."""


def gauss_markov(
    values: Floats, mean: float, sd: float, rho: float, before: tuple[float, float] | None = None
) -> Floats:
    """Transitions among states at `values` for a process with this mean, SD and correlation (eq. 4.1, normalised).

    `before` is the mean and SD one step earlier, if they differ. With no correlation the last state is forgotten.
    """
    mean_before, sd_before = before or (mean, sd)
    expected = mean + rho * sd / sd_before * (values[:, None] - mean_before)
    distances = np.subtract(values, expected, dtype=np.float32) / np.float32(sd * np.sqrt(2 * (1 - rho**2)))
    density = np.exp(-np.minimum(distances**2, 40)) * np.gradient(values).astype(np.float32) + np.float32(UNLIKELY)
    return np.asarray(density / density.sum(axis=1, keepdims=True))


@compiled
def forward(likelihoods: Floats, matrices: Floats, entering: Integers) -> tuple[Floats, Floats]:
    """The forward algorithm (eq. 4.7), with every state equally likely before the first frame.

    It gives p(state | frames so far), of shape (frames, states), and p(frame | earlier frames), whose product is the
    likelihood of eq. 5.12.
    """
    frames, states = likelihoods.shape
    alpha, scales = np.empty_like(likelihoods), np.empty(frames, likelihoods.dtype)
    last, carried = np.full(states, 1 / states, likelihoods.dtype), np.empty(states, likelihoods.dtype)
    for t in range(frames):
        _propagate(last, matrices[entering[t]], carried)
        scales[t] = _normalised_product(carried, likelihoods[t], alpha[t])
        last = alpha[t]
    return alpha, scales


@compiled
def forward_backward(likelihoods: Floats, matrices: Floats, entering: Integers) -> Floats:
    """State posteriors, of shape (frames, states) (eq. 4.5–4.7)."""
    frames, states = likelihoods.shape
    posterior, reverse = forward(likelihoods, matrices, entering)[0], np.ascontiguousarray(matrices.transpose(0, 2, 1))
    carried, weighted = np.ones(states, likelihoods.dtype), np.empty(states, likelihoods.dtype)
    for t in range(frames - 1, -1, -1):
        _normalised_product(carried, posterior[t], posterior[t])
        _normalised_product(carried, likelihoods[t], weighted)
        _propagate(weighted, reverse[entering[t]], carried)
    return posterior


@compiled
def _normalised_product(first: Floats, second: Floats, result: Floats) -> np.float32:
    total = np.float32(0)
    for state in range(len(result)):
        total += first[state] * second[state]
    for state in range(len(result)):
        result[state] = first[state] * second[state] / total
    return total


@compiled
def _propagate(weights: Floats, matrix: Floats, result: Floats) -> None:
    """result = weights @ matrix, four rows at a time, which is twice as fast as one."""
    result[:] = 0
    whole = len(weights) // 4 * 4
    for row in range(0, whole, 4):
        w0, w1, w2, w3 = weights[row], weights[row + 1], weights[row + 2], weights[row + 3]
        r0, r1, r2, r3 = matrix[row], matrix[row + 1], matrix[row + 2], matrix[row + 3]
        for state in range(len(result)):
            result[state] += w0 * r0[state] + w1 * r1[state] + w2 * r2[state] + w3 * r3[state]
    for row in range(whole, len(weights)):
        for state in range(len(result)):
            result[state] += weights[row] * matrix[row, state]


@lru_cache(maxsize=6)
def _remembered_evidence(model: FormantModel, audio: Recording, frames: range) -> Evidence:
    """While a pin is dragged, only the chains need to run again."""
    return model.evidence(audio, frames)


def track_with(model: FormantModel, audio: Recording, span: Span, pins: Sequence[Pin] = ()) -> FormantTrack:
    """Posterior medians and bands on the span's 5 ms frames, interpolated from the chains' 10 ms steps."""
    times_s = frame_times_s(audio.frames_in(span, STEP_S))
    if not len(times_s):
        return FormantTrack(times_s, np.empty((0, 3)))
    margin_s = model.memory_s + (2 * PIN_REACH_S if pins else 0)
    inside = audio.frames_in(span.widened(margin_s), HMM_STEP_S)
    frames = range(inside.start, inside.stop + 1)
    steps_s = frame_times_s(frames, HMM_STEP_S)
    evidence = _remembered_evidence(model, audio, frames) if pins else model.evidence(audio, frames)

    def decoded(formant: int, likelihoods: Floats) -> Floats:
        scaled = likelihoods / likelihoods.max(axis=1, keepdims=True) + np.float32(UNLIKELY)
        return forward_backward(scaled.astype(np.float32, copy=False), *model.chain(formant, frames))

    if pins:
        pinned = pinned_likelihoods(evidence.likelihoods, evidence.peakiness, steps_s, pins, decoded)
        evidence = evidence._replace(likelihoods=pinned, peakiness=away_from(pins, steps_s, evidence.peakiness))
    probabilities = np.zeros((len(steps_s), 3, STATE_COUNT), np.float32)
    for formant, states in enumerate(FORMANT_STATES):
        posterior = decoded(formant, evidence.likelihoods[formant])
        probabilities[:, formant, states] = model.calibrated(formant, posterior, evidence)
    hold_to(pins, steps_s, probabilities)
    kept = slice(*np.searchsorted(steps_s, span.widened(1.5 * HMM_STEP_S)))
    steps_s, probabilities = steps_s[kept], probabilities[kept]
    ordered(probabilities)
    low_hz, values_hz, high_hz, gross_p = (interpolated(times_s, steps_s, part) for part in summarise(probabilities))
    voiced = None if evidence.voiced_p is None else np.interp(times_s, steps_s, evidence.voiced_p[kept]) > 0.5
    return FormantTrack(times_s, values_hz, low_hz, high_hz, gross_p, None, voiced, Posteriors(steps_s, probabilities))

"""Train the formant tracker's output model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from phonbench.analysis.formants import front_end
from phonbench.analysis.formants.hmm import track_with
from phonbench.analysis.formants.learned import UNCALIBRATED, LearnedModel
from phonbench.analysis.formants.states import FORMANT_STATES, HMM_STEP_S, hz_to_state, state_to_hz
from phonbench.audio import ArrayRecording
from phonbench.records import Floats
from training.fitting import Example, examples_from, fit, fresh_weights, save
from training.real_speech import Sentence, all_sentences, random_speed
from training.rooms import recorded
from training.speakers import random_speech

WIDTH = 192
TARGET_SD_STATES = 0.6
TEACHER_SPEEDS = (0.86, 0.93, 1.0, 1.06, 1.12)


def rows_of(samples: Floats) -> Floats:
    """Features of a whole recording, from the frame at time 0."""
    return front_end.features(np.pad(samples, front_end.EDGE_FRAMES * front_end.STEP)).astype(np.float16)


def synthetic_example(seed: int) -> Example:
    """Targets are three states, their three weights, and voicing."""
    rng = np.random.default_rng([1, seed])
    speech = random_speech(rng)
    rows = rows_of(recorded(speech.samples, rng))
    times_s = np.arange(len(rows)) * front_end.STEP / front_end.RATE_HZ
    now, gestures = np.minimum((times_s * 1000).astype(int), len(speech.formants_hz) - 1), speech.gestures
    audible = (gestures.oral[now] > 0.3) & (gestures.voicing[now] + 10 * gestures.aspiration[now] > 0.2)
    weight = np.where(audible, 1, 0.3)
    states = hz_to_state(speech.formants_at(times_s))
    return rows, np.column_stack([states, weight, weight, weight, gestures.voicing[now] > 0.15]).astype(np.float32)


def taught_values_hz(sentence: Sentence) -> Floats:
    """Draws from the current model's posteriors for the clean sentence, at several speeds: (draws, frames, 3).

    Hearing it as several speakers averages out the model's whims, and where they disagree the draws spread.
    """
    rng, draws_hz = np.random.default_rng(5), []
    times_s = np.arange(0, sentence.phones[-1].end_s + 0.1, HMM_STEP_S)
    for speed in TEACHER_SPEEDS:
        audio = ArrayRecording(sentence.samples(speed), front_end.RATE_HZ)
        posteriors = track_with(LearnedModel(UNCALIBRATED), audio, audio.span).posteriors
        assert posteriors is not None
        frames = np.minimum(np.round(times_s / speed / HMM_STEP_S).astype(int), len(posteriors.times_s) - 1)
        cumulative = posteriors.probabilities[frames].cumsum(axis=2)
        states = (cumulative < rng.uniform(0.02, 0.98, (4, len(frames), 3, 1))).sum(axis=3)
        draws_hz.append(state_to_hz(states) / speed)
    return np.concatenate(draws_hz)


def real_example(job: tuple[int, Sentence, Floats]) -> Example:
    """The sentence as another speaker in another room, with a draw from what was heard in the clean one."""
    seed, sentence, draws_hz = job
    rng = np.random.default_rng([6, seed])
    speed = random_speed(rng)
    rows = rows_of(recorded(sentence.samples(speed), rng, harshness=0.5))
    frames = np.minimum(np.round(np.arange(len(rows)) * speed).astype(int), draws_hz.shape[1] - 1)
    states = hz_to_state(speed * draws_hz[rng.integers(len(draws_hz), size=len(rows)), frames])
    spoken = np.zeros(len(rows))
    for phone in sentence.phones:
        spoken[(phone.start_s <= frames * HMM_STEP_S) & (frames * HMM_STEP_S < phone.end_s)] = bool(phone.label)
    weight = 0.2 + 0.8 * spoken
    return rows, np.column_stack([states, weight, weight, weight, np.full(len(rows), -1)]).astype(np.float32)


def loss_of(outputs: Any, rows: Any, targets: Any) -> Any:
    known = targets[:, 6] >= 0
    loss = 0.3 * binary_cross_entropy_with_logits(outputs[:, -1].float(), targets[:, 6] * known, known.float())
    for formant, logits in enumerate(front_end.state_logits(outputs, rows)):
        states = FORMANT_STATES[formant]
        true = (targets[:, formant, None] - states.start).clamp(1, states.stop - states.start - 2)
        near = true.round().long() + torch.arange(-1, 2)
        shares = torch.softmax(-0.5 * ((near - true) / TARGET_SD_STATES) ** 2, dim=1)
        surprise = -(torch.log_softmax(logits.float(), dim=1).gather(1, near) * shares).sum(dim=1)
        loss = loss + (surprise * targets[:, 3 + formant]).mean()
    return loss


def _real_examples(sentences: list[Sentence], copies: Mapping[str, int]) -> list[Example]:
    """Of the corpora named in `copies`, labelled by the model as it stands."""
    save(front_end.NETWORK)  # the labelling processes read it from there
    sentences = [sentence for sentence in sentences if sentence.corpus in copies]
    taught = zip(sentences, examples_from(taught_values_hz, sentences), strict=True)
    jobs = [labelled for labelled in taught for _ in range(copies[labelled[0].corpus])]
    return examples_from(real_example, [(seed, *labelled) for seed, labelled in enumerate(jobs)])


def train(speech: Path, packaged: Path) -> None:
    """First on synthesis alone; then, twice, on that and on speech that the stage before has labelled."""
    network, sentences = front_end.NETWORK, all_sentences(speech, packaged)
    synthetic = examples_from(synthetic_example, range(26_000))
    weights = fresh_weights(network, front_end.INPUTS, WIDTH, front_end.OUTPUTS)
    fit(network, weights, [(synthetic, 4096)], loss_of, steps=16_000)
    real = _real_examples(sentences, {"arctic": 8, "crowd": 8})
    fit(network, weights, [(synthetic, 2700), (real, 1400)], loss_of, steps=4500, rate=1.2e-3, seed=1)
    synthetic = examples_from(synthetic_example, range(26_000, 33_000))
    sentences = [sentence for sentence in sentences if not sentence.held_out]
    real = _real_examples(sentences, {"arctic": 6, "crowd": 6, "read": 4, "prompts": 2})
    fit(network, weights, [(synthetic, 2300), (real, 1800)], loss_of, steps=7000, rate=1.2e-3, seed=2)
    save(network)

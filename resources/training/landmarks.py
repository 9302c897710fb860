"""Train the landmark detector."""

from pathlib import Path
from typing import Any

import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.landmarks.front_end import PHONES
from phonbench.dsp.frames import smoothed
from phonbench.formats.phones import phone_class
from phonbench.records import Floats, Interval, Span
from training.aligned import Labels, labels_of
from training.fitting import Example, examples_from, fit, fresh_weights, save
from training.real_speech import Sentence, random_speed, russian_sentences, training_sentences
from training.rooms import not_speech, recorded
from training.speakers import random_speech

WIDTH = 128
KINDS = len(front_end.KINDS)
OUTPUTS = KINDS + len(PHONES)
UNKNOWN = -1
REAL_SHARES = {"arctic": (24, 1000), "crowd": (12, 1000), "russian": (6, 800)}  # altered copies, and frames a step
TARGET_SD_S = {"stop_release": 0.0035, "voice_onset": 0.005, "nasal_release": 0.007, "nasal_closure": 0.008}


def example(samples: Floats, labels: Labels, phones: list[Interval], speed: float = 1.0) -> Example:
    """Targets are a bump of height 1 at each kind's landmarks, and the phone."""
    rows = front_end.features(np.pad(samples, front_end.EDGE_FRAMES * front_end.STEP))
    times_s = np.arange(len(rows)) * front_end.STEP_S * speed
    targets = np.zeros((len(rows), KINDS + 1), np.float16)
    for kind, span in labels.unknown:
        targets[span.holds(times_s), front_end.KINDS.index(kind)] = UNKNOWN
    for landmark in labels.landmarks:
        bump = np.exp(-0.5 * ((times_s - landmark.time_s) / TARGET_SD_S[landmark.kind]) ** 2)
        targets[bump > 0.01, front_end.KINDS.index(landmark.kind)] = bump[bump > 0.01]
    targets[:, -1] = UNKNOWN
    for phone in phones:
        if (label := phone.label or "sil") in PHONES:
            targets[Span(phone.start_s, phone.end_s).holds(times_s), -1] = PHONES.index(label)
    return rows.astype(np.float16), targets


def synthetic_example(seed: int) -> Example:
    rng = np.random.default_rng([3, seed])
    if rng.random() < 0.06:
        return example(not_speech(rng), Labels([], []), [])
    speech = random_speech(rng)
    return example(recorded(speech.samples, rng, harshness=0.5), Labels(speech.landmarks, []), speech.segments)


def _with_fainter_murmurs(
    samples: Floats, phones: list[Interval], labels: Labels, speed: float, rng: np.random.Generator
) -> Floats:
    """A microphone at the lips hears less of the nose than these corpora's did."""
    nasal, edges_s = np.zeros(len(samples)), np.array([m.time_s for m in labels.landmarks if "nasal" in m.kind] or [-1])
    for phone in phones:
        if phone_class(phone.label) == "nasal":
            nearest_s = [(t, edges_s[np.abs(edges_s - t).argmin()]) for t in (phone.start_s, phone.end_s)]
            first, stop = (
                round((edge if abs(edge - t) < 0.035 else t) / speed * front_end.RATE_HZ) for t, edge in nearest_s
            )
            nasal[first:stop] = 1
    return np.asarray(samples * 10 ** (smoothed(nasal, 161) * rng.uniform(-11, 1) / 20))


def real_example(job: tuple[int, Sentence, Labels]) -> Example:
    seed, sentence, labels = job
    rng = np.random.default_rng([4, seed])
    speed = random_speed(rng)
    samples = _with_fainter_murmurs(sentence.samples(speed), sentence.phones, labels, speed, rng)
    samples = recorded(samples, rng, harshness=0.15 if sentence.corpus == "crowd" else 0.5)
    return example(samples, labels, sentence.phones, speed)


def disguised(rows: Floats, rng: np.random.Generator) -> Floats:
    """Colour the spectrum and hide some of it, so that the few real speakers cannot be learnt by heart."""
    bands, rows = front_end.MEL_BANDS, rows.astype(np.float32)
    rows[:, :bands] += np.interp(np.arange(bands), np.linspace(0, bands, 9), rng.normal(0, 0.25, 9))
    first = rng.integers(bands)
    rows[:, first : min(first + rng.integers(10), bands)] = 0
    return rows


def loss_of(outputs: Any, _rows: Any, targets: Any) -> Any:
    outputs, known = outputs.float(), targets[:, :KINDS] != UNKNOWN
    landmarks = binary_cross_entropy_with_logits(outputs[:, :KINDS], targets[:, :KINDS] * known, known.float())
    phones = cross_entropy(outputs[:, KINDS:], targets[:, -1].long(), ignore_index=UNKNOWN, label_smoothing=0.1)
    return 40 * landmarks + 0.7 * phones


def train(speech: Path) -> None:
    sentences = training_sentences(speech) + russian_sentences()
    labelled = list(zip(sentences, examples_from(labels_of, sentences), strict=True))
    sources = [(examples_from(synthetic_example, range(14_000)), 3500)]
    for corpus, (copies, frames) in REAL_SHARES.items():
        jobs = copies * [(sentence, labels) for sentence, labels in labelled if sentence.corpus == corpus]
        sources.append((examples_from(real_example, [(seed, *job) for seed, job in enumerate(jobs)]), frames))
    weights = fresh_weights(front_end.NETWORK, front_end.INPUTS, WIDTH, OUTPUTS)
    weights["output_bias"][:KINDS] = -5  # landmarks are rare
    fit(front_end.NETWORK, weights, sources, loss_of, steps=8000, augment=disguised)
    save(front_end.NETWORK)

"""Train the landmark detector.

An aligner says that a landmark lies somewhere in a window, and synthesis says exactly where. One loss serves both:
the probability that the network fires once in each window and nowhere else.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn.functional import cross_entropy, softplus

from phonbench.analysis.landmarks import front_end
from phonbench.formats.phones import is_open, phone_class
from phonbench.records import Floats, Interval, LandmarkKind
from training.fitting import Example
from training.real_speech import Sentence, random_speed
from training.rooms import not_speech, recorded
from training.speakers import random_speech

WIDTH = 128
PHONES = "sil p t k b d g ch jh m n ng f v th dh s z sh zh hh w y r l er iy ih ey eh ae aa ao ow uh uw ah ay aw oy".split()  # noqa: SIM905
KINDS = len(front_end.KINDS)
OUTPUTS = KINDS + len(PHONES)
NO_PHONE = -1


class Window(NamedTuple):
    kind: LandmarkKind
    start_s: float
    end_s: float
    edge_sd_s: float  # how softly the window ends
    absent_p: float  # how likely the label is if there is no landmark after all


def example(samples: Floats, windows: list[Window], phones: list[Interval], speed: float = 1.0) -> Example:
    """Targets are each kind's window weights, each kind's `absent_p`, and the phone."""
    rows = front_end.features(np.pad(samples, front_end.EDGE_FRAMES * front_end.STEP))
    times_s = np.arange(len(rows)) * front_end.STEP_S * speed
    targets = np.zeros((len(rows), 2 * KINDS + 1), np.float16)
    for window in windows:
        column = front_end.KINDS.index(window.kind)
        outside = np.maximum(np.maximum(window.start_s - times_s, times_s - window.end_s), 0) / window.edge_sd_s
        near = outside < 2.5
        targets[near, column], targets[near, KINDS + column] = np.exp(-0.5 * outside[near] ** 2), window.absent_p
    targets[:, -1] = NO_PHONE
    for phone in phones:
        if (label := phone.label or "sil") in PHONES:
            targets[(phone.start_s <= times_s) & (times_s < phone.end_s), -1] = PHONES.index(label)
    return rows.astype(np.float16), targets


def synthetic_example(seed: int) -> Example:
    rng = np.random.default_rng([3, seed])
    if rng.random() < 0.06:
        return example(not_speech(rng), [], [])
    speech = random_speech(rng)
    windows = [Window(mark.kind, mark.time_s, mark.time_s, 0.002, 1e-3) for mark in speech.landmarks]
    return example(recorded(speech.samples, rng, harshness=0.5), windows, speech.segments)


def aligned_windows(phones: list[Interval], doubt: float) -> list[Window]:
    """Where an aligner's phones imply landmarks. `doubt` is how often a plain case is not what the label says."""
    windows, labels = [], ["", *(phone.label for phone in phones), ""]
    for phone, before, after in zip(phones, labels, labels[2:], strict=False):
        start_s, end_s = phone.start_s, phone.end_s
        if phone_class(phone.label) == "nasal":
            windows += [Window("nasal_closure", start_s, start_s, 0.014, doubt)] * is_open(before)
            windows += [Window("nasal_release", end_s, end_s, 0.012, doubt)] * is_open(after)
        elif phone_class(phone.label) == "stop" or phone.label in ("ch", "jh", "dh"):
            may_flap = phone.label in ("t", "d") and (is_open(before) or before == "n") and end_s - start_s < 0.065
            absent_p = 1.0 if may_flap or phone.label == "dh" else doubt if is_open(after) else 0.5
            windows.append(Window("stop_release", start_s + 0.015, end_s, 0.008, absent_p))
            windows += [Window("voice_onset", end_s - 0.005, end_s + 0.005, 0.014, absent_p)] * is_open(after)
    return windows


def real_example(job: tuple[int, Sentence]) -> Example:
    seed, sentence = job
    rng = np.random.default_rng([4, seed])
    speed, learner = random_speed(rng), sentence.path.parents[1].name == "crowd"
    samples = recorded(sentence.samples(speed), rng, harshness=0.15 if learner else 0.5)
    return example(samples, aligned_windows(sentence.phones, 0.05 if learner else 0.01), sentence.phones, speed)


def masked(rows: Floats, rng: np.random.Generator) -> Floats:
    """Hide some mel bands, so that no one band of the few real speakers is relied on."""
    rows, first = rows.copy(), rng.integers(front_end.MEL_BANDS)
    rows[:, first : min(first + rng.integers(8), front_end.MEL_BANDS)] = 0
    return rows


def loss_of(outputs: Any, _rows: Any, targets: Any) -> Any:
    scores, weights, absent_p = (part.T.flatten() for part in (outputs[:, :KINDS].float(), *targets[:, :-1].chunk(2, 1)))
    inside = weights > 0
    window = (torch.cumsum(inside & ~torch.cat([inside.new_zeros(1), inside[:-1]]), 0) - 1)[inside]
    empty = torch.zeros(int(window.max()) + 1)
    odds = empty.index_add(0, window, weights[inside] * scores[inside].clamp(max=30).exp())
    absent = empty.scatter_reduce(0, window, absent_p[inside], "amax")
    # With one landmark taken as given, a network that fires nowhere must still be pushed towards each window.
    push = 0.1 * (1 - absent) * torch.log(odds / (1 + odds) + 1e-9)
    surprise = softplus(scores).sum() - torch.log(odds + absent).sum() - push.sum()
    phones = cross_entropy(outputs[:, KINDS:].float(), targets[:, -1].long(), ignore_index=NO_PHONE, label_smoothing=0.1)
    return 30 * surprise / len(outputs) + 0.5 * phones

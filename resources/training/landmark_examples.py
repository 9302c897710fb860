"""What the landmark model learns from: synthetic and real speech, each with its landmarks, places and phones."""

import numpy as np

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.landmarks.front_end import CELLS, KINDS, PHONES, PLACED_KINDS
from phonbench.dsp.frames import smoothed
from phonbench.formats.phones import PLACES, phone_class, place_of
from phonbench.records import Floats, Interval, Span, Token
from training.aligned import Labels
from training.fitting import Example
from training.real_speech import Sentence, random_speed
from training.rooms import not_speech, recorded
from training.speakers import random_speech

UNKNOWN = -1
TARGET_SD_S = {"stop_release": 0.0035, "voice_onset": 0.005, "nasal_release": 0.007, "nasal_closure": 0.008}
PLACE_REACH_S = 0.022
PLACED = {*"ptkbdgmn", "ng"}


def tokens_of(phones: list[Interval], labels: Labels) -> list[Token]:
    """Each landmark, even one whose exact time is unknown, with the consonant that it belongs to."""
    marks = [(mark.kind, mark.time_s) for mark in labels.landmarks]
    marks += [(kind, span.end_s - 0.03 if kind == "stop_release" else sum(span) / 2) for kind, span in labels.unknown]
    tokens = []
    for phone in (phone for phone in phones if phone.label in PLACED):
        spans = {"stop_release": Span(phone.start_s + 0.005, phone.end_s + 0.012)}
        if phone_class(phone.label) == "nasal":
            edges_s = {"nasal_closure": phone.start_s, "nasal_release": phone.end_s}
            spans = {kind: Span(edge_s, edge_s).widened(0.035) for kind, edge_s in edges_s.items()}
        tokens += [
            Token("", kind, time_s, consonant=phone.label)
            for kind, time_s in marks
            if kind != "voice_onset" and kind in spans and spans[kind].start_s <= time_s < spans[kind].end_s
        ]
    return tokens


def example(samples: Floats, labels: Labels, phones: list[Interval], speed: float = 1.0) -> Example:
    """Targets are a bump of height 1 at each kind's landmarks, the place near each of them, and the phone."""
    rows = front_end.paired(front_end.features(np.pad(samples, front_end.EDGE_FRAMES * front_end.STEP)))
    times_s = np.arange(len(rows) * CELLS) * front_end.STEP_S * speed
    bumps, row_times_s = np.zeros((len(times_s), len(KINDS))), times_s.reshape(-1, CELLS).mean(axis=1)
    for kind, span in labels.unknown:
        bumps[span.holds(times_s), KINDS.index(kind)] = UNKNOWN
    for landmark in labels.landmarks:
        bump = np.exp(-0.5 * ((times_s - landmark.time_s) / TARGET_SD_S[landmark.kind]) ** 2)
        bumps[bump > 0.01, KINDS.index(landmark.kind)] = bump[bump > 0.01]
    classes = np.full((len(rows), len(PLACED_KINDS) + 1), UNKNOWN)
    for token in tokens_of(phones, labels):
        near = np.abs(row_times_s - (token.time_s or 0)) < PLACE_REACH_S
        classes[near, PLACED_KINDS.index(token.kind)] = PLACES.index(place_of(token.consonant))
    for phone in phones:
        if (label := phone.label or "sil") in PHONES:
            classes[Span(phone.start_s, phone.end_s).holds(row_times_s), -1] = PHONES.index(label)
    return rows.astype(np.float16), np.hstack([bumps.reshape(len(rows), -1), classes], dtype=np.float16)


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
    samples = recorded(samples, rng, harshness=0.15 if sentence.corpus in ("crowd", "stamps") else 0.5)
    return example(samples, labels, sentence.phones, speed)


def clean_example(job: tuple[int, Sentence, Labels]) -> Example:
    """Close to the recording as it was made, as most of the speech that phoneticians measure is."""
    seed, sentence, labels = job
    rng = np.random.default_rng([5, seed])
    speed = random_speed(rng) ** 0.6
    samples = _with_fainter_murmurs(sentence.samples(speed), sentence.phones, labels, speed, rng)
    samples += samples.std() * 10 ** rng.uniform(-3.5, -2.2) * rng.standard_normal(len(samples), np.float32)
    return example(samples.astype(np.float32), labels, sentence.phones, speed)

"""Align speech with its text, by the landmark model's phone scores."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from G722 import G722  # type: ignore[import-not-found]
from scipy.special import softmax

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.landmarks.front_end import PHONES, RATE_HZ
from phonbench.analysis.landmarks.learned import Detector
from phonbench.audio import ArrayRecording
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Integers
from training.fitting import examples_from
from training.pronouncing import pronounced
from training.transcripts import Transcript

LONGEST_S, SHORTEST_PHONE_FRAMES, KEPT_SILENCE = 14.0, 6, RATE_HZ // 8
WORST_MISFIT = 1.5  # nats a frame by which the text may trail the likeliest phones
# Another language's phone is often heard as a neighbour of the one that stands for it.
KINDRED = ["p t k b d g", "m n ng", "f v th dh hh", "s z sh zh ch jh", "w l r uw ow uh er", "y iy ih ey"]
KINDRED += ["er iy ih ey eh ae aa ao ow uh uw ah ay aw oy"]
_HEARD_AS = np.array(
    [[1 if a == b else 0.25 * any({a, b} <= set(kin.split()) for kin in KINDRED) for a in PHONES] for b in PHONES]
)


def _samples(path: Path) -> Floats:
    if path.suffix == ".g722":
        return np.asarray(G722(RATE_HZ, 64000).decode(path.read_bytes()), np.float32) / 2**15
    samples, rate_hz = soundfile.read(path, dtype="float32", always_2d=True)
    return np.asarray(soxr.resample(samples[:, 0], rate_hz, RATE_HZ))


@compiled
def _best_path(log_p: Floats, phones: Integers) -> Integers:
    """Each frame's state, in a chain of one phone a state whose silences may be skipped."""
    scores, steps = np.full(len(phones), -1e9), np.zeros((len(log_p), len(phones)), np.int8)
    scores[:2] = 0
    for frame in range(len(log_p)):
        for state in range(len(phones) - 1, -1, -1):
            if state and scores[state - 1] > scores[state]:
                scores[state], steps[frame, state] = scores[state - 1], 1
            if state > 1 and phones[state - 1] == 0 and scores[state - 2] > scores[state]:
                scores[state], steps[frame, state] = scores[state - 2], 2
            scores[state] += log_p[frame, phones[state]]
    path, state = np.empty(len(log_p), np.int64), len(phones) - 2 + int(scores[-2:].argmax())
    for frame in range(len(log_p) - 1, -1, -1):
        path[frame] = state
        state -= steps[frame, state]
    return path


def _align(job: tuple[Transcript, Path]) -> bool:
    """Write the sound and its phones, unless the text does not fit the sound."""
    line, target = job
    samples, words = _samples(line.path), pronounced(line.text, line.language)
    labels = ["sil", *(phone for word in words for phone in (*word, "sil"))]
    owners = np.repeat(np.arange(len(labels)), [1 if label == "sil" else SHORTEST_PHONE_FRAMES for label in labels])
    if not (words and len(owners) * front_end.STEP < len(samples) < LONGEST_S * RATE_HZ):
        return False
    audio = ArrayRecording(samples, RATE_HZ)
    scores = Detector(audio, audio.span).phone_scores
    log_p, phones = np.log(softmax(scores, axis=1) @ _HEARD_AS), np.array([PHONES.index(label) for label in labels])
    path = owners[_best_path(log_p, phones[owners])]
    misfit = log_p.max(axis=1) - log_p[np.arange(len(path)), phones[path]]
    spoken = np.flatnonzero(phones[path]) * front_end.STEP
    if misfit.sum() > WORST_MISFIT * len(spoken):
        return False
    first, stop = max(spoken[0] - KEPT_SILENCE, 0), min(spoken[-1] + KEPT_SILENCE, len(samples))
    changes = np.flatnonzero(np.diff(path, prepend=-1))
    edges = ((np.append(changes, len(path)) - 0.5) * front_end.STEP).astype(int).clip(first, stop) - first
    target.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(target, 0.9 * samples[first:stop] / np.abs(samples).max(), RATE_HZ)
    rows = zip(edges, edges[1:], path[changes], strict=False)
    target.with_suffix(".phn").write_text("".join(f"{start} {end} {labels[owner]}\n" for start, end, owner in rows))
    return True


def align(lines: list[Transcript], folder: Path) -> None:
    for speaker in sorted({line.speaker for line in lines}):
        own = [line for line in lines if line.speaker == speaker]
        kept = examples_from(_align, [(line, folder / speaker / f"{number:04}.wav") for number, line in enumerate(own)])
        print(f"{speaker}: kept {sum(kept)} of {len(kept)}", flush=True)

"""The landmark detector's thresholds: those with the best F-score on speech that it was not trained on.

That is new synthetic speakers and the held-out real ones, each once as it is and once in a worse room than in
training, since users bring both studio and field recordings.
"""

from pathlib import Path

import numpy as np

from phonbench.analysis.landmarks.front_end import KINDS, RATE_HZ
from phonbench.analysis.landmarks.learned import Detector
from phonbench.audio import ArrayRecording
from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, match_events
from training.aligned import Labels, labels_of
from training.real_speech import all_sentences
from training.rooms import recorded
from training.speakers import random_speech

CANDIDATES = np.arange(2, 15) / 20


def print_thresholds(speech: Path, packaged: Path) -> None:
    rng = np.random.default_rng(9)
    cases = [(made.samples, Labels(made.landmarks, [])) for made in (random_speech(rng) for _ in range(500))]
    cases += [(s.samples(), labels_of(s)) for s in all_sentences(speech, packaged) if s.held_out]
    hits, totals = np.zeros((2, len(KINDS), len(CANDIDATES)))
    cases += [(recorded(samples, rng, harshness=1.5), labels) for samples, labels in cases]
    for samples, labels in cases:
        audio = ArrayRecording(samples, RATE_HZ)
        found = Detector(audio, audio.span).search(dict.fromkeys(KINDS, CANDIDATES[0]))
        for row, kind in enumerate(KINDS):
            true_s = np.array([mark.time_s for mark in labels.landmarks if mark.kind == kind])
            times_s, chances = np.reshape([(m.time_s, m.confidence) for m in found if m.kind == kind], (-1, 2)).T
            hit = match_events(times_s, true_s, LANDMARK_TOLERANCE_S) >= 0
            unknown = np.any(
                [0 * hit, *(span.holds(times_s) for which, span in labels.unknown if which == kind)], axis=0
            )
            kept = chances > CANDIDATES[:, None]
            hits[row] += (kept & hit).sum(axis=1)
            totals[row] += (kept & (hit | ~unknown)).sum(axis=1) + len(true_s)
    print("F-scores:", dict(zip(KINDS, (200 * hits / totals).max(axis=1).round(1).tolist(), strict=True)))
    print("FOUND_ABOVE_P =", dict(zip(KINDS, CANDIDATES[(hits / totals).argmax(axis=1)].tolist(), strict=True)))

"""Releases as abrupt rises in the energy above 1 kHz: out of a closure for a stop, out of a murmur for a nasal."""

import numpy as np

from phonbench.analysis.landmarks.levels import band_levels, mean_db
from phonbench.analysis.network import sigmoid
from phonbench.audio import Recording
from phonbench.dsp.frames import running_max
from phonbench.records import Landmark, LandmarkKind, Span

STOP_RISE_DB, NASAL_RISE_DB = 15.0, 8.0
CLOSURE_BELOW_DB, MURMUR_ABOVE_DB = -30.0, -28.0  # of the low band, relative to the loudest sound nearby
MURMUR_TILT_DB, VOWEL_ABOVE_DB = 13.0, -34.0  # of the band above 1 kHz
APART_MS = 40


def find_landmarks(audio: Recording, span: Span) -> list[Landmark]:
    times_s, low, high = band_levels(audio, span)
    low_before_db, low_after_db = mean_db(low, -30, -3), mean_db(low, 3, 30)
    high_before_db, high_after_db = mean_db(high, -30, -3), mean_db(high, 3, 30)
    burst_db, step_db = mean_db(high, 1, 5) - mean_db(high, -16, -1), mean_db(high, 0, 12) - mean_db(high, -12, 0)
    sonorant = np.minimum(low_before_db, low_after_db) > MURMUR_ABOVE_DB
    sonorant &= (np.maximum(high_before_db, high_after_db) > VOWEL_ABOVE_DB) & audio.span.widened(-0.03).holds(times_s)
    rules: dict[LandmarkKind, tuple[np.ndarray, np.ndarray]] = {
        "stop_release": (burst_db - STOP_RISE_DB, (low_before_db < CLOSURE_BELOW_DB) & (high_after_db > -45)),
        "nasal_release": (step_db - NASAL_RISE_DB, sonorant & (low_before_db - high_before_db > MURMUR_TILT_DB)),
        "nasal_closure": (-step_db - NASAL_RISE_DB / 2, sonorant & (low_after_db - high_after_db > MURMUR_TILT_DB)),
    }
    landmarks = []
    for kind, (excess_db, possible) in rules.items():
        excess_db = np.where(possible, excess_db, -np.inf)
        found = (excess_db > 0) & (excess_db == running_max(excess_db, APART_MS)) & span.holds(times_s)
        confidences = sigmoid(excess_db[found] / 5).tolist()
        landmarks += [Landmark(t, kind, p) for t, p in zip(times_s[found].tolist(), confidences, strict=True)]
    return sorted(landmarks, key=lambda landmark: landmark.time_s)

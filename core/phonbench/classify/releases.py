"""What the classifiers of Hasegawa-Johnson 1996, chapter 5, all take from a token."""

import math
from collections.abc import Sequence

import numpy as np

from phonbench.analysis.formants.convexity import Spectra, spectra_from
from phonbench.analysis.formants.states import HMM_STEP_S
from phonbench.analysis.measures.located import Located
from phonbench.analysis.spectra import time_averaged_spectrum
from phonbench.records import Floats

INTO_VOWEL_S, VOWEL_WINDOWS = 0.03, 20
LONG_LAG_S = 0.035


def direction(token: Located) -> int:
    """Before a nasal closure, time is counted backward into the vowel."""
    return -1 if token.kind == "nasal_closure" else 1


def formants_hz(token: Located, offsets_ms: Floats) -> Floats:
    """Of shape (offsets, 3)."""
    track = token.around.formants
    return track.at(token.landmark_s + direction(token) * offsets_ms / 1000, track.values_hz)


def spectra_after(token: Located, count: int) -> Spectra:
    """Every 10 ms from the landmark into the vowel."""
    first_s = token.landmark_s + min(direction(token), 0) * (count - 1) * HMM_STEP_S
    return Spectra(*(part[:: direction(token)] for part in spectra_from(token.around.audio, first_s, count)))


def vowel_level_db(token: Located) -> float:
    """The top of the vowel's spectrum. Levels are taken from it, so that the recording's gain does not matter."""
    start_s = token.voice_onset.time_s if token.voice_onset else token.landmark_s
    time_s = start_s + direction(token) * INTO_VOWEL_S
    return float(time_averaged_spectrum(token.around.audio, time_s, windows=VOWEL_WINDOWS).levels_db.max())


def manner(token: Located) -> str:
    """The thesis knows whether a stop is voiced. Here its label is hidden, so the measured voice onset time says."""
    if token.kind != "stop_release":
        return ""
    lag_s = token.voice_onset.time_s - token.landmark_s if token.voice_onset else math.inf
    return "long lag" if lag_s > LONG_LAG_S else "short lag"


def stacked(rows: Sequence[Floats]) -> Floats:
    """Rows of different lengths, padded with NaN."""
    table = np.full((len(rows), max(map(len, rows))), np.nan)
    for index, row in enumerate(rows):
        table[index, : len(row)] = row
    return table

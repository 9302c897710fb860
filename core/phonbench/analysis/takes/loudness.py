"""Levels in dB re full scale, and where in a take the speech lies."""

from typing import NamedTuple

import numpy as np

from phonbench.dsp.frames import framed
from phonbench.records import Floats, Span

FRAME_S = 0.02
DIGITAL_SILENCE_DB = -130.0
FAINTEST_SPEECH_DB = -58.0
ABOVE_FLOOR_DB, SPEECH_RANGE_DB = 12.0, 35.0
FLOOR_FRAMES = 5
SHORTEST_SOUND_FRAMES = 6  # a key's click is shorter


class Loudness(NamedTuple):
    floor_db: float  # of the quietest tenth of a second
    loudest_db: float
    speech: Span | None  # from the start of the first sound to the end of the last


def frame_levels_db(samples: Floats, rate_hz: int) -> Floats:
    """Each whole frame's level. Its mean is left out, and with it any offset and most rumble."""
    length = round(FRAME_S * rate_hz)
    if len(samples) < length:
        return np.empty(0)
    power = framed(samples, length, length).var(axis=1, dtype=float)
    return np.asarray(10 * np.log10(np.maximum(power, 10 ** (DIGITAL_SILENCE_DB / 10))))


def loudness_of(levels_db: Floats) -> Loudness:
    """From the levels of a take's frames, whole or so far."""
    if len(levels_db) < SHORTEST_SOUND_FRAMES:
        return Loudness(DIGITAL_SILENCE_DB, float(levels_db.max(initial=DIGITAL_SILENCE_DB)), None)
    floor_db = float(np.median(framed(levels_db, FLOOR_FRAMES, 1), axis=1).min())
    sustained_db = framed(levels_db, SHORTEST_SOUND_FRAMES, 1).min(axis=1)
    threshold_db = max(floor_db + ABOVE_FLOOR_DB, sustained_db.max() - SPEECH_RANGE_DB, FAINTEST_SPEECH_DB)
    starts = np.flatnonzero(sustained_db > threshold_db)
    if not len(starts):
        return Loudness(floor_db, float(levels_db.max()), None)
    first, stop = int(starts[0]), int(starts[-1]) + SHORTEST_SOUND_FRAMES
    return Loudness(floor_db, float(levels_db[first:stop].max()), Span(first * FRAME_S, stop * FRAME_S))

"""What is wrong with a take, and where its nasal landmark and pulses are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from phonbench.analysis.landmarks.learned import Detector
from phonbench.analysis.takes.loudness import FRAME_S, Loudness, frame_levels_db, loudness_of
from phonbench.audio import Recording
from phonbench.dsp.frames import decibels
from phonbench.records import FULL_SCALE, Flags, Floats, Integers, Landmark, LandmarkKind, Span

Fault = Literal["interrupted", "no speech", "clipped", "dropout", "cut off", "no nasal", "too quiet", "noisy"]
ADVICE: dict[Fault, str] = {
    "interrupted": "The recording was interrupted.",
    "no speech": "Nothing was heard. Is this the right input, and is it turned up?",
    "clipped": "Too loud: the peaks are clipped. Turn the input down, or move back.",
    "dropout": "The input lost some samples.",
    "cut off": "The speech runs off an end of the take. Wait for the green light.",
    "no nasal": "No nasal was found. Hum it a little longer.",
    "too quiet": "Quiet. Turn the input up, or move closer.",
    "noisy": "Noisy. Move closer, or quieten the room.",
}
# These belong to the room and the microphone, so asking for the prompt again would not mend them.
TOLERATED: frozenset[Fault] = frozenset({"too quiet", "noisy"})

QUIET_DB, CLEAR_OF_NOISE_DB = -40.0, 25.0
FLAT_WITHIN, FLAT_PEAKS = 1e-4, 5
DROPOUT_S, BESIDE_DROPOUT_S, STILL_SPEECH_DB = 0.002, 0.008, 25.0
AROUND_SPEECH_S = 0.06
# Low, since a good take that is refused costs the speaker more than a bad one that is doubted later.
NASAL_ABOVE_P = 0.05


@dataclass(frozen=True)
class Check:
    faults: tuple[Fault, ...]
    loudness: Loudness
    landmark: Landmark | None
    pulses_s: Floats


def check_take(audio: Recording, kinds: Sequence[LandmarkKind], *, trimmed: bool = False) -> Check:
    """The landmark is the surest of those `kinds`. A `trimmed` recording need have no silence around its speech."""
    samples = audio.read(0, audio.length)
    loudness = loudness_of(frame_levels_db(samples, audio.rate_hz))
    if (speech := audio.span if trimmed else loudness.speech) is None:
        return Check(("no speech",), loudness, None, np.empty(0))
    detector = Detector(audio, searched := speech.widened(AROUND_SPEECH_S))
    found = [mark for kind in kinds if (mark := detector.locate(kind, searched)) and mark.confidence > NASAL_ABOVE_P]
    landmark = max(found, key=lambda mark: mark.confidence, default=None)
    present: dict[Fault, bool] = {
        "clipped": is_clipped(samples),
        "dropout": has_dropout(samples, audio.rate_hz, loudness.loudest_db),
        "cut off": not trimmed and min(speech.start_s, audio.duration_s - speech.end_s) < FRAME_S,
        "no nasal": landmark is None,
        "too quiet": loudness.loudest_db < QUIET_DB,
        "noisy": not trimmed and loudness.loudest_db - _noise_db(audio, speech) < CLEAR_OF_NOISE_DB,
    }
    return Check(tuple(fault for fault, there in present.items() if there), loudness, landmark, detector.pulses_s)


def _noise_db(audio: Recording, speech: Span) -> float:
    """The usual level on the quieter side of the speech."""
    sides = [Span(0, speech.start_s), Span(speech.end_s, audio.duration_s)]
    levels_db = [frame_levels_db(audio.excerpt(side), audio.rate_hz) for side in sides]
    return min((float(np.median(side_db)) for side_db in levels_db if len(side_db)), default=-np.inf)


def _runs(flags: Flags) -> Integers:
    """The start and stop of each run of true values: shape (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)


def is_clipped(samples: Floats) -> bool:
    """At full scale, or below it where the gain was turned down after a stage that clipped."""
    if np.count_nonzero(np.abs(samples) >= FULL_SCALE) > 1:
        return True
    for side in (samples, -samples):
        tops = _runs(side >= side.max() * (1 - FLAT_WITHIN))
        if side.max() > 0.02 and np.count_nonzero(np.diff(tops) > 1) >= FLAT_PEAKS:
            return True
    return False


def has_dropout(samples: Floats, rate_hz: int, loudest_db: float) -> bool:
    """A stretch of zeros with speech right up to both its ends."""
    gaps, beside = _runs(samples == 0), round(BESIDE_DROPOUT_S * rate_hz)
    for start, stop in gaps[np.diff(gaps).ravel() >= DROPOUT_S * rate_hz]:
        if start >= beside and stop + beside <= len(samples):
            power = min(samples[start - beside : start].var(), samples[stop : stop + beside].var())
            if decibels(np.array(power, float)) > loudest_db - STILL_SPEECH_DB:
                return True
    return False

"""Whether a room is quiet enough, and whether an input passes the whole of the speech."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonbench.analysis.takes.faults import ADVICE, Fault
from phonbench.analysis.takes.loudness import frame_levels_db, loudness_of
from phonbench.audio import Recording
from phonbench.dsp.frames import decibels, framed, power_spectra
from phonbench.records import Floats

NOISY_ROOM_DB = -50.0
GATED_BELOW_DB = -100.0  # less than the rounding noise of a 16-bit converter
BAND_HZ, BINS_A_BAND, EDGE_BANDS = 250, 8, 3
LOWEST_EDGE_HZ, HIGHEST_EDGE_HZ, NEEDED_HZ = 2500, 9000, 7000
NOISE_CLIFF_DB, SPEECH_CLIFF_DB = 20.0, 40.0  # no room, and no vocal tract, falls so far in three bands for good
HOLD_FRAMES, STEADY_DB, GATE_DROP_DB, UNDER_SPEECH_DB = 4, 4.0, 15.0, 22.0
INPUT_FAULTS: tuple[Fault, ...] = ("clipped", "dropout", "too quiet", "noisy")
GATED = (
    "This input has a noise gate or noise suppression, which can swallow a nasal's murmur. "
    "Switch it off in the system's sound settings, or use a wired microphone."
)


class Verdict(NamedTuple):
    summary: str = ""
    warnings: tuple[str, ...] = ()


def check_room(audio: Recording) -> Verdict:
    """From a recording in which nobody speaks."""
    level_db = float(np.median(frame_levels_db(audio.read(0, audio.length), audio.rate_hz)))
    if level_db < GATED_BELOW_DB:
        return Verdict("The input is dead silent.", ("It is muted, or it has a noise gate: no room is this quiet.",))
    summary = f"The room's noise is at {level_db:.0f} dB re full scale.".replace("-", "−")
    if level_db > NOISY_ROOM_DB:
        return Verdict(summary, ("That is loud. Switch off fans, or turn the input down and move closer.",))
    return Verdict(f"{summary} That is quiet enough.")


def check_input(takes: Sequence[Recording], faults: Sequence[Fault] = ()) -> Verdict:
    """From a few takes with silence around their speech, and all the faults that were found in them."""
    warnings = [ADVICE[fault] for fault in INPUT_FAULTS if 2 * faults.count(fault) >= len(takes)]
    edge_hz = min([takes[0].rate_hz / 2, *filter(None, [band_edge_hz(takes)])])
    if edge_hz < NEEDED_HZ or edge_hz < takes[0].rate_hz / 2 > HIGHEST_EDGE_HZ:
        warnings.append(
            f"This input passes nothing above about {edge_hz / 1000:.0f} kHz, like a Bluetooth headset or a telephone. "
            "A wired microphone will give a better model."
        )
    if 2 * sum(map(is_gated, takes)) >= len(takes):
        warnings.append(GATED)
    return Verdict("" if warnings else "The level is good, with the full band and no noise gate.", tuple(warnings))


def band_edge_hz(takes: Sequence[Recording]) -> float | None:
    """Where the spectrum of the pauses, or else of the speech, falls off a cliff and stays down."""
    length = BINS_A_BAND * round(takes[0].rate_hz / BAND_HZ)
    frames = np.concatenate([framed(take.read(0, max(take.length, length)), length, length // 2) for take in takes])
    power = power_spectra(frames, np.blackman(length) ** 2, length).astype(float)
    bands = power[:, : power.shape[1] // BINS_A_BAND * BINS_A_BAND].reshape(len(frames), -1, BINS_A_BAND).mean(axis=2)
    pauses = bands[np.argsort(bands.sum(axis=1))[: len(bands) // 4 + 1]]
    return _cliff_hz(decibels(pauses.mean(axis=0)), NOISE_CLIFF_DB) or _cliff_hz(
        decibels(bands.mean(axis=0)), SPEECH_CLIFF_DB
    )


def _cliff_hz(levels_db: Floats, height_db: float) -> float | None:
    highest_beyond_db = np.maximum.accumulate(levels_db[::-1])[::-1]
    drops_db = (levels_db[:-EDGE_BANDS] - highest_beyond_db[EDGE_BANDS:])[: HIGHEST_EDGE_HZ // BAND_HZ]
    drops_db[: LOWEST_EDGE_HZ // BAND_HZ] = 0
    return float(drops_db.argmax() + 2) * BAND_HZ if drops_db.max() >= height_db else None


def is_gated(take: Recording) -> bool:
    """The pauses are dead silent, or steady noise outlasts the speech and is then switched off."""
    levels_db = frame_levels_db(take.read(0, take.length), take.rate_hz)
    loudness = loudness_of(levels_db)
    if loudness.speech is None or len(levels_db) <= 2 * HOLD_FRAMES + 2:
        return False
    stretches_db = framed(levels_db, 2 * HOLD_FRAMES + 2, 1)
    held_db, after_db = stretches_db[:, :HOLD_FRAMES], stretches_db[:, -HOLD_FRAMES:]
    steady = (np.ptp(held_db, axis=1) < STEADY_DB) & (held_db.max(axis=1) < loudness.loudest_db - UNDER_SPEECH_DB)
    shut = held_db.min(axis=1) - after_db.max(axis=1) > GATE_DROP_DB
    return loudness.floor_db < GATED_BELOW_DB or bool((steady & shut).any())

"""A network that has heard many speakers' nasals, and the spectra that it listens to.

Time runs from the murmur into the vowel, so a closure is heard backward. The network hears further into the murmur,
where the nasal's other end may be, because an n can round toward a following w long before its release.
"""

from typing import NamedTuple

import numpy as np

from phonbench.analysis.network import Network
from phonbench.audio import Recording
from phonbench.dsp.frames import TINY_POWER, framed, hann, power_spectra, pre_emphasised
from phonbench.formats.phones import PLACES
from phonbench.records import Floats

RATE_HZ, WINDOW, FFT_SIZE, STEP_MS = 16000, 320, 400, 10
MEL_BANDS, KNEE_HZ, LOWEST_HZ, HIGHEST_HZ = 48, 1200, 80, 7000
FLOOR = 1e-7
INPUTS, TRAITS = MEL_BANDS + 2, 32
CENTRE_MS = -40  # of what the network hears, from the landmark
NEAR_MS = (-40, 20)
# The outputs are a score for each place, and then traits in which a few tokens of one speaker show that speaker's way.
NETWORK = Network("nasals", dilations=(1, 2, 4, 6))


class Heard(NamedTuple):
    scores: Floats  # log odds of PLACES, for any speaker
    traits: Floats
    near: Floats  # log mel spectra close to the landmark, of shape (frames, bands)


def power_around(audio: Recording, time_s: float, offsets_ms: range, *, closure: bool) -> Floats:
    """Power spectra at these distances toward the vowel, of shape (frames, bins)."""
    per_ms = RATE_HZ // 1000
    first = round(time_s * RATE_HZ) + per_ms * (-offsets_ms[-1] if closure else offsets_ms[0]) - WINDOW // 2
    samples = audio.read(first - 1, per_ms * (offsets_ms[-1] - offsets_ms[0]) + WINDOW + 1, RATE_HZ)
    frames = framed(pre_emphasised(samples, 0.9)[1:], WINDOW, per_ms * offsets_ms.step)
    return power_spectra(frames[::-1] if closure else frames, hann(WINDOW), FFT_SIZE)


def mel_filters(warp: float = 1.0) -> Floats:
    """Of shape (bins, bands). Training warps the frequencies to make new speakers."""
    mels = np.log1p(warp * np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ) / KNEE_HZ)
    centres, spacing = np.linspace(
        np.log1p(LOWEST_HZ / KNEE_HZ), np.log1p(HIGHEST_HZ / KNEE_HZ), MEL_BANDS, retstep=True
    )
    filters = np.maximum(1 - np.abs(mels[:, None] - centres) / spacing, 0)
    return np.asarray(filters / np.maximum(filters.sum(axis=0), 1e-3), np.float32)


def features(mel: Floats, closure: Floats) -> Floats:
    """From (tokens, frames, bands) and 1 for each closure, to (tokens, frames, INPUTS). Gain changes nothing."""
    loudest = mel.sum(axis=2, keepdims=True).max(axis=1, keepdims=True) + TINY_POWER
    levels = np.log10(mel / loudest + np.float32(FLOOR))
    level = levels.mean(axis=2, keepdims=True)
    side = np.broadcast_to(2 * closure[:, None, None] - 1, level.shape)
    return np.concatenate([levels - level, level + 3.5, side], axis=2, dtype=np.float32)


def mel_levels(power: Floats, *, closure: bool) -> Floats:
    """One token's `features`, from its power spectra."""
    return np.asarray(features((power @ _MEL)[None], np.array([float(closure)]))[0])


def listen(audio: Recording, time_s: float, *, closure: bool) -> Heard:
    """The mean of three hearings a frame apart, since no landmark is sure to 10 ms."""
    reach_ms = (NETWORK.context_frames + 1) * STEP_MS
    offsets_ms = range(CENTRE_MS - reach_ms, CENTRE_MS + reach_ms + 1, STEP_MS)
    rows = mel_levels(power_around(audio, time_s, offsets_ms, closure=closure), closure=closure)
    outputs, (first, last) = NETWORK(rows).mean(axis=0), map(offsets_ms.index, NEAR_MS)
    return Heard(outputs[: len(PLACES)], outputs[len(PLACES) :], rows[first : last + 1, :MEL_BANDS])


_MEL = mel_filters()

"""What the learned formant model sees: two spectra and three LPC envelopes, every 10 ms."""

from typing import Any

import numpy as np

from phonbench.analysis.formants.states import FORMANT_STATES, STATE_COUNT, STATES_HZ
from phonbench.analysis.network import Network
from phonbench.dsp.frames import TINY_POWER, framed, hann, power_spectra, pre_emphasised, running_max
from phonbench.dsp.lpc import envelopes_db, levinson
from phonbench.records import Floats

RATE_HZ = 16000
STEP = 160
LONG_WINDOW, LONG_FFT, LONG_BINS = 480, 512, 176  # 30 ms, to 5.5 kHz
SHORT_WINDOW, SHORT_FFT, SHORT_BINS, SHORT_STEP = 96, 128, 58, 40  # 6 ms, to 7.2 kHz, below any resampler's edge
# Ceiling in hertz and order: one envelope suits men, one women and one children.
ENVELOPES = ((5000, 12), (6000, 12), (7000, 12))
LEVEL_REACH_FRAMES = 20
FLOOR = 1e-9  # of the loudest nearby frame's power, in each bin
EDGE_FRAMES = LEVEL_REACH_FRAMES + 2
SPECTRAL_INPUTS = LONG_BINS + SHORT_BINS + 5
INPUTS = SPECTRAL_INPUTS + STATE_COUNT  # the spectra, and the peaks of the first envelope

NETWORK = Network("formants", dilations=(1, 2, 4, 8, 16, 1))
_STATE_OUTPUTS = np.cumsum([0, *(states.stop - states.start for states in FORMANT_STATES)]).tolist()
OUTPUTS = _STATE_OUTPUTS[-1] + 3 * len(ENVELOPES) + 1


def features(samples: Floats) -> Floats:
    """Rows of spectra followed by each envelope's peakiness. Row k is centred on sample (EDGE_FRAMES + k) × STEP.

    Levels count only against their neighbours', so gain and polarity change nothing.
    """
    emphasised, count = pre_emphasised(samples), len(samples) // STEP - 3
    long = power_spectra(framed(emphasised[2 * STEP - LONG_WINDOW // 2 :], LONG_WINDOW, STEP)[:count], *_LONG)
    first_short = 2 * STEP - SHORT_WINDOW // 2 - 3 * SHORT_STEP // 2
    quarters = power_spectra(framed(emphasised[first_short:], SHORT_WINDOW, SHORT_STEP)[: 4 * count], *_SHORT)
    quarters = quarters.reshape(count, 4, -1)[:, :, :SHORT_BINS]

    kept = slice(LEVEL_REACH_FRAMES, count - LEVEL_REACH_FRAMES)
    loudest = running_max(long[:, :LONG_BINS].sum(axis=1, keepdims=True), LEVEL_REACH_FRAMES)[kept] + TINY_POWER
    long, quarters = long[kept] / loudest + np.float32(FLOOR), quarters[kept]
    rows = np.empty((len(long), SPECTRAL_INPUTS + len(ENVELOPES) * STATE_COUNT), np.float32)
    rows[:, :LONG_BINS] = long[:, :LONG_BINS]
    short = quarters[:, 0] + quarters[:, 1] + quarters[:, 2] + quarters[:, 3]
    rows[:, LONG_BINS : LONG_BINS + SHORT_BINS] = short / loudest + FLOOR
    rows[:, SPECTRAL_INPUTS - 5 : SPECTRAL_INPUTS - 1] = (
        quarters @ np.full(SHORT_BINS, 0.1, np.float32) / loudest + FLOOR
    )
    spectra = rows[:, : SPECTRAL_INPUTS - 1]
    np.log10(spectra, out=spectra)
    level = spectra[:, 4:112].mean(axis=1, keepdims=True)
    spectra -= level
    rows[:, SPECTRAL_INPUTS - 1 : SPECTRAL_INPUTS] = (level + 5) / 1.5

    for index, (ceiling_hz, order) in enumerate(ENVELOPES):
        start = SPECTRAL_INPUTS + index * STATE_COUNT
        rows[:, start : start + STATE_COUNT] = _peakiness(long, ceiling_hz, order)
    return rows


def _peakiness(power: Floats, ceiling_hz: int, order: int) -> Floats:
    """How far the LPC envelope of the band below the ceiling stands above its surroundings, at each state."""
    bins = ceiling_hz * LONG_FFT // RATE_HZ + 1
    cosines = np.cos(np.outer(np.arange(order + 1), np.linspace(0, np.pi, bins)))
    cosines[:, [0, -1]] /= 2
    lags = cosines.astype(np.float32) @ power[:, :bins].T
    level_db = envelopes_db(levinson(lags.astype(float), 1e-5), np.pi * STATES_HZ / ceiling_hz)
    return np.asarray(level_db @ _SHARPEN)


def _sharpening() -> Floats:
    distance = np.subtract.outer(np.arange(STATE_COUNT), np.arange(STATE_COUNT))
    surroundings = np.exp(-0.5 * (distance / 5) ** 2)
    return np.asarray((np.eye(STATE_COUNT) - surroundings / surroundings.sum(axis=0)) / 1.5, np.float32)


_LONG, _SHORT, _SHARPEN = (hann(LONG_WINDOW), LONG_FFT), (hann(SHORT_WINDOW), SHORT_FFT), _sharpening()


def peaks_of(rows: Any, envelope: int) -> Any:
    start = SPECTRAL_INPUTS + envelope * STATE_COUNT
    return rows[:, start : start + STATE_COUNT]


def peakiness(rows: Floats) -> Floats:
    """The envelopes' mean."""
    return np.asarray((peaks_of(rows, 0) + peaks_of(rows, 1) + peaks_of(rows, 2)) / 3)


def levels_db(rows: Floats) -> Floats:
    """Each frame's mean log spectrum up to 3.5 kHz, plus a constant."""
    return 15 * rows[:, SPECTRAL_INPUTS - 1]


def state_logits(outputs: Any, rows: Any) -> list[Any]:
    """Each formant's scores over its states, for numpy or PyTorch.

    The network says roughly where a formant is, and how far to trust each envelope for its exact place.
    """
    scores = []
    for formant, states in enumerate(FORMANT_STATES):
        score = outputs[:, _STATE_OUTPUTS[formant] : _STATE_OUTPUTS[formant + 1]]
        for envelope in range(len(ENVELOPES)):
            trust = _STATE_OUTPUTS[-1] + formant * len(ENVELOPES) + envelope
            score = score + outputs[:, trust : trust + 1] * peaks_of(rows, envelope)[:, states]
        scores.append(score)
    return scores

"""What the learned landmark detector sees, every 4 ms: a mel spectrum, and band levels for each millisecond.

The network takes two such frames to a row, which halves its work.
"""

import numpy as np

from phonbench.analysis.network import Network
from phonbench.dsp.frames import TINY_POWER, framed, hann, power_spectra, pre_emphasised, running_max
from phonbench.formats.phones import PLACES
from phonbench.records import LANDMARK_KINDS, Floats, LandmarkKind

RATE_HZ = 16000
STEP = 64
STEP_S = STEP / RATE_HZ
LONG_WINDOW, MEL_BANDS = 256, 44
SHORT_WINDOW, SHORT_STEP, SHORT_EDGES = 32, 16, (0, 2, 4, 7, 10, 15)  # bins of 500 Hz
LEVEL_REACH_FRAMES = 75
EDGE_FRAMES = LEVEL_REACH_FRAMES + 2
FLOOR = 1e-8
CELLS = 2  # frames in a row
ROW_S = CELLS * STEP_S
INPUTS = CELLS * (MEL_BANDS + STEP // SHORT_STEP * (len(SHORT_EDGES) - 1) + 1)
KINDS = LANDMARK_KINDS
PLACED_KINDS: tuple[LandmarkKind, ...] = ("stop_release", "nasal_release", "nasal_closure")
PHONES = ("sil", *"ptkbdgmnfvszwyrl", "ch", "jh", "ng", "th", "dh", "sh", "zh", "hh", "er", "iy", "ih", "ey", "eh")
PHONES += ("ae", "aa", "ao", "ow", "uh", "uw", "ah", "ay", "aw", "oy")
# A row's outputs: each frame's score for each kind; the score of each place, were there each kind; each phone's score.
LANDMARK_SCORES = slice(0, CELLS * len(KINDS))
PLACE_SCORES = slice(LANDMARK_SCORES.stop, LANDMARK_SCORES.stop + len(PLACED_KINDS) * len(PLACES))
PHONE_SCORES = slice(PLACE_SCORES.stop, PLACE_SCORES.stop + len(PHONES))

NETWORK = Network("landmarks", dilations=(1, 2, 4, 8, 1, 2, 1))


def features(samples: Floats) -> Floats:
    """Frame k is centred on sample (EDGE_FRAMES + k) × STEP. Gain and polarity change nothing."""
    emphasised, count = pre_emphasised(samples, 0.9), len(samples) // STEP - 3
    mel = power_spectra(framed(emphasised, LONG_WINDOW, STEP)[:count], hann(LONG_WINDOW), LONG_WINDOW) @ _MEL
    first_short = 2 * STEP - SHORT_WINDOW // 2 - 3 * SHORT_STEP // 2
    short_frames = framed(emphasised[first_short:], SHORT_WINDOW, SHORT_STEP)[: 4 * count]
    short = (power_spectra(short_frames, hann(SHORT_WINDOW), SHORT_WINDOW) @ _SHORT_BANDS).reshape(count, -1)
    loudest = running_max(mel.sum(axis=1, keepdims=True), LEVEL_REACH_FRAMES) + TINY_POWER
    levels = np.log10(np.hstack([mel, 8 * short]) / loudest + np.float32(FLOOR))[LEVEL_REACH_FRAMES:-LEVEL_REACH_FRAMES]
    level = levels[:, :MEL_BANDS].mean(axis=1, keepdims=True)
    return np.hstack([levels - level, level + 4])


def paired(frames: Floats) -> Floats:
    return frames[: len(frames) // CELLS * CELLS].reshape(-1, INPUTS)


def _mel_filters() -> Floats:
    mels = np.log1p(np.fft.rfftfreq(LONG_WINDOW, 1 / RATE_HZ) / 900)
    centres, spacing = np.linspace(np.log1p(80 / 900), np.log1p(7100 / 900), MEL_BANDS, retstep=True)
    filters = np.maximum(1 - np.abs(mels[:, None] - centres) / spacing, 0)
    return np.asarray(filters / filters.sum(axis=0), np.float32)


_MEL = _mel_filters()
_BAND_OF_BIN = np.searchsorted(SHORT_EDGES, np.arange(SHORT_WINDOW // 2 + 1), side="right") - 1
_SHORT_BANDS = (_BAND_OF_BIN[:, None] == np.arange(len(SHORT_EDGES) - 1)).astype(np.float32)

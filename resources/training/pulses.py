"""Train the pulse finder."""

from typing import Any

import numpy as np
import soxr
from torch.nn.functional import binary_cross_entropy_with_logits

from phonbench.analysis.pulses import front_end
from phonbench.records import Floats
from phonbench.synthesis.tract import RATE_HZ
from training.fitting import Example
from training.rooms import not_speech, recorded
from training.speakers import random_speech

WIDTH = 80
LONGEST_PERIOD_S = 0.036
CLOSURE_SD_S = 0.0003


def example(samples: Floats, pulses_s: Floats) -> Example:
    """Targets are laid out like the network's outputs."""
    padded = np.pad(soxr.resample(samples, RATE_HZ, front_end.RATE_HZ), front_end.EDGE_FRAMES * front_end.STEP)
    rows = front_end.features(padded)
    targets = np.zeros((len(rows), front_end.OUTPUTS), np.float16)
    if len(pulses_s) > 1:
        cells_s = np.arange(len(rows) * front_end.CELLS) * front_end.STEP / front_end.CELLS / front_end.RATE_HZ
        nearest = np.searchsorted((pulses_s[1:] + pulses_s[:-1]) / 2, cells_s)
        before_s, after_s = np.diff(pulses_s, prepend=-1), np.diff(pulses_s, append=1e9)
        # At either end of a run of pulses, the period on the other side stands in.
        shorter_s = np.minimum(np.minimum(before_s, after_s), LONGEST_PERIOD_S / 2)
        before_s, after_s = (np.where(gap_s < np.minimum(2.5 * shorter_s, LONGEST_PERIOD_S), gap_s, shorter_s) for gap_s in (before_s, after_s))
        offset_s = cells_s - pulses_s[nearest]
        cycles = offset_s / np.where(offset_s < 0, before_s[nearest], after_s[nearest])
        voiced, shape = np.abs(cycles) <= 0.5, (len(rows), front_end.CELLS)
        targets[:, front_end.COSINE] = (voiced * np.cos(2 * np.pi * cycles)).reshape(shape)
        targets[:, front_end.SINE] = (voiced * np.sin(2 * np.pi * cycles)).reshape(shape)
        targets[:, front_end.CLOSURE] = np.exp(-0.5 * (offset_s / CLOSURE_SD_S) ** 2).reshape(shape)
        targets[:, front_end.VOICED] = voiced.reshape(shape).mean(axis=1)
    return rows.astype(np.float16), targets


def synthetic_example(seed: int) -> Example:
    rng = np.random.default_rng([2, seed])
    if rng.random() < 0.06:
        return example(not_speech(rng), np.empty(0))
    speech = random_speech(rng)
    return example(recorded(speech.samples, rng, harshness=0.6), speech.pulses_s)


def loss_of(outputs: Any, _rows: Any, targets: Any) -> Any:
    outputs, phase = outputs.float(), slice(front_end.COSINE.start, front_end.SINE.stop)
    return (
        2 * (outputs[:, phase] - targets[:, phase]).square().mean()
        + 2 * binary_cross_entropy_with_logits(outputs[:, front_end.CLOSURE], targets[:, front_end.CLOSURE])
        + binary_cross_entropy_with_logits(outputs[:, front_end.VOICED], targets[:, front_end.VOICED])
    )

"""Train the pulse finder."""

from typing import Any

import numpy as np
import soxr
from scipy.signal import lfilter
from torch.nn.functional import binary_cross_entropy_with_logits

from phonbench.analysis.pulses import front_end
from phonbench.analysis.pulses.learned import CELL_S
from phonbench.records import Floats
from phonbench.synthesis.tract import RATE_HZ
from training.fitting import Example, examples_from, fit, fresh_weights, save
from training.rooms import not_speech, recorded
from training.speakers import random_speech

WIDTH = 80
LONGEST_PERIOD_S = 0.036
CLOSURE_SD_S = 0.0003


def example(samples: Floats, cycles_s: Floats, pulses_s: Floats) -> Example:
    """Targets are laid out like the network's outputs. The phase turns in every cycle; only closures are voiced."""
    padded = np.pad(soxr.resample(samples, RATE_HZ, front_end.RATE_HZ), front_end.EDGE_FRAMES * front_end.STEP)
    rows = front_end.features(padded)
    targets = np.zeros((len(rows), front_end.OUTPUTS), np.float16)
    if len(cycles_s) > 1:
        cells_s = (np.arange(len(rows) * front_end.CELLS) * CELL_S).reshape(len(rows), -1)
        nearest = np.searchsorted((cycles_s[1:] + cycles_s[:-1]) / 2, cells_s)
        # At either end of a run, the period on the other side stands in.
        gaps_s = np.array([np.diff(cycles_s, prepend=-1), np.diff(cycles_s, append=1e9)])
        shorter_s = gaps_s.min(axis=0).clip(max=LONGEST_PERIOD_S / 2)
        before_s, after_s = np.where(gaps_s < np.minimum(2.5 * shorter_s, LONGEST_PERIOD_S), gaps_s, shorter_s)
        offset_s = cells_s - cycles_s[nearest]
        turns = offset_s / np.where(offset_s < 0, before_s[nearest], after_s[nearest])
        swinging = np.abs(turns) <= 0.5
        targets[:, front_end.COSINE] = swinging * np.cos(2 * np.pi * turns)
        targets[:, front_end.SINE] = swinging * np.sin(2 * np.pi * turns)
        targets[:, front_end.CLOSURE] = np.exp(-0.5 * (offset_s / CLOSURE_SD_S) ** 2)
        targets[:, front_end.VOICED] = (swinging & np.isin(cycles_s, pulses_s)[nearest]).mean(axis=1)
    return rows.astype(np.float16), targets


def synthetic_example(seed: int) -> Example:
    rng = np.random.default_rng([2, seed])
    if rng.random() < 0.06:
        return example(not_speech(rng), np.empty(0), np.empty(0))
    speech = random_speech(rng)
    samples = recorded(speech.samples, rng, harshness=0.6)
    if rng.random() < 0.3:  # many recorders turn the phase of the lowest harmonics, which changes the waveform's shape
        pole = np.exp(-2 * np.pi * rng.uniform(20, 300) / RATE_HZ)
        samples = lfilter([pole, -1], [1, -pole], samples).astype(np.float32)
    return example(samples, speech.cycles_s, speech.pulses_s)


def loss_of(outputs: Any, _rows: Any, targets: Any) -> Any:
    outputs, phase = outputs.float(), slice(front_end.COSINE.start, front_end.SINE.stop)
    return (
        2 * (outputs[:, phase] - targets[:, phase]).square().mean()
        + 2 * binary_cross_entropy_with_logits(outputs[:, front_end.CLOSURE], targets[:, front_end.CLOSURE])
        + binary_cross_entropy_with_logits(outputs[:, front_end.VOICED], targets[:, front_end.VOICED])
    )


def train() -> None:
    synthetic = examples_from(synthetic_example, range(9000))
    weights = fresh_weights(front_end.NETWORK, front_end.INPUTS, WIDTH, front_end.OUTPUTS)
    fit(front_end.NETWORK, weights, [(synthetic, 10_000)], loss_of, steps=9000, rate=4e-3)
    save(front_end.NETWORK)

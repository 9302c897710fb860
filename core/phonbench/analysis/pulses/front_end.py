"""What the learned pulse finder sees: the waveform and its LPC residual, levelled and upright, in 2 ms rows."""

import numpy as np

from phonbench.analysis.network import Network
from phonbench.dsp.compiled import compiled
from phonbench.dsp.frames import TINY_POWER, hann, pre_emphasised, running_max, smoothed
from phonbench.dsp.lpc import autocorrelations, levinson
from phonbench.records import Floats

RATE_HZ = 8000
STEP = 16
CELLS = 4  # the network answers for every 0.5 ms
LPC_ORDER, LPC_WINDOW, LPC_STEP = 10, 224, 32
LEVEL_FRAMES = 13
LEVEL_REACH, POLARITY_REACH = 200, 450  # frames on either side
FLOW_WEIGHT, LEAST_SKEW = 0.4, 0.03
EDGE_FRAMES = POLARITY_REACH + 16
INPUTS = 3 * STEP + 2
# For each cell the cosine and sine of the glottal phase and the score of a closure; then the score of voicing.
COSINE, SINE, CLOSURE, VOICED = slice(0, CELLS), slice(CELLS, 2 * CELLS), slice(2 * CELLS, 3 * CELLS), 3 * CELLS
OUTPUTS = VOICED + 1

NETWORK = Network("pulses", dilations=(1, 2, 4, 8, 3, 1))


def features(samples: Floats) -> Floats:
    """Row k holds the STEP samples from (EDGE_FRAMES + k) × STEP on. The samples start at a multiple of LPC_STEP."""
    samples = _leaky_sum(pre_emphasised(samples[: len(samples) // STEP * STEP], 1.0), 0.969)  # a high-pass at 40 Hz
    emphasised = pre_emphasised(samples, 0.95)
    centred = np.pad(emphasised, ((LPC_WINDOW - LPC_STEP) // 2, LPC_WINDOW))
    spikes = _residual(emphasised, levinson(autocorrelations(centred, _WINDOW, LPC_STEP, LPC_ORDER), 1e-4))
    (wave, wave_power, wave_share), (residual, _, residual_share) = _levelled(samples), _levelled(spikes)

    # Upright, a closure is a spike up in the residual and a trough in its sum, the derivative of the glottal flow.
    flow, _, _ = _levelled(_leaky_sum(spikes, 0.95))
    skew = (_cubes(residual) - FLOW_WEIGHT * _cubes(flow)) * np.sqrt(wave_power, dtype=float)
    # With no skew at all, as in a tone, rounding errors must not flip the sound to and fro.
    skew += LEAST_SKEW * STEP * np.sqrt(wave_power)
    total = np.cumsum(np.pad(skew, (POLARITY_REACH + 1, POLARITY_REACH)))
    upright = np.where(total[2 * POLARITY_REACH + 1 :] > total[: len(skew)], np.float32(1), np.float32(-1))

    kept = slice(EDGE_FRAMES, -EDGE_FRAMES)
    rows = np.empty((len(wave) - 2 * EDGE_FRAMES, INPUTS), np.float32)
    np.multiply(wave[kept], upright[kept, None], out=rows[:, :STEP])
    np.multiply(residual[kept], upright[kept, None], out=rows[:, STEP : 2 * STEP])
    np.abs(residual[kept], out=rows[:, 2 * STEP : 3 * STEP])
    rows[:, -2], rows[:, -1] = (np.log10(share[kept]) + 2 for share in (wave_share, residual_share))
    return rows


_WINDOW = hann(LPC_WINDOW)


def _levelled(samples: Floats) -> tuple[Floats, Floats, Floats]:
    """Rows of unit power; the power that each had; and that as a share of the loudest nearby."""
    rows = samples.reshape(-1, STEP)
    power = smoothed(np.einsum("ij,ij->i", rows, rows) / STEP, LEVEL_FRAMES)
    loudest = running_max(power, LEVEL_REACH) + TINY_POWER
    share = power / loudest + 1e-8
    return rows / (np.sqrt(share) * np.sqrt(loudest))[:, None], power, share


def _cubes(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows * rows, rows))


@compiled
def _leaky_sum(samples: Floats, keep: float) -> Floats:
    result, last = np.zeros_like(samples), 0.0
    for n in range(1, len(samples)):
        last = keep * last + samples[n]
        if n % 256 == 0 and abs(last) < 1e-20:
            last = 0.0  # denormal numbers are slow
        result[n] = last
    return result


@compiled
def _residual(samples: Floats, coefficients: Floats) -> Floats:
    residual = np.zeros_like(samples)
    for start in range(LPC_STEP, len(samples), LPC_STEP):
        stretch = residual[start : start + LPC_STEP]
        for lag in range(LPC_ORDER + 1):
            weight, earlier = np.float32(coefficients[lag, start // LPC_STEP]), samples[start - lag :]
            for n in range(len(stretch)):
                stretch[n] += weight * earlier[n]
    return residual

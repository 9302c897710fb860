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
EDGE_FRAMES = POLARITY_REACH + 16
INPUTS = 3 * STEP + 2
# For each cell the cosine and sine of the glottal phase and the score of a closure; then the score of voicing.
COSINE, SINE, CLOSURE, VOICED = slice(0, CELLS), slice(CELLS, 2 * CELLS), slice(2 * CELLS, 3 * CELLS), 3 * CELLS
OUTPUTS = VOICED + 1

NETWORK = Network("pulses", dilations=(1, 2, 4, 8, 3, 1))


def features(samples: Floats) -> Floats:
    """Row k holds the STEP samples from (EDGE_FRAMES + k) × STEP on. The samples start at a multiple of LPC_STEP."""
    samples = _without_rumble(samples[: len(samples) // STEP * STEP])
    emphasised = pre_emphasised(samples, 0.95)
    centred = np.pad(emphasised, ((LPC_WINDOW - LPC_STEP) // 2, LPC_WINDOW))
    lags = autocorrelations(centred, _WINDOW, LPC_STEP, LPC_ORDER)
    wave, residual = samples.reshape(-1, STEP), _residual(emphasised, levinson(lags, 1e-4)).reshape(-1, STEP)

    powers = [smoothed(np.einsum("ij,ij->i", part, part) / STEP, LEVEL_FRAMES) for part in (wave, residual)]
    loudest = [running_max(power, LEVEL_REACH) + TINY_POWER for power in powers]
    shares = [power / most + 1e-8 for power, most in zip(powers, loudest, strict=True)]
    wave = wave / (np.sqrt(shares[0]) * np.sqrt(loudest[0]))[:, None]
    residual /= (np.sqrt(shares[1]) * np.sqrt(loudest[1]))[:, None]
    # Closures make the residual's largest spikes, which point up when the waveform is upright.
    skew = np.einsum("ij,ij,ij->i", residual, residual, residual) * np.sqrt(powers[0], dtype=float)
    total = np.cumsum(np.pad(skew, (POLARITY_REACH + 1, POLARITY_REACH)))
    upright = np.where(total[2 * POLARITY_REACH + 1 :] > total[: len(skew)], np.float32(1), np.float32(-1))

    kept = slice(EDGE_FRAMES, -EDGE_FRAMES)
    rows = np.empty((len(wave) - 2 * EDGE_FRAMES, INPUTS), np.float32)
    np.multiply(wave[kept], upright[kept, None], out=rows[:, :STEP])
    np.multiply(residual[kept], upright[kept, None], out=rows[:, STEP : 2 * STEP])
    np.abs(residual[kept], out=rows[:, 2 * STEP : 3 * STEP])
    rows[:, -2], rows[:, -1] = (np.log10(share[kept]) + 2 for share in shares)
    return rows


_WINDOW = hann(LPC_WINDOW)


@compiled
def _without_rumble(samples: Floats) -> Floats:
    """A first-order high-pass at 40 Hz."""
    result, last = np.zeros_like(samples), np.float32(0)
    for n in range(1, len(samples)):
        last = np.float32(0.969) * last + (samples[n] - samples[n - 1])
        last = last if abs(last) > 1e-20 else np.float32(0)  # denormal numbers are slow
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

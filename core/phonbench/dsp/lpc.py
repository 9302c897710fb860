"""Linear prediction by the autocorrelation method.

Arrays here have frames along their last axis, so that the processor works on many frames at once.
"""

import numpy as np

from phonbench.dsp.compiled import compiled
from phonbench.dsp.frames import TINY_POWER, decibels
from phonbench.records import Floats

BATCH_FRAMES = 32
MAX_ROOT_STEPS = 60


@compiled
def autocorrelations(samples: Floats, window: Floats, step: int, order: int) -> Floats:
    """Lags 0 to `order` of each windowed frame: shape (order + 1, frames)."""
    length = len(window)
    lags = np.empty((order + 1, (len(samples) - length) // step + 1))
    frame = np.zeros(length + order)
    for index in range(lags.shape[1]):
        stretch = samples[index * step : index * step + length]
        for n in range(length):
            frame[n] = stretch[n] * window[n]
        for lag in range(order + 1):
            total, later = 0.0, frame[lag:]
            for n in range(length):
                total += frame[n] * later[n]
            lags[lag, index] = total
    return lags


@compiled
def levinson(lags: Floats, floor: float) -> Floats:
    """Coefficients of A(z), from 1 on, in the shape of `lags`. White noise of `floor` times the power is assumed."""
    order, count = lags.shape[0] - 1, lags.shape[1]
    coefficients = np.zeros((order + 1, count))
    coefficients[0] = 1
    error = lags[0] * (1 + floor) + TINY_POWER
    reflection = np.empty(count)
    for m in range(1, order + 1):
        reflection[:] = 0
        for k in range(m):
            for frame in range(count):
                reflection[frame] -= coefficients[k, frame] * lags[m - k, frame]
        for frame in range(count):
            reflection[frame] /= error[frame]
            error[frame] *= 1 - reflection[frame] ** 2
        for k in range(m // 2 + 1):
            low, high = coefficients[k], coefficients[m - k]
            for frame in range(count):
                first, second = low[frame], high[frame]
                low[frame], high[frame] = first + reflection[frame] * second, second + reflection[frame] * first
    return coefficients


def envelopes_db(coefficients: Floats, radians: Floats) -> Floats:
    """The level of 1/A(z) at angles on the unit circle: shape (frames, angles)."""
    phases = np.outer(np.arange(len(coefficients)), radians)
    rows = coefficients.T.astype(np.float32)
    real, imaginary = rows @ np.cos(phases).astype(np.float32), rows @ np.sin(phases).astype(np.float32)
    return -decibels(real * real + imaginary * imaginary)


@compiled
def resonances(coefficients: Floats, rate_hz: float, edge_hz: float) -> tuple[Floats, Floats]:
    """Frequencies and bandwidths of the roots that lie `edge_hz` or more inside the band.

    Both have shape (frames, order // 2), rise in frequency, and end in NaN where a frame has fewer roots.
    """
    order, count = coefficients.shape[0] - 1, coefficients.shape[1]
    frequencies_hz, bandwidths_hz = np.full((count, order // 2), np.nan), np.full((count, order // 2), np.nan)
    batch, slope = np.empty((order + 1, BATCH_FRAMES)), np.sin(2 * np.pi * edge_hz / rate_hz)
    for start in range(0, count, BATCH_FRAMES):
        for lane in range(BATCH_FRAMES):
            for k in range(order + 1):
                batch[k, lane] = coefficients[k, min(start + lane, count - 1)]
        real, imaginary = _roots(batch)
        for lane in range(min(BATCH_FRAMES, count - start)):
            row_hz, widths_hz, found = frequencies_hz[start + lane], bandwidths_hz[start + lane], 0
            for k in range(order):
                x, y = real[k, lane], imaginary[k, lane]
                radius = np.sqrt(x * x + y * y)
                if y <= slope * radius or batch[order, lane] == 0 or found == len(row_hz):
                    continue
                frequency_hz, place = np.arccos(x / radius) * rate_hz / (2 * np.pi), found
                while place and row_hz[place - 1] > frequency_hz:
                    row_hz[place], widths_hz[place] = row_hz[place - 1], widths_hz[place - 1]
                    place -= 1
                row_hz[place], widths_hz[place] = frequency_hz, -np.log(radius) * rate_hz / np.pi
                found += 1
    return frequencies_hz, bandwidths_hz


@compiled
def _roots(batch: Floats) -> tuple[Floats, Floats]:
    """Aberth's method on a batch of polynomials. Each starts from the same circle, so none depends on another."""
    order, lanes = batch.shape[0] - 1, batch.shape[1]
    real, imaginary = np.empty((order, lanes)), np.empty((order, lanes))
    for k in range(order):
        angle = 2 * np.pi * (k + 0.4) / order
        real[k], imaginary[k] = 0.92 * np.cos(angle), 0.92 * np.sin(angle)
    p_re, p_im, d_re, d_im = np.empty(lanes), np.empty(lanes), np.empty(lanes), np.empty(lanes)
    s_re, s_im = np.empty(lanes), np.empty(lanes)
    for _ in range(MAX_ROOT_STEPS):
        moving = 0
        for k in range(order):
            x, y = real[k], imaginary[k]
            for i in range(lanes):
                p_re[i], p_im[i], d_re[i], d_im[i], s_re[i], s_im[i] = 1.0, 0.0, 0.0, 0.0, 0.0, 0.0
            for m in range(1, order + 1):  # the polynomial p and its derivative d, by Horner's rule
                a = batch[m]
                for i in range(lanes):
                    pr, pi, dr, di = p_re[i], p_im[i], d_re[i], d_im[i]
                    d_re[i], d_im[i] = dr * x[i] - di * y[i] + pr, dr * y[i] + di * x[i] + pi
                    p_re[i], p_im[i] = pr * x[i] - pi * y[i] + a[i], pr * y[i] + pi * x[i]
            for other in range(order):  # s, the repulsion of the other roots; a root's own term is 0
                u, v = real[other], imaginary[other]
                for i in range(lanes):
                    dx, dy = x[i] - u[i], y[i] - v[i]
                    scale = 1 / (dx * dx + dy * dy + 1e-200)
                    s_re[i] += dx * scale
                    s_im[i] -= dy * scale
            for i in range(lanes):  # step by p / (d − p s)
                qr = d_re[i] - p_re[i] * s_re[i] + p_im[i] * s_im[i]
                qi = d_im[i] - p_re[i] * s_im[i] - p_im[i] * s_re[i]
                scale = 1 / (qr * qr + qi * qi + 1e-200)
                dx, dy = (p_re[i] * qr + p_im[i] * qi) * scale, (p_im[i] * qr - p_re[i] * qi) * scale
                x[i] -= dx
                y[i] -= dy
                # Convergence is cubic, so a step of 1e-4 leaves an error far below a millihertz.
                moving += (dx * dx + dy * dy > 1e-8) & (batch[order, i] != 0)
        if not moving:
            break
    return real, imaginary

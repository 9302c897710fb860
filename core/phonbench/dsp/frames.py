"""Frames, windows and running statistics."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonbench.records import Floats

TINY_POWER = 1e-30


def framed(samples: Floats, length: int, step: int) -> Floats:
    """A view of shape (frames, length), whose first frame starts at the first sample."""
    return sliding_window_view(samples, length)[::step]


def hann(length: int) -> Floats:
    """A Hann window that peaks at sample `length // 2`, which is where a frame's time lies."""
    return np.hanning(length + 1 - length % 2)[:length].astype(np.float32)


def hamming(length: int) -> Floats:
    return np.hamming(length + 1 - length % 2)[:length].astype(np.float32)


def pre_emphasised(samples: Floats, factor: float = 0.97) -> Floats:
    emphasised = samples.copy()
    emphasised[1:] -= np.float32(factor) * samples[:-1]
    return emphasised


def power_spectra(frames: Floats, window: Floats, fft_size: int) -> Floats:
    """Squared magnitudes, of shape (..., fft_size // 2 + 1)."""
    from scipy.fft import rfft  # four times as fast as numpy's on batches, but slow to import

    padded = np.zeros((*frames.shape[:-1], fft_size), np.float32)
    np.multiply(frames, window, out=padded[..., : len(window)])
    power: Floats = np.abs(rfft(padded))
    return np.square(power, out=power)


def decibels(power: Floats) -> Floats:
    return np.asarray(10 * np.log10(power + TINY_POWER))


def running_max(values: Floats, reach: int) -> Floats:
    """The largest value within `reach` places of each, along the first axis."""
    largest, covered = values.copy(), 0
    while covered < reach:
        shift = min(covered + 1, reach - covered)
        before = largest.copy()
        np.maximum(largest[shift:], before[:-shift], out=largest[shift:])
        np.maximum(largest[:-shift], before[shift:], out=largest[:-shift])
        covered += shift
    return largest


def smoothed(values: Floats, length: int) -> Floats:
    """A Hann-weighted running mean over an odd `length`, with the end values held."""
    weights = np.hanning(length + 2)[1:-1]
    held = np.pad(values, length // 2, mode="edge")
    return np.convolve(held, (weights / weights.sum()).astype(values.dtype), mode="valid")

"""Spectra in critical bands (Wang 2003, §3.1 and §3.2)."""

import numpy as np

from phonbench.analysis.nasals.periods import RATE_HZ, FivePeriods
from phonbench.records import Floats

_LOW_EDGES_HZ = (0, 100, 200, 300, 400, 510, 630, 770, 920, 1080, 1270, 1480, 1720, 2000, 2320, 2700, 3150, 3700)
EDGES_HZ = (*_LOW_EDGES_HZ, 4400, 5300, 6400, 7700, 9500)
BANDS = len(EDGES_HZ) - 1
FFT_SIZE = 2048  # holds three of the longest periods, and gives every band some bins however short the window
FREQUENCIES_HZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE_HZ)
_IN_BAND = (np.digitize(FREQUENCIES_HZ, EDGES_HZ)[:, None] == np.arange(1, BANDS + 1)).astype(float)


def amplitude_spectra(frames: Floats) -> Floats:
    """Of each row, under a Hamming window and with no pre-emphasis."""
    return np.abs(np.fft.rfft(frames * np.hamming(frames.shape[-1]), FFT_SIZE))


def normalised_spectrum(samples: Floats) -> Floats:
    spectrum = amplitude_spectra(samples)
    return np.asarray(spectrum / spectrum.max())


def in_bark_bands(spectra: Floats) -> Floats:
    return np.asarray(spectra @ _IN_BAND)


def combined_spectra(periods: FivePeriods) -> Floats:
    """The 22 bands of the nasal-boundary window and of the vowel-boundary window, of shape (2, 22)."""
    windows = (periods.nasal_window, periods.vowel_window)
    return np.array([in_bark_bands(normalised_spectrum(periods.samples[window])) for window in windows])

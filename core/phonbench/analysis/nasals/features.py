"""Wang's 52 features of one token, and the merging of those that are correlated (Wang 2003, §5.2 and §5.3)."""

import numpy as np

from phonbench.analysis.nasals.bark import BANDS, FREQUENCIES_HZ, combined_spectra, normalised_spectrum
from phonbench.analysis.nasals.periods import MIDDLE, RATE_HZ, FivePeriods
from phonbench.analysis.nasals.singular import singular_moments
from phonbench.records import Floats

COMBINED_SPECTRA = tuple(f"{window}_bark{band + 1}" for window in ("nasal", "vowel") for band in range(BANDS))
# Around the formants and anti-formants of table 5.1, and all above 4 kHz.
MURMUR_BANDS_HZ = {f"murmur_{hz}": (hz - 100, hz + 100) for hz in (800, 1000, 2000, 2700)}
MURMUR_BANDS_HZ["murmur_high"] = (4000, RATE_HZ // 2)
NAMES = (*COMBINED_SPECTRA, *MURMUR_BANDS_HZ, "rms", "singular_mean", "singular_variance")
MERGE_ABOVE = 0.7


def wang_features(periods: FivePeriods) -> dict[str, float]:
    murmur = normalised_spectrum(periods.samples[periods.murmur_period])
    energies = [murmur[slice(*np.searchsorted(FREQUENCIES_HZ, band))].sum() for band in MURMUR_BANDS_HZ.values()]
    rms = np.sqrt(np.mean(periods.samples**2))
    values = [*combined_spectra(periods).ravel(), *energies, rms, *singular_moments(periods, MIDDLE)]
    return dict(zip(NAMES, map(float, values), strict=True))


def merging(standardised: Floats) -> Floats:
    """The matrix, of shape (features, merged), that averages the most correlated pair until none is above 0.7.

    The features have mean 0 and variance 1, and so have the merged ones. A pair that is negatively correlated is
    merged by its difference, since its average would cancel.
    """
    covariance, merged = standardised.T @ standardised / len(standardised), np.eye(standardised.shape[1])
    while True:
        correlations = np.triu(merged.T @ covariance @ merged, 1)
        kept, dropped = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
        if abs(correlation := correlations[kept, dropped]) <= MERGE_ABOVE:
            return merged
        merged[:, kept] += np.sign(correlation) * merged[:, dropped]
        merged[:, kept] /= np.sqrt(2 + 2 * abs(correlation))
        merged = np.delete(merged, dropped, axis=1)

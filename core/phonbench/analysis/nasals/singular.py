"""The singular value tests I–III and the eigenvalue test IV (Wang 2003, §4.1 and §4.2)."""

import numpy as np

from phonbench.analysis.nasals.bark import amplitude_spectra, in_bark_bands
from phonbench.analysis.nasals.moments import moments
from phonbench.analysis.nasals.periods import PERIODS, FivePeriods
from phonbench.dsp.frames import framed
from phonbench.records import Floats, Integers

WINDOW, SHIFT = 32, 4
COMPONENTS = 5  # the thesis leaves this open


def singular_values(samples: Floats, size: int) -> Floats:
    """Of the square matrix whose rows start at successive samples, largest first.

    It is symmetric, so they are the sizes of its eigenvalues, which are far quicker to find.
    """
    return np.sort(np.abs(np.linalg.eigvalsh(framed(samples, size, 1)[:size])))[::-1]


def singular_curves(periods: FivePeriods, *, step: int = 1, largest: int = 10) -> tuple[Integers, Floats]:
    """Test I: where each matrix of one mean period starts, and its largest singular values."""
    size, starts = round(len(periods.samples) / PERIODS), np.arange(0, len(periods.samples), step)
    return starts, np.array([singular_values(periods.extended[start:], size)[:largest] for start in starts])


def singular_moments(periods: FivePeriods, number: int) -> tuple[float, float]:
    """Test II: the mean and variance of the singular values, over their rank, of the matrix that starts a period."""
    period = periods.period(number)
    return _moments_over_rank(singular_values(periods.extended[period.start :], period.stop - period.start))


def averaged_singular_moments(periods: FivePeriods, number: int, *, step: int = 1) -> tuple[float, float]:
    """Test III: the same for the cube root of the mean over the matrices that start anywhere in the period."""
    period = periods.period(number)
    size, starts = period.stop - period.start, range(period.start, period.stop, step)
    return _moments_over_rank(np.cbrt(np.mean([singular_values(periods.extended[s:], size) for s in starts], axis=0)))


def _moments_over_rank(values: Floats) -> tuple[float, float]:
    return moments(np.arange(len(values), dtype=float), values / values[0], len(values) - 1)


def distance_curve(periods: FivePeriods) -> tuple[Integers, Floats]:
    """Test IV: the samples at which two short windows meet, and the distance between their Bark spectra.

    Eq. 4.3 is read as r² = ½ dᵀ(C₁ + C₂)⁻¹d. Here d is the difference between the two spectra, each drawn in the
    principal components of its own side, and C₁ and C₂ are the covariances of all the left and all the right spectra.
    """
    pairs, drawn, covariances = framed(periods.samples, 2 * WINDOW, SHIFT), [], []
    for side in (pairs[:, :WINDOW], pairs[:, WINDOW:]):
        spectra = in_bark_bands(amplitude_spectra(side))
        spectra -= spectra.mean(axis=0)
        covariances.append(np.cov(spectra.T))
        axes = np.linalg.eigh(covariances[-1])[1][:, -COMPONENTS:]
        drawn.append(spectra @ axes @ axes.T)
    # 32 samples cannot resolve 22 bands, so directions with almost no variance are left out.
    precision, differences = np.linalg.pinv(covariances[0] + covariances[1], 1e-4, hermitian=True), drawn[0] - drawn[1]
    return WINDOW + SHIFT * np.arange(len(pairs)), np.sqrt(np.abs((differences @ precision * differences).sum(1)) / 2)

"""Whether a tracker's uncertainty can be believed (Hasegawa-Johnson 1996, §4.4), and how to mend its bands."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from phonbench.evaluate.intervals import Estimate, NoNumber, Sampling, need
from phonbench.records import Floats, Integers

BAND_LEVEL = 0.9
LEVELS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
FEWEST_PAIRS, FEWEST_TOKENS, FOLDS = 30, 10, 5
FACTORS = (0.1, 20.0)  # beyond these a band says nothing that stretching could mend


@dataclass(frozen=True)
class Coverage:
    nominal: float
    share: Estimate


@dataclass(frozen=True)
class Uniformity:
    """A histogram of cumulative probabilities, which a true posterior makes flat."""

    counts: list[int]
    t_squared: float
    design_effect: float  # how many times the variance of a count is what independent values would give
    f: float
    p: float


@dataclass(frozen=True)
class Stretch:
    """By how much to widen the 90% bands. `held_out` is the coverage on tokens that the factor was not fitted to."""

    factor: float
    n: int
    before: Estimate
    held_out: Estimate
    median_width: float


def coverage(cumulative_p: Floats, sampling: Sampling) -> list[Coverage]:
    return [Coverage(level, sampling.share(np.abs(cumulative_p - 0.5) <= level / 2)) for level in LEVELS]


def uniformity(cumulative_p: Floats, sampling: Sampling) -> Uniformity:
    """§4.4.2. With the covariance of eq. 4.10, T² is Pearson's χ²; clustered values get Rao and Scott's correction."""
    need(count := len(cumulative_p), FEWEST_PAIRS)
    bin_count = 50 if count >= 500 else 20 if count >= 200 else 10
    bins = np.minimum(cumulative_p * bin_count, bin_count - 1).astype(int)
    counts, expected, freedom = np.bincount(bins, minlength=bin_count), count / bin_count, bin_count - 1
    t_squared = float(((counts - expected) ** 2).sum() / expected)
    if sampling.independent:
        f = t_squared * (count - freedom) / (freedom * (count - 1))
        return Uniformity(counts.tolist(), t_squared, 1.0, f, float(special.fdtrc(freedom, count - freedom, f)))
    need(clusters := len(sampling.sizes), FEWEST_TOKENS, sampling.unit)
    effect, worth = _design_effect(bins, counts, sampling)
    f = t_squared / (freedom * effect)
    return Uniformity(counts.tolist(), t_squared, effect, f, float(special.fdtrc(worth, worth * (clusters - 1), f)))


def _design_effect(bins: Integers, counts: Integers, sampling: Sampling) -> tuple[float, float]:
    """The mean design effect of the counts, and the degrees of freedom that they are worth."""
    clusters, bin_count, count = len(sampling.sizes), len(counts), len(bins)
    own = np.bincount(sampling.clusters * bin_count + bins, minlength=clusters * bin_count).reshape(clusters, -1)
    residuals = own - np.outer(sampling.sizes, counts / count)
    effects = residuals.T @ residuals * (clusters / (clusters - 1) * bin_count / count)
    if (total := float(np.trace(effects))) < 1e-9:
        return 1.0, bin_count - 1.0
    # A sum of squares from few clusters is too large by its own noise.
    squares = max(float((effects**2).sum()) - total**2 / (clusters - 1), total**2 / (bin_count - 1))
    return max(total / (bin_count - 1), 1.0), total**2 / squares


def stretch(reference: Floats, centres: Floats, lows: Floats, highs: Floats, sampling: Sampling) -> Stretch:
    """One factor for both halves of every band, checked by leaving out a fifth of the tokens or speakers at a time."""
    need(len(reference), FEWEST_PAIRS)
    need(sampling.token_count, FEWEST_TOKENS, "tokens")
    reaches = np.where(reference < centres, centres - lows, highs - centres)
    needed = np.abs(reference - centres) / np.maximum(reaches, 1e-9)
    apart = sampling.clusters if sampling.unit == "speakers" and len(sampling.sizes) >= FOLDS else sampling.tokens
    folds = apart % FOLDS
    factors = np.array([_factor(needed[folds != fold]) for fold in range(FOLDS)])
    if not FACTORS[0] <= (factor := _factor(needed)) <= FACTORS[1]:
        raise NoNumber(f"the bands would have to be {factor:.2g} times as wide, which is no calibration")
    before, held_out = sampling.share(needed <= 1), sampling.share(needed <= factors[folds])
    return Stretch(factor, len(needed), before, held_out, factor * float(np.median(highs - lows)))


def _factor(needed: Floats) -> float:
    """The rank that a new value falls short of 90% of the time."""
    return float(np.sort(needed)[min(math.ceil(BAND_LEVEL * (len(needed) + 1)), len(needed)) - 1])

"""Measurement error, carried through a linear discriminant (Hasegawa-Johnson 1996, §5.1.2 and §5.1.3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, owens_t

from phonbench.classify.linear import known_means
from phonbench.classify.round_robin import UNKNOWN, sides
from phonbench.evaluate.mixture import Mixture
from phonbench.records import Floats


class ErrorModel(NamedTuple):
    """Each measure's error, independent of the others'. A slope is ρσₑ/σ₀: how the error follows the true value."""

    means: Floats
    sds: Floats
    slopes: Floats
    centres: Floats  # of the true values
    residual_sds: Floats  # of the error that the slope leaves: σₑ√(1 − ρ²)

    @classmethod
    def fitted(cls, manual: Floats, automatic: Floats) -> "ErrorModel":
        """From arrays of shape (tokens, measures), in which NaN is a gap."""
        errors = automatic - manual
        true = np.where(np.isnan(errors), np.nan, manual)
        means, centres = known_means(errors), known_means(true)
        errors, true = errors - means, true - centres
        slopes = known_means(errors * true) / np.maximum(known_means(true**2), 1e-12)
        sds, residual_sds = (np.sqrt(known_means(part**2)) for part in (errors, errors - slopes * true))
        return cls(means, sds, slopes, centres, residual_sds)

    def homoskedastic(self) -> "ErrorModel":
        return self._replace(slopes=0 * self.slopes, residual_sds=self.sds)

    def without(self, measure: int) -> "ErrorModel":
        return ErrorModel(*(np.where(np.arange(len(part)) == measure, 0, part) for part in self))


class Gaussians(NamedTuple):
    """A mixture of Gaussians, or just one."""

    shares: Floats
    means: Floats
    sds: Floats

    @classmethod
    def single(cls, mean: float, sd: float) -> "Gaussians":
        return cls(np.ones(1), np.array([mean]), np.array([sd]))

    @classmethod
    def of(cls, mixture: Mixture) -> "Gaussians":
        shares, means = [1 - mixture.outlier_p, mixture.outlier_p], [mixture.narrow_mean, mixture.wide_mean]
        return cls(np.array(shares), np.array(means), np.array([mixture.narrow_sd, mixture.wide_sd]))

    def below(self, limits: Floats) -> Floats:
        return np.asarray(ndtr((limits[:, None] - self.means) / np.maximum(self.sds, 1e-12)) @ self.shares)


def error_term(weights: Floats, errors: Sequence[Gaussians]) -> Gaussians:
    """The discriminant's error, with an element for each way of choosing one from every measure (eq. 5.2–5.4)."""
    shares, means, variances = np.ones(1), np.zeros(1), np.zeros(1)
    for weight, error in zip(weights, errors, strict=True):
        if weight:
            shares = np.outer(shares, error.shares).ravel()
            means = np.add.outer(means, weight * error.means).ravel()
            variances = np.add.outer(variances, (weight * error.sds) ** 2).ravel()
    return Gaussians(shares, means, np.sqrt(variances))


def any_outlier_p(outlier_ps: Sequence[float]) -> float:
    """That at least one of a discriminant's measures is far off (eq. 5.5)."""
    return float(1 - np.prod(1 - np.array(outlier_ps)))


def _both_below(first: float, second: float, rho: float) -> float:
    """For two unit Gaussians with this correlation, by Owen's T function."""
    h, k, rho = first or 1e-12, second or 1e-12, min(max(rho, -1 + 1e-12), 1 - 1e-12)
    tails = sum(owens_t(a, (b / a - rho) / np.sqrt(1 - rho**2)) for a, b in ((h, k), (k, h)))
    return max(float((ndtr(h) + ndtr(k)) / 2 - tails - (h * k < 0) / 2), 0.0)


def vote_shares(mean: Floats, covariance: Floats, places: Sequence[int], *, joint: bool) -> Floats:
    """How often each place, and last none, wins the vote if the pairs' scores are Gaussian.

    Eq. 5.8–5.10 take a place's two votes as independent. They share measures, which `joint` allows for.
    """
    shares, sds = np.zeros(UNKNOWN + 1), np.sqrt(covariance.diagonal()) + 1e-12
    for place, signs in zip(places, sides(places), strict=True):
        pairs = np.flatnonzero(signs)
        margins = (signs * mean / sds)[pairs]
        shares[place] = ndtr(margins).prod()
        if joint and len(pairs) == 2:
            a, b = pairs
            rho = signs[a] * signs[b] * covariance[a, b] / sds[a] / sds[b]
            shares[place] = _both_below(margins[0], margins[1], rho)
    shares[UNKNOWN] = max(1 - shares.sum(), 0)
    return shares

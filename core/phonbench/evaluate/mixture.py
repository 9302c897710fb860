"""Ordinary errors and outliers as two Gaussians (Hasegawa-Johnson 1996, §3.4.3, eq. 3.4)."""

from dataclasses import dataclass

import numpy as np

from phonbench.evaluate.intervals import need, need_spread
from phonbench.records import Floats

FEWEST_PAIRS, MOST_ROUNDS, SETTLED = 20, 400, 1e-8
MOST_POINTS = 1500  # more errors than this are gathered into as many narrow bins
NARROWEST = 0.1  # of the typical error; with no floor, a Gaussian could shrink onto a single value


@dataclass(frozen=True)
class Mixture:
    outlier_p: float
    narrow_mean: float
    narrow_sd: float
    wide_mean: float
    wide_sd: float
    log_likelihood: float
    beats_one_gaussian: bool  # by the Bayesian information criterion

    def density(self, errors: Floats) -> Floats:
        weights, means = np.array([1 - self.outlier_p, self.outlier_p]), np.array([self.narrow_mean, self.wide_mean])
        return np.asarray(np.exp(_log_parts(errors, weights, means, np.array([self.narrow_sd, self.wide_sd]))).sum(0))


def fit_mixture(errors: Floats, *, concentric: bool) -> Mixture:
    """Maximum likelihood by EM, from several starts. Concentric Gaussians share their mean."""
    need(len(errors), FEWEST_PAIRS)
    need_spread(errors)
    centre, sd = float(np.median(errors)), float(errors.std())
    distances = np.abs(errors - centre)
    typical = float(np.median(distances[distances > 0]))
    points, counts = _gathered(errors, centre, typical)
    # Whole numbers, such as ratings, cannot show a spread finer than their rounding.
    floor = max(NARROWEST * typical, float(np.diff(points).min()) / np.sqrt(12))
    starts = [(0.2, centre, 2 * sd), (0.03, centre, 5 * sd)]
    if not concentric:
        starts += [(0.1, float(tail), sd) for tail in np.quantile(errors, [0.02, 0.98])]
    fits = [
        _climb(points, counts, np.array([[1 - p, p], [centre, mean], [typical, wide]]), floor, concentric)
        for p, mean, wide in starts
    ]
    likelihood, parameters = max(fits, key=lambda fit: fit[0])
    one_gaussian = -len(errors) * (np.log(2 * np.pi * sd**2) + 1) / 2
    beats = bool(likelihood - one_gaussian > (2 if concentric else 3) * np.log(len(errors)) / 2)
    (_, outlier_p), (narrow_mean, wide_mean), (narrow_sd, wide_sd) = parameters[:, np.argsort(parameters[2])].tolist()
    return Mixture(outlier_p, narrow_mean, narrow_sd, wide_mean, wide_sd, likelihood, beats)


def _gathered(errors: Floats, centre: float, typical: float) -> tuple[Floats, Floats]:
    distinct, bins = np.unique(errors, return_inverse=True)
    if len(distinct) > MOST_POINTS:
        stretched = np.arcsinh((errors - centre) / typical)
        bins = np.unique(np.round(stretched * MOST_POINTS / np.ptp(stretched)), return_inverse=True)[1]
    counts = np.bincount(bins).astype(float)
    return np.bincount(bins, errors) / counts, counts


def _log_parts(points: Floats, weights: Floats, means: Floats, sds: Floats) -> Floats:
    scores = (points - means[:, None]) / sds[:, None]
    return np.asarray(np.log(weights / sds / np.sqrt(2 * np.pi))[:, None] - scores**2 / 2)


def _climb(points: Floats, counts: Floats, start: Floats, floor: float, concentric: bool) -> tuple[float, Floats]:
    (weights, means, sds), total, likelihood = start, counts.sum(), -np.inf
    sds = np.maximum(sds, floor)
    for _ in range(MOST_ROUNDS):
        parts = _log_parts(points, weights, means, sds)
        both = np.logaddexp(*parts)
        before, likelihood = likelihood, float(both @ counts)
        if likelihood - before < SETTLED * total:
            break
        shares = np.exp(parts - both) * counts
        masses, sums = shares.sum(axis=1) + 1e-12, shares @ points
        means = np.full(2, (sums / sds**2).sum() / (masses / sds**2).sum()) if concentric else sums / masses
        sds = np.maximum(np.sqrt((shares * (points - means[:, None]) ** 2).sum(axis=1) / masses), floor)
        weights = masses / masses.sum()
    return likelihood, np.array([weights, means, sds])

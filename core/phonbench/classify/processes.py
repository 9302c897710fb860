"""Gauss-Markov processes, estimated from tracks with gaps by EM (Hasegawa-Johnson 1996, §5.3.3)."""

import msgspec
import numpy as np

from phonbench.classify.cases import Array
from phonbench.classify.linear import filled, known_means
from phonbench.records import Floats

PRIOR_TOKENS = 1.0  # the covariance starts from this many tokens of a typical, uncorrelated spread
MOST_ROUNDS, SETTLED_SDS = 50, 0.003


def gaussian_log_density(values: Floats, mean: Floats | float, sd: Floats | float) -> Floats:
    return np.asarray(-0.5 * ((values - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi)))


def moments_by_em(tracks: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of tracks of shape (quantities, tokens, frames), in which NaN is a gap.

    Each round predicts the gaps from the rest of their tracks, and adds the uncertainty of that prediction.
    """
    tokens, identity = tracks.shape[1], np.eye(tracks.shape[2])
    gaps, mean = np.isnan(tracks), known_means(tracks)
    whole, (quantities, rows) = filled(tracks, mean), np.nonzero(gaps.any(axis=2))
    lost = gaps[quantities, rows]
    prior = PRIOR_TOKENS * identity * np.maximum(whole.var(axis=1).mean(axis=1), 1)[:, None, None]
    uncertainty = np.zeros_like(prior)
    for _ in range(MOST_ROUNDS):
        apart = whole - mean[:, None]
        covariance = (apart.mT @ apart + uncertainty + prior) / (tokens + PRIOR_TOKENS)
        precision, both_lost = np.linalg.inv(covariance)[quantities], lost[:, :, None] & lost[:, None, :]
        spread = np.linalg.inv(np.where(both_lost, precision, identity)) * both_lost
        seen = np.where(lost, 0, apart[quantities, rows])
        whole[quantities, rows] = mean[quantities] + seen - (spread @ (precision @ seen[..., None]))[..., 0]
        uncertainty[:] = 0
        np.add.at(uncertainty, quantities, spread)
        moved, mean = whole.mean(axis=1) - mean, whole.mean(axis=1)
        if (moved**2 < SETTLED_SDS**2 * covariance.diagonal(axis1=1, axis2=2)).all():
            break
    return mean, covariance


class Processes(msgspec.Struct):
    """Each array has the shape (quantities, frames). `rhos` are correlations with the frame before, so start at 0."""

    means: Array
    sds: Array
    rhos: Array

    @classmethod
    def fitted(cls, tracks: Floats) -> "Processes":
        means, covariance = moments_by_em(tracks)
        sds = np.sqrt(covariance.diagonal(axis1=1, axis2=2))
        rhos = covariance.diagonal(1, axis1=1, axis2=2) / sds[:, 1:] / sds[:, :-1]
        return cls(means, sds, np.pad(rhos, ((0, 0), (1, 0))))

    def log_densities(self, quantity: int, values: Floats, before: Floats) -> Floats:
        """Of each frame's values, given those of the frame before, which may be unknown. Frames are the last axis."""
        mean, sd, rho = self.means[quantity], self.sds[quantity], self.rhos[quantity]
        lead = (before - np.roll(mean, 1)) / np.roll(sd, 1)
        rho = np.where(np.isnan(lead), 0, rho)
        return gaussian_log_density(values, mean + rho * sd * np.nan_to_num(lead), sd * np.sqrt(1 - rho**2))

    def along(self, quantity: int, track: Floats) -> Floats:
        """What each frame of one track adds to its log-likelihood. A gap adds nothing."""
        return np.nan_to_num(self.log_densities(quantity, track, np.roll(track, 1)))

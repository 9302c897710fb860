"""Gauss-Markov processes, estimated from tracks with gaps by EM (Hasegawa-Johnson 1996, §5.3.3)."""

import msgspec
import numpy as np

from phonbench.classify.cases import Array
from phonbench.classify.linear import filled, known_means
from phonbench.dsp.compiled import compiled
from phonbench.records import Flags, Floats

PRIOR_TOKENS = 1.0  # the covariance starts from this many tokens of a typical, uncorrelated spread
MOST_ROUNDS, SETTLED_SDS = 50, 0.003


def gaussian_log_density(values: Floats, mean: Floats | float, sd: Floats | float) -> Floats:
    return np.asarray(-0.5 * ((values - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi)))


def frame_before(values: Floats) -> Floats:
    """Along the last axis, where the first frame gets the last. It is `np.roll` in a tenth of the time."""
    return np.concatenate((values[..., -1:], values[..., :-1]), axis=-1)


@compiled
def _predict_gaps(whole: Floats, gaps: Flags, mean: Floats, precision: Floats) -> Floats:
    """Fills the gaps of `whole` with their expected values, and sums the covariances of those over the tokens."""
    quantities, tokens, frames = whole.shape
    uncertainty, swept = np.zeros_like(precision), np.empty((frames, frames))
    for q in range(quantities):
        for token in range(tokens):
            lost, track = gaps[q, token], whole[q, token]
            for i, j in np.ndindex(frames, frames):
                swept[i, j] = precision[q, i, j]
            # Gauss-Jordan on the gaps leaves, in their rows, their covariance and minus their regression on the rest.
            for gap in range(frames):
                if lost[gap]:
                    pivot, swept[gap, gap] = swept[gap, gap], 1
                    for j in range(frames):
                        swept[gap, j] /= pivot
                    for i in range(frames):
                        if lost[i] and i != gap:
                            share, swept[i, gap] = swept[i, gap], 0
                            for j in range(frames):
                                swept[i, j] -= share * swept[gap, j]
            for gap in range(frames):
                if lost[gap]:
                    track[gap] = mean[q, gap]
                    for j in range(frames):
                        if lost[j]:
                            uncertainty[q, gap, j] += swept[gap, j]
                        else:
                            track[gap] -= swept[gap, j] * (track[j] - mean[q, j])
    return uncertainty


def moments_by_em(tracks: Floats) -> tuple[Floats, Floats]:
    """The mean and covariance of tracks of shape (quantities, tokens, frames), in which NaN is a gap.

    Each round predicts the gaps from the rest of their tracks, and adds the uncertainty of that prediction.
    """
    tokens, identity = tracks.shape[1], np.eye(tracks.shape[2])
    gaps, mean = np.isnan(tracks, order="C"), np.ascontiguousarray(known_means(tracks))
    whole = np.ascontiguousarray(filled(tracks, mean))
    prior = PRIOR_TOKENS * identity * np.maximum(whole.var(axis=1).mean(axis=1), 1)[:, None, None]
    uncertainty = np.zeros_like(prior)
    for _ in range(MOST_ROUNDS):
        apart = whole - mean[:, None]
        covariance = (apart.mT @ apart + uncertainty + prior) / (tokens + PRIOR_TOKENS)
        uncertainty = _predict_gaps(whole, gaps, mean, np.linalg.inv(covariance))
        before, mean = mean, np.ones(tokens) @ whole / tokens
        if ((mean - before) ** 2 < SETTLED_SDS**2 * covariance.diagonal(axis1=1, axis2=2)).all():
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
        lead = (before - frame_before(mean)) / frame_before(sd)
        rho, lead = np.where(np.isnan(lead), 0, rho), np.where(np.isnan(lead), 0, lead)
        return gaussian_log_density(values, mean + rho * sd * lead, sd * np.sqrt(1 - rho**2))

    def along(self, quantity: int, track: Floats) -> Floats:
        """What each frame of one track adds to its log-likelihood. A gap adds nothing."""
        return np.nan_to_num(self.log_densities(quantity, track, frame_before(track)))

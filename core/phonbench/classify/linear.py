"""Linear discriminant analysis with equally likely places, for many candidate sets of measures at once."""

import numpy as np

from phonbench.records import Floats, Integers

PRIOR_TOKENS = 1.0  # the covariance starts from this many uncorrelated tokens, so that it is never singular


def known_means(values: Floats) -> Floats:
    """Of each measure over the tokens that have it, or 0 if none does. The shape is (..., tokens, measures)."""
    return np.asarray(np.nansum(values, axis=-2) / np.maximum((~np.isnan(values)).sum(axis=-2), 1))


def filled(values: Floats, means: Floats) -> Floats:
    return np.where(np.isnan(values), means[..., None, :], values)


def discriminant(values: Floats, places: Integers) -> tuple[Floats, Floats]:
    """Weights (..., measures, places) and offsets (..., places) that give the log-likelihood of each place present."""
    members = (places == np.unique(places)[:, None]).astype(float)
    centre, sds = values.mean(axis=-2, keepdims=True), values.std(axis=-2, keepdims=True)
    sds = np.where(sds > 1e-9 * np.abs(centre), sds, np.inf)  # a constant gets no weight
    scaled = (values - centre) / sds
    means = members / members.sum(axis=1, keepdims=True) @ scaled
    within = scaled - members.T @ means
    scatter = within.mT @ within + PRIOR_TOKENS * np.eye(values.shape[-1])
    weights = np.linalg.solve(scatter / (len(places) - len(members) + PRIOR_TOKENS), means.mT)
    offsets = -0.5 * (means.mT * weights).sum(axis=-2)
    weights = weights / sds.mT
    return weights, offsets - (centre @ weights)[..., 0, :]

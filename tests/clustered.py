"""Synthetic errors that go together within tokens, with the true value of each statistic in closed form."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from phonbench.evaluate import gaussian, posterior
from phonbench.evaluate.intervals import Sampling


class World(NamedTuple):
    """Each cluster has an offset that its values share. With chance `outlier_p` that offset is a wide one."""

    shared_sd: float = 30.0
    own_sd: float = 30.0
    outlier_p: float = 0.0
    wide_sd: float = 200.0
    wide_mean: float = 0.0
    sizes: tuple[int, int] = (6, 6)
    bias: float = 10.0

    def draw(self, rng, clusters):
        members = np.repeat(np.arange(clusters), rng.integers(self.sizes[0], self.sizes[1] + 1, clusters))
        wide = rng.random(clusters) < self.outlier_p
        offsets = np.where(wide, self.wide_mean, 0) + np.where(wide, self.wide_sd, self.shared_sd) * rng.normal(
            size=clusters
        )
        errors = self.bias + offsets[members] + self.own_sd * rng.normal(size=len(members))
        return members, 1500 + 300 * rng.normal(size=clusters)[members], errors

    def parts(self):
        narrow = stats.norm(self.bias, np.hypot(self.shared_sd, self.own_sd))
        wide = stats.norm(self.bias + self.wide_mean, np.hypot(self.wide_sd, self.own_sd))
        return (1 - self.outlier_p, narrow), (self.outlier_p, wide)

    def truth(self):
        mean = sum(p * part.mean() for p, part in self.parts())
        variance = sum(p * part.moment(2) for p, part in self.parts()) - mean**2
        return {
            "bias": mean,
            "SD": variance**0.5,
            "MAE": sum(p * stats.foldnorm.mean(abs(n.mean()) / n.std(), scale=n.std()) for p, n in self.parts()),
            "outlier rate": sum(p * (part.sf(80) + part.cdf(-80)) for p, part in self.parts()),
            "upper limit of agreement": mean + 1.96 * variance**0.5,
            "rho": 0.0,
            "ICC": 300**2 / (300**2 + (variance + mean**2) / 2),
        }


STATISTICS = {
    "bias": lambda x, e, s: gaussian.bias(e, s),
    "SD": lambda x, e, s: gaussian.spread(e, s),
    "MAE": lambda x, e, s: gaussian.mean_absolute(e, s),
    "outlier rate": lambda x, e, s: s.share(np.abs(e) > 80),
    "upper limit of agreement": lambda x, e, s: gaussian.agreement_limit(e, s, 1),
    "rho": gaussian.error_correlation,
    "ICC": lambda x, e, s: gaussian.intraclass_correlation(x, x + e, s),
}
WORLDS = {
    "Gaussian": World(),
    "1 to 30 values a cluster": World(sizes=(1, 30)),
    "10% outliers": World(outlier_p=0.1),
    "10% outliers, mostly on one side": World(outlier_p=0.1, wide_sd=120, wide_mean=-100),
}


def sampling_of(members, intervals="auto", level=0.95):
    return Sampling(members, np.full(len(members), -1), intervals, level)


def coverage(world, clusters, names, trials, intervals="auto"):
    """The share of 95% intervals that hold the truth."""
    rng, truth, hits = np.random.default_rng(clusters), world.truth(), dict.fromkeys(names, 0)
    for _ in range(trials):
        members, reference, errors = world.draw(rng, clusters)
        sampling = sampling_of(members, intervals)
        for name in names:
            _, low, high = STATISTICS[name](reference, errors, sampling)
            hits[name] += low <= truth[name] <= high
    return {name: count / trials for name, count in hits.items()}


def false_rejections(clusters, trials, intervals="auto"):
    """How often the T² test rejects a true posterior at the 5% level."""
    rng, world, rejected = np.random.default_rng(clusters), World(shared_sd=0.8, own_sd=0.6, bias=0), 0
    for _ in range(trials):
        members, _, scores = world.draw(rng, clusters)
        rejected += posterior.uniformity(stats.norm.cdf(scores), sampling_of(members, intervals)).p < 0.05
    return rejected / trials

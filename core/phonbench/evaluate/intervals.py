"""Confidence limits that know that six frames of one token are not six independent samples."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from phonbench.evaluate.settings import Intervals
from phonbench.records import Flags, Floats, Integers

ENOUGH_SPEAKERS, FEWEST_CLUSTERS, LEAST_FREEDOM = 10, 3, 3


class NoNumber(Exception):
    """Raised in place of a statistic, with the reason why there is none."""


class Estimate(NamedTuple):
    """The limits are None if there is too little to resample, or nothing varies."""

    value: float
    low: float | None = None
    high: float | None = None

    def through(self, rising: Callable[[float], Any]) -> "Estimate":
        return Estimate(*(None if part is None else float(rising(part)) for part in self))  # type: ignore[arg-type]


def need(count: int, least: int, things: str = "pairs") -> None:
    if count < least:
        raise NoNumber(f"too few {things} ({count}, where it takes {least})")


def need_spread(values: Floats, things: str = "errors") -> None:
    if not np.ptp(values):
        raise NoNumber(f"the {things} are all the same")


def binomial_limits(share: float, trials: float, level: float) -> Estimate:
    """Clopper and Pearson's exact limits (Hasegawa-Johnson 1996, §3.4.3)."""
    hits, tail = share * trials, (1 - level) / 2
    low = special.betaincinv(hits, trials - hits + 1, tail) if share > 0 else 0.0
    high = special.betaincinv(hits + 1, trials - hits, 1 - tail) if share < 1 else 1.0
    return Estimate(share, float(low), float(high))


class Sampling:
    """Which values belong together. `tokens` and `speakers` number each value's own; an unknown speaker is −1."""

    def __init__(self, tokens: Integers, speakers: Integers, intervals: Intervals = "auto", level: float = 0.95):
        self._speakers, self._intervals, self.level = speakers, intervals, level
        distinct, self.tokens = np.unique(tokens, return_inverse=True)
        self.token_count, self.speaker_count = len(distinct), len(np.unique(speakers[speakers >= 0]))
        if intervals == "thesis":
            self.unit, self.clusters = "values", np.arange(len(tokens))
        elif self.speaker_count >= {"speakers": 1, "auto": ENOUGH_SPEAKERS}.get(intervals, np.inf):
            self.unit = "speakers"
            self.clusters = np.unique(np.where(speakers < 0, -1 - self.tokens, speakers), return_inverse=True)[1]
        else:
            self.unit, self.clusters = "tokens", self.tokens
        self.sizes = np.bincount(self.clusters)

    @property
    def independent(self) -> bool:
        return self.unit == "values"

    def of(self, rows: Flags | Integers) -> "Sampling":
        return Sampling(self.tokens[rows], self._speakers[rows], self._intervals, self.level)

    def critical_t(self, freedom: float) -> float:
        return float(special.stdtrit(freedom, (1 + self.level) / 2))

    def _without_each(self, statistic: Callable[..., Any], columns: tuple[Floats | Flags, ...]) -> tuple[float, Floats]:
        """The statistic of all the values, and with each cluster left out in turn."""
        sums, count = [np.bincount(self.clusters, column) for column in columns], len(self.clusters)
        with np.errstate(all="ignore"):
            value = float(statistic(count, *(each.sum() / count for each in sums)))
            rest = count - self.sizes
            return value, statistic(rest, *((each.sum() - each) / rest for each in sums))

    def jackknife(self, statistic: Callable[..., Any], *columns: Floats, tailed: bool = False) -> Estimate:
        """Limits for `statistic(count, mean of each column)`, from leaving out one cluster at a time.

        A `tailed` statistic, such as a spread, rests on the few clusters with large errors. It gets only as many
        degrees of freedom as their kurtosis allows (Satterthwaite's rule). Any other has the limit on the side of
        its skew moved out, by the first term of the Cornish-Fisher expansion.
        """
        value, others = self._without_each(statistic, columns)
        count = len(others)
        if count < FEWEST_CLUSTERS or not np.isfinite(others).all() or np.ptp(others) <= 1e-13 * abs(value):
            return Estimate(value)
        pulls, freedom = others.mean() - others, count - 1.0
        if tailed:
            freedom = min(freedom, max((pulls**2).sum() ** 2 / (pulls**4).sum(), LEAST_FREEDOM))
        t, error = self.critical_t(freedom), float(np.sqrt((count - 1) * (pulls**2).mean()))
        skew = 0.0 if tailed or self.independent else float((pulls**3).sum() / (pulls**2).sum() ** 1.5)
        lean = skew * (2 * t**2 + 1) / 6
        return Estimate(value, value - (t - min(lean, 0)) * error, value + (t + max(lean, 0)) * error)

    def share(self, flags: Flags) -> Estimate:
        """Exact binomial limits, for the number of independent trials that the clusters are worth."""
        count, clusters, share = len(flags), len(self.sizes), float(flags.mean())
        if self.independent:
            return binomial_limits(share, count, self.level)
        if clusters < FEWEST_CLUSTERS:
            return Estimate(share)
        if share in (0, 1):  # nothing shows how far a token's values go together, so take it that they do
            return binomial_limits(share, self.token_count, self.level)
        variance = (clusters - 1) * self._without_each(lambda _, mean: mean, (flags,))[1].var()
        worth = count / max(variance * count / (share * (1 - share)), 1)
        allowance = (self.critical_t(count - 1) / self.critical_t(clusters - 1)) ** 2
        return binomial_limits(share, worth * allowance, self.level)

"""Every statistic of one measure. Each is worked out when it is first asked for."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
import polars as pl

from phonbench.evaluate import gaussian, outliers, planning, posterior
from phonbench.evaluate.groups import Group, groups_of
from phonbench.evaluate.intervals import FEWEST_CLUSTERS, Estimate, NoNumber, Sampling, need, need_spread
from phonbench.evaluate.measures import is_instant, unit_of
from phonbench.evaluate.mixture import Mixture, fit_mixture
from phonbench.evaluate.paired import ASSISTED, FILTERED, numbered, trust_of
from phonbench.evaluate.settings import FITTED, CompareSettings
from phonbench.records import Flags, Floats

Value = TypeVar("Value")
BOTH_SIDES = pl.col("reference").is_not_null() & pl.col("other").is_not_null()


class figure(Generic[Value]):
    """A statistic that is kept once it is known. If there is none it is None, and `reasons` says why."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, figures: "Figures", _: object) -> Value | None:
        name, value = self._compute.__name__, None
        try:
            value = self._compute(figures)
        except NoNumber as reason:
            figures.reasons[name] = str(reason)
        vars(figures)[name] = value
        return value


@dataclass(frozen=True)
class Events:
    hits: int
    misses: int
    false_alarms: int
    hit_rate: Estimate | None
    f_score: float


class Figures:
    """`rows` are the measure's, with `left_out`. Error is the other side minus the reference, in the column's unit."""

    def __init__(
        self,
        measure: str,
        rows: pl.DataFrame,
        settings: CompareSettings,
        reference_noise: Callable[[], float | None] = lambda: None,
    ) -> None:
        self.measure, self.settings, self._reference_noise = measure, settings, reference_noise
        self.reasons: dict[str, str] = {}
        self.left_out = dict(sorted(Counter(rows["left_out"].drop_nulls().to_list()).items()))
        self.rows = numbered(rows.filter(pl.col("left_out").ne_missing(FILTERED)))
        self.kept = self.rows.filter(pl.col("left_out").is_null())
        self.pairs = self.kept.filter(BOTH_SIDES)
        self.n = len(self.pairs)
        self.reference_only, self.other_only = (self.kept[side].count() - self.n for side in ("reference", "other"))
        self.unpaired = self.reference_only + self.other_only
        self.reference, self.other = self.column("reference"), self.column("other")
        self.errors, self.sampling = errors_in(self.pairs), self.sampling_of(self.pairs)
        # Levels from two kinds of spectrum differ by a constant, so their outliers are counted from the bias.
        self.centre = float(self.errors.mean()) if measure.endswith("_db") and self.n else 0.0
        self.sizes = np.abs(self.errors - self.centre)
        try:
            need(len(self.sampling.sizes), FEWEST_CLUSTERS, self.sampling.unit)
            need_spread(self.errors)
        except NoNumber as reason:
            self.reasons["limits"] = str(reason)

    @property
    def is_assisted(self) -> bool:
        """Whether any pair agrees partly by construction."""
        return bool(self.pairs.select((trust_of(pl.col("origin")) == ASSISTED).any()).item())

    def column(self, name: str) -> Floats:
        return self.pairs[name].to_numpy()

    def sampling_of(self, rows: pl.DataFrame) -> Sampling:
        tokens, speakers = rows["token_number"].to_numpy(), rows["speaker_number"].to_numpy()
        return Sampling(tokens, speakers, self.settings.intervals, self.settings.level)

    @figure
    def mean(self) -> Estimate:
        return gaussian.bias(self.errors, self.sampling)

    @figure
    def sd(self) -> Estimate:
        return gaussian.spread(self.errors, self.sampling)

    @figure
    def mae(self) -> Estimate:
        return gaussian.mean_absolute(self.errors, self.sampling)

    @figure
    def r_q(self) -> float:
        return gaussian.quantile_correlation(self.errors)

    @figure
    def rho(self) -> Estimate:
        return gaussian.error_correlation(self.reference, self.errors, self.sampling)

    @figure
    def rho_corrected(self) -> float:
        if (variance := self._reference_noise()) is None:
            raise NoNumber("needs two judges who marked the same values")
        return gaussian.corrected_correlation(self.reference, self.errors, variance)

    @figure
    def lower_agreement(self) -> Estimate:
        return gaussian.agreement_limit(self.errors, self.sampling, -1)

    @figure
    def upper_agreement(self) -> Estimate:
        return gaussian.agreement_limit(self.errors, self.sampling, +1)

    @figure
    def icc(self) -> Estimate:
        if is_instant(self.measure):
            raise NoNumber("means nothing for times in a recording")
        return gaussian.intraclass_correlation(self.reference, self.other, self.sampling)

    @figure
    def extremes(self) -> tuple[float, float]:
        need(self.n, 1)
        return float(self.errors.min()), float(self.errors.max())

    @figure
    def mixture(self) -> Mixture:
        return fit_mixture(self.errors, concentric=True)

    @figure
    def free_mixture(self) -> Mixture:
        return fit_mixture(self.errors, concentric=False)

    @property
    def curve_sizes(self) -> Floats:
        return outliers.curve_sizes(unit_of(self.measure).outlier)

    @figure
    def exceedance(self) -> list[outliers.Exceedance]:
        return outliers.exceedance(self.sizes, self.curve_sizes, self.sampling)

    @figure
    def fitted_threshold(self) -> float:
        return outliers.fitted_threshold(self.sizes, self.curve_sizes)

    @property
    def outlier_threshold(self) -> float:
        chosen = self.settings.outliers.get(self.measure)
        return float((self.fitted_threshold if chosen == FITTED else chosen) or unit_of(self.measure).outlier)

    @property
    def is_outlier(self) -> Flags:
        return np.asarray(self.sizes > self.outlier_threshold)

    @figure
    def outlier_rate(self) -> Estimate:
        need(self.n, 1)
        return self.sampling.share(self.is_outlier)

    @figure
    def r_q_small(self) -> float:
        return gaussian.quantile_correlation(self.errors[~self.is_outlier])

    @figure
    def r_q_large(self) -> float:
        return gaussian.quantile_correlation(self.errors[self.is_outlier])

    @figure
    def groups(self) -> dict[str, list[Group]]:
        found = groups_of(self.measure, self.pairs, self.errors, self.is_outlier, self.sampling)
        if not found:
            raise NoNumber("the values have no speaker, consonant, context or time after the release that varies")
        return found

    @figure
    def by_origin(self) -> list[Group]:
        """Marks that the headline leaves out are here too."""
        rows = self.rows.filter(BOTH_SIDES, pl.col("origin").is_not_null())
        errors = errors_in(rows)
        large = np.abs(errors - self.centre) > self.outlier_threshold
        return Group.each(rows["origin"], errors, large, self.sampling_of(rows))

    @figure
    def events(self) -> Events:
        if not len(rows := self.kept.filter("matched")):
            raise NoNumber("these values were not paired by nearness in time")
        marked = rows.drop_nulls("reference")
        hits, found = marked["other"].count(), rows["other"].count()
        rate = self.sampling_of(marked).share(marked["other"].is_not_null().to_numpy()) if len(marked) else None
        return Events(hits, len(marked) - hits, found - hits, rate, 2 * hits / max(len(marked) + found, 1))

    def _having(self, *names: str) -> tuple[list[Floats], Sampling]:
        if not len(rows := self.pairs.drop_nulls(names)):
            has_bands = self.pairs["band_low"].count()
            raise NoNumber("a table holds only the band, not the posterior" if has_bands else "this side has no bands")
        return [rows[name].to_numpy() for name in names], self.sampling_of(rows)

    @figure
    def band_coverage(self) -> Estimate:
        (reference, lows, highs), sampling = self._having("reference", "band_low", "band_high")
        return sampling.share((lows <= reference) & (reference <= highs))

    @figure
    def band_width(self) -> float:
        (lows, highs), _ = self._having("band_low", "band_high")
        return float(np.median(highs - lows))

    @figure
    def coverage(self) -> list[posterior.Coverage]:
        (cumulative_p,), sampling = self._having("cumulative_p")
        return posterior.coverage(cumulative_p, sampling)

    @figure
    def uniformity(self) -> posterior.Uniformity:
        (cumulative_p,), sampling = self._having("cumulative_p")
        return posterior.uniformity(cumulative_p, sampling)

    @figure
    def recalibration(self) -> posterior.Stretch:
        (reference, other, lows, highs), sampling = self._having("reference", "other", "band_low", "band_high")
        return posterior.stretch(reference, other, lows, highs, sampling)

    @figure
    def needed(self) -> list[planning.Needed]:
        return planning.needed(self.mean, self.sampling, self.settings.precision.get(self.measure))

    @figure
    def review(self) -> list[planning.Review]:
        return planning.after_review(self.errors, self.is_outlier, self.column("doubt"), self.sampling.tokens)


def errors_in(pairs: pl.DataFrame) -> Floats:
    """Rounded, so that a constant difference is not given a variance by the last binary digit."""
    return (pairs["other"] - pairs["reference"]).round(9).to_numpy()


FIGURES = tuple(name for name, member in vars(Figures).items() if isinstance(member, figure))

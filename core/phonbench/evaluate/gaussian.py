"""The Gaussian error model, and how error varies with the value (Hasegawa-Johnson 1996, §3.4.2 and §3.4.5)."""

from typing import Any

import numpy as np
from scipy import special

from phonbench.evaluate.intervals import Estimate, NoNumber, Sampling, need, need_spread
from phonbench.records import Floats

AGREEMENT_SDS = 1.96


def _variance(count: Any, mean: Any, mean_square: Any) -> Any:
    return np.maximum(mean_square - mean**2, 0) * count / (count - 1)


def bias(errors: Floats, sampling: Sampling) -> Estimate:
    """With every value on its own, these are Student's limits, as in the thesis."""
    need(len(errors), 1)
    return sampling.jackknife(lambda _, mean: mean, errors)


def spread(errors: Floats, sampling: Sampling) -> Estimate:
    """The SD. The thesis's limits are from χ²."""
    need(len(errors), 2)
    if not np.ptp(errors):
        return Estimate(0.0)
    if sampling.independent:
        sd, freedom, tail = float(errors.std(ddof=1)), len(errors) - 1, (1 - sampling.level) / 2
        return Estimate(sd, *(sd * float(np.sqrt(freedom / special.chdtri(freedom, p))) for p in (tail, 1 - tail)))
    centred = errors - errors.mean()
    return _in_ratio(sampling.jackknife(_variance, centred, centred**2, tailed=True)).through(np.sqrt)


def _in_ratio(estimate: Estimate) -> Estimate:
    """The limits of something that cannot be negative lie at equal ratios from it, not at equal distances."""
    return estimate.through(lambda limit: estimate.value * np.exp(min(limit / estimate.value - 1, 50)))


def mean_absolute(errors: Floats, sampling: Sampling) -> Estimate:
    need(len(errors), 1)
    if not errors.any():
        return Estimate(0.0)
    return _in_ratio(sampling.jackknife(lambda _, mean: mean, np.abs(errors), tailed=True))


def agreement_limit(errors: Floats, sampling: Sampling, side: int) -> Estimate:
    """Bland and Altman's lower (side −1) or upper (+1) limit, between which 95% of Gaussian errors lie."""
    need(len(errors), 2)
    need_spread(errors)
    centre = errors.mean()

    def limit(count: Any, mean: Any, mean_square: Any) -> Any:
        return centre + mean + side * AGREEMENT_SDS * np.sqrt(_variance(count, mean, mean_square))

    return sampling.jackknife(limit, errors - centre, (errors - centre) ** 2, tailed=True)


def normal_quantiles(count: int) -> Floats:
    return np.asarray(special.ndtri((np.arange(count) + 0.5) / count))


def quantile_correlation(errors: Floats) -> float:
    """r_q: 1 if the Q-Q plot is straight."""
    need(len(errors), 3)
    need_spread(errors)
    return float(np.corrcoef(np.sort(errors), normal_quantiles(len(errors)))[0, 1])


def error_correlation(reference: Floats, errors: Floats, sampling: Sampling) -> Estimate:
    """ρ of eq. 3.6, which is 0 if errors are homoskedastic. The thesis's limits are those of eq. 3.8."""
    need(len(errors), 3)
    need_spread(errors)
    need_spread(reference, "reference values")
    rho = float(np.corrcoef(reference, errors)[0, 1])
    if sampling.independent:
        reach = sampling.critical_t(len(errors) - 1) * float(np.sqrt((1 - rho**2) / (len(errors) - 1)))
        return Estimate(rho, max(rho - reach, -1), min(rho + reach, 1))

    def fisher_z(_: Any, x: Any, e: Any, xx: Any, ee: Any, xe: Any) -> Any:
        return np.arctanh((xe - x * e) / np.sqrt((xx - x**2) * (ee - e**2)))

    x, e = reference - reference.mean(), errors - errors.mean()
    return sampling.jackknife(fisher_z, x, e, x * x, e * e, x * e).through(np.tanh)._replace(value=rho)


def corrected_correlation(reference: Floats, errors: Floats, noise_variance: float) -> float:
    """ρ with the true value. The reference's own noise is in both it and the error, which pulls ρ below 0."""
    need(len(errors), 3)
    (of_reference, shared), (_, of_error) = np.cov(reference, errors) + noise_variance * np.array([[-1, 1], [1, -1]])
    if min(of_reference, of_error) <= 0 or shared**2 > of_reference * of_error:
        raise NoNumber("the judges' own noise is as large as the error")
    return float(shared / np.sqrt(of_reference * of_error))


def intraclass_correlation(first: Floats, second: Floats, sampling: Sampling) -> Estimate:
    """ICC(2,1): two-way, absolute agreement, one measurement."""
    need(len(first), 3)
    sums, differences = first + second - np.mean(first + second), second - first
    need_spread(sums, "values")

    def icc(count: Any, s: Any, ss: Any, d: Any, dd: Any) -> Any:
        between, residual, raters = _variance(count, s, ss) / 2, _variance(count, d, dd) / 2, count * d**2 / 2
        return (between - residual) / (between + residual + 2 * (raters - residual) / count)

    columns = sums, sums**2, differences, differences**2
    shortfall = sampling.jackknife(lambda *means: 1 - icc(*means), *columns, tailed=True)
    if shortfall.value <= 0:
        return Estimate(1.0)
    _, low, high = _in_ratio(shortfall).through(lambda short: max(1 - short, -1))
    return Estimate(1 - shortfall.value, high, low)

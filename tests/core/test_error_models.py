import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from sklearn.mixture import GaussianMixture

from clustered import STATISTICS, WORLDS, World, coverage, false_rejections, sampling_of
from phonbench.evaluate import gaussian, outliers, planning, posterior
from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.figures import FIGURES, Figures
from phonbench.evaluate.intervals import Sampling, binomial_limits
from phonbench.evaluate.mixture import fit_mixture
from phonbench.evaluate.paired import paired, selected
from phonbench.evaluate.settings import CompareSettings

MEMBERS, REFERENCE, ERRORS = World(outlier_p=0.1).draw(np.random.default_rng(1), 50)
THESIS = sampling_of(MEMBERS, "thesis", 0.99)


def figures_of(reference, other, measure="f2_hz", settings=None, **columns):
    table = pl.DataFrame(
        {"reference": reference, "other": other, "id": list(map(str, range(len(other)))), **columns}, strict=False
    )
    settings = settings or CompareSettings()
    return Figures(measure, selected(paired(table.with_columns(measure=pl.lit(measure))), settings), settings)


def test_the_thesis_formulas_equal_scipys():
    count, sd = len(ERRORS), stats.tstd(ERRORS)
    assert gaussian.bias(ERRORS, THESIS) == pytest.approx(
        (ERRORS.mean(), *stats.ttest_1samp(ERRORS, 0).confidence_interval(0.99))
    )
    limits = sd * np.sqrt((count - 1) / stats.chi2(count - 1).ppf([0.995, 0.005]))
    assert gaussian.spread(ERRORS, THESIS) == pytest.approx((sd, *limits))
    assert gaussian.mean_absolute(ERRORS, THESIS).value == pytest.approx(stats.tmean(np.abs(ERRORS)))
    assert gaussian.quantile_correlation(ERRORS) == pytest.approx(stats.probplot(ERRORS)[1][2], abs=0.002)
    rho = stats.pearsonr(REFERENCE, ERRORS).statistic
    reach = stats.t(count - 1).ppf(0.995) * np.sqrt((1 - rho**2) / (count - 1))
    assert gaussian.error_correlation(REFERENCE, ERRORS, THESIS) == pytest.approx((rho, rho - reach, rho + reach))
    assert gaussian.agreement_limit(ERRORS, THESIS, -1).value == pytest.approx(ERRORS.mean() - 1.96 * sd)


def test_the_limits_of_table_3_2_come_out():
    errors = -43 + 114 * stats.zscore(np.arange(594.0), ddof=1)
    sampling = sampling_of(np.arange(594), "thesis", 0.99)
    assert np.round([gaussian.bias(errors, sampling), gaussian.spread(errors, sampling)]).tolist() == [
        [-43, -55, -31],
        [114, 106, 123],
    ]


@given(st.integers(1, 200), st.floats(0, 1))
def test_binomial_limits_are_exact(trials, share):
    hits = round(share * trials)
    assert binomial_limits(hits / trials, trials, 0.95)[1:] == pytest.approx(
        tuple(stats.binomtest(hits, trials).proportion_ci()), abs=1e-8
    )


def test_six_copies_of_each_value_tell_no_more_than_one():
    once, sixfold = sampling_of(np.arange(50)), sampling_of(np.repeat(np.arange(50), 6))
    assert gaussian.bias(np.repeat(ERRORS[:50], 6), sixfold) == pytest.approx(gaussian.bias(ERRORS[:50], once))
    assert sixfold.share(np.repeat(ERRORS[:50] > 30, 6)) == pytest.approx(once.share(ERRORS[:50] > 30), abs=0.005)


@pytest.mark.parametrize(
    ("speakers", "intervals", "unit"),
    [(9, "auto", "tokens"), (10, "auto", "speakers"), (3, "speakers", "speakers"), (25, "tokens", "tokens")],
)
def test_speakers_are_resampled_when_there_are_enough(speakers, intervals, unit):
    sampling = Sampling(MEMBERS, MEMBERS % speakers, intervals)
    assert (sampling.unit, len(sampling.sizes)) == (unit, speakers if unit == "speakers" else 50)


@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_the_interval_for_the_bias_covers_from_40_clusters(world):
    assert 0.93 <= coverage(world, 40, ["bias"], 2000)["bias"] <= 0.97
    assert coverage(world, 40, ["bias"], 200, "thesis")["bias"] < 0.8


@pytest.mark.long
@pytest.mark.parametrize("clusters", [40, 60, 100, 400])
@pytest.mark.parametrize("world", WORLDS.values(), ids=WORLDS)
def test_the_interval_for_the_bias_covers_at_every_size(world, clusters):
    assert 0.93 <= coverage(world, clusters, ["bias"], 10_000)["bias"] <= 0.97


def test_the_other_intervals_cover_gaussian_errors():
    assert coverage(World(), 60, STATISTICS, 400) == pytest.approx(dict.fromkeys(STATISTICS, 0.95), abs=0.035)


def test_the_icc_is_that_of_the_analysis_of_variance():
    table = np.c_[REFERENCE, REFERENCE + 3 * ERRORS + 100]
    count, grand = len(table), table.mean()
    rows, columns = 2 * ((table.mean(1) - grand) ** 2).sum(), count * ((table.mean(0) - grand) ** 2).sum()
    residual = (((table - grand) ** 2).sum() - rows - columns) / (count - 1)
    expected = (rows / (count - 1) - residual) / (rows / (count - 1) + residual + 2 * (columns - residual) / count)
    assert gaussian.intraclass_correlation(*table.T, THESIS).value == pytest.approx(expected)


def test_noise_in_the_reference_makes_rho_negative_and_the_correction_undoes_it():
    truth, noise, error = np.random.default_rng(0).normal(0, [[100], [50], [40]], (3, 20_000))
    for slope, rho in ((0, 0), (0.3, 0.6)):
        reference, errors = truth + noise, slope * truth + error - noise
        assert np.corrcoef(reference, errors)[0, 1] < rho - 0.3
        assert gaussian.corrected_correlation(reference, errors, 50**2) == pytest.approx(rho, abs=0.03)


@pytest.mark.parametrize("kind", ["judge", "pooled"])
def test_two_judges_give_the_noise_that_rho_is_corrected_for(kind):
    truth, first, second, error = np.random.default_rng(0).normal(0, [[100], [50], [50], [40]], (4, 10_000))

    def table(reference, other):
        return paired(pl.DataFrame({"reference": truth + reference, "other": truth + other, "measure": "f2_hz"}))

    others = {"automatic": table(first if kind == "judge" else (first + second) / 2, error)}
    result = Comparison(
        "ann", others, judges={("ann", "bo"): table(first, second)}, provenance={"reference kind": kind}
    )
    assert result.figures("f2_hz").rho.high < -0.15
    assert result.figures("f2_hz").rho_corrected == pytest.approx(0, abs=0.04)


def mixed(count, wide_mean):
    rng = np.random.default_rng(2)
    return np.where(rng.random(count) < 0.15, rng.normal(wide_mean, 300, count), rng.normal(20, 40, count))


def test_the_concentric_mixture_has_the_greatest_likelihood():
    errors = mixed(800, 20)

    def cost(p):
        return -np.log(
            (1 - p[0]) * stats.norm.pdf(errors, p[1], p[2]) + p[0] * stats.norm.pdf(errors, p[1], p[3])
        ).sum()

    best = optimize.minimize(cost, [0.15, 20, 40, 300], method="Nelder-Mead", options={"xatol": 1e-5})
    fit = fit_mixture(errors, concentric=True)
    assert [fit.outlier_p, fit.narrow_mean, fit.narrow_sd, fit.wide_sd] == pytest.approx(best.x, rel=0.003)
    assert (fit.wide_mean, fit.log_likelihood, fit.beats_one_gaussian) == (
        fit.narrow_mean,
        pytest.approx(-best.fun),
        True,
    )
    assert np.log(fit.density(errors)).sum() == pytest.approx(-best.fun)


def test_the_free_mixture_of_many_errors_equals_scikit_learns():
    errors = mixed(20_000, -400)
    theirs = GaussianMixture(2, tol=1e-8, means_init=[[20], [-400]], init_params="random", random_state=0).fit(
        errors[:, None]
    )
    fit = fit_mixture(errors, concentric=False)
    ours = [fit.outlier_p, fit.narrow_mean, fit.wide_mean, fit.narrow_sd, fit.wide_sd]
    assert ours == pytest.approx(
        [theirs.weights_[1], *theirs.means_.ravel(), *np.sqrt(theirs.covariances_.ravel())], rel=0.002
    )


def test_gaussian_errors_are_not_said_to_be_a_mixture():
    assert not fit_mixture(np.random.default_rng(0).normal(0, 30, 500), concentric=True).beats_one_gaussian


def test_the_fitted_threshold_is_the_decay_constant():
    sizes, at = np.random.default_rng(0).exponential(156, 20_000), outliers.curve_sizes(200)
    assert outliers.fitted_threshold(sizes, at) == pytest.approx(156, rel=0.03)
    point = outliers.exceedance(sizes, at[20:21], sampling_of(np.arange(len(sizes))))[0]
    assert (point.size, point.exact_low < np.exp(-200 / 156) < point.exact_high) == (200, True)


@pytest.mark.parametrize(
    ("measure", "consonant", "context", "offset_ms", "expected"),
    [
        ("f1_hz", "ŋ", None, 25, "onset, high-error"),
        ("f1_hz", "NG", "AA1", 35, "vowel, low-error"),
        ("f1_hz", "tʰ", "a", 55, "vowel, high-error"),
        ("f2_hz", "g", "iy", 5, "onset, high-error"),
        ("f2_hz", "b", "ER0", 45, "vowel, low-error"),
        ("f3_hz", "b", "ɝ", 45, "vowel, high-error"),
        ("f2_hz", "b", "j", None, None),
        ("front_cavity_hz", "k", "j", None, "high-error"),
        ("front_cavity_hz", "k", "aa", None, "low-error"),
        ("front_cavity_hz", "d", "æ", None, "high-error"),
        ("vot_ms", "d", "aa", None, None),
    ],
)
def test_the_classes_of_table_3_4(measure, consonant, context, offset_ms, expected):
    row = paired(pl.DataFrame({"consonant": [consonant], "context": [context], "offset_ms": [offset_ms]}))
    assert row.select(outliers.error_context(measure)).item() == expected


def test_each_group_has_its_own_errors():
    figures = figures_of([0.0] * 8, [10, 30, 20, 20, 300, -100, 250, 50], consonant=list("bbbbkkkk"), speaker=["a"] * 8)
    assert list(figures.groups) == ["consonant"]
    assert [(g.name, g.n, g.mean.value, g.mae, g.outlier_rate.value) for g in figures.groups["consonant"]] == [
        ("b", 4, 20, 20, 0),
        ("k", 4, 125, 175, 0.5),
    ]


def test_amplitudes_that_differ_by_a_constant_are_not_all_outliers():
    assert figures_of([0.0] * 4, [-50, -51, -49, -60], "low_amplitude_db").outlier_rate.value == 0.25


def test_t_squared_is_that_of_equation_4_10():
    cumulative_p = np.random.default_rng(0).beta(0.9, 1.1, 627)
    test = posterior.uniformity(cumulative_p, sampling_of(np.arange(627), "thesis"))
    gaps, covariance = np.histogram(cumulative_p, 50, (0, 1))[0][:-1] - 627 / 50, 627 / 50 * (np.eye(49) - 1 / 50)
    assert test.t_squared == pytest.approx(gaps @ np.linalg.solve(covariance, gaps))
    assert test.t_squared == pytest.approx(stats.chisquare(test.counts).statistic)
    assert test.p == pytest.approx(stats.f(49, 578).sf(test.t_squared * 578 / (49 * 626)))


def test_a_true_posterior_passes_and_one_that_is_too_sure_fails():
    assert 0.02 < false_rejections(60, 400) < 0.08
    scores, sampling = np.random.default_rng(0).normal(size=6000), sampling_of(np.arange(6000) // 6)
    assert posterior.uniformity(stats.norm.cdf(1.5 * scores), sampling).p < 1e-6
    for each in posterior.coverage(stats.norm.cdf(1.5 * scores), sampling):
        assert each.share.value == pytest.approx(
            2 * stats.norm.cdf(stats.norm.ppf((1 + each.nominal) / 2) / 1.5) - 1, abs=0.02
        )


def test_recalibration_finds_how_much_too_narrow_the_bands_are():
    rng, sampling = np.random.default_rng(0), sampling_of(np.arange(3000) // 6)
    reaches = rng.uniform(20, 200, 3000)
    fit = posterior.stretch(2 * reaches / 1.645 * rng.normal(size=3000), np.zeros(3000), -reaches, reaches, sampling)
    assert (fit.factor, fit.before.value, fit.held_out.value) == pytest.approx((2, 0.589, 0.9), rel=0.04)


def test_held_out_coverage_is_of_speakers_that_were_left_out():
    speakers = np.arange(100) // 10
    reference, ones = np.where(speakers % 5 == 0, 5.0, 1.0), np.ones(100)
    fit = posterior.stretch(reference, 0 * ones, -ones, ones, Sampling(np.arange(100), speakers))
    assert (fit.factor, fit.held_out.value) == (5, 0.8)


def test_marking_the_tokens_asked_for_gives_the_precision():
    rng, reaches = np.random.default_rng(0), []
    for _ in range(30):
        members, _, errors = World().draw(rng, 60)
        rows = planning.needed(gaussian.bias(errors, sampling_of(members)), sampling_of(members), 3)
        members, _, errors = World().draw(rng, 60 + next(row.more_tokens for row in rows if row.precision == 3))
        _, low, high = gaussian.bias(errors, sampling_of(members))
        reaches.append((high - low) / 2)
    assert np.mean(reaches) == pytest.approx(3, rel=0.07)


def test_a_review_takes_whole_tokens_in_order_of_doubt():
    errors, doubts = np.full(40, 10.0), np.linspace(0, 0.1, 40)
    errors[[0, 3, 10]], doubts[[1, 3]] = (500, -300, 400), (0.9, 0.8)
    rows = planning.after_review(errors, np.abs(errors) > 200, doubts, np.arange(40) // 2)
    assert [(row.reviewed, 40 * row.mae, 3 * row.outliers_caught) for row in rows] == [
        (0, 1570, 0),
        (1, 1060, 1),
        (2, 750, 2),
        (4, 710, 2),
    ]


def test_too_few_values_or_no_variance_give_a_reason():
    one, constant = figures_of([1.0], [3.0]), figures_of(np.arange(30) / 10, np.arange(30) / 10 + 0.7)
    assert (one.mean, one.sd, one.reasons["sd"]) == ((2, None, None), None, "too few pairs (1, where it takes 2)")
    assert (constant.sd.value, constant.r_q, constant.rho, constant.mixture) == (0, None, None, None)
    assert set(constant.reasons.values()) == {"the errors are all the same"}


@given(
    st.lists(
        st.tuples(*2 * [st.sampled_from([None, 0.0, 1.0, 2.0, 1e-7, 500.5, 1e9])], st.sampled_from("abc")), max_size=45
    )
)
def test_every_figure_is_a_number_or_has_a_reason(rows):
    reference, other, speakers = zip(*rows, strict=True) if rows else ([], [], [])
    bands = {"band_low": [0.0] * len(rows), "band_high": other, "doubt": reference}
    figures = figures_of(reference, other, speaker=speakers, **bands)
    for name in FIGURES:
        value = getattr(figures, name)
        assert (value is None) == (name in figures.reasons)
        assert "nan" not in repr(value) and "inf" not in repr(value), name

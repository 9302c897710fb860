import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from phonbench.classify.error_terms import ErrorModel, Gaussians, any_outlier_p, error_term, vote_shares
from phonbench.classify.trial import Trial, accuracy_of

NAMES = list("abcdef")


def simulated(seed, *, heteroskedastic=True, each=20_000, places=(0, 1, 2), sds=None):
    """Gaussian places with correlated measures, and errors that may shrink the values towards their mean."""
    rng, labels = np.random.default_rng(seed), np.repeat(places, each)
    manual = rng.normal(0, 1.2, (3, 6))[labels] + rng.standard_normal((len(labels), 6)) @ rng.normal(0, 0.6, (6, 6))
    slopes = rng.uniform(-0.5, 0, 6) * heteroskedastic
    noise = rng.normal(rng.normal(0, 0.1, 6), rng.uniform(0.2, 1, 6) if sds is None else sds, manual.shape)
    automatic = manual + slopes * (manual - manual.mean(axis=0)) + noise
    return Trial.of(NAMES, labels, manual, automatic, np.arange(len(labels)) % 5)


def worst_points(trial, errors, *, joint=True):
    return 100 * np.nanmax(np.abs(trial.predicted(errors, joint=joint) - trial.counted(trial.automatic)))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("heteroskedastic", [False, True])
def test_joint_predictions_are_within_two_points_of_the_counts(seed, heteroskedastic):
    trial = simulated(seed, heteroskedastic=heteroskedastic)
    assert accuracy_of(trial.counted(trial.automatic)) < accuracy_of(trial.counted(trial.manual)) - 0.03
    assert worst_points(trial, trial.errors if heteroskedastic else trial.errors.homoskedastic()) < 2


def test_the_simpler_predictions_miss_where_their_assumptions_fail():
    trials = [simulated(seed, each=5000) for seed in range(3)]
    assert max(worst_points(trial, trial.errors, joint=False) for trial in trials) > 4
    assert max(worst_points(trial, trial.errors.homoskedastic()) for trial in trials) > 4


def test_two_places_have_one_vote_and_no_unknown():
    trial = simulated(0, places=(0, 2))
    predicted = trial.predicted(trial.errors)
    assert np.isnan(predicted[1]).all()
    assert predicted[[0, 2]][:, [1, 3]] == pytest.approx(0)
    assert worst_points(trial, trial.errors) < 2


def test_the_one_noisy_measure_costs_the_most():
    trial = simulated(1, heteroskedastic=False, each=3000, sds=[0.01, 0.01, 0.01, 4, 0.01, 0.01])
    dearest, *others = trial.costs()
    assert (dearest.measure, dearest.predicted) == (3, pytest.approx(dearest.counted, abs=0.02))
    assert dearest.counted > 0.05 > max(abs(cost.counted) for cost in others)


def test_the_error_model_equals_a_regression_on_the_pairs_that_exist():
    rng = np.random.default_rng(0)
    manual = rng.normal(1500, 300, (200, 1))
    automatic = 0.8 * manual + rng.normal(320, 50, manual.shape)
    manual[:20], automatic[20:30] = np.nan, np.nan
    model, errors = ErrorModel.fitted(manual, automatic), (automatic - manual)[30:, 0]
    line = stats.linregress(manual[30:, 0], errors)
    expected = errors.mean(), errors.std(), line.slope, manual[30:].mean(), errors.std() * np.sqrt(1 - line.rvalue**2)
    assert np.ravel(model) == pytest.approx(expected)


@given(seed=st.integers(0, 999), centred=st.booleans())
def test_vote_shares_equal_scipys_integrals(seed, centred):
    rng = np.random.default_rng(seed)
    mean, root = rng.normal(0, 2, 3) * (not centred), rng.normal(0, 1, (3, 4))
    covariance = root @ root.T
    joint, apart = (vote_shares(mean, covariance, [0, 1, 2], joint=joint) for joint in (True, False))
    assert joint[0] == pytest.approx(stats.multivariate_normal(mean[:2], covariance[:2, :2]).cdf([0, 0]), abs=1e-4)
    assert joint[2] == pytest.approx(stats.multivariate_normal(-mean[1:], covariance[1:, 1:]).cdf([0, 0]), abs=1e-4)
    below = stats.norm.cdf(0, mean, np.sqrt(covariance.diagonal()))
    assert apart[1] == pytest.approx((1 - below[0]) * below[2])
    assert (joint.sum(), apart.sum()) == pytest.approx((1, 1))


def test_a_mixture_error_term_has_the_distribution_of_simulated_errors():
    rng, weights = np.random.default_rng(0), np.array([0.5, -2, 0, 1])
    errors = [Gaussians(np.array([1 - p, p]), np.array([0.1, -1]), np.array([0.3, 3])) for p in (0.1, 0.2, 0.3, 0.05)]
    wide = rng.random((100_000, 4)) < [0.1, 0.2, 0.3, 0.05]
    carried = np.where(wide, rng.normal(-1, 3, wide.shape), rng.normal(0.1, 0.3, wide.shape)) @ weights
    term, limits = error_term(weights, errors), np.linspace(-10, 10, 21)
    assert len(term.shares) == 8
    assert term.below(limits) == pytest.approx((carried[:, None] < limits).mean(axis=0), abs=0.005)
    assert any_outlier_p([0.1, 0.2, 0.3, 0.05]) == pytest.approx(wide.any(axis=1).mean(), abs=0.005)
    assert np.ravel(error_term(weights[:2], [Gaussians.single(2, 6), Gaussians.single(1, 2)])) == pytest.approx(
        [1, -1, 5]
    )


@pytest.mark.long
def test_joint_predictions_hold_over_many_simulations():
    trials = (simulated(seed, heteroskedastic=seed % 2 == 0) for seed in range(100))
    assert max(worst_points(trial, trial.errors) for trial in trials) < 2

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from phonbench.analysis.formants.bands import ordered, summarise
from phonbench.analysis.formants.hmm import forward, forward_backward, gauss_markov
from phonbench.analysis.formants.regions import Regions
from phonbench.analysis.formants.states import STATE_EDGES_HZ
from phonbench.analysis.formants.track import Posteriors
from phonbench.records import Span


def rows_summing_to_one(rng, *shape):
    return rng.dirichlet(np.full(shape[-1], 0.6), shape[:-1]).astype(np.float32) + np.float32(1e-7)


@given(seed=st.integers(0, 999), frames=st.integers(1, 5), states=st.integers(2, 5))
def test_forward_backward_equals_summing_over_every_path(seed, frames, states):
    rng = np.random.default_rng(seed)
    likelihoods, matrices = rows_summing_to_one(rng, frames, states), rows_summing_to_one(rng, 2, states, states)
    entering, expected = rng.integers(2, size=frames), np.zeros((frames, states))
    for path in itertools.product(range(states), repeat=frames + 1):
        steps = matrices[entering, path[:-1], path[1:]] * likelihoods[range(frames), path[1:]]
        expected[range(frames), path[1:]] += np.prod(steps, dtype=float) / states
    total = expected[0].sum()
    np.testing.assert_allclose(forward_backward(likelihoods, matrices, entering), expected / total, atol=1e-5)
    assert np.prod(forward(likelihoods, matrices, entering)[1], dtype=float) == pytest.approx(total, rel=1e-4)


def test_a_step_between_two_means_and_sds_takes_the_one_gaussian_to_the_other():
    values = np.arange(300.0, 3000, 10)
    after = gauss_markov(values, 1200, 100, 0)[0] @ gauss_markov(values, 1600, 180, 0.88, before=(1200, 100))
    assert after @ values == pytest.approx(1600, abs=1)
    assert np.sqrt(after @ (values - 1600) ** 2) == pytest.approx(180, abs=2)


@given(seed=st.integers(0, 999))
def test_ordering_equals_conditioning_the_joint_distribution(seed):
    probabilities = rows_summing_to_one(np.random.default_rng(seed), 1, 3, 7)
    f1, f2, f3 = np.indices((7, 7, 7))
    joint = np.einsum("i,j,k", *probabilities[0].astype(float)) * (f1 < f2) * (f2 < f3)
    ordered(probabilities)
    expected = [joint.sum(axis=others) / joint.sum() for others in ((1, 2), (0, 2), (0, 1))]
    np.testing.assert_allclose(probabilities[0], expected, atol=1e-5)


def test_gauss_markov_transitions_keep_their_mean_and_sd():
    values = np.geomspace(300, 3000, 200)
    settled = np.linalg.matrix_power(gauss_markov(values, 1500, 221, 0.88).astype(float), 200)[0]
    assert settled @ values == pytest.approx(1500, abs=3)
    assert np.sqrt(settled @ (values - 1500) ** 2) == pytest.approx(221, abs=3)


def gaussian(mean_hz, sd_hz):
    return np.diff(stats.norm.cdf(STATE_EDGES_HZ, mean_hz, sd_hz)).astype(np.float32)


def test_summaries_equal_a_gaussians():
    low_hz, median_hz, high_hz, gross_p = summarise(gaussian(1800, 150)[None, None])[:, 0, 0]
    np.testing.assert_allclose([low_hz, median_hz, high_hz], stats.norm.ppf([0.05, 0.5, 0.95], 1800, 150), atol=2)
    assert gross_p == pytest.approx(2 * stats.norm.sf(200 / 150), abs=0.004)


def test_a_posterior_with_two_peaks_is_drawn_as_two_bands():
    frame = [gaussian(500, 30), (gaussian(1200, 40) + gaussian(2000, 40)) / 2, gaussian(3000, 50)]
    image = np.zeros((500, 4), np.uint32)
    Regions.of(Posteriors(np.arange(3) / 100, np.array([frame] * 3))).paint(
        image, Span(0, 0.02), Span(0, 1), 5000, np.eye(3) * 255
    )
    assert [bool(image[500 - hz // 10, 1] & 0xFF00) for hz in (1000, 1200, 1600, 2000, 2200)] == [0, 1, 0, 1, 0]

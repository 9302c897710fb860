import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.linalg import hankel, svdvals

from phonbench.analysis.measures.located import Missing
from phonbench.analysis.nasals import bark, features, singular
from phonbench.analysis.nasals.moments import moment_path, moments
from phonbench.analysis.nasals.periods import RATE_HZ, FivePeriods, pulses_around
from phonbench.audio import ArrayRecording

PERIOD = 90  # samples, so that harmonics are 245 Hz apart
PULSES_S = PERIOD * np.arange(1, 7) / RATE_HZ


def harmonic(number):
    return np.sin(2 * np.pi * number * np.arange(8 * PERIOD) / PERIOD)


def cut(samples, closure=False):
    return FivePeriods.cut(ArrayRecording(samples, RATE_HZ), PULSES_S, closure=closure)


def changing(before, after):
    """At the centre of the middle period."""
    return np.where(np.arange(8 * PERIOD) < 3.5 * PERIOD, before, after)


@pytest.mark.parametrize("closure", [False, True])
def test_each_boundary_window_hears_its_own_side(closure):
    murmur, vowel = harmonic(4), harmonic(12)  # 980 Hz is in band 9, and 2940 Hz in band 16
    spectra = bark.combined_spectra(cut(changing(vowel, murmur) if closure else changing(murmur, vowel), closure))
    assert spectra.shape == (2, 22)
    assert (spectra.argmax(axis=1) + 1).tolist() == [9, 16]


def test_there_are_52_features_and_only_rms_follows_the_gain():
    samples = changing(harmonic(4), harmonic(12)) + 0.01 * np.random.default_rng(0).standard_normal(8 * PERIOD)
    loud, quiet = (features.wang_features(cut(gain * samples)) for gain in (1, -0.1))
    assert len(loud) == 52
    assert (loud.pop("rms"), quiet.pop("rms")) == pytest.approx((0.5**0.5, 0.1 * 0.5**0.5), rel=0.01)
    assert loud == pytest.approx(quiet, rel=1e-4)
    assert loud["murmur_1000"] > 20 * loud["murmur_2700"]


def test_moments_of_known_densities():
    places = np.linspace(0, 4000, 41)
    assert moments(places, np.ones(41), 4000) == pytest.approx((2000, 4000**2 / 12), rel=1e-5)
    assert moments(places, places, 4000) == pytest.approx((8000 / 3, 4000**2 / 18), rel=1e-5)


def test_the_moment_path_goes_from_one_tone_to_the_other():
    means_hz = moment_path(cut(changing(harmonic(4), harmonic(12))))[:, 0]
    assert (means_hz[0], means_hz[-1]) == pytest.approx((980, 2940), rel=0.03)


@given(st.integers(0, 1000), st.integers(1, 40))
def test_singular_values_are_those_of_the_full_decomposition(seed, size):
    samples = np.random.default_rng(seed).standard_normal(100)
    expected = svdvals(hankel(samples[:size], samples[size - 1 : 2 * size - 1]))
    assert singular.singular_values(samples, size) == pytest.approx(expected, abs=1e-9)


def test_singular_values_of_a_steady_sound_are_its_harmonics_and_stay_put():
    periods = cut(harmonic(2) + 0.25 * harmonic(5))
    starts, values = singular.singular_curves(periods)
    assert len(starts) == 5 * PERIOD
    assert values[:, :5] == pytest.approx(np.tile(PERIOD / 2 * np.array([1, 1, 0.25, 0.25, 0]), (450, 1)), abs=1e-4)
    ranks, expected = np.arange(PERIOD, dtype=float), np.r_[1, 1, 0.25, 0.25, np.zeros(PERIOD - 4)]
    assert singular.singular_moments(periods, 2) == pytest.approx(moments(ranks, expected, PERIOD - 1), rel=1e-3)


def test_averaging_over_a_steady_period_only_takes_the_cube_root():
    period = np.random.default_rng(0).standard_normal(PERIOD)
    spectrum = np.sort(np.abs(np.fft.fft(period)))[::-1]  # the singular values of a circulant matrix
    expected = moments(np.arange(PERIOD, dtype=float), np.cbrt(spectrum), PERIOD - 1)
    assert singular.averaged_singular_moments(cut(np.tile(period, 8)), 1) == pytest.approx(expected, rel=1e-5)


def test_the_distance_curve_spikes_at_a_change():
    samples, distances = singular.distance_curve(cut(changing(harmonic(10), harmonic(25))))
    assert len(samples) == (5 * PERIOD - 64) // 4 + 1
    assert abs(samples[distances.argmax()] - 2.5 * PERIOD) <= 20
    assert distances.max() > 5 * np.median(distances)


@given(st.integers(0, 1000))
def test_merging_joins_copies_of_either_sign_and_leaves_nothing_correlated(seed):
    rng = np.random.default_rng(seed)
    sources = rng.standard_normal((200, 3))
    values = sources[:, [0, 1, 0, 2, 0, 1]] * [1, 1, -1, 1, 1, 1] + 0.3 * rng.standard_normal((200, 6))
    standardised = (values - values.mean(axis=0)) / values.std(axis=0)
    merged = standardised @ features.merging(standardised)
    assert np.abs(np.corrcoef(merged.T, sources.T)[:3, 3:].diagonal()).min() > 0.93
    assert (merged.shape[1], merged.std(axis=0)) == (3, pytest.approx(1))


def test_five_periods_need_six_regular_pulses_and_some_sound():
    pulses_s = np.arange(10) / 100
    assert pulses_around(pulses_s, 0.041) == pytest.approx(pulses_s[2:8])
    for times_s, landmark_s in (
        (pulses_s, 0.01),
        (pulses_s, 0.5),
        (np.delete(pulses_s, [5, 6]), 0.04),
        (pulses_s[:0], 0),
    ):
        with pytest.raises(Missing):
            pulses_around(times_s, landmark_s)
    with pytest.raises(Missing, match="silence"):
        cut(np.zeros(8 * PERIOD))

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, ndimage, signal

from phonbench.dsp.frames import hann, running_max
from phonbench.dsp.lpc import autocorrelations, envelopes_db, levinson, resonances


def coloured_noise(seed):
    rng = np.random.default_rng(seed)
    poles = rng.uniform(0.5, 0.995, 4) * np.exp(1j * rng.uniform(0, np.pi, 4))
    return signal.lfilter([1], np.poly([*poles, *poles.conj()]).real, rng.standard_normal(2000)).astype(np.float32)


@given(seed=st.integers(0, 10_000), order=st.integers(6, 24))
def test_lpc_equals_scipy_and_its_roots_equal_numpys(seed, order):
    samples, window = coloured_noise(seed), hann(300)
    lags = autocorrelations(samples, window, 50, order)
    coefficients = levinson(lags, 1e-6)
    frequencies_hz, bandwidths_hz = resonances(coefficients, 10_000, 50.0)
    for frame in (0, 33):
        windowed = (samples[50 * frame :][:300] * window).astype(float)
        true_lags = np.correlate(windowed, windowed, "full")[299:][: order + 1]
        np.testing.assert_allclose(lags[:, frame], true_lags, atol=1e-9 * true_lags[0])
        true_lags[0] *= 1 + 1e-6
        np.testing.assert_allclose(
            coefficients[1:, frame], -linalg.solve_toeplitz(true_lags[:-1], true_lags[1:]), atol=1e-5
        )
        roots = sorted(
            (z for z in np.roots(coefficients[:, frame]) if 50 < np.angle(z) * 1e4 / 2 / np.pi < 4950), key=np.angle
        )
        found = ~np.isnan(frequencies_hz[frame])
        np.testing.assert_allclose(frequencies_hz[frame, found], np.angle(roots) * 1e4 / 2 / np.pi, atol=0.01)
        np.testing.assert_allclose(bandwidths_hz[frame, found], -np.log(np.abs(roots)) * 1e4 / np.pi, atol=0.01)


def test_silence_has_no_roots():
    coefficients = levinson(autocorrelations(np.zeros(500, np.float32), hann(300), 50, 10), 1e-9)
    assert np.isnan(resonances(coefficients, 10_000, 50.0)[0]).all()


def test_the_envelope_equals_scipys_frequency_response():
    coefficients, radians = np.array([1, -1.2, 0.8]), np.linspace(0, np.pi, 50)
    expected_db = 20 * np.log10(np.abs(signal.freqz([1], coefficients, radians)[1]))
    np.testing.assert_allclose(envelopes_db(coefficients[:, None], radians)[0], expected_db, atol=1e-3)


@given(values=st.lists(st.floats(-9, 9), min_size=1, max_size=60), reach=st.integers(0, 80))
def test_running_max_equals_scipy(values, reach):
    expected = ndimage.maximum_filter1d(values, 2 * reach + 1, mode="nearest")
    np.testing.assert_array_equal(running_max(np.array(values), reach), expected)

"""Each rule of Hasegawa-Johnson 1996, §3.3.3, on a spectrum built to sit on its edge."""

import numpy as np
import pytest

from phonbench.analysis.burst import rules, tubes
from phonbench.analysis.spectra import Spectrum, time_averaged_spectrum
from phonbench.audio import ArrayRecording


def burst_with(peaks_db, f2_hz=1700):
    frequencies_hz, levels_db = np.arange(0, 8001, 10.0), np.full(801, -120.0)
    for frequency_hz, level_db in peaks_db.items():
        levels_db[frequency_hz // 10] = level_db
    return rules.Burst(Spectrum(frequencies_hz, levels_db), f2_hz)


@pytest.mark.parametrize(
    ("peaks_db", "expected_hz"),
    [
        ({1500: -50, 3000: -60}, 1500),  # 200 Hz under F2 is inside
        ({1490: -50, 3000: -60}, 3000),
        ({3000: -60, 6300: -50}, 6300),  # so is the ceiling
        ({3000: -60, 6310: -50}, 3000),
        ({1700: -50, 4500: -51}, 4500),  # within 1 dB the higher one wins
        ({1700: -50, 4500: -51.01}, 1700),
    ],
)
def test_the_front_cavity_resonance(peaks_db, expected_hz):
    assert burst_with(peaks_db).front_cavity_resonance().frequency_hz == expected_hz


def test_a_band_with_no_peak_has_no_resonance():
    burst = burst_with({500: -40})
    assert (burst.front_cavity_resonance(), burst.front_cavity_posterior(), burst.counted_peaks()) == (None, {}, [])


def test_the_posterior_follows_each_peaks_height_above_the_floor():
    posterior = burst_with({2000: -50, 3000: -70, 4000: -90, 5000: -95}).front_cavity_posterior()
    assert list(posterior.values()) == pytest.approx([2 / 3, 1 / 3, 0, 0])


def test_peaks_count_down_to_10_db_under_the_largest_in_the_band():
    counted = burst_with({1000: -30, 2000: -50, 3000: -60, 4000: -60.01}).counted_peaks()
    assert [peak.frequency_hz for peak in counted] == [2000, 3000]


@pytest.mark.parametrize(
    ("frequency_hz", "low_db", "high_db"),
    [
        (990, -70, -70),
        (1000, -50, -70),
        (2690, -50, -70),
        (2700, -50, -50),
        (3400, -50, -50),
        (3410, -70, -50),
        (7400, -70, -50),
        (7410, -70, -70),
    ],
)
def test_the_amplitude_bands(frequency_hz, low_db, high_db):
    burst = burst_with({3000: -70, frequency_hz: -50})
    assert (burst.amplitude_db(rules.LOW_BAND_HZ), burst.amplitude_db(rules.HIGH_BAND_HZ)) == (low_db, high_db)


def test_a_band_with_no_peak_is_15_db_under_the_top():
    assert burst_with({500: -40}).amplitude_db(rules.HIGH_BAND_HZ) == -55


@pytest.mark.parametrize(
    ("voice_onset_s", "centre_s"), [(None, 0.503), (0.56, 0.503), (0.508, 0.503), (0.507, 0.502), (0.5, 0.495)]
)
def test_the_windows_start_at_the_release_unless_voicing_comes_too_soon(voice_onset_s, centre_s):
    noise = ArrayRecording(np.random.default_rng(0).standard_normal(16000), 16000)
    expected_db = time_averaged_spectrum(noise, centre_s, windows=7).levels_db
    np.testing.assert_array_equal(rules.burst_spectrum(noise, 0.5, voice_onset_s).levels_db, expected_db)


def test_tube_resonances():
    assert tubes.front_cavity_resonances_hz(6) == pytest.approx([1475, 4425, 7375])
    assert tubes.back_cavity_resonances_hz(10, 4000) == pytest.approx([1770, 3540])
    assert tubes.front_cavity_length_cm(1475) == pytest.approx(6)

import numpy as np
import pytest
from scipy import signal

from phonbench import LpcSettings
from phonbench.analysis import tiles
from phonbench.analysis.formants.lpc import envelope
from phonbench.analysis.spectra import dft_spectrum, spectrogram, time_averaged_spectrum
from phonbench.audio import ArrayRecording
from phonbench.records import Span

NOISE_SD = 0.1
NOISE = ArrayRecording(NOISE_SD * np.random.default_rng(1).standard_normal(16000 * 20), 16000)
NOISE_DB = 10 * np.log10(NOISE_SD**2 / 8000)
TIMES_S = np.arange(0.1, 19.9, 0.02)


@pytest.mark.parametrize("take", [dft_spectrum, time_averaged_spectrum, lambda *at: envelope(*at, LpcSettings())])
def test_levels_are_power_densities(take):
    spectra = [take(NOISE, time_s) for time_s in TIMES_S[:300]]
    band = (spectra[0].frequencies_hz > 1000) & (spectra[0].frequencies_hz < 4500)
    mean_db = 10 * np.log10(np.mean([10 ** (spectrum.levels_db[band] / 10) for spectrum in spectra]))
    assert mean_db == pytest.approx(NOISE_DB, abs=0.3)


def test_the_time_averaged_spectrum_equals_welchs():
    samples, window = NOISE.read(16000 - 96, 192), signal.get_window("hamming", 96)
    _, power = signal.welch(samples, 16000, window, noverlap=80, nfft=1024, detrend=False)
    np.testing.assert_allclose(
        time_averaged_spectrum(NOISE, 1.0).levels_db[1:-1], 10 * np.log10(power[1:-1]), atol=0.01
    )


def test_the_confidence_limits_hold_the_true_level_nine_times_in_ten():
    spectra = [time_averaged_spectrum(NOISE, time_s) for time_s in TIMES_S]
    low_db, high_db = np.transpose([spectrum.confidence_limits_db() for spectrum in spectra], (1, 0, 2))[:, :, 40:-40]
    assert 4 < spectra[0].degrees_of_freedom < 6
    assert np.mean((low_db < NOISE_DB) & (high_db > NOISE_DB)) == pytest.approx(0.9, abs=0.025)


def test_the_spectrogram_puts_a_click_at_its_time_and_a_tone_at_its_frequency():
    click = ArrayRecording(np.eye(1, 44100, 22050)[0], 44100)
    assert 400 + spectrogram(click, range(400, 600), 16)[:, 100].argmax() == 500
    tone = ArrayRecording(np.sin(2 * np.pi * 2000 * np.arange(8000) / 8000), 8000)
    assert spectrogram(tone, range(10, 11), 160)[0].argmax() * 31.25 == 2000


@pytest.mark.parametrize("span", [Span(0, 0.004), Span(3.3, 3.9), Span(0, 20)])
def test_tiles_cover_a_view_and_hold_its_extremes(span):
    covering = tiles.tiles_over(span, 800, NOISE.rate_hz)
    assert covering[0].span.start_s <= span.start_s < span.end_s <= covering[-1].span.end_s
    assert len(covering) <= 8
    assert tiles.waveform_tile(NOISE, covering[0]).max() == NOISE.excerpt(covering[0].span).max()

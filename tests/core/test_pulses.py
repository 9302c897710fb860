from dataclasses import replace

import numpy as np
import pytest
import soxr

from phonbench.analysis.methods import PULSES
from phonbench.analysis.pulses.periods import f0_contour, filled_in, snapped_s
from phonbench.audio import ArrayRecording
from phonbench.records import Span
from phonbench.synthesis import CHILD, MAN
from support import VOICES, audio_of, distances_s, not_speech, spoken

HARD_VOICES = VOICES | {
    "bass": replace(MAN, f0_hz=65),
    "squeal": replace(CHILD, f0_hz=480),
    "creak": replace(MAN, creak_p=1),
}


@pytest.mark.parametrize("voice", HARD_VOICES.values(), ids=HARD_VOICES)
def test_the_default_finds_each_closure_once(voice):
    speech = spoken(voice)
    found_s = PULSES["learned"](audio_of(speech), Span(0, 9))
    assert np.mean(distances_s(speech.pulses_s, found_s) < 0.001) > 0.93
    assert np.mean(distances_s(found_s, speech.pulses_s) < 0.001) > 0.93


@pytest.mark.parametrize("voice", VOICES.values(), ids=VOICES)
def test_wangs_tracker_finds_the_period(voice):
    speech = spoken(voice, "sil aa m ih n ow sil")
    times_s, f0_hz = f0_contour(PULSES["wang"](audio_of(speech), Span(0, 9)))
    assert len(times_s) == pytest.approx(len(speech.pulses_s), rel=0.15)
    assert np.nanmedian(np.abs(f0_hz / np.interp(times_s, *f0_contour(speech.pulses_s)) - 1)) < 0.025


@pytest.mark.parametrize("method", PULSES)
def test_gain_polarity_and_blocks_change_nothing(method):
    samples = soxr.resample(np.concatenate([spoken(voice).samples for voice in VOICES.values()]), 16000, 44100)
    expected_s = PULSES[method](ArrayRecording(samples, 44100), Span(0, 99))
    other, edges_s = ArrayRecording(-0.01 * samples, 44100), [0, 0.3011, 1.0, 2.0, 2.71, 99]
    found_s = np.concatenate([PULSES[method](other, Span(*edges_s[n : n + 2])) for n in range(5)])
    np.testing.assert_allclose(found_s, expected_s, atol=2e-5)


@pytest.mark.parametrize("name", not_speech())
@pytest.mark.parametrize("method", PULSES)
def test_no_pulses_are_invented(method, name):
    assert not len(PULSES[method](not_speech()[name], Span(0, 9)))


def test_f0_breaks_at_a_gap():
    times_s, f0_hz = f0_contour(np.array([0.1, 0.11, 0.2, 0.205]))
    np.testing.assert_allclose([times_s, f0_hz], [[0.105, 0.155, 0.2025], [100, np.nan, 200]])


def test_snapping_finds_the_zero_crossing_and_the_peak():
    audio = ArrayRecording(np.sin(2 * np.pi * 100 * (np.arange(16000) / 16000 - 0.00013)), 16000)
    assert snapped_s(audio, 0.501, "zero crossing") == pytest.approx(0.50013, abs=1e-6)
    assert snapped_s(audio, 0.502, "peak") == pytest.approx(0.50263, abs=4e-5)
    assert (
        snapped_s(not_speech()["silence"], 0.5, "peak")
        == snapped_s(not_speech()["silence"], 0.5, "zero crossing")
        == 0.5
    )


def test_filling_in_keeps_the_persons_phase_and_bridges_missing_pulses():
    true_s = np.cumsum(np.linspace(0.008, 0.010, 20))
    filled_s = filled_in(true_s[2] + 0.002, true_s[15] + 0.002, np.delete(true_s, range(7, 11)))
    np.testing.assert_allclose(filled_s, true_s[3:15] + 0.002, atol=2e-4)

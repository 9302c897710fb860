"""The synthesiser is the other tests' truth, so here it is checked against Praat."""

from dataclasses import replace

import numpy as np
import pytest

from phonbench.synthesis import MAN, speak
from support import distances_s, needs_praat, praat, saved, spoken, times_of, vowel_times_s


@needs_praat
def test_praat_finds_the_true_formants(tmp_path):
    speech = spoken(MAN, "sil b aa d iy g uw b eh d ae sil")
    saved(tmp_path / "a.wav", speech)
    times_s = vowel_times_s(speech)
    queries = [
        f'f = Get value at time: {n}, {t}, "hertz", "linear"\nappendInfoLine: f' for t in times_s for n in (1, 2, 3)
    ]
    found = praat(
        tmp_path, "\n".join(['Read from file: "a.wav"', "To Formant (burg): 0, 5, 5000, 0.025, 50", *queries])
    )
    errors_hz = np.array(found.split(), float).reshape(-1, 3) - speech.formants_at(times_s)
    assert (np.median(np.abs(errors_hz), axis=0) < [25, 30, 50]).all()


@needs_praat
def test_praat_finds_the_true_periods(tmp_path):
    speech = spoken(replace(MAN, tempo=0.3), "sil aa sil")
    saved(tmp_path / "a.wav", speech)
    script = 'Read from file: "a.wav"\nTo PointProcess (periodic, cc): 75, 600\nn = Get number of points\n'
    found_s = np.array(
        praat(tmp_path, script + "for i to n\nt = Get time from index: i\nappendInfoLine: t\nendfor").split(), float
    )
    assert len(found_s) == pytest.approx(len(speech.pulses_s), abs=3)
    assert np.std(distances_s(speech.pulses_s[5:-5], found_s)) < 0.0002


def test_a_release_is_where_the_burst_starts():
    speech = spoken(MAN, "sil t aa k iy sil")
    for sample in np.round(times_of(speech, "stop_release") * speech.rate_hz).astype(int):
        assert speech.samples[sample : sample + 32].std() > 10 * speech.samples[sample - 34 : sample - 2].std()


def test_the_seed_decides_everything_and_unknown_phones_are_refused():
    np.testing.assert_array_equal(speak("sil m aa sil", seed=1).samples, speak("sil m aa sil", seed=1).samples)
    assert speak("sil m aa sil", seed=1).samples.sum() != speak("sil m aa sil", seed=2).samples.sum()
    with pytest.raises(ValueError, match="'zz'"):
        speak("zz")

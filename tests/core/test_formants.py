from dataclasses import replace

import numpy as np
import pytest
import soxr
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from phonbench import InputError, LpcSettings
from phonbench.analysis.formants.hmm import Evidence, track_with
from phonbench.analysis.formants.learned import UNCALIBRATED, LearnedModel
from phonbench.analysis.formants.states import FORMANT_STATES, STATES_HZ
from phonbench.analysis.formants.viterbi import smooth_backward
from phonbench.analysis.methods import FORMANTS
from phonbench.audio import ArrayRecording
from phonbench.records import Pin, Span
from phonbench.synthesis import MAN, WOMAN
from phonbench.synthesis.tract import resonate
from support import VOICES, audio_of, not_speech, spoken, times_of, vowel_times_s

learned = FORMANTS["learned"]
WITHOUT_A_STUDY = [name for name, method in FORMANTS.items() if not method.binder]


def errors_hz(track, speech, times_s):
    return np.abs(track.at(times_s, track.values_hz) - speech.formants_at(times_s))


@pytest.mark.parametrize("voice", VOICES.values(), ids=VOICES)
def test_the_default_needs_no_settings_for_any_voice(voice):
    speech, audio = spoken(voice), audio_of(spoken(voice))
    track, times_s = learned(audio, audio.span), vowel_times_s(speech)
    assert errors_hz(track, speech, times_s).mean() < 35
    after_s = np.add.outer(times_of(speech, "stop_release"), np.arange(0.005, 0.06, 0.01)).ravel()
    assert errors_hz(track, speech, after_s).mean() < 60
    truth_hz = speech.formants_at(times_s)
    assert np.mean((track.at(times_s, track.low_hz) < truth_hz) & (truth_hz < track.at(times_s, track.high_hz))) > 0.8
    assert track.voiced[np.round(times_s * 200).astype(int)].all()
    assert not track.voiced[:10].any()


@pytest.mark.parametrize(("method", "limit_hz"), [("hmm", 60), ("viterbi", 35), ("lpc", 40)])
def test_the_thesis_methods_find_a_mans_vowels(method, limit_hz):
    track = FORMANTS[method](audio_of(spoken()), Span(0, 9))
    assert (np.median(errors_hz(track, spoken(), vowel_times_s(spoken())), axis=0) < limit_hz).all()


def test_lpc_gives_the_frequencies_and_bandwidths_of_an_all_pole_sound():
    samples, poles = np.random.default_rng(0).standard_normal(64000), [(600, 80), (1500, 120), (2600, 200)]
    samples = signal.lfilter([1], [1, -0.98], samples)  # a slope for the pre-emphasis to take out
    for frequency_hz, bandwidth_hz in [*poles, (3600, 250), (4700, 300), (6000, 400)]:
        samples = resonate(samples, frequency_hz, bandwidth_hz)
    track = FORMANTS["lpc"].with_lpc(LpcSettings(12, 8000, 0.1))(ArrayRecording(samples, 16000), Span(0.5, 3.5))
    np.testing.assert_allclose(np.median(track.values_hz, axis=0), np.array(poles)[:, 0], rtol=0.03)
    np.testing.assert_allclose(np.median(track.bandwidths_hz, axis=0), np.array(poles)[:, 1], rtol=0.25)


@pytest.mark.parametrize("method", WITHOUT_A_STUDY)
@pytest.mark.parametrize("factor", [-1, 0.001, 30])
def test_gain_and_polarity_change_nothing(method, factor):
    audio, scaled = audio_of(spoken()), ArrayRecording(factor * spoken().samples, 16000)
    expected_hz = FORMANTS[method](audio, audio.span).values_hz
    np.testing.assert_allclose(FORMANTS[method](scaled, audio.span).values_hz, expected_hz, atol=0.5)


@pytest.mark.parametrize("method", WITHOUT_A_STUDY)
@pytest.mark.parametrize("rate_hz", [16000, 44100])
def test_no_value_depends_on_where_a_block_or_a_view_begins(method, rate_hz):
    samples = np.concatenate([spoken(voice).samples for voice in VOICES.values()])
    audio = ArrayRecording(soxr.resample(samples, 16000, rate_hz), rate_hz)
    whole = FORMANTS[method](audio, audio.span)
    edges_s = [0, 0.333, 0.34, 1.0, 2.0, 2.7182, 3.505, 99]
    parts = [FORMANTS[method](audio, Span(*edges_s[n : n + 2])) for n in range(len(edges_s) - 1)]
    np.testing.assert_array_equal(np.concatenate([part.times_s for part in parts]), whole.times_s)
    np.testing.assert_allclose(np.concatenate([part.values_hz for part in parts]), whole.values_hz, atol=1)


@pytest.mark.parametrize(("rate_hz", "limit_hz"), [(8000, 25), (11025, 12), (22050, 1), (44100, 1), (96000, 1)])
def test_the_sampling_rate_changes_little(rate_hz, limit_hz):
    speech, times_s = spoken(), vowel_times_s(spoken())
    tracks = [learned(ArrayRecording(soxr.resample(speech.samples, 16000, r), r), Span(0, 9)) for r in (16000, rate_hz)]
    assert np.abs(np.subtract(*(track.at(times_s, track.values_hz) for track in tracks))).mean() < limit_hz


@pytest.mark.parametrize("name", not_speech())
@pytest.mark.parametrize("method", ["learned", "hmm"])
def test_every_frame_has_ordered_values_inside_its_band(method, name):
    audio = not_speech()[name]
    track = FORMANTS[method](audio, audio.span)
    assert len(track.times_s) == np.ceil(audio.duration_s / 0.005)
    assert (np.diff(track.values_hz) > 0).all()
    assert ((track.low_hz < track.values_hz) & (track.values_hz < track.high_hz)).all()


@pytest.mark.parametrize("name", ["silence", "white noise"])
def test_where_there_is_no_speech_the_band_says_so(name):
    track = learned(not_speech()[name], Span(0.5, 1.5))
    assert (np.median(track.high_hz - track.low_hz, axis=0)[1:] > 700).all()
    assert (np.median(track.gross_p, axis=0)[1:] > 0.35).all()
    assert not track.voiced.any()


def test_f3_above_a_telephone_band_gets_a_wide_band():
    speech = spoken(replace(WOMAN, formant_scales=(1.2, 1.25, 1.3, 1.3), tempo=0.4), "sil i sil")
    times_s, telephone = vowel_times_s(speech), soxr.resample(soxr.resample(speech.samples, 16000, 6800), 6800, 8000)
    assert speech.formants_at(times_s)[:, 2].min() > 3700
    full, narrow = (learned(audio, Span(0, 9)) for audio in (audio_of(speech), ArrayRecording(telephone, 8000)))
    widths_hz = [np.median(t.at(times_s, t.high_hz - t.low_hz)[:, 2]) for t in (full, narrow)]
    assert widths_hz[1] > max(2 * widths_hz[0], 400)


class Misled(LearnedModel):
    """Sure that F2 is where F3 is from 0.4 to 0.7 s, though there are resonances at 500, 1200, 2500 and 3500 Hz."""

    def evidence(self, audio, frames):
        def bump(frequencies_hz):
            return np.exp(-0.5 * (np.log(STATES_HZ / np.reshape(frequencies_hz, (-1, 1))) / 0.02) ** 2).astype(
                np.float32
            )

        wrong = (np.array(frames) >= 40) & (np.array(frames) < 70)
        believed = [np.full(len(frames), 500), np.where(wrong, 2500, 1200), np.where(wrong, 3500, 2500)]
        peakiness = np.tile(2 * bump([500, 1200, 2500, 3500]).sum(axis=0) - 0.3, (len(frames), 1))
        likelihoods = [bump(hz)[:, states] + 1e-9 for hz, states in zip(believed, FORMANT_STATES, strict=True)]
        return Evidence(likelihoods, peakiness, None, np.zeros(len(frames), np.float32))


def test_one_pin_mends_a_whole_wrong_stretch():
    audio, model = ArrayRecording(np.zeros(16000), 16000), Misled(UNCALIBRATED)
    assert track_with(model, audio, Span(0.41, 0.69)).values_hz[:, 1].min() > 2400
    mended_hz = track_with(model, audio, audio.span, [Pin(2, 0.52, 1210)]).values_hz
    np.testing.assert_allclose(mended_hz[:, 1], 1200, atol=30)
    np.testing.assert_allclose(mended_hz[:, 2], 2500, atol=60)  # the resonance that F2 gave up


def test_a_pin_moves_the_track_along_its_resonance_and_pushes_the_next_formant_up():
    speech = spoken(replace(MAN, tempo=0.5), "sil d aa sil sil sil sil sil b iy sil")
    audio, times_s = audio_of(speech), vowel_times_s(speech)
    vowel_s, far_s = times_s[times_s < 1], times_s[times_s > 1]
    middle_s = vowel_s[len(vowel_s) // 2]
    pin = Pin(2, middle_s, speech.formants_at(np.array([middle_s]))[0, 2])
    plain, pinned = learned(audio, audio.span), learned(audio, audio.span, pins=[pin])
    moved_hz = pinned.at(vowel_s, pinned.values_hz)
    assert np.median(np.abs(moved_hz[:, 1] - speech.formants_at(vowel_s)[:, 2])) < 60
    assert np.median(moved_hz[:, 2] - moved_hz[:, 1]) > 400
    np.testing.assert_allclose(pinned.at(far_s, pinned.values_hz), plain.at(far_s, plain.values_hz), atol=0.1)


@pytest.mark.parametrize("offset_hz", [-70, 40, 500])
def test_the_track_passes_through_a_pin_even_off_any_peak(offset_hz):
    time_s = np.round(vowel_times_s(spoken())[5:6], 2)
    pin = Pin(2, time_s[0], spoken().formants_at(time_s)[0, 1] + offset_hz)
    track = learned(audio_of(spoken()), Span(0, 1), pins=[pin])
    assert track.at(time_s, track.values_hz)[0, 1] == pytest.approx(pin.frequency_hz, abs=15)


@pytest.mark.parametrize(
    ("roots_hz", "expected_hz"),
    [
        ([550, 1899, 2500], [550, 1899, 2500]),
        ([551, 1900, 2899], [500, 1500, 2899]),
        ([200, 1101, 2100], [200, 1101, 2500]),
        ([np.nan] * 3, [500, 1500, 2500]),
    ],
)
def test_backward_smoothing_at_the_edges_of_its_rules(roots_hz, expected_hz):
    values_hz = np.array([[0, 0, 0], [500, 1500, 2500]], float)
    smooth_backward(values_hz, np.array([roots_hz, values_hz[1]], float))
    assert values_hz[0].tolist() == expected_hz


def test_the_f1_rule_compares_with_the_smoothed_value_not_the_next_root():
    values_hz = np.array([[800, 1500, 2500], [800, 1500, 2500], [500, 1500, 2500]], float)
    smooth_backward(values_hz, values_hz.copy())
    assert values_hz[:, 0].tolist() == [500, 500, 500]


@pytest.mark.parametrize("settings", [{"order": 2}, {"ceiling_hz": 5555}, {"window_s": 0}])
def test_lpc_settings_out_of_range_are_refused(settings):
    with pytest.raises(InputError, match="LPC"):
        LpcSettings(**settings)


@given(
    st.lists(
        st.builds(Pin, st.integers(1, 3), st.sampled_from([0, 0.3, 0.302, 0.33, 0.6]), st.floats(50, 8000)),
        min_size=1,
        max_size=5,
    )
)
def test_pins_that_contradict_each_other_still_give_an_ordered_track(pins):
    assert (np.diff(learned(audio_of(spoken()), Span(0, 0.6), pins=pins).values_hz) > 0).all()

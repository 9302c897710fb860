import numpy as np
import pytest

from phonbench.analysis.landmarks.learned import Detector, burst_start_s
from phonbench.analysis.landmarks.prevoicing import prevoicing_onset_s
from phonbench.analysis.methods import LANDMARKS, PULSES
from phonbench.audio import ArrayRecording
from phonbench.records import Span
from support import VOICES, audio_of, distances_s, not_speech, spoken, times_of


def found_s(method, audio, kind):
    return np.array([landmark.time_s for landmark in LANDMARKS[method](audio, audio.span) if landmark.kind == kind])


@pytest.mark.parametrize("voice", VOICES.values(), ids=VOICES)
@pytest.mark.parametrize(
    ("kind", "tolerance_s"),
    [("stop_release", 0.001), ("voice_onset", 0.01), ("nasal_release", 0.01), ("nasal_closure", 0.01)],
)
def test_the_default_finds_every_landmark_and_no_other(voice, kind, tolerance_s):
    speech = spoken(voice)
    np.testing.assert_allclose(found_s("learned", audio_of(speech), kind), times_of(speech, kind), atol=tolerance_s)


def test_a_nasal_landmark_is_the_start_of_a_pitch_period():
    audio = audio_of(spoken())
    assert distances_s(found_s("learned", audio, "nasal_release"), PULSES["learned"](audio, audio.span)).max() < 1e-6


@pytest.mark.parametrize(
    ("method", "kind", "tolerance_s", "hits"),
    [("energy", "stop_release", 0.004, 2), ("energy", "nasal_release", 0.012, 3), ("wang", "nasal_release", 0.015, 2)],
)
def test_the_rule_based_finders_find_clear_releases(method, kind, tolerance_s, hits):
    speech = spoken(phones="sil t aa m aa k aa n aa m ah sil")
    found = found_s(method, audio_of(speech), kind)
    assert len(found) >= hits
    assert distances_s(found, times_of(speech, kind)).max() < tolerance_s


@pytest.mark.parametrize("method", LANDMARKS)
def test_gain_polarity_and_blocks_change_nothing(method):
    samples = np.concatenate([spoken(voice).samples for voice in VOICES.values()])
    expected = LANDMARKS[method](ArrayRecording(samples, 16000), Span(0, 99))
    other, edges_s = ArrayRecording(-0.01 * samples, 16000), [0, 0.3011, 1.0, 2.0, 2.71, 99]
    found = [mark for n in range(5) for mark in LANDMARKS[method](other, Span(*edges_s[n : n + 2]))]
    assert [mark.kind for mark in found] == [mark.kind for mark in expected]
    np.testing.assert_allclose([mark.time_s for mark in found], [mark.time_s for mark in expected], atol=1e-4)


@pytest.mark.parametrize("name", not_speech())
@pytest.mark.parametrize("method", LANDMARKS)
def test_no_landmarks_are_invented(method, name):
    assert LANDMARKS[method](not_speech()[name], Span(0, 9)) == []


@pytest.mark.parametrize("error_s", [-0.019, 0.019])
def test_an_aligners_time_is_refined(error_s):
    detector = Detector(audio_of(spoken()), Span(0, 9))
    for true in spoken().landmarks:
        found = detector.locate(true.kind, Span(true.time_s + error_s, true.time_s + error_s).widened(0.02))
        assert found.time_s == pytest.approx(true.time_s, abs=0.001 if true.kind == "stop_release" else 0.01)
        assert found.confidence > 0.7


def test_the_burst_starts_at_the_step_in_power():
    noise = np.random.default_rng(0).standard_normal(3200) * np.where(np.arange(3200) < 1650, 0.001, 0.1)
    assert burst_start_s(ArrayRecording(noise, 16000), 0.1) == pytest.approx(1650 / 16000, abs=3e-4)


@pytest.mark.parametrize(
    ("bar", "earlier_vowel", "expected_s"),
    [
        (Span(0.4, 0.5), None, 0.4),
        (Span(0.3, 0.5), Span(0.22, 0.3), None),  # carried over
        (Span(0.42, 0.5), Span(0.22, 0.3), 0.42),  # stopped, and began again in the closure
        (Span(0.35, 0.42), None, None),  # died long before the release
    ],
)
def test_prevoicing_is_voicing_that_begins_in_the_closure(bar, earlier_vowel, expected_s):
    times_s, vowels = np.arange(16000) / 16000, [Span(0.51, 0.7), *filter(None, [earlier_vowel])]
    samples = 0.05 * np.sin(2 * np.pi * 100 * times_s) * bar.holds(times_s)
    samples += sum(0.3 * np.sin(2 * np.pi * 700 * times_s) * vowel.holds(times_s) for vowel in vowels)
    pulses_s = np.sort(np.concatenate([np.arange(start_s, end_s - 0.001, 0.01) for start_s, end_s in [bar, *vowels]]))
    assert prevoicing_onset_s(ArrayRecording(samples, 16000), pulses_s, 0.5, 0.51) == expected_s

from dataclasses import replace

import numpy as np
import pytest
import soxr

from phonbench.audio import ArrayRecording
from phonbench.classify.built_in import place_probabilities
from phonbench.formats.phones import PLACES, place_of
from phonbench.records import Token
from support import VOICES, audio_of, not_speech, spoken, times_of

CASES = {
    "stop_release": ("sil p aa t aa k aa b eh d eh g eh sil", "p t k b d g"),
    "nasal_release": ("sil m aa n aa m eh n eh sil", "m n m n"),
    "nasal_closure": ("sil aa m sil aa n sil aa ng sil", "m n ng"),
}


def stops(voice=VOICES["man"]):
    speech = spoken(voice, CASES["stop_release"][0])
    return speech, [Token("", "stop_release", time_s) for time_s in times_of(speech, "stop_release")]


@pytest.mark.parametrize("kind", CASES)
@pytest.mark.parametrize("error_s", [-0.019, 0.019])
def test_the_place_is_named_from_a_rough_time(kind, error_s):
    (phones, consonants), right = CASES[kind], []
    for speech in (spoken(voice, phones) for voice in VOICES.values()):
        chances = place_probabilities(audio_of(speech), [Token("", kind, t + error_s) for t in times_of(speech, kind)])
        np.testing.assert_allclose(chances.sum(axis=1), 1)
        right += [PLACES[row.argmax()] == place_of(name) for row, name in zip(chances, consonants.split(), strict=True)]
    assert np.mean(right) > 0.85


@pytest.mark.parametrize("consonant", "ptkmn")
def test_a_token_with_no_time_and_no_kind_is_found(consonant):
    chances = place_probabilities(audio_of(spoken(phones=f"sil {consonant} aa sil")), [Token("only")])
    assert PLACES[chances[0].argmax()] == place_of(consonant)


def test_the_label_gain_polarity_and_other_tokens_change_nothing():
    speech, tokens = stops()
    quiet = ArrayRecording(-0.01 * speech.samples, speech.rate_hz)
    alone = [place_probabilities(quiet, [replace(token, consonant="k")])[0] for token in tokens]
    np.testing.assert_allclose(alone, place_probabilities(audio_of(speech), tokens), atol=1e-3)


def test_the_sample_rate_hardly_matters():
    speech, tokens = stops()
    fast = ArrayRecording(soxr.resample(speech.samples, speech.rate_hz, 44100), 44100)
    np.testing.assert_allclose(
        place_probabilities(fast, tokens), place_probabilities(audio_of(speech), tokens), atol=0.15
    )


def test_noise_lowers_the_confidence():
    speech, tokens = stops()
    noise = speech.samples.std() * np.random.default_rng(0).standard_normal(len(speech.samples))
    clean, noisy = (
        place_probabilities(ArrayRecording(speech.samples + share * noise, speech.rate_hz), tokens).max(axis=1)
        for share in (0, 0.5)
    )
    assert np.nanmean(noisy) < clean.mean() - 0.1


def test_what_is_not_there_has_no_place():
    tokens = [Token("", "stop_release", 0.5), Token("", "stop_release", 99.0), Token("", "vowel", 0.5, 0.4, 0.6)]
    assert np.isnan(place_probabilities(not_speech()["silence"], tokens)).all()
    assert place_probabilities(not_speech()["silence"], []).shape == (0, len(PLACES))

"""The classifiers that listen, on synthetic syllables."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest
import soundfile

from phonbench import InputError, Monitor
from phonbench.api.classifying import classify_tokens, train, validate
from phonbench.audio import ArrayRecording
from phonbench.classify.examples import examples_from
from phonbench.classify.learning import learning_curve
from phonbench.classify.methods import NASAL_KINDS, SPEAKER_METHOD, methods_for
from phonbench.classify.model import answers, train_model
from phonbench.classify.model_file import read_model, write_model
from phonbench.classify.validation import cross_validate
from phonbench.formats.phones import place_of
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench.study.study import Study
from support import audio_of, not_speech, saved, spoken, times_of

VOWELS, METHODS = ("aa", "iy", "uw", "eh"), methods_for(NASAL_KINDS)


def word(nasal, vowel, round_number):
    """All with one seed, which draws the shape of the nose. The first vowel makes each round differ."""
    return spoken(phones=f"sil {('ah', 'ih', 'ao', 'ae')[round_number]} {nasal} {vowel} sil")


@cache
def examples_of(nasals=("m", "n"), methods=tuple(METHODS)):
    examples = []
    for number in range(4):
        for speech, nasal, vowel in ((word(n, v, number), n, v) for n in nasals for v in VOWELS):
            tokens = [
                Token(f"{nasal}{vowel}{number}{kind}", kind, times_of(speech, kind)[0], consonant=nasal, context=vowel)
                for kind in NASAL_KINDS
            ]
            examples += examples_from(audio_of(speech), tokens, methods, round=str(number))
    return examples


def relabelled(examples, labels):
    return [replace(one, token=replace(one.token, consonant=new)) for one, new in zip(examples, labels, strict=True)]


def test_the_default_tells_m_from_n_better_than_wangs_features():
    accuracy = cross_validate(examples_of()).accuracy
    assert accuracy >= 0.95
    assert 0.7 < cross_validate(examples_of(), "lda").accuracy <= accuracy


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shuffles", [2, pytest.param(30, marks=pytest.mark.long)])
def test_shuffled_labels_score_at_chance(method, shuffles):
    rng, examples = np.random.default_rng(1), examples_of()
    labels = [one.token.consonant for one in examples]
    scores = [cross_validate(relabelled(examples, rng.permutation(labels)), method).accuracy for _ in range(shuffles)]
    # Each pair of tokens meets twice, as teacher and as pupil, which can double the binomial variance.
    assert abs(np.mean(scores) - 0.5) < 3 * np.sqrt(2 * 0.25 / (shuffles * len(examples)))


def test_the_default_learns_the_speaker_and_is_unsure_when_there_is_nothing_to_learn():
    examples = examples_of()
    swapped = relabelled(examples, ["m" if one.token.consonant == "n" else "n" for one in examples])
    assert cross_validate(swapped).accuracy > 0.8  # against all that the network believes
    shuffled = relabelled(examples, np.random.default_rng(0).permutation([one.token.consonant for one in examples]))
    confidences = [np.mean([a.confidence for a in cross_validate(some).answers]) for some in (shuffled, examples)]
    assert confidences[0] < 0.7 < 0.9 < confidences[1]


def test_a_misread_take_is_doubted():
    labels = [one.token.consonant for one in examples_of()]
    curve = learning_curve(relabelled(examples_of(), ["n", *labels[1:]]))
    assert [one.token.id for one, _ in curve.suspects][:1] == [examples_of()[0].token.id]


def test_ng_is_a_third_class_where_there_are_examples():
    closures = [one for one in examples_of(("ng",), (SPEAKER_METHOD,)) if one.token.kind == "nasal_closure"]
    validation = cross_validate([*examples_of(), *closures])
    assert validation.of_kind("nasal_closure").confusion.diagonal().min() >= 13
    assert all(answer.probabilities[2] == 0 for answer in validation.of_kind("nasal_release").answers)


def test_one_model_covers_stops_and_nasals_each_with_its_own_default(tmp_path):
    def stops(vowels):
        for stop, vowel in ((stop, vowel) for stop in "bdg" for vowel in vowels):
            speech = word(stop, vowel, 0)
            token = Token(stop + vowel, "stop_release", times_of(speech, "stop_release")[0], consonant=stop)
            yield from examples_from(audio_of(speech), [token], ["stop-network"])

    write_model(train_model([*examples_of(), *stops(VOWELS)]), tmp_path / "model")
    model, asked = read_model(tmp_path / "model"), [*stops(["ae"]), examples_of()[0]]
    assert (model.methods, len(model.kinds)) == ([SPEAKER_METHOD, "stop-network"], 3)
    assert [answer.place for answer in answers(model, asked)] == ["labial", "alveolar", "velar", "labial"]


def test_gain_and_polarity_change_nothing_and_other_sounds_get_no_answer():
    model, speech = train_model(examples_of()), word("n", "ow", 0)

    def answer(audio):
        return answers(model, examples_from(audio, [Token("", "nasal_release")], model.methods))[0]

    loud, quiet = (answer(ArrayRecording(gain * speech.samples, speech.rate_hz)) for gain in (1, -0.02))
    assert (loud.place, loud.confidence) == (quiet.place, pytest.approx(quiet.confidence, abs=0.01))
    for name in ("silence", "white noise", "one sample"):
        assert (answer(not_speech()[name]).place, bool(answer(not_speech()[name]).missing)) == ("unknown", True)


@pytest.fixture
def folder(tmp_path):
    """A study of two rounds, and a table of the same releases with no times."""
    rows = []
    for number, nasal, vowel in ((r, n, v) for r in range(2) for n in "mn" for v in VOWELS):
        saved(tmp_path / "ann" / (name := f"round{number}-{nasal}{vowel}.wav"), word(nasal, vowel, number))
        rows.append((name, f"ann/{name}", "nasal_release", nasal, "ann", word(nasal, vowel, number)))
    study = Study(tmp_path)
    for name, file, kind, nasal, _, speech in rows:
        study.do(Edit("", file, "jo", added=(Token(name, kind, float(times_of(speech, kind)[0]), consonant=nasal),)))
    study.autosave.flush()
    table = pl.DataFrame([row[:5] for row in rows], ["id", "file", "kind", "consonant", "speaker"], orient="row")
    table.write_csv(tmp_path / "tokens.csv")
    return tmp_path


def test_a_table_with_no_times_trains_a_model_that_never_reads_the_consonant(folder):
    write_model(train(folder / "tokens.csv"), folder / "ann.model")
    model, table = read_model(folder / "ann.model"), pl.read_csv(folder / "tokens.csv")
    assert (model.speakers, model.method, model.kinds) == (("ann",), SPEAKER_METHOD, ["nasal_release"])
    (folder / "bad.wav").write_text("not sound")
    soundfile.write(folder / "quiet.wav", np.zeros(8000), 16000)
    extra = pl.DataFrame({"id": ["bad", "quiet"], "file": ["bad.wav", "quiet.wav"]})
    pl.concat([extra, table.with_columns(consonant=pl.lit("k")).drop("kind")], how="diagonal").write_csv(
        folder / "t.csv"
    )
    found = classify_tokens(folder / "t.csv", model=folder / "ann.model").collect(monitor := Monitor(notice=print))
    assert found["id"].to_list() == ["bad", "quiet", *table["id"]]
    assert found["place"].to_list() == ["unknown", "unknown", *map(place_of, table["consonant"])]
    assert (found["place_missing"][:2].to_list(), len(monitor.failures)) == (["unreadable file", "no landmark"], 1)


def test_a_study_gives_manual_and_automatic_figures_side_by_side(folder):
    (row,) = validate(folder, methods=[SPEAKER_METHOD])
    assert (row.automatic.count, row.automatic.hold_out, row.manual) == (16, "round", None)
    study = Study(folder)
    for number, recording in enumerate(study.recordings[1:]):
        (token,) = study.tokens(recording)
        slot = {"token": token.id, "slot": "landmark_s"} if number % 2 else {}  # or else a free mark
        study.do(Edit("", recording, "jo", added=(Mark("a", token.kind, token.time_s + 0.0123, "blind", **slot),)))
    study.autosave.flush()
    (row,) = validate(folder, methods=[SPEAKER_METHOD], judge="jo")
    assert (row.automatic.count, row.manual.count) == (16, 15)
    assert [one.landmark_s - one.token.time_s for one in row.manual.examples] == pytest.approx([0.0123] * 15)
    model = train(folder, marks="manual", monitor=Monitor(notice=(notices := []).append))
    assert (model.speakers, notices) == (("ann",), [f"{folder}: left out 1 of 16 tokens: not marked"])
    with pytest.raises(InputError, match="the judges are: jo"):
        train(folder, judge="Joe")


def test_a_folder_with_no_labels_says_what_is_needed(tmp_path):
    with pytest.raises(InputError, match="TextGrids"):
        train(saved(tmp_path / "a.wav").parent)

from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs

from phonbench import InputError, Monitor
from phonbench.api.comparing import comparison
from phonbench.api.place import error_experiment
from phonbench.api.place_question import PlaceQuestion
from phonbench.api.place_ranking import classifier_ranking, place_section
from phonbench.classify.trial import accuracy_of
from phonbench.report.page import html_of
from phonbench.report.parts import Chart, Dots, Sheet
from phonbench.report.place import error_parts
from phonbench.study.edits import Edit
from phonbench.study.results import Choices
from syllables import marked_study, said

STOPS = "stop_release"


def experiment_in(study, kept=None, kind=STOPS, **choices):
    return error_experiment(PlaceQuestion(study, "ann", Choices(**choices), kept), kind, Monitor())


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    return marked_study(tmp_path_factory.mktemp("study"), (0, 1, 2))


def test_the_experiment_pairs_each_judges_value_with_the_chosen_methods_and_holds_out_speakers(study):
    good, poor = experiment_in(study), experiment_in(study, formants="hmm")
    speech, tokens = said(1, "b d g")
    row = [one.token.id for one in good.examples].index(tokens[5].id)
    true_hz = speech.formants_at(tokens[5].time_s + np.array([0.015, 0.055])).ravel()
    assert good.trial.manual[row] == pytest.approx(true_hz)
    assert good.trial.automatic[row] == pytest.approx(true_hz, abs=200)
    assert (good.trial.errors.sds < poor.trial.errors.sds).all()
    assert accuracy_of(poor.trial.counted(poor.trial.automatic)) < accuracy_of(poor.trial.counted(poor.trial.manual))
    assert good.hold_out == "speaker"
    assert len({(one.token.speaker, fold) for one, fold in zip(good.examples, good.trial.folds, strict=True)}) == 3


def test_a_revised_mark_counts_as_first_marked_and_an_assisted_one_is_owned_up_to(tmp_path):
    study = marked_study(tmp_path, (0,))
    before = experiment_in(study)
    first, second = [mark for mark in study.marks("0.wav")["ann"] if mark.slot == "f2_15ms_hz"][:2]
    revised = structs.replace(first, origin="adjusted", frequency_hz=3000.0, first_blind=first)
    study.do(Edit("revise", "0.wav", "ann", (first, second), (revised, structs.replace(second, origin="accepted"))))
    after = experiment_in(study)
    assert after.trial.manual == pytest.approx(before.trial.manual)
    assert "not marked blind" not in error_parts(before)[0]
    assert "1 of the 72 values were not marked blind" in error_parts(after)[0]


def test_the_experiment_rests_on_the_marks_that_the_headline_rests_on(tmp_path):
    study = marked_study(tmp_path, (0, 1))
    blind = study.marks("1.wav")["ann"]
    study.do(Edit("accept", "1.wav", "ann", tuple(blind), tuple(structs.replace(m, origin="accepted") for m in blind)))
    study.autosave.flush()

    def basis(**settings):
        compared = comparison(tmp_path, **settings)
        return error_parts(error_experiment(compared.comparer.place_question(compared.comparison), STOPS, Monitor()))[0]

    assert (first := basis()).startswith("12 stop releases")
    assert ("by the audit: 12 tokens" in first, "not marked blind" in first) == (True, False)
    assert basis(where={"offset_ms": 15}) == first
    assert "72 of the 144 values were not marked blind" in basis(marks="latest")
    assert "72 of the 72 values were not marked blind" in basis(where={"origin": "accepted"})


def test_a_filter_keeps_unmarked_tokens_for_the_ranking(tmp_path):
    study = marked_study(tmp_path, (0, 1))
    study.do(Edit("remove", "1.wav", "ann", tuple(study.marks("1.wav")["ann"])))
    study.autosave.flush()
    compared = comparison(tmp_path, where={"context": "aa"})
    assert compared.comparer.place_question(compared.comparison).kept == {f"{s}-{n}" for s in "01" for n in range(3)}


def test_two_places_will_do_and_one_is_refused_with_the_counts(study):
    tokens = [token for recording in study.recordings for token in study.tokens(recording)]
    parts = error_parts(experiment_in(study, frozenset(token.id for token in tokens if token.consonant != "d")))
    assert parts[1].headers == ["Spoken", "labial", "velar"]
    with pytest.raises(InputError, match="12 labial, 0 alveolar, 0 velar"):
        experiment_in(study, frozenset(token.id for token in tokens if token.consonant == "b"))
    assert place_section(PlaceQuestion(study, "ann", Choices(), frozenset()), Monitor()) is None


def test_a_place_that_only_one_speaker_has_makes_the_folds_tokens(study):
    kept = [t for name in study.recordings for t in study.tokens(name) if t.consonant != "g" or name == "0.wav"]
    assert experiment_in(study, frozenset(token.id for token in kept)).hold_out == "token"


def test_the_report_has_every_part_and_each_dot_knows_its_token(study):
    section = place_section(PlaceQuestion(study, "ann", Choices()), Monitor())
    titles = " | ".join(part.title for part in section.parts if isinstance(part, Sheet | Chart))
    assert all(word in titles for word in ("Manual", "Automatic", "Predicted", "plane", "costs", "Classif", "Evidence"))
    (plane,) = (part for part in section.parts if isinstance(part, Chart) and part.large)
    spots = [spot for layer in plane.layers if isinstance(layer, Dots) for spot in layer.spots]
    tokens = {token.id: (name, token.time_s) for name in study.recordings for token in study.tokens(name)}
    assert sorted(spot.token for spot in spots) == sorted([*tokens] * 2)
    assert all(tokens[spot.token] == (spot.recording, pytest.approx(spot.time_s, abs=0.01)) for spot in spots)
    assert ">nan<" not in (page := html_of("", [section]))
    assert page.count("<img") == 4


def test_a_mislabelled_token_is_among_the_first_whose_evidence_is_offered(tmp_path):
    study = marked_study(tmp_path, range(4))
    token = study.tokens("2.wav")[1]
    study.do(Edit("relabel", "2.wav", "ann", (token,), (replace(token, consonant="b"),)))
    ranking = classifier_ranking(PlaceQuestion(study, "ann", Choices()), STOPS, Monitor())
    assert ("2.wav", token.id) in [(one.example.recording, one.example.token.id) for one in ranking.heard[:3]]
    assert [(row.automatic.hold_out, row.manual.count) for row in ranking.rows] == [("speaker", 48)] * 4

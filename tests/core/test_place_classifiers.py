from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from phonbench import InputError
from phonbench.audio import ArrayRecording
from phonbench.classify import context_lda, linear, round_robin, stochastic
from phonbench.classify.cases import Case
from phonbench.classify.cells import Cell, Lender
from phonbench.classify.evidence import COMPONENTS, TOTAL, WHOLE_MODEL, evidence_for
from phonbench.classify.examples import examples_from
from phonbench.classify.model import answers, train_model
from phonbench.classify.model_file import read_model, write_model
from phonbench.classify.processes import Processes, moments_by_em
from phonbench.classify.round_robin import Discriminants
from phonbench.classify.validation import Validation
from phonbench.cli import main
from phonbench.formats.phones import place_of
from phonbench.records import Token
from support import audio_of, not_speech
from syllables import said

METHODS = ["round-robin", "context-lda", "formant-hmm"]
APPENDIX = Path(__file__).parents[3] / "shared/papers/hasegawa_johnson_appendix.csv"


@cache
def described(seed, consonants):
    speech, tokens = said(seed, consonants)
    return examples_from(audio_of(speech), tokens, METHODS)


def examples(seeds, consonants="b d g p t k"):
    return [one for seed in seeds for one in described(seed, consonants)]


def cases_of(rows, places, **labels):
    return [Case(Token("", **labels), int(place), row) for row, place in zip(rows, places, strict=True)]


def test_the_discriminant_equals_scikit_learns(monkeypatch):
    monkeypatch.setattr(linear, "PRIOR_TOKENS", 0)
    rng, places = np.random.default_rng(0), np.repeat([0, 1, 2], 40)
    values = (rng.standard_normal((120, 4)) + rng.standard_normal((3, 4))[places]) * [1, 500, 0.01, 7] + 3
    weights, offsets = linear.discriminant(values, places)
    theirs = LinearDiscriminantAnalysis().fit(values, places).decision_function(values)
    assert np.diff(values @ weights + offsets) == pytest.approx(np.diff(theirs) * 117 / 120)  # ours is unbiased


def test_a_measure_that_a_place_never_has_serves_only_the_other_pair():
    rng, places = np.random.default_rng(0), np.repeat([0, 1, 2], 20)
    values = rng.standard_normal((60, 4)) + places[:, None]
    values[places == 2, 1], values[::7, 0], values[:, 3] = np.nan, np.nan, 5
    fitted = Discriminants.fitted(["a", "b", "front_cavity_hz", "constant"], values, places)
    assert (fitted.weights != 0).tolist() == [[1, 1, 1], [1, 0, 0], [0, 0, 1], [0, 0, 0]]
    gap, mean = fitted.scores(np.array([[np.nan, 1, 1, 5], [np.nanmean(values[:, 0]), 1, 1, 5]]))
    assert gap == pytest.approx(mean)
    with pytest.raises(InputError, match="both labial and velar"):
        Discriminants.fitted(["b"], values[:, 1:2], places)


@given(scores=st.tuples(*[st.floats(0.01, 900) | st.floats(-900, -0.01)] * 3))
def test_two_votes_win_and_one_each_is_a_tie(scores):
    model = round_robin.RoundRobin(
        list("abc"), np.zeros(3), Discriminants([0, 1, 2], np.zeros(3), np.eye(3), np.zeros(3))
    )
    (row,) = round_robin.probabilities(model, cases_of([dict(zip("abc", scores, strict=True))], [-1]))
    votes = np.bincount([pair[score > 0] for pair, score in zip([(0, 1), (0, 2), (1, 2)], scores, strict=True)])
    assert row.argmax() == votes.argmax() and row.max() > 1 / 3 if votes.max() == 2 else row == pytest.approx(1 / 3)


def test_a_model_of_a_judges_values_serves_the_programs_too():
    automatic, manual = examples((0, 1, 2)), []
    for seed in range(3):
        speech, tokens = said(seed, "b d g p t k")
        own = [one for one in automatic if one.token in tokens]
        marks = [
            {"landmark_s": one.landmark_s, "f2_20ms_hz": values["f2_15ms_hz"], "diffuseness": values["peak_count"] - 9}
            for one in own
            if (values := one.features("round-robin"))
        ]
        manual += examples_from(audio_of(speech), tokens, ["round-robin"], marks)
    model = train_model(manual, "round-robin")
    assert model.parts[0].parameters.names == ["f2_15ms_hz", "peak_count"]
    ours, theirs = ([answer.probabilities for answer in answers(model, side)] for side in (manual, automatic))
    assert np.array(ours) == pytest.approx(np.array(theirs), abs=0.01)


@pytest.mark.skipif(not APPENDIX.exists(), reason="the thesis's appendix is not beside the repository")
def test_round_robin_gets_the_thesiss_result_on_its_appendix(tmp_path):
    stops = (
        pl.read_csv(APPENDIX, infer_schema_length=None)
        .with_row_index("id")
        .filter(pl.col("consonant").is_in(list("bdgptk")))
    )
    stops = stops.with_columns(peak_count=pl.coalesce("peak_count", "diffuseness"))
    vowels = ["aa", "ae", "ah", "ax", "eh", "ih", "ix", "iy", "uh", "uw", "ux"]
    sides = {
        "train": stops.filter(set="kb_train"),
        "test": stops.filter(pl.col("context").is_in(vowels), set="error_modeling"),
    }
    for name, side in sides.items():
        side.with_columns(pl.col("^.*_db$") - pl.col("^.*_db$").mean()).write_csv(tmp_path / f"{name}.csv")
    features = ",".join(stops.columns[stops.columns.index("f1_early_hz") : -1])
    for words in (
        f"train {tmp_path}/train.csv --method round-robin --features {features} -o {tmp_path}/a.model",
        f"classify {tmp_path}/test.csv --model {tmp_path}/a.model -o {tmp_path}/out.csv",
    ):
        assert CliRunner().invoke(main, words.split()).exit_code == 0
    right = pl.read_csv(tmp_path / "out.csv")["place"] == pl.Series(map(place_of, sides["test"]["consonant"]))
    assert (len(sides["train"]), len(right)) == (133, 131)
    assert 0.86 <= right.mean() <= 0.91


def test_a_sparse_cell_borrows_from_the_context_most_like_it_and_only_for_places_that_lack_tokens():
    counts = {"iy": (2, 9), "ih": (9, 9), "aa": (9, 9)}
    rows = [(place, context) for context in counts for place in (0, 1) for _ in range(counts[context][place])]
    cases = [Case(Token("", context=context.upper() + "1"), place, {"manner": ""}) for place, context in rows]
    lender = Lender(cases, np.array([[{"iy": 2300, "ih": 2000, "aa": 1200}[c] + 900 * place] for place, c in rows]))
    assert {rows[index] for index in lender.members(Cell("", "", "iy"), 5)} == {(0, "iy"), (0, "ih"), (1, "iy")}
    assert len(lender.members(Cell("", "", "iy"), 500)) == len(lender.members(Cell("", "", ""), 1)) == len(rows)


def test_the_searches_find_the_band_edge_and_the_formant_time_that_tell_the_places_apart():
    rng, places, rows = np.random.default_rng(0), np.repeat([0, 1], 150), []
    for place in places:
        tracks_hz = rng.normal([500, 1500, 2500], 100, (17, 3))
        tracks_hz[7, 1] += 250 * place
        # A loud, senseless peak hides the one that differs, until the low band's edge moves past it.
        peaks = np.array([1020, 2000, 5000.0]), np.array([rng.normal(20, 3), rng.normal(4 * place, 2), 0]), 30
        rows.append({"manner": "", "formants_hz": tracks_hz, "profile": [0.0], "peaks": peaks, "f2_hz": 3000})
    (fitted,) = context_lda.fit(cases_of(rows, places)).fits
    assert fitted.edges_hz[0] == 1062.5
    assert (fitted.samples[0], {sample % 3 for sample in fitted.samples}) == (7 * 3 + 1, {0, 1, 2})


def test_em_recovers_moments_that_the_known_values_alone_would_get_wrong():
    covariance = 100**2 * 0.9 ** np.abs(np.subtract.outer(range(4), range(4)))
    tracks = np.random.default_rng(0).multivariate_normal([500, 600, 700, 800], covariance, (1, 4000))
    tracks[0, tracks[0, :, 0] > 520, 1] = np.nan
    assert np.nanmean(tracks[0, :, 1]) < 550
    means, found = moments_by_em(tracks)
    assert means[0] == pytest.approx([500, 600, 700, 800], abs=6)
    assert found[0] == pytest.approx(covariance, rel=0.08)


def test_a_tracks_likelihood_is_that_of_its_multivariate_gaussian():
    means, sds, track = np.array([5.0, 7, 4]), np.array([1.0, 2, 3]), np.array([6.0, 6, 1])
    correlations = np.array([[1, 0.8, 0.4], [0.8, 1, 0.5], [0.4, 0.5, 1]])
    found = Processes(means[None], sds[None], np.array([[0, 0.8, 0.5]])).along(0, track).sum()
    assert found == pytest.approx(stats.multivariate_normal(means, correlations * np.outer(sds, sds)).logpdf(track))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("consonants", "seeds"), [("b d g p t k", (0, 1, 2)), ("m n", range(5, 15))])
def test_each_method_learns_synthetic_speech_and_survives_its_file(tmp_path, method, consonants, seeds):
    model, held = train_model(examples(seeds, consonants), method), examples((3, 4), consonants)
    write_model(model, tmp_path / "a.model")
    found = answers(read_model(tmp_path / "a.model"), held)
    assert Validation(held, found, "speaker").accuracy > 0.7
    assert [answer.confidence for answer in found] == pytest.approx([one.confidence for one in answers(model, held)])
    strangers = [replace(one, token=replace(one.token, context="ø", sex="child")) for one in held]
    assert Validation(held, answers(model, strangers), "speaker").accuracy > 0.6


@pytest.mark.parametrize("method", METHODS)
def test_a_recordings_gain_changes_no_answer(method):
    (speech, tokens), model = said(3, "b d g p t k"), train_model(examples((0, 1, 2)), method)
    quiet = examples_from(ArrayRecording(speech.samples / 32, speech.rate_hz), tokens[:4], [method])
    ours, theirs = ([one.probabilities for one in answers(model, side)] for side in (quiet, examples((3,))[:4]))
    assert np.array(ours) == pytest.approx(np.array(theirs), abs=0.02)


def test_a_tokens_evidence_points_at_what_differs_and_ends_at_the_classifiers_odds():
    rng, places, rows = np.random.default_rng(0), np.repeat([0, 1, 2], 100), []
    for place in places:
        bins, peaks_db = np.array([[8], [25], [42], [60]]) + rng.integers(-1, 2, (4, 6)), np.full((6, 129), np.nan)
        peaks_db[range(6), bins] = rng.normal(-20, 2, bins.shape)
        peaks_db[0, bins[1, 0]] += (-20, 0, 10)[place]  # only the burst's level at F2 tells them apart
        rows.append({"manner": "", "peaks_db": peaks_db, "energy_db": rng.normal(0, 2, 6), "bins": bins[:3]})
    cases = cases_of(rows, places)
    model = stochastic.fit(cases)
    evidence, (_, second, first) = evidence_for(model, cases[-1], 1), stochastic.probabilities(model, cases[-1:])[0]
    assert (evidence.place, evidence.rival) == ("velar", "alveolar")
    assert evidence.rows["A2"][0] > 5 > 2 * max(abs(evidence.rows[name]).max() for name in set(COMPONENTS) - {"A2"})
    assert evidence.rows[WHOLE_MODEL][-1] == pytest.approx(np.log(first / second), abs=1e-3)
    assert evidence.rows[TOTAL] == pytest.approx(sum(evidence.rows[name] for name in COMPONENTS))
    assert evidence_for(model, cases[-1], label=0).rival == "labial"


@pytest.mark.parametrize("method", METHODS)
def test_odd_sounds_and_the_ends_of_a_recording_give_probabilities_or_a_reason(method):
    model = train_model(examples((0, 1, 2)), method)
    for audio in not_speech().values():
        times_s = [0.0, audio.duration_s * 0.999]
        tokens = [Token(str(time_s), "stop_release", time_s) for time_s in times_s]
        marks = [{"landmark_s": time_s, "f1_15ms_hz": 500} for time_s in times_s]
        for answer in answers(model, examples_from(audio, tokens, [method], marks)):
            assert answer.missing or answer.probabilities.sum() == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
def test_identical_tokens_train_a_model_that_says_unknown(method):
    one = examples((0,))[0]
    same = [replace(one, token=replace(one.token, consonant=consonant)) for consonant in "bbbddd"]
    assert answers(train_model(same, method), [one])[0].place == "unknown"


@pytest.mark.parametrize("method", METHODS[1:])
def test_a_model_that_is_only_for_some_tokens_answers_them_as_the_whole_one_does(monkeypatch, method):
    monkeypatch.setattr(stochastic, "FEWEST_TOKENS", 3)
    monkeypatch.setattr(context_lda, "TOKENS_A_COEFFICIENT", 1)
    training, (*known, last) = examples((0, 1)), examples((2,))[:9]
    asked = [*known, replace(last, token=replace(last.token, context="new", sex=""))]
    whole, narrow = (train_model(training, method, only_for) for only_for in ((), asked))
    assert np.array_equal(*([one.probabilities for one in answers(model, asked)] for model in (whole, narrow)))
    fits = [
        getattr(model.parts[0].parameters, "fits" if method == "context-lda" else "levels") for model in (narrow, whole)
    ]
    assert len(fits[0]) < len(fits[1])

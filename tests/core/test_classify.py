"""Training, model files and cross-validation, on tables of numbers whose best answers are known."""

import json
import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, norm
from sklearn.covariance import OAS
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from phonbench import InputError
from phonbench.api.classifying import classify_tokens, train, validate
from phonbench.api.examples import examples_in_columns, origin_of
from phonbench.classify import svm, wang
from phonbench.classify.groups import groups_of, natural_hold_out
from phonbench.classify.learning import learning_curve
from phonbench.classify.model import answers, train_model
from phonbench.classify.model_file import encoded, read_model, write_model
from phonbench.classify.scaled import Training
from phonbench.classify.validation import cross_validate, interval_of, splits
from phonbench.cli import main
from phonbench.formats.phones import place_of

METHODS, FEATURES = ("pca", "lda", "class-lda", "qda", "svm", "logistic", "knn"), ["a_hz", "b"]
CENTRES = {"m": (0, 0), "n": (1, 0), "ŋ": (0.5, 0.87)}


def table_of(count, apart, consonants="mn", seed=0):
    """Round clouds of SD 1 whose centres are `apart`, in very different units."""
    rng, labels = np.random.default_rng(seed), list(consonants) * count
    values = apart * np.array([CENTRES[label] for label in labels]) + rng.standard_normal((len(labels), 2))
    rounds = (np.arange(len(labels)) * 6 // len(labels)).astype(str)
    columns = {"consonant": labels, "round": rounds, "a_hz": 1500 + 200 * values[:, 0], "b": values[:, 1] / 100}
    return pl.DataFrame({"id": [f"t{number}" for number in range(len(labels))], **columns})


def examples_of(*args, **options):
    return examples_in_columns(table_of(*args, **options), FEATURES)


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def test_places_of_labels():
    labels = ["M", "pʰ", "ˈb", "n̩", "t̪", "EN", "NG", "ŋ", "ɡ", "kʷ", "Velar", "ɲ", "ch", "t͡s", "aa", ""]
    assert list(map(place_of, labels)) == [*["labial"] * 3, *["alveolar"] * 3, *["velar"] * 5, *[None] * 5]


@pytest.mark.parametrize("method", METHODS)
def test_each_method_nears_the_bayes_rate_and_survives_its_file(method, tmp_path):
    model, unseen = train_model(examples_of(80, 2.5), method), examples_of(500, 2.5, seed=1)
    found = answers(model, unseen)
    right = np.mean([answer.place == place_of(one.token.consonant) for one, answer in zip(unseen, found, strict=True)])
    assert right == pytest.approx(norm.cdf(2.5 / 2), abs=0.04)
    write_model(model, tmp_path / "model")
    again = answers(read_model(tmp_path / "model"), unseen)
    assert [answer.confidence for answer in again] == pytest.approx([answer.confidence for answer in found])


@pytest.mark.parametrize("method", METHODS)
def test_each_method_takes_a_third_place_gaps_and_very_few_tokens(method):
    table = table_of(3, 30, "mnŋ").with_columns(still=1.0, empty=pl.lit(None, float))
    model = train(table, method=method, features=[*FEATURES, "still", "empty"])
    asked = table.with_columns(consonant=pl.lit("ŋ"), a_hz=pl.when(pl.col("consonant") != "ŋ").then("a_hz"))
    assert classify_tokens(asked, model=model).collect()["place"].to_list() == ["labial", "alveolar", "velar"] * 3


def test_stored_qda_and_svm_decide_as_scikit_learn_does():
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1], 30)
    points, asked = rng.standard_normal((60, 3)) * (1 + labels[:, None]) + labels[:, None], rng.standard_normal((20, 3))
    training = Training(points, labels, np.arange(60) % 5)
    qda = QuadraticDiscriminantAnalysis(solver="eigen", covariance_estimator=OAS()).fit(points, labels)
    assert np.diff(wang.log_scores(wang.quadratic(training), asked)).ravel() == pytest.approx(
        qda.decision_function(asked)
    )
    (machine,) = svm.learn(training)
    rivals = [SVC(C=cost, gamma=0.5 / machine.variance).fit(points, labels) for cost in svm.COSTS]
    assert min(np.abs(rival.decision_function(asked) - machine.decisions(asked)).max() for rival in rivals) < 0.01


def test_gacv_tracks_the_hinge_loss_with_each_token_left_out():
    rng, signs = np.random.default_rng(0), np.repeat([-1, 1], 30)
    points = rng.standard_normal((60, 2)) + 0.7 * signs[:, None]

    def fitted(kept):
        return SVC(C=0.3, gamma=2).fit(points[kept], signs[kept])

    whole, multipliers = fitted(slice(None)), np.zeros(60)
    multipliers[whole.support_] = np.abs(whole.dual_coef_[0])
    margins = signs * whole.decision_function(points)
    left_out = np.array([signs[i] * fitted(np.arange(60) != i).decision_function(points[[i]])[0] for i in range(60)])
    loss, seen_loss = np.maximum(1 - left_out, 0).mean(), np.maximum(1 - margins, 0).mean()
    assert abs(svm.gacv(margins, multipliers, rbf_kernel(points, gamma=2), np.ones(60)) - loss) < 0.6 * (
        loss - seen_loss
    )


@given(st.integers(1, 200), st.floats(0, 1))
def test_the_interval_of_equal_places_is_wilsons(count, share):
    right = round(share * 2 * count)
    expected = binomtest(right, 2 * count).proportion_ci(method="wilson")
    assert interval_of(right / (2 * count), [count, count, 0]) == pytest.approx(tuple(expected), abs=1e-6)


@pytest.mark.parametrize("unit", ["speaker", "round", "recording"])
@given(st.lists(st.integers(0, 8), min_size=20, max_size=20).filter(lambda numbers: len(set(numbers)) >= 5))
def test_folds_keep_groups_whole_and_test_each_token_once(unit, numbers):
    column = pl.Series({"recording": "file"}.get(unit, unit), list(map(str, numbers)))
    examples = examples_in_columns(table_of(10, 1).drop("round").with_columns(column), FEATURES)
    assert natural_hold_out(examples) == unit
    folds = list(splits(examples, unit))
    assert sorted(one.token.id for _, held in folds for one in held) == sorted(one.token.id for one in examples)
    assert not any(set(groups_of(training, unit)) & set(groups_of(held, unit)) for training, held in folds)


def test_a_later_sitting_is_tested_only_on_earlier_ones():
    examples = [replace(one, sitting=f"day {int(one.round) // 2}") for one in examples_of(30, 3)]
    days = [[sorted({one.sitting for one in part}) for part in fold] for fold in splits(examples, "sitting")]
    assert days == [[["day 0"], ["day 1"]], [["day 0", "day 1"], ["day 2"]]]
    with pytest.raises(InputError, match="two or more"):
        cross_validate(examples, "lda", "speaker")


def test_holding_out_speakers_shows_what_holding_out_tokens_hides():
    """Each speaker says one consonant, and the features tell only who is speaking."""
    who = np.repeat(np.arange(40), 6)
    voices = np.random.default_rng(0).standard_normal((40, 2))[who] + 1e-4 * np.arange(240)[:, None]
    table = pl.DataFrame({"consonant": np.array(["m", "n"])[who % 2], "speaker": who.astype(str)})
    examples = examples_in_columns(table.hstack(pl.DataFrame(voices, FEATURES)), FEATURES)
    assert cross_validate(examples, "knn", "token").accuracy > 0.95
    assert cross_validate(examples, "knn").accuracy < 0.7


def test_paths_name_speaker_sitting_and_round():
    assert origin_of("ann/sitting-01/round03-0057-mah.wav") == ("ann", "ann/sitting-01", "03")
    assert origin_of("sitting-02/round-1/ma.wav") == ("", "sitting-02", "1")
    assert origin_of("corpus/0024/background1.wav") == ("0024", "corpus/0024", "")


def test_the_learning_curve_says_when_there_are_enough_and_finds_a_wrong_label():
    assert (learning_curve(examples_of(2, 8), "lda").points, learning_curve([], "lda").enough) == ([], False)
    assert not learning_curve(examples_of(8, 8), "lda").enough  # all right, but too few to be sure
    weak = learning_curve(examples_of(40, 1), "lda")
    assert (weak.enough, weak.suspects) == (False, [])
    examples = examples_of(40, 8)
    examples[6] = replace(examples[6], token=replace(examples[6].token, consonant="n"))
    curve = learning_curve(examples, "lda")
    assert (curve.enough, [one.token.id for one, _ in curve.suspects]) == (True, ["t6"])
    assert [point.tokens for point in curve.points] == sorted({point.tokens for point in curve.points})
    assert all(point.low <= point.accuracy <= point.high for point in curve.points)


def test_the_commands_work_on_columns_alone(tmp_path):
    table = table_of(20, 8).with_columns(speaker=pl.lit("Åsa"))
    table.write_csv(tokens := tmp_path / "tokens.csv", separator=";", decimal_comma=True)
    assert run("train", tokens, "--method", "lda", "--features", "A_hz, b", "-o", tmp_path / "m").exit_code == 0
    stored = json.loads((tmp_path / "m").read_bytes())
    assert (stored["speaker"], stored["method"], stored["format_version"]) == (["Åsa"], "lda", 1)
    table.select("id", *(pl.when(pl.col("id") != "t1").then(name) for name in FEATURES)).write_csv(tmp_path / "new.csv")
    assert run("classify", tmp_path / "new.csv", "--model", tmp_path / "m", "-o", tmp_path / "out.csv").exit_code == 0
    found = pl.read_csv(tmp_path / "out.csv")
    assert found["place"].to_list() == ["labial", "unknown", *["labial", "alveolar"] * 19]
    assert found.row(1, named=True).items() >= {"confidence": None, "place_missing": "no values"}.items()
    shown = run("validate", tokens, "--features", "a_hz,b", "--method", "lda", "-o", tmp_path / "figures.csv").output
    assert ("100.0% (91.2–100.0) of 40" in shown, "whole rounds" in shown) == (True, True)
    assert pl.read_csv(tmp_path / "figures.csv")["labial_as_labial"].to_list() == [20]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--features", "a_hz,c"], "no column of numbers named 'c'"),
        (["--features", "consonant"], "'m' is not a number"),
        (["--features", "b", "--method", "combined-spectra"], "works on sound"),
        ([], "needs a column named file"),
        (["--features", "b", "-o", "tokens.csv"], "not a model, so it is left alone"),
    ],
)
def test_training_names_what_is_wrong_and_writes_nothing(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    table_of(5, 8).write_csv("tokens.csv")
    before = (tmp_path / "tokens.csv").read_bytes()
    result = run("train", "tokens.csv", "-o", "model", *words)
    assert (result.exit_code, cause in result.output) == (1, True), result.output
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"tokens.csv": before}


def test_one_place_is_too_little():
    with pytest.raises(InputError, match="too little to train on"):
        train(table_of(9, 1, "m"), method="lda", features=FEATURES)
    with pytest.raises(InputError, match="too little to train on"):
        validate(table_of(9, 1, "m"), methods=["lda"], features=FEATURES)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"format_version":1', b'"format_version":2', "newer Phonbench"),
        (b'"method_version":"1"', b'"method_version":"0"', "train it again"),
        (b'"lda"', b'"os.system"', "does not have"),
        (b'"offsets":[', b'"offsets":[1,', "damaged"),
        (b"}]}", b"", "damaged"),
    ],
)
def test_a_newer_or_damaged_model_is_named(tmp_path, old, new, cause):
    (path := tmp_path / "my.model").write_bytes(encoded(train_model(examples_of(5, 3), "lda")).replace(old, new))
    with pytest.raises(InputError, match=f"my.model.*{cause}"):
        answers(read_model(path), examples_of(2, 3))


def test_a_pickle_is_not_a_model(tmp_path):
    (tmp_path / "model").write_bytes(pickle.dumps({"format": "phonbench model"}))
    with pytest.raises(InputError, match="not a Phonbench model"):
        read_model(tmp_path / "model")


JUNK = st.recursive(st.none() | st.integers() | st.floats(-1e300, 1e300) | st.text(max_size=2), st.lists, max_leaves=4)


@pytest.mark.parametrize("method", ["qda", "svm", "knn"])
def test_any_value_in_a_model_may_be_junk(method, tmp_path):
    examples = examples_of(4, 3)
    whole = encoded(train_model(examples, method))

    @given(st.randoms(), JUNK)
    def check(random, junk):
        holder = stored = json.loads(whole)
        while True:
            key = random.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            key = next((deep for deep in ("parts", "parameters") if deep in holder and random.random() < 0.9), key)
            if not (isinstance(holder[key], dict | list) and holder[key] and random.random() < 0.85):
                break
            holder = holder[key]
        holder[key] = junk
        (tmp_path / "model").write_text(json.dumps(stored))
        try:
            assert len(answers(read_model(tmp_path / "model"), examples)) == len(examples)
        except InputError as error:
            assert str(tmp_path / "model") in str(error)

    check()

import json
import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import phonbench
from phonbench import InputError
from phonbench.analysis.formants.transcribed import Estimator, Point, Transcribed
from phonbench.analysis.methods import FORMANTS
from phonbench.api.tracker import fit_tracker
from phonbench.cli import main
from phonbench.formats.textgrid import Tier, write_textgrid
from phonbench.records import Pin, Span, Token
from phonbench.study.edits import Edit
from phonbench.study.offered import method_for
from phonbench.study.study import Study
from support import audio_of, saved
from syllables import OFFSETS_MS, marked_study, said

SPEECH, TOKENS = said(0, "b d g")
AUDIO = audio_of(SPEECH)
MARKED_S = np.add.outer([token.time_s for token in TOKENS], np.array(OFFSETS_MS) / 1000)


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    study = marked_study(tmp_path_factory.mktemp("study"), (0, 1, 2))
    assert "36 releases" in fit_tracker(study)
    return study


def tracked_hz(method, times_s=MARKED_S):
    track = method(AUDIO, AUDIO.span)
    return track.at(times_s.ravel(), track.values_hz)


def test_the_estimates_recover_each_cells_mean_track_and_the_sd_about_it():
    rng, releases = np.random.default_rng(0), []
    onsets_hz, levels_db = {"b": 1000, "d": 1800, "m": 1000}, {"b": -25, "d": -15, "m": -35}
    for number in range(1200):
        consonant, sex = "bdm"[number % 3], "mf"[number % 2]
        token = Token(str(number), "stop_release", consonant=consonant, sex=sex)
        means = [(ms, onsets_hz[consonant] + 4 * ms + 200 * (sex == "f"), levels_db[consonant]) for ms in OFFSETS_MS]
        points = [Point(f, ms, rng.normal(hz, 120), rng.normal(db, 3), 4) for ms, hz, db in means for f in (1, 2, 3)]
        releases.append(Transcribed(token, points))
    means, sds = Estimator(releases).parameters(Token("new", consonant="M", sex="Female"))
    assert means[1, 0, [15, 30, 45]] == pytest.approx([1260, 1320, 1380], abs=18)
    assert means[1, 1, 20] == pytest.approx(-35, abs=0.5)
    assert sds[1, :2] == pytest.approx([120, 3], rel=0.06)


def test_knowing_the_consonant_beats_the_same_tracker_without_it(study):
    true_hz = SPEECH.formants_at(MARKED_S.ravel())
    known, general = (
        np.abs(tracked_hz(method) - true_hz).mean()
        for method in (method_for(study, "0.wav", "formants", "phoneme"), FORMANTS["hmm"])
    )
    assert known < 0.5 * general


def test_a_tokens_own_marks_never_move_its_track(study, tmp_path):
    altered = marked_study(tmp_path, (0, 1, 2), alter=lambda token, _, hz: hz * (1.5 if token == TOKENS[4] else 1))
    fit_tracker(altered)
    before, after = (tracked_hz(method_for(each, "0.wav", "formants", "phoneme")) for each in (study, altered))
    moved_hz = np.abs(after - before).reshape(len(TOKENS), -1).max(axis=1)
    assert moved_hz[4] < 1 < 10 < moved_hz[1]


def test_no_value_depends_on_the_block_and_pins_are_followed(study):
    method = pickle.loads(pickle.dumps(method_for(study, "0.wav", "formants", "phoneme")))
    edges_s = [0, MARKED_S[1, 2], MARKED_S[7, 0] - 0.006, 99]
    parts = [method(AUDIO, Span(*edges_s[n : n + 2])).values_hz for n in range(3)]
    np.testing.assert_allclose(np.concatenate(parts), method(AUDIO, AUDIO.span).values_hz, atol=1)
    pinned = method(AUDIO, AUDIO.span, pins=[Pin(3, time_s := round(MARKED_S[1, 3], 2), 3400)])
    assert pinned.at(np.array([time_s]), pinned.values_hz)[0, 2] == pytest.approx(3400, abs=40)


def test_the_bound_method_changes_with_the_labels_and_the_fit_and_with_nothing_else(tmp_path):
    study = marked_study(tmp_path, (0, 1))
    seen = [method_for(study, "0.wav", "formants", "phoneme")]
    fit_tracker(study)
    seen.append(method_for(study, "0.wav", "formants", "phoneme"))
    assert repr(seen[-1]) == repr(method_for(Study(tmp_path / "0.wav"), "0.wav", "formants", "phoneme"))
    study.do(Edit("relabel", "0.wav", "ann", (TOKENS[0],), (replace(TOKENS[0], consonant="g"),)))
    seen.append(method_for(study, "0.wav", "formants", "phoneme"))
    assert len(set(seen)) == len(set(map(repr, seen))) == 3


def test_the_commands_fit_it_and_track_a_recording_that_has_only_a_textgrid(tmp_path):
    marked_study(tmp_path, (1, 2))
    write_textgrid(
        [Tier("phones", intervals=SPEECH.segments)], saved(tmp_path / "new.wav", SPEECH).with_suffix(".TextGrid")
    )
    track = ["formants", str(tmp_path / "new.wav"), "--method", "phoneme", "-o", str(tmp_path / "out.csv")]
    assert "must first be fitted" in CliRunner().invoke(main, track).output
    assert "24 releases (ann)" in CliRunner().invoke(main, ["fit-tracker", str(tmp_path)]).output
    assert CliRunner().invoke(main, track).exit_code == 0
    known, general = pl.read_csv(tmp_path / "out.csv"), phonbench.formants(tmp_path / "new.wav", method="hmm").collect()
    true_hz = SPEECH.formants_at(MARKED_S.ravel())[:, 1]
    errors_hz = [
        np.abs(np.interp(MARKED_S.ravel(), t["time_s"], t["f2_hz"]) - true_hz).mean() for t in (known, general)
    ]
    assert errors_hz[0] < errors_hz[1]


def test_too_few_marks_are_counted_and_nothing_is_kept(tmp_path):
    study = marked_study(tmp_path, (0,), "b d")
    with pytest.raises(InputError, match=r"needs 12 labelled .* F1 has 8"):
        fit_tracker(study)
    with pytest.raises(InputError, match="'bob' has no marks"):
        fit_tracker(study, judge="bob")
    assert not (tmp_path / "phonbench/tracker.json").exists()


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda file: file | {"format": 99}, "newer"),
        (lambda file: file | {"releases": file["releases"][:3]}, "needs 12"),
        (lambda file: file | {"releases": [file["releases"][0] | {"points": [[1, 900, 500, 0, 0]]}]}, "damaged"),
    ],
)
def test_a_bad_file_is_named_when_the_method_runs(study, tmp_path, change, said):
    other = marked_study(tmp_path, (0,))
    file = json.loads((study.folder / "phonbench/tracker.json").read_text())
    (tmp_path / "phonbench/tracker.json").write_text(json.dumps(change(file)))
    method = method_for(other, "0.wav", "formants", "phoneme")
    with pytest.raises(InputError, match=f"tracker.json: .*{said}"):
        method(AUDIO, AUDIO.span)

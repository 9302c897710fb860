from functools import partial

import numpy as np
import polars as pl
import pytest
from msgspec.structs import replace

import phonbench
from marked import formant_marks, marked_study, put, tokens_of
from phonbench.analysis.formants.bands import summarise
from phonbench.api.comparer import Comparer
from phonbench.api.comparing import comparison
from phonbench.api.comparison_files import pairs_table
from phonbench.audio import open_recording
from phonbench.evaluate.settings import CompareSettings
from phonbench.formats.tables import write_csv
from phonbench.records import Span
from phonbench.report.topics import headline
from phonbench.study import recalibration, sides
from phonbench.study.documents import Audit
from phonbench.study.edits import Edit, Withdrawn
from phonbench.study.marks import Mark
from phonbench.study.offered import method_for
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.results import Choices
from phonbench.study.study import Study
from support import saved, spoken, times_of

TOKENS = tokens_of("a.wav")


def errors(folder, *names, **settings):
    table = phonbench.compare(*names, study=folder, **settings) if names else phonbench.compare(folder, **settings)
    return {row["measure"]: row for row in table.to_dicts()}


def f2_of(study, judge="ann"):
    return [mark for mark in study.marks("a.wav")[judge] if mark.kind == "f2"]


def slot_mark(token, kind, time_s, slot, **value):
    return Mark(token + slot, kind, time_s, "blind", token=token, slot=slot, **value)


def revised(mark, change_hz, origin="assisted"):
    return replace(mark, frequency_hz=mark.frequency_hz + change_hz, origin=origin, first_blind=mark)


def test_a_folder_gives_its_error_table(tmp_path):
    marked_study(tmp_path, error_hz=lambda: 100.0)
    f2 = errors(tmp_path)["f2_hz"]
    assert (f2["n"], f2["tokens"], f2["marks"], f2["reference"]) == (18, 6, "blind", "ann")
    assert f2["mean"] == pytest.approx(-100, abs=25)
    assert errors(tmp_path, "automatic", "ann")["f2_hz"]["mean"] == pytest.approx(-f2["mean"])
    assert set(comparison(tmp_path).comparison.figures("f2_hz").groups) == {"consonant", "context", "offset_ms"}


def test_a_mark_at_a_bands_edge_has_that_edges_cumulative_probability(tmp_path):
    study = marked_study(tmp_path)
    pairs = comparison(tmp_path).pairs().filter(measure="f2_hz")
    put(
        study,
        "bo",
        [replace(m, frequency_hz=low_hz) for m, low_hz in zip(f2_of(study), pairs["band_low"], strict=True)],
    )
    assert comparison("bo", study=tmp_path).pairs().filter(between_judges=False)[
        "cumulative_p"
    ].median() == pytest.approx(0.05, abs=0.02)


def test_the_headline_keeps_to_first_blind_marks_and_says_what_it_left_out(tmp_path):
    study = marked_study(tmp_path)
    before, marks = errors(tmp_path)["f2_hz"], f2_of(study)
    extra = formant_marks(TOKENS[0], origin="accepted", offsets_ms=[25])
    unmeasurable = replace(formant_marks(TOKENS[0], offsets_ms=[5])[1], measurable=False)
    put(
        study,
        "ann",
        [revised(marks[0], 900), Withdrawn(marks[1].id, marks[1]), *extra, unmeasurable],
        removed=[marks[1]],
    )
    after, latest = errors(tmp_path)["f2_hz"], errors(tmp_path, marks="latest")["f2_hz"]
    assert (after["n"], after["unpaired"], after["mean"], after["sd"]) == (18, 0, before["mean"], before["sd"])
    for words in (
        "First blind",
        "1 revised, 1 withdrawn",
        "1 accepted mark (not blind)",
        "1 marked unmeasurable",
        "No audit sample",
    ):
        assert words in after["basis"]
    assert errors(tmp_path, where={"origin": "accepted"})["f2_hz"]["n"] == 1
    assert (latest["n"], latest["marks"], latest["minimum"]) == (18, "mixed", pytest.approx(-900, abs=60))


def test_the_audit_sample_comes_first_and_assisted_marks_are_called_so(tmp_path):
    study = marked_study(tmp_path)
    put(study, "bo", [mark for token in TOKENS for mark in formant_marks(token, origin="adjusted")])
    study.set_audit(Audit(1, (), tuple(token.id for token in TOKENS[:4])))
    study.autosave.flush()
    blind, assisted = (errors(tmp_path, judge, "automatic")["f1_hz"] for judge in ("ann", "bo"))
    assert (blind["n"], blind["marks"], "6 outside the audit sample" in blind["basis"]) == (12, "blind, audit", True)
    assert (assisted["marks"], "assisted, not blind" in assisted["basis"]) == ("assisted", True)
    with pytest.raises(phonbench.InputError, match="blind marks only"):
        comparison("bo", "automatic", study=tmp_path).recalibrate()


def test_judges_agree_better_after_adjudication_and_the_pool_is_their_mean(tmp_path):
    study = marked_study(tmp_path)
    put(
        study,
        "bo",
        [replace(mark, time_s=mark.time_s + 0.004) for token in TOKENS for mark in formant_marks(token, lambda: 20.0)],
    )
    first, second = (replace(mark, frequency_hz=mark.frequency_hz + 900) for mark in f2_of(study, "bo")[:2])
    put(study, "bo", [revised(first, -900), second])
    put(study, ADJUDICATED, [replace(f2_of(study)[1], origin="adjudicated")])
    compared = comparison(tmp_path)
    ((judges, before, after),) = compared.comparison.agreements("f2_hz")
    assert (compared.comparison.reference, judges) == ("pooled reference", ("ann", "bo"))
    assert (before.n, before.mean.value, after.n, after.mean.value) == pytest.approx((18, 120, 17, 20))
    assert errors(tmp_path, "ann", "pooled")["f2_hz"]["mean"] == pytest.approx(60)
    assert errors(tmp_path, "ann", "pooled", marks="latest")["f2_hz"]["mean"] == pytest.approx(10 * 17 / 18)
    compared.write_pairs(tmp_path / "pairs.csv")
    assert comparison(tmp_path / "pairs.csv").comparison.agreements("f2_hz")[0].after.mean == after.mean


def test_landmarks_vot_and_bursts_are_those_that_measure_gives(tmp_path):
    study = marked_study(tmp_path)
    measured = phonbench.measure(tmp_path).collect()
    for row in measured.filter(pl.col("consonant").is_in(["d", "k", "t"])).to_dicts():
        release_s, mark = row["landmark_s"], partial(slot_mark, row["id"])
        marks = [
            mark("stop_release", release_s + 0.03, "landmark_s"),
            mark("voice_onset", release_s + row["vot_ms"] / 1000 + 0.002, "voice_onset_s"),
            mark("front_cavity", release_s, "front_cavity_hz", frequency_hz=row["front_cavity_hz"] - 50),
            mark("low_amplitude", release_s, "low_amplitude_db", level_db=row["low_amplitude_db"] + 16),
            mark("diffuseness", release_s, "diffuseness", rating=1),
        ]
        put(study, "ann", marks)
    expected = {
        "stop_release_s": -0.03,
        "voice_onset_s": -0.002,
        "vot_ms": 28,
        "front_cavity_hz": 50,
        "low_amplitude_db": -16,
    }
    expected["diffuseness"] = measured.filter(pl.col("consonant").is_in(["d", "k", "t"]))["peak_count"].mean() - 1
    write_csv(measured, tmp_path / "measured.csv")
    for other in ("automatic", tmp_path / "measured.csv"):
        found = errors(tmp_path, "ann", other)
        assert {name: found[name]["mean"] for name in expected} == pytest.approx(expected, rel=0.01)
        assert {found[name]["n"] for name in expected} == {3}


def test_false_alarms_count_only_where_the_judge_marked_every_event(tmp_path):
    study = Study(saved(tmp_path / "a.wav"))
    pulses_s = spoken().pulses_s[spoken().pulses_s > times_of(spoken(), "voice_onset")[0] + 0.02][:8]
    kept_s = [*np.delete(pulses_s, 3).tolist(), 0.01]
    put(study, "ann", [Mark(f"p{time_s}", "pulse", time_s, "blind") for time_s in kept_s])
    phonbench.pulses(tmp_path).write(tmp_path / "pulses.csv")
    for other in ("automatic", tmp_path / "pulses.csv"):
        row = errors(tmp_path, "ann", other)["pulse_s"]
        assert (row["events_hits"], row["events_misses"], row["events_false_alarms"]) == (7, 1, 1)


def test_a_table_of_tracks_can_stand_on_either_side(tmp_path):
    marked_study(tmp_path)
    phonbench.formants(tmp_path, method="lpc").write(tmp_path / "tracks.csv")
    direct, tabled = (errors(tmp_path, "ann", other)["f1_hz"] for other in ("lpc", tmp_path / "tracks.csv"))
    assert (tabled["n"], tabled["mean"]) == pytest.approx((direct["n"], direct["mean"]), abs=0.1)
    (tmp_path / "true.csv").write_text(f"file,time_s,speaker,f1_hz\na.wav,{TOKENS[0].time_s + 0.05},eve,5000")
    (pair,) = comparison(tmp_path / "true.csv", "learned", study=tmp_path).pairs().to_dicts()
    assert (pair["speaker"], pair["cumulative_p"]) == ("eve", pytest.approx(1))


def test_two_methods_are_compared_on_the_studys_tokens(tmp_path):
    marked_study(tmp_path)
    found = errors(tmp_path, "formants:learned", "lpc")
    learned, lpc = (phonbench.measure(tmp_path, method=name).collect()["f1_55ms_hz"] for name in ("learned", "lpc"))
    assert (found["f2_hz"]["tokens"], "vot_ms" in found) == (6, False)
    assert found["f1_55ms_hz"]["mean"] == pytest.approx((lpc - learned).mean())


def test_an_edit_analyses_only_itself_and_a_second_run_nothing(tmp_path, monkeypatch):
    study, asked, analysed = marked_study(tmp_path, ("a.wav", "b.wav")), [], sides.analysed
    monkeypatch.setattr(
        sides, "analysed", lambda proposals, queries: asked.append(len(queries)) or analysed(proposals, queries)
    )
    errors(tmp_path)
    comparer = Comparer(study, "ann", ["automatic"], Choices())
    comparer.refresh(phonbench.Monitor())
    put(study, "ann", [revised(f2_of(study)[0], 500)])
    comparer.refresh(phonbench.Monitor())
    assert asked == [54, 54, 1]
    settings = {"marks": "latest"}
    assert (
        comparer.comparison(CompareSettings(**settings)).figures("f2_hz").sd.value
        == errors(tmp_path, **settings)["f2_hz"]["sd"]
    )


@pytest.mark.parametrize("sides_named", [("ann", "automatic"), ("pooled", "bo"), ("lpc", "bo")])
def test_pairs_that_followed_edits_equal_those_made_afresh(tmp_path, sides_named):
    study, rng, monitor = marked_study(tmp_path), np.random.default_rng(0), phonbench.Monitor()
    pulses = [
        Mark(f"p{time_s}", "pulse", time_s, "blind", token=TOKENS[0].id) for time_s in spoken().pulses_s[5:9].tolist()
    ]
    put(study, "bo", [*pulses, *(mark for token in TOKENS[:4] for mark in formant_marks(token, lambda: 20.0))])
    following = Comparer(study, sides_named[0], sides_named[1:], Choices())
    following.refresh(monitor)
    for step in range(10):
        judge = ("ann", "bo")[step % 2]
        mark = pulses[1] if step == 7 else rng.choice(f2_of(study, judge))
        gone = step % 3 == 1
        study.do(Edit("", "a.wav", judge, (mark,), (Withdrawn(mark.id, mark) if gone else revised(mark, 90),)))
        study.undo() if step == 5 else None
        following.refresh(monitor)
    (afresh := Comparer(study, sides_named[0], sides_named[1:], Choices())).refresh(monitor)
    ours, expected = (pairs_table(each.comparison(CompareSettings())).drop("recipe") for each in (following, afresh))
    assert ours.sort(pl.all()).equals(expected.sort(pl.all()))
    assert study.autosave.flush()


@pytest.mark.parametrize("spoiled", ["a.wav", "phonbench/judges/ann/*a.wav.json*"])
def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_compared(tmp_path, spoiled):
    marked_study(tmp_path, ("a.wav", "b.wav"))
    for path in tmp_path.glob(spoiled):
        path.write_bytes(b"RIFF")
    with pytest.warns(phonbench.InputWarning, match=r"a\.wav"):
        result = comparison(tmp_path).comparison
    assert (result.figures("f1_hz").n, result.provenance["recordings left out"]) == (18, "a.wav")


def test_recalibrated_bands_are_the_ones_that_the_study_then_exports(tmp_path):
    rng = np.random.default_rng(0)
    study = marked_study(tmp_path, ("a.wav", "b.wav", "c.wav"), lambda: rng.normal(0, 70))
    original, before = phonbench.formants(tmp_path).collect(), errors(tmp_path)["f1_hz"]
    kept = comparison(tmp_path).recalibrate()
    phonbench.formants(tmp_path).write(tmp_path / "tracks.csv")
    exported = errors(tmp_path, "ann", tmp_path / "tracks.csv")["f1_hz"]
    assert (before["band_coverage"] < 0.7, exported["band_coverage"]) == (True, pytest.approx(0.92, abs=0.03))
    assert (exported["mean"], kept.held_out_coverage[0]) == pytest.approx((before["mean"], 0.9), abs=0.08)
    assert errors(tmp_path)["f1_hz"]["band_coverage"] == before["band_coverage"]  # never tested on its own marks

    at_s = round(TOKENS[0].time_s + 0.06, 2)
    track = method_for(Study(tmp_path), "a.wav", "formants", "learned")(
        open_recording(tmp_path / "a.wav"), Span(at_s, at_s + 0.002)
    )
    drawn = summarise(track.posteriors.probabilities)[:, np.abs(track.posteriors.times_s - at_s).argmin()]
    np.testing.assert_allclose(drawn[:3], np.vstack([track.low_hz, track.values_hz, track.high_hz]), atol=15)
    recalibration.keep(study, "learned", None)
    assert phonbench.formants(tmp_path).collect().equals(original)


def test_a_missing_and_a_replaced_recording_are_named_in_the_headline(tmp_path):
    study = marked_study(tmp_path, ("a.wav", "b.wav", "c.wav"))
    study.trust_sound("c.wav", study.open_audio("c.wav"))
    assert study.autosave.flush()
    (tmp_path / "b.wav").unlink()
    saved(tmp_path / "c.wav", spoken(phones="sil m aa sil"))
    with pytest.warns(phonbench.InputWarning, match="not the sound that ann marked"):
        result = comparison(tmp_path).comparison
    assert "These recordings are missing or could not be used: b.wav, c.wav." in headline(result)
    assert result.figures("f1_hz").n == 18

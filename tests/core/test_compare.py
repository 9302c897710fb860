import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import phonbench
from phonbench.evaluate.errors import Errors, errors_of
from phonbench.evaluate.matching import match_events, track_positions, values_at


def compare(tmp_path, reference, other, columns=("n", "unpaired", "mean", "sd", "mae"), **settings):
    (tmp_path / "a.csv").write_text(reference.replace(" ", "\n"))
    (tmp_path / "b.csv").write_text(other.replace(" ", "\n"))
    table = phonbench.compare(tmp_path / "a.csv", tmp_path / "b.csv", **settings)
    return {row.pop("measure"): row for row in table.select("measure", *columns).to_dicts()}


def test_statistics_equal_scipys():
    reference, other = np.random.default_rng(0).normal(500, 40, (2, 50))
    errors, expected = (
        errors_of(np.r_[reference, np.nan, 1, np.nan], np.r_[other, 1, np.nan, np.nan]),
        stats.describe(other - reference),
    )
    assert (errors.n, errors.unpaired) == (50, 2)
    assert (errors.mean, errors.sd**2) == pytest.approx((expected.mean, expected.variance))
    assert errors.mae == pytest.approx(stats.tmean(np.abs(other - reference)))


def test_too_few_pairs_give_no_number():
    assert errors_of(np.array([1.0]), np.array([3.0])) == Errors(1, 0, 2, None, 2)
    assert errors_of(np.empty(0), np.empty(0)) == Errors(0, 0, None, None, None)


@given(*2 * [st.lists(st.integers(0, 60), max_size=15).map(lambda ms: np.array(ms) / 1000)])
def test_events_match_one_to_one_and_no_pair_is_left_over(reference_s, other_s):
    partners = match_events(reference_s, other_s, 0.0035)
    matched = partners[partners >= 0]
    assert len(set(matched)) == len(matched)
    assert (np.abs(other_s[matched] - reference_s[partners >= 0]) <= 0.0035).all()
    assert (np.abs(np.subtract.outer(reference_s[partners < 0], np.delete(other_s, matched))) > 0.0035).all()


def test_a_track_is_never_interpolated_across_a_gap():
    times_s, values = np.array([0, 0.01, 0.02, 0.03, 0.04, 0.2]), np.array([0, 10, 20, np.nan, 40, 50])
    sampled = values_at(track_positions(times_s, np.array([-0.01, 0.005, 0.02, 0.025, 0.1, 0.2, 0.3])), values)
    np.testing.assert_allclose(sampled, [np.nan, 5, 20, np.nan, np.nan, 50, np.nan])


def test_tokens_pair_on_id_and_band_limits_are_not_measures(tmp_path):
    result = compare(tmp_path, "id,f2_hz,f2_low_hz a,100,1 b,200,1 c,300,1", "id,f2_hz,f2_low_hz b,230,2 a,90,2 d,1,2")
    assert result == {"f2_hz": pytest.approx({"n": 2, "unpaired": 2, "mean": 10, "sd": 800**0.5, "mae": 20})}


def test_long_tables_pair_on_the_offset_too(tmp_path):
    result = compare(tmp_path, "id,offset_ms,f1_hz a,5,100 a,15,200", "id,offset_ms,f1_hz a,15,201 a,5,101")
    assert (result["f1_hz"]["n"], result["f1_hz"]["sd"]) == (2, 0)


def test_a_track_is_sampled_at_the_references_times(tmp_path):
    reference, track = (
        "file,time_s,f1_hz x.wav,0.0125,100 y.wav,0.01,100",
        "file,time_s,f1_hz ./x.wav,0.01,100 ./x.wav,0.015,120",
    )
    assert compare(tmp_path, reference, track)["f1_hz"] == pytest.approx(
        {"n": 1, "unpaired": 1, "mean": 10, "sd": None, "mae": 10}
    )


def test_landmarks_match_within_their_kind(tmp_path):
    reference = "file,time_s,kind x.wav,1,stop_release x.wav,2,stop_release"
    result = compare(
        tmp_path, reference, "file,time_s,kind x.wav,1.002,stop_release x.wav,2,voice_onset z.wav,2,stop_release"
    )
    assert [(name, row["n"], row["unpaired"]) for name, row in result.items()] == [("stop_release_s", 1, 1)]
    assert result["stop_release_s"]["mean"] == pytest.approx(0.002)


def test_only_a_kind_that_the_reference_has_somewhere_makes_false_alarms(tmp_path):
    reference = "file,time_s,kind x.wav,1,stop_release y.wav,1,voice_onset"
    other = f"{reference} x.wav,2,voice_onset x.wav,3,nasal_release"
    assert compare(tmp_path, reference, other, ("events_false_alarms",)) == {
        "stop_release_s": {"events_false_alarms": 0},
        "voice_onset_s": {"events_false_alarms": 1},
    }


def test_events_are_hits_misses_or_false_alarms(tmp_path):
    reference, other = "time_s 1.00 1.01 1.02 1.03", "time_s 1.001 1.002 1.011 1.025 2"
    columns = ("events_hits", "events_misses", "events_false_alarms", "events_f_score", "mean")
    assert list(compare(tmp_path, reference, other, columns)["pulse_s"].values()) == pytest.approx(
        [2, 2, 3, 4 / 9, 0.001]
    )
    assert compare(tmp_path, reference, other, columns, tolerance_s=0.006)["pulse_s"]["events_hits"] == 3


def test_the_columns_of_one_formant_are_measures_alone_and_together(tmp_path):
    wide = "id,f2_5ms_hz,f2_15ms_hz a,100,200 b,300,400"
    for other in (
        "id,f2_5ms_hz,f2_15ms_hz a,101,210 b,303,430",
        "id,offset_s,f2_hz a,.005,101 a,.015,210 b,.005,303 b,.015,430",
    ):
        assert compare(tmp_path, wide, other, ("n", "tokens", "mean")) == {
            "f2_hz": {"n": 4, "tokens": 2, "mean": 11},
            "f2_5ms_hz": {"n": 2, "tokens": 2, "mean": 2},
            "f2_15ms_hz": {"n": 2, "tokens": 2, "mean": 20},
        }


def test_a_row_of_totals_is_pointed_out(tmp_path):
    with pytest.warns(phonbench.InputWarning, match="a.csv: the last row, 'Total'"):
        compare(tmp_path, "id,f1_hz a,1 Total,1", "id,f1_hz a,1")


def test_an_accent_is_the_same_however_it_is_encoded(tmp_path):
    for table in ("id,f1_hz {},1", "file,time_s,f1_hz {}.wav,1,1"):
        assert compare(tmp_path, table.format("\u00e9"), table.format("e\u0301"), ["n"]) == {"f1_hz": {"n": 1}}


def test_diffuseness_pairs_with_the_peak_count(tmp_path):
    assert compare(tmp_path, "id,diffuseness a,2 b,4", "id,peak_count a,3 b,6", ["mean"]) == {
        "diffuseness": {"mean": 1.5}
    }


def test_bands_and_filters_come_from_the_tables(tmp_path):
    reference = "id,speaker,f1_hz a,x,100 b,x,200 c,y,300"
    other = "id,f1_hz,f1_low_hz,f1_high_hz a,110,90,130 b,230,210,250 c,300,290,310"
    columns = ("n", "band_coverage", "outlier_rate")
    result = compare(tmp_path, reference, other, columns, where={"speaker": "x"}, outliers={"f1_hz": 20})
    assert result == {"f1_hz": {"n": 2, "band_coverage": 0.5, "outlier_rate": 0.5}}
    for slip in ({"where": {"speaker": "z"}}, {"where": {"talker": "x"}}, {"outliers": {"f1": 20}}, {"level": 95}):
        with pytest.raises(phonbench.InputError):
            compare(tmp_path, reference, other, **slip)


def test_frames_of_a_track_that_follow_closely_count_as_one_token(tmp_path):
    times_s = [start_s + step / 100 for start_s in (1, 2, 3) for step in range(6)]
    track = "time_s,f1_hz " + " ".join(f"{time_s},500" for time_s in times_s)
    assert compare(tmp_path, track, track, ("n", "tokens")) == {"f1_hz": {"n": 18, "tokens": 3}}


def test_values_that_the_program_filled_into_a_final_table_are_no_reference(tmp_path):
    final = "id,f1_hz,f1_hz_source a,100,manual b,200,automatic"
    assert compare(tmp_path, final, "id,f1_hz a,130 b,200", ("n", "mae")) == {"f1_hz": {"n": 1, "mae": 30}}


def test_a_final_table_owns_up_that_its_marks_may_be_assisted_and_offers_no_purely_automatic_measure(tmp_path):
    final = "id,f1_hz,f1_hz_source,f0_hz,f0_hz_source a,100,manual,90,automatic b,200,accepted,95,automatic"
    for marks in ("first", "latest"):
        result = compare(tmp_path, final, "id,f1_hz,f0_hz a,130,90 b,200,95", ("n", "basis"), marks=marks)
        assert (list(result), result["f1_hz"]["n"]) == (["f1_hz"], 1)
        assert "does not say which marks were blind" in result["f1_hz"]["basis"]
        assert "1 filled in by the program" in result["f1_hz"]["basis"]
    with pytest.raises(phonbench.InputError, match="all the program's own"):
        compare(tmp_path, final, "id,f0_hz a,90 b,95")


@pytest.mark.parametrize(("row", "count"), [("", 1), ("b,,no-burst", 1), ("b,30,", 2), ("b,30,Automatic", 1)])
def test_no_other_row_of_a_final_table_displaces_its_manual_values(tmp_path, row, count):
    final = f"id,vot_ms,vot_ms_source a,20,manual {row}"
    assert compare(tmp_path, final, "id,vot_ms a,25 b,35", ("n", "mean")) == {"vot_ms": {"n": count, "mean": 5}}


def test_a_final_table_in_long_form_pairs_like_its_wide_form(tmp_path):
    long = "id,measure,place,value,source a,F2_hz,15ms,100,manual a,vot_ms,,20,manual b,f2_hz,15ms,200,automatic"
    wide = "id,f2_15ms_hz,vot_ms a,130,25 b,200,30"
    assert compare(tmp_path, long, wide, ("n", "mean")) == {
        "f2_15ms_hz": {"n": 1, "mean": 30},
        "vot_ms": {"n": 1, "mean": 5},
    }
    with pytest.raises(phonbench.InputError, match="'a' has more than one value of vot_ms"):
        compare(tmp_path, f"{long} a,vot_ms,,21,manual", wide)


def test_recordings_of_one_name_are_told_apart_by_their_folders_wherever_the_table_lies(tmp_path):
    ours, theirs = "file,time_s ann/sa1.wav,1 bo/sa1.wav,2", "file,time_s corpus/bo/sa1.wav,2 corpus/ann/sa1.wav,1"
    assert compare(tmp_path, ours, theirs, ("n", "unpaired")) == {"pulse_s": {"n": 2, "unpaired": 0}}


@pytest.mark.parametrize(
    ("reference", "other", "cause"),
    [
        ("id,f1_hz a,1 a,2", "id,f1_hz a,1", "more than one row has the id 'a'"),
        ("id,f1_hz a,1", "time_s,f1_hz 1,1", "must both have"),
        ("file,measure,time_s x.wav,f2_hz,1", "file,time_s x.wav,1", "no measure in common"),
        ("id,time_s,kind a,1,x", "id,time_s,kind,landmark_s a,1,x,1.1", "no measure in common"),
        ("file,time_s x.wav,1", "file,time_s y.wav,1", "no recording in common"),
        ("time_s,f1_hz 1,1", "time_s,f1_hz 1,1 1,2", "more than one row at 1.0 s"),
        ("file,time_s,f1_hz x.wav,1,500", "file,time_s,f2_hz x.wav,1,1500", "no measure in common"),
    ],
)
def test_tables_that_cannot_be_paired_are_refused(tmp_path, reference, other, cause):
    with pytest.raises(phonbench.InputError, match=cause):
        compare(tmp_path, reference, other)

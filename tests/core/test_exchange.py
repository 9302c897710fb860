"""Another tool's results into a study, and a study's out."""

import json

import numpy as np
import polars as pl
import pytest
import soundfile
from click.testing import CliRunner

import phonbench
from phonbench import InputError, Monitor
from phonbench.api.exporting import export
from phonbench.api.importing import import_results
from phonbench.cli import main
from phonbench.formats.praat_tracks import read_formant, read_point_process, write_formant, write_point_process
from phonbench.formats.textgrid import Tier, read_textgrid, write_textgrid
from phonbench.records import Interval, Span, Token
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench.study.offered import method_for, offered_methods
from phonbench.study.results import Choices, Proposals
from phonbench.study.study import Study
from support import needs_praat, praat, saved


def proposals(folder, recording="a.wav", **choices):
    study = Study(folder)
    return Proposals.of(study, recording, study.open_audio(recording), Choices(**choices))


def f2_at(found, *times_s):
    track = found.formants(found.blocks(Span(times_s[0], times_s[0]))[0])()
    return track.at(np.array(times_s), track.values_hz)[:, 1].tolist()


def ramp(first_s=0.1003, count=100):
    """F2 is 1000 Hz plus 1000 Hz a second."""
    times_s = first_s + 0.00625 * np.arange(count)
    return pl.DataFrame({"time_s": times_s, "f1_hz": 500.0, "f2_hz": 1000 + 1000 * times_s, "f3_hz": 2500.0})


def points(name, *items):
    return Tier(name, True, [Interval(time_s, time_s, label) for time_s, label in items])


def marked(folder, judge, *items):
    study = Study(folder)
    study.do(Edit("", "a.wav", judge, (), items))
    assert study.autosave.flush()


@pytest.fixture
def folder(tmp_path):
    return saved(tmp_path / "study/a.wav").parent


@needs_praat
def test_praats_files_beside_a_recording_are_a_method_with_praats_own_values(folder):
    assert "beside" not in offered_methods(Study(folder), "formants")
    times_s = [0.2, 0.3337, 0.5, 0.7512]
    script = 'Read from file: "a.wav"\nTo Formant (burg): 0, 5, 5000, 0.025, 50\nSave as binary file: "A.formant"\n'
    script += "".join(f'hz = Get value at time: 2, {t}, "hertz", "linear"\nappendInfoLine: hz\n' for t in times_s)
    expected_hz = np.array(praat(folder, script).split(), float)
    assert ["beside" in offered_methods(Study(folder), subject) for subject in ("formants", "pulses")] == [True, False]
    np.testing.assert_allclose(f2_at(proposals(folder, formants="beside"), *times_s), expected_hz)


def test_a_method_gives_nothing_in_a_gap_beyond_its_ends_or_for_another_recording(folder):
    saved(folder / "b.wav")
    rows = ["a.wav,0.1,1000", "a.wav,0.105,1100", "a.wav,0.11,", "a.wav,0.115,1300", "a.wav,0.5,2000"]
    (folder / "theirs.csv").write_text("\n".join(["file,time_s,f2_hz", *rows]))
    assert import_results(folder / "theirs.csv", folder, method="My/script.") == {"formants": ["a.wav"]}
    moved = folder.rename(folder.with_name("moved"))
    assert list(offered_methods(Study(moved), "formants"))[-1] == "My/script."
    at_s = (0.09, 0.1, 0.1025, 0.1075, 0.115 - 1e-12, 0.3, 0.5002, 0.51)
    expected_hz = [np.nan, 1000, 1050, np.nan, 1300, np.nan, 2000, np.nan]
    np.testing.assert_allclose(f2_at(proposals(moved, formants="My/script."), *at_s), expected_hz, atol=0.02)
    assert np.isnan(f2_at(proposals(moved, "b.wav", formants="My/script."), 0.1))
    with pytest.raises(InputError, match="no method 'other'"):
        method_for(Study(moved), "a.wav", "formants", "other")


def test_no_value_depends_on_the_block(folder):
    write_formant(ramp(), folder / "a.Formant")
    found = proposals(folder, formants="beside")
    halves = [found.formant_method(found.audio, span) for span in (Span(0, 0.3012), Span(0.3012, 9))]
    whole = found.formant_method(found.audio, Span(0, 9))
    np.testing.assert_allclose(np.diff(whole.times_s), 0.005)
    np.testing.assert_array_equal(np.vstack([half.values_hz for half in halves]), whole.values_hz)


def test_importing_again_replaces_the_results_even_in_the_cache(folder, tmp_path):
    for times_s in ([0.1, 0.2], [0.3, 0.4]):
        write_point_process(np.array(times_s), tmp_path / "any name.PointProcess")
        import_results(tmp_path / "any name.PointProcess", folder / "a.wav", method="Praat")
        assert phonbench.pulses(folder, method="Praat").collect()["time_s"].to_list() == times_s


def test_a_folder_is_matched_by_name_and_one_bad_file_stops_no_other(tmp_path):
    for name in ("ann/sa1.wav", "bob/sa1.wav", "bob/sa2.wav", "bob/sa3.wav"):
        saved(tmp_path / "study" / name)
    for name, time_s in {"ann/SA1": 0.1, "bob/sa1": 0.2, "sa2.wav": 0.3, "sa1": 0.4, "stray": 0.5}.items():
        (tmp_path / "theirs" / name).parent.mkdir(parents=True, exist_ok=True)
        write_point_process(np.array([time_s]), tmp_path / f"theirs/{name}.PointProcess")
    (tmp_path / "theirs/sa3.PointProcess").write_text("broken")
    monitor = Monitor(notice=(notices := []).append)
    import_results(tmp_path / "theirs", tmp_path / "study", judge="Praat", monitor=monitor)
    study = Study(tmp_path / "study")
    found = [[mark.time_s for mark in study.marks(name).get("Praat", [])] for name in study.recordings]
    assert found == [[0.1], [0.2], [0.3], []]
    assert len(monitor.failures) == 2
    assert [word in text for word, text in zip(["could be for", "sa3", "stray"], notices, strict=True)] == [True] * 3


def test_point_tiers_are_known_by_name_or_label_or_as_the_user_says(folder):
    tiers = [
        points("Burst", (0.1, "")),
        points("events", (0.12, "von"), (0.3, "?"), (0.4, "x")),
        points("odd", (1, "")),
    ]
    write_textgrid(tiers, folder / "a.TextGrid")
    import_results(folder / "a.TextGrid", folder, method="all")
    import_results(folder / "a.TextGrid", folder, method="one", tier="odd", kind="nasal_release")
    found = [phonbench.landmarks(folder, method=name).collect()["time_s", "kind"].rows() for name in ("all", "one")]
    assert found == [[(0.1, "stop_release"), (0.12, "voice_onset")], [(1, "nasal_release")]]


def test_a_judges_formants_are_taken_at_the_protocols_times_from_the_peoples_release(folder, tmp_path):
    release = Mark("m", "stop_release", 0.21, "blind", token="t", slot="landmark_s")
    marked(folder, "Ann", Token("t", "stop_release", 0.2), release)
    write_formant(ramp(), tmp_path / "a.Formant")
    for _ in range(2):
        import_results(tmp_path / "a.Formant", folder, judge="Praat")
    study = Study(folder)
    marks = [mark for mark in study.marks("a.wav")["Praat"] if mark.kind == "f2"]
    expected = [(f"f2_{ms}ms_hz", pytest.approx(1210 + ms)) for ms in study.protocol.formant_offsets_ms]
    assert [(mark.slot, mark.value) for mark in marks] == expected
    assert {(mark.origin, mark.token, mark.anchor_s) for mark in marks} == {("imported", "t", 0.21)}
    with pytest.raises(InputError, match="by hand"):
        import_results(tmp_path / "a.Formant", folder, judge="Ann")
    assert Study(folder).marks("a.wav")["Ann"] == [release]


def test_a_spreadsheet_of_measures_answers_the_tokens(folder):
    marked(folder, "Ann", Token("t", "stop_release", 0.2))
    (folder / "old.csv").write_text("file,landmark_s,voice_onset_s,f2_5ms_hz,f2_15ms_hz\na.wav,0.2123,0.25,1700,1600")
    import_results(folder / "old.csv", folder, judge="Old")
    values = {mark.slot: mark.value for mark in Study(folder).marks("a.wav")["Old"]}
    assert values == {"landmark_s": 0.2123, "voice_onset_s": 0.25, "f2_5ms_hz": 1700, "f2_15ms_hz": 1600}


def test_without_tokens_a_track_is_thinned_to_frames_of_its_own(folder):
    write_formant(ramp(), folder / "a.Formant")
    import_results(folder / "a.Formant", folder, judge="Praat")
    marks = [mark for mark in Study(folder).marks("a.wav")["Praat"] if mark.kind == "f2"]
    assert len(marks) == 62  # 0.10 to 0.72 s
    assert [mark.value for mark in marks] == pytest.approx([1000 + 1000 * mark.time_s for mark in marks])


@pytest.mark.parametrize(("change", "cause"), [({"format": 99}, "newer"), ({"numbers": {"x": [1]}}, "damaged")])
def test_stored_results_that_cannot_be_used_are_named(folder, change, cause):
    write_formant(ramp(), folder / "a.Formant")
    import_results(folder / "a.Formant", folder, method="Praat")
    stored = folder / "phonbench/imported/Praat/formants/a.wav.json"
    stored.write_text(json.dumps(json.loads(stored.read_text()) | change))
    with pytest.raises(InputError, match=f"a.wav.json: .*{cause}"):
        f2_at(proposals(folder, formants="Praat"), 0.2)


@pytest.mark.parametrize("name", ["learned", "beside", "", "x" * 300, "a\nb"])
def test_a_name_that_is_taken_or_unfit_is_refused(folder, name):
    write_formant(ramp(), folder / "a.Formant")
    with pytest.raises(InputError, match="name"):
        import_results(folder / "a.Formant", folder, method=name)
    assert not (folder / "phonbench").exists()


MARKS = (
    Mark("1", "stop_release", 0.2001, "blind"),
    Mark("2", "pulse", 0.25, "blind"),
    Mark("3", "f2", 0.2151, "blind", 1712.5),
    Mark("4", "f1", 0.3, "blind", measurable=False),
    Mark("5", "low_amplitude", 0.2001, "blind", level_db=-61.5),
)


def test_a_judges_work_goes_out_and_comes_back(folder, tmp_path):
    marked(folder, "Ann", Token("t", "stop_release", 0.19, consonant="d", context="ɑ"), *MARKS)
    (folder / "a.phn").write_text("0 1600 sil")
    for form in ("TextGrid", "PointProcess", "Formant"):
        assert export(folder, tmp_path / form, to=form, judge="Ann") == [tmp_path / form / f"a.{form}"]
    tiers = read_textgrid(tmp_path / "TextGrid/a.TextGrid")
    assert {tier.name: (tier.intervals[0].end_s, tier.intervals[0].label) for tier in tiers} == {
        "phones": (0.1, "sil"),
        "tokens": (0.19, "d ɑ"),
        "stop_release": (0.2001, ""),
        "pulses": (0.25, ""),
        "F1": (0.3, "?"),
        "F2": (0.2151, "1712.5"),
        "low_amplitude": (0.2001, "-61.5"),
    }
    assert read_point_process(tmp_path / "PointProcess/a.PointProcess")[0]["time_s"].to_list() == [0.25]
    assert read_formant(tmp_path / "Formant/a.Formant")[0]["time_s", "f1_hz", "f2_hz"].rows() == [
        (0.2151, None, 1712.5)
    ]
    import_results(tmp_path / "TextGrid", folder, judge="Back")
    back = {(mark.kind, mark.time_s, mark.value) for mark in Study(folder).marks("a.wav")["Back"]}
    assert back == {(mark.kind, mark.time_s, mark.value) for mark in MARKS[:3]}


@needs_praat
def test_praat_reads_a_methods_track_with_the_same_values_at_the_same_times(folder, tmp_path):
    export(folder / "a.wav", tmp_path / "a.Formant", method="lpc")
    time_s, f2_hz = phonbench.formants(folder, method="lpc").collect()["time_s", "f2_hz"].row(60)
    script = f'Read from file: "a.Formant"\nhz = Get value at time: 2, {time_s}, "hertz", "linear"\nwriteInfo: hz'
    assert float(praat(tmp_path, script)) == pytest.approx(f2_hz)


def test_an_export_writes_nothing_if_another_tools_file_is_in_the_way(folder):
    saved(folder / "b.wav")
    marked(folder, "Ann", *MARKS)
    write_textgrid([points("theirs", (0.5, "x"))], folder / "b.TextGrid")
    (folder / "a.phn").write_text("800 1600 sil")
    before, words = sorted(folder.iterdir()), ["export", str(folder), "-o", str(folder), "--judge"]
    assert "b.TextGrid: it exists already" in CliRunner().invoke(main, [*words, "Ann"]).stderr
    assert "'Anne' has no marks" in CliRunner().invoke(main, [*words, "Anne"]).stderr
    assert sorted(folder.iterdir()) == before
    for _ in range(2):
        assert CliRunner().invoke(main, [*words, "Ann", "--overwrite"]).exit_code == 0
    assert [tier.name for tier in read_textgrid(folder / "b.TextGrid")] == ["theirs"]
    names = [tier.name for tier in read_textgrid(folder / "a.TextGrid")]
    assert names == ["phones", "stop_release", "pulses", "F1", "F2", "low_amplitude"]


def test_a_recording_that_is_replaced_after_an_import_is_noticed(folder):
    write_point_process(np.array([0.2, 0.21]), source := folder.parent / "a.PointProcess", Span(0, 1))
    import_results(source, folder, judge="praat")
    Study(folder).open_audio("a.wav")
    samples, rate_hz = soundfile.read(folder / "a.wav")
    soundfile.write(folder / "a.wav", samples[80:], rate_hz)
    with pytest.raises(InputError, match="not the sound that praat marked"):
        Study(folder).open_audio("a.wav")

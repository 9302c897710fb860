from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import soundfile
import soxr

import phonbench
from phonbench.analysis.measures.catalogue import MEASURES
from phonbench.analysis.measures.protocol import read_protocol
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.study import Study
from phonbench.synthesis import MAN
from support import distances_s, not_speech, saved, spoken, times_of

SPEECH = spoken()
RELEASES_S = times_of(SPEECH, "stop_release")  # d, k, b, t


def measured(tmp_path, rows, header="file,time_s,kind,consonant", **options):
    (tmp_path / "tokens.csv").write_text("\n".join([header, *rows]))
    return phonbench.measure(tmp_path / "tokens.csv", **options).collect(phonbench.Monitor(notice=str))


def write_phn(path, speech):
    lines = (f"{round(s.start_s * 16000)} {round(s.end_s * 16000)} {s.label}" for s in speech.segments)
    path.write_text("\n".join(lines))


def test_the_release_protocol_recovers_the_true_values(tmp_path):
    saved(tmp_path / "a.wav")
    table = measured(tmp_path, [f"a.wav,{t + 0.017},,{c}" for t, c in zip(RELEASES_S, "dkbt", strict=True)])
    onsets_s = times_of(SPEECH, "voice_onset")
    np.testing.assert_allclose(table["landmark_s"], RELEASES_S, atol=0.001)
    np.testing.assert_allclose(table["vot_ms"], 1000 * (onsets_s - RELEASES_S), atol=10)
    np.testing.assert_allclose(
        table["f0_hz"], np.interp(onsets_s + 0.025, SPEECH.pulses_s[1:], 1 / np.diff(SPEECH.pulses_s)), rtol=0.04
    )
    np.testing.assert_allclose(
        table.select("f1_55ms_hz", "f2_55ms_hz", "f3_55ms_hz"), SPEECH.formants_at(RELEASES_S + 0.055), atol=130
    )
    velar_hz = SPEECH.formants_at(RELEASES_S[1:2])[0, 1:]
    assert np.abs(velar_hz - table["front_cavity_hz"][1]).min() < 200
    assert table["front_cavity_hz"][3] > 3500
    assert table["front_cavity_missing"].to_list() == [None, None, "not applicable", None]
    assert (
        table["high_amplitude_db"][3] > table["high_amplitude_db"][2] + 5
    )  # an alveolar burst is brighter than a labial
    assert table["level_reference"][0] == "dBFS/Hz"
    assert table["version"][0].startswith(phonbench.__version__)


def test_a_prevoiced_stop_has_a_negative_vot(tmp_path):
    speech = spoken(phones="sil sil d aa sil")
    release_s, times_s = times_of(speech, "stop_release")[0], np.arange(len(speech.samples)) / 16000
    phase = 2 * np.pi * 110 * times_s
    bar = (
        0.04
        * (np.sin(phase) + 0.4 * np.sin(2 * phase + 1) + 0.1 * np.sin(3 * phase))
        * (np.abs(times_s - release_s + 0.05) < 0.05)
    )
    saved(tmp_path / "a.wav", replace(speech, samples=speech.samples + bar))
    row = measured(tmp_path, [f"a.wav,{release_s},stop_release,d"]).row(0, named=True)
    assert row["vot_ms"] == pytest.approx(-100, abs=3 * 1000 / 110)  # within three cycles
    assert row["prevoicing_onset_s"] < row["landmark_s"] <= row["voice_onset_s"]


def test_a_short_take_needs_no_time_and_gives_five_periods(tmp_path):
    speech = spoken(replace(MAN, tempo=0.5), "sil m aa sil")
    saved(tmp_path / "a.wav", speech)
    row = measured(tmp_path, ["a.wav"], "file", protocol="nasals").row(0, named=True)
    boundaries_s = np.array([row[f"pulse{n}_s"] for n in range(1, 7)])
    assert (row["id"], row["landmark_kind"], boundaries_s[2]) == ("row1", "nasal_release", row["landmark_s"])
    assert row["landmark_s"] == pytest.approx(times_of(speech, "nasal_release")[0], abs=0.01)
    assert distances_s(boundaries_s, speech.pulses_s).max() < 0.0015
    np.testing.assert_allclose(np.diff(boundaries_s), 1 / MAN.f0_hz, rtol=0.3)


def test_vowels_are_measured_at_fractions_of_their_labels(tmp_path):
    saved(tmp_path / "a.wav")
    write_phn(tmp_path / "a.phn", SPEECH)
    table = phonbench.measure(tmp_path, protocol="vowels").collect()
    assert table["context"].to_list() == ["aa", "iy", "ae", "uw", "eh", "ow"]
    middles_s = ((table["start_s"] + table["end_s"]) / 2).to_numpy()
    np.testing.assert_allclose(table["f2_50pct_hz"], SPEECH.formants_at(middles_s)[:, 1], atol=70)


@pytest.mark.parametrize("source", ["labels", "detector"])
def test_tokens_come_from_labels_or_from_the_detector(tmp_path, source):
    saved(tmp_path / "a.wav")
    if source == "labels":
        write_phn(tmp_path / "a.phn", SPEECH)
    table = phonbench.measure(tmp_path).collect()
    expected_s = np.sort([*RELEASES_S, *times_of(SPEECH, "nasal_release")])
    np.testing.assert_allclose(table["landmark_s"], expected_s, atol=0.01)
    assert table["consonant"].to_list() == (list("dnkmbt") if source == "labels" else [None] * 6)


def test_a_studys_own_tokens_come_first(tmp_path):
    study = Study(saved(tmp_path / "a.wav"))
    study.do(Edit("", "a.wav", "ann", added=(Token("mine", "stop_release", float(RELEASES_S[1])),)))
    study.autosave.flush()
    assert phonbench.measure(tmp_path).collect()["id"].to_list() == ["mine"]
    assert len(phonbench.measure(tmp_path, tokens_from="detector").collect()) == 6


def test_no_token_is_dropped_and_every_empty_value_has_a_reason(tmp_path):
    saved(tmp_path / "a.wav")
    soundfile.write(tmp_path / "phone.wav", soxr.resample(SPEECH.samples, 16000, 8000), 8000)
    soundfile.write(tmp_path / "loud.wav", (60 * SPEECH.samples).clip(-1, 1), 16000)
    soundfile.write(tmp_path / "cut.wav", SPEECH.samples[: round(16000 * (RELEASES_S[3] + 0.03))], 16000)
    for name in ("silence", "20 ms of a vowel"):
        soundfile.write(tmp_path / f"{name[:2]}.wav", not_speech()[name].excerpt(not_speech()[name].span), 16000)
    t_s, nasal_s = RELEASES_S[3], times_of(SPEECH, "nasal_release")[0]
    cases = [
        (f"phone.wav,{t_s},,t", "peak_count", "band above the recording's range"),
        (f"a.wav,{nasal_s},,n", "amplitudes", "not applicable"),
        (f"loud.wav,{t_s},,t", "amplitudes", "clipped"),
        ("gone.wav,1,,t", "landmark", "unreadable file"),
        (f"cut.wav,{t_s},,t", "formants", "too short"),
        ("si.wav,1,,t", "landmark", "no burst"),
        ("20.wav,,,t", "landmark", "too short"),
        ("a.wav,99,,t", "landmark", "outside the recording"),
    ]
    rows, protocol = measured(tmp_path, [row for row, _, _ in cases]).to_dicts(), read_protocol("releases")
    assert [row[f"{name}_missing"] for row, (_, name, _) in zip(rows, cases, strict=True)] == [
        case[2] for case in cases
    ]
    for row in rows:
        for name in protocol.measures:
            assert (None in [row[column] for column in MEASURES[name].columns(protocol)]) == bool(
                row[f"{name}_missing"]
            )
        assert 0 <= row["doubt"] <= 1


@pytest.mark.parametrize("name", not_speech())
@pytest.mark.parametrize("kind", ["stop_release", "nasal_release", "nasal_closure"])
def test_being_told_that_there_is_a_landmark_does_not_invent_one(tmp_path, name, kind):
    soundfile.write(tmp_path / "a.wav", not_speech()[name].excerpt(not_speech()[name].span), 16000)
    assert [measured(tmp_path, [f"a.wav,{time_s},{kind},"])["landmark_s"][0] for time_s in ("1", "")] == [None, None]


def test_the_users_columns_are_kept_and_a_token_alone_measures_the_same(tmp_path):
    saved(tmp_path / "a.wav")
    rows = [f"{n},a.wav,{t},stop_release,0.5,007" for n, t in enumerate(RELEASES_S[::-1])]
    together, alone = (measured(tmp_path, some, "id,file,time_s,kind,voice_onset_s,note") for some in (rows, rows[2:3]))
    assert together.select("id", "input_voice_onset_s", "note").rows() == [(str(n), 0.5, "007") for n in range(4)]
    np.testing.assert_allclose(
        together[2].select(pl.selectors.numeric()), alone.select(pl.selectors.numeric()), atol=0.5
    )


def test_a_protocol_can_be_copied_and_changed(tmp_path):
    saved(tmp_path / "a.wav")
    (tmp_path / "mine.toml").write_text(
        'title = "Mine"\nkinds = ["stop_release"]\nmeasures = ["formants"]\nformant_offsets_ms = [20]'
    )
    table = phonbench.measure(tmp_path, protocol=tmp_path / "mine.toml").collect()
    assert (len(table), table["protocol"][0], "f2_20ms_hz" in table.columns, "vot_ms" in table.columns) == (
        4,
        "Mine",
        True,
        False,
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", "not a usable protocol"),
        ('title = ""\nkinds = ["vowel"]\nmeasures = ["formants"]', "no times"),
        ('title = ""\nkinds = ["vowel"]\nmeasures = []\ntimes = 1', "unknown field `times`"),
        ('title = ""\nkinds = ["vowel"]\nmeasures = ["vot"]', "names 'vot'"),
    ],
)
def test_a_bad_protocol_is_refused(tmp_path, text, cause):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(phonbench.InputError, match=cause):
        phonbench.measure(saved(tmp_path / "a.wav"), protocol=tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["a,a.wav,", "a,a.wav,"], "more than one row"),
        (["a,,"], "no file"),
        (["a,a.wav,", "b,a.wav,"], "'a' has no time_s"),
        (["a,a.wav,burst"], "of kind 'burst'"),
    ],
)
def test_a_bad_token_table_is_refused(tmp_path, rows, cause):
    with pytest.raises(phonbench.InputError, match=f"tokens.csv.*{cause}"):
        measured(tmp_path, rows, "id,file,kind")


def test_a_time_column_is_never_passed_over(tmp_path):
    saved(tmp_path / "a.wav")
    with pytest.raises(phonbench.InputError, match="name the column 'time'"):
        measured(tmp_path, ["a.wav,0.2"], "file,time")
    assert measured(tmp_path, [f"a.wav,{RELEASES_S[0]}"], "File,Time (s)")["landmark_s"][0] == pytest.approx(
        RELEASES_S[0], abs=0.001
    )


def test_a_vowel_after_a_stop_is_measured_as_a_vowel(tmp_path):
    saved(tmp_path / "a.wav")
    vowel = SPEECH.segments[2]
    table = measured(
        tmp_path, [f"a.wav,{vowel.start_s},{vowel.end_s},d"], "file,start_s,end_s,consonant", protocol="vowels"
    )
    assert table["f1_50pct_hz"][0] == pytest.approx(
        SPEECH.formants_hz[round(500 * (vowel.start_s + vowel.end_s)), 0], abs=50
    )


def test_marking_a_release_by_hand_hides_no_other_token(tmp_path):
    study = Study(saved(tmp_path / "a.wav"))
    write_phn(tmp_path / "a.phn", SPEECH)
    marked = [
        Token(name, "stop_release", time_s, marked_by="ann")
        for name, time_s in (("d", float(RELEASES_S[0])), ("new", 0.05))
    ]
    study.do(Edit("", "a.wav", "ann", added=tuple(marked)))
    study.autosave.flush()
    assert phonbench.measure(tmp_path).collect()["consonant"].to_list() == [None, *"dnkmbt"]


def test_a_file_that_fails_while_its_tokens_are_detected_is_named(tmp_path):
    saved(tmp_path / "good.wav")
    soundfile.write(tmp_path / "bad.wav", np.full(16000, np.nan), 16000, "FLOAT")
    with pytest.warns(phonbench.InputWarning, match="bad.wav.*not numbers"):
        assert len(phonbench.measure(tmp_path).collect()) == 6


def test_a_studys_protocol_serves_unless_another_is_named(tmp_path):
    study = Study(saved(tmp_path / "a.wav").parent)
    study.set_protocol(read_protocol("nasals"))
    study.autosave.flush()
    for named, used in ((None, "nasals"), ("releases", "releases")):
        assert phonbench.measure(tmp_path, protocol=named).collect()["protocol"][0] == read_protocol(used).title

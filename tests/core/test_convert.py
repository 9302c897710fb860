import contextlib
import csv
from collections import Counter

import numpy as np
import pytest
import soundfile
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from phonbench import InputError, InputWarning
from phonbench.api.converting import convert
from phonbench.cli import main
from phonbench.formats.annotations import read_annotations
from phonbench.formats.praat_tracks import read_formant, read_point_process
from phonbench.formats.textgrid import Tier, read_textgrid, read_textgrid_and_span, write_textgrid
from phonbench.records import Interval, Span
from support import needs_praat, praat, saved

LIST_FRAMES = """Read from file: "{}"
frames = Get number of frames
for frame to frames
    time = Get time from frame number: frame
    appendInfo: time
    for n to 3
        hz = Get value at time: n, time, "hertz", "linear"
        appendInfo: " ", hz
    endfor
    appendInfoLine: ""
endfor
"""


def frames_in_praat(path):
    lines = praat(path.parent, LIST_FRAMES.format(path.name)).replace("--undefined--", "nan").splitlines()
    return np.array([line.split() for line in lines], float)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def labels(tiers):
    return Counter((t.name, i.start_s, i.end_s, i.label) for t in tiers for i in t.intervals if i.label)


@needs_praat
@pytest.mark.parametrize("form", ["text file", "short text file", "binary file"])
def test_formants_and_pulses_in_every_form_that_praat_writes(tmp_path, form):
    saved(tmp_path / "a.wav")
    script = f"""sound = Read from file: "a.wav"
    To Formant (burg): 0, 5, 5000, 0.025, 50
    Save as {form}: "a.Formant"
    selectObject: sound
    To PointProcess (periodic, cc): 75, 600
    Save as {form}: "a.PointProcess"
    times# = List all times
    writeInfo: times#"""
    script = script.replace("times# = List all times", "To Matrix\ntimes# = Get all values in row: 1")
    pulses_s = np.array(praat(tmp_path, script).split(), float)
    assert len(pulses_s) > 20
    np.testing.assert_allclose(read_point_process(tmp_path / "a.PointProcess")[0]["time_s"], pulses_s, atol=1e-12)
    frames = read_formant(tmp_path / "a.Formant")[0]["time_s", "f1_hz", "f2_hz", "f3_hz"].to_numpy()
    np.testing.assert_allclose(frames, frames_in_praat(tmp_path / "a.Formant"), rtol=1e-8)

    for suffix in ("Formant", "PointProcess"):
        convert(tmp_path / f"a.{suffix}", tmp_path / f"{suffix}.csv")
        convert(tmp_path / f"{suffix}.csv", tmp_path / f"b.{suffix}")
        assert rows_of(tmp_path / f"{suffix}.csv")[0]["file"] == "a.wav"
    np.testing.assert_allclose(frames_in_praat(tmp_path / "b.Formant"), frames, rtol=1e-7)
    again = praat(tmp_path, 'Read from file: "b.PointProcess"\nTo Matrix\nt# = Get all values in row: 1\nwriteInfo: t#')
    np.testing.assert_allclose(np.array(again.split(), float), pulses_s, atol=1e-12)


@needs_praat
@pytest.mark.parametrize("times_s", [(0.1, 0.105, 0.11, 0.3), (0.1, 0.107, 0.5, 0.912)], ids=["a gap", "uneven"])
def test_praat_finds_a_tables_values_at_their_times_and_none_between(tmp_path, times_s):
    values = ["500,1500,2500", "510,,2510", "520,1520,0", "530,1530,2530"]
    rows = (f"{time_s},{row}" for time_s, row in zip(times_s, values, strict=True))
    (tmp_path / "a.csv").write_text("\n".join(["Time (s),F1,F2,F3", *rows]))
    convert(tmp_path / "a.csv", tmp_path / "a.Formant")
    frames = frames_in_praat(tmp_path / "a.Formant")
    expected = [[500, 1500, 2500], [510, np.nan, 2510], [520, 1520, np.nan], [530, 1530, 2530]]
    np.testing.assert_allclose(frames[~np.isnan(frames[:, 1])], np.column_stack([times_s, expected]))


@needs_praat
def test_praat_keeps_every_label_even_those_that_overlap_or_coincide(tmp_path):
    tiers = [
        Tier(
            'say "ŋ̃"', False, [Interval(1, 3, "a\nb"), Interval(1, 2, "! 𝼆"), Interval(4, 4, "c"), Interval(5, 6, "d")]
        ),
        Tier("points", True, [Interval(5e-05, 5e-05, "x"), Interval(5e-05, 5e-05, "y"), Interval(-1, -1, "z")]),
        Tier("empty", True),
    ]
    write_textgrid(tiers, tmp_path / "a.TextGrid", Span(0, 7))
    praat(tmp_path, 'Read from file: "a.TextGrid"\nSave as binary file: "b.TextGrid"')
    again, span = read_textgrid_and_span(tmp_path / "b.TextGrid")
    assert (labels(again), span, again[-1]) == (labels(tiers), (-1, 7), tiers[-1])


TIMES = st.integers(0, 8).map(lambda eighths: eighths / 8) | st.floats(-1, 1000)
TEXTS = st.text("aŋ\"=+-@',;!\n 1", max_size=4).map(str.strip)


@given(st.lists(st.tuples(TEXTS, TIMES, TIMES, TEXTS.filter(bool)), min_size=1, max_size=8))
def test_labels_survive_a_textgrid_and_a_table(tmp_path, rows):
    tiers = {name: Tier(name) for name, *_ in rows}
    for name, one_s, other_s, label in rows:
        tiers[name].intervals.append(Interval(min(one_s, other_s), max(one_s, other_s), label))
    write_textgrid(list(tiers.values()), tmp_path / "a.TextGrid")
    convert(tmp_path / "a.TextGrid", tmp_path / "a.csv", overwrite=True)
    convert(tmp_path / "a.csv", tmp_path / "b.TextGrid", overwrite=True)
    again = read_textgrid(tmp_path / "b.TextGrid")
    assert labels(again) == labels(tiers.values())
    for tier in (tier for tier in again if not tier.holds_points):
        assert [item.end_s for item in tier.intervals[:-1]] == [item.start_s for item in tier.intervals[1:]]


HEAD = b'File type = "ooTextFile"\nObject class = '
SAMPLES = [
    ("a.Formant", HEAD + b'"Formant 2"\n0 1 2 0.01 0.1 3 1 2 500 80 1500 --undefined-- 1 1 510 90'),
    ("a.Formant", b"ooBinaryFile\x09Formant 2" + bytes(19) + b"\x01?" + bytes(16) + b"\x03" + bytes(9) + b"\x01@" * 17),
    ("a.PointProcess", HEAD + b'"PointProcess"\n0 1 3 0.1 0.2 0.3'),
    ("a.csv", b"file,time_s,f1_hz,f2_hz,voiced\na,0.1,500,,1\na,0.105,510,1500,0\n"),
    ("a.csv", b"time_s,kind\n0.1,stop_release\n0.12,voice_onset\n"),
    ("a.csv", b"tier,start_s,end_s,label\nF1,0.1,,500\nwords,0,1,a\n"),
    ("a.csv", b"id,kind,landmark_s,start_s,end_s,f1_5ms_hz,f1_50pct_hz\n1,vowel,0.2,0.1,0.3,400,500\n"),
]


@given(
    sample=st.sampled_from(SAMPLES),
    cut=st.floats(0, 1),
    gap=st.integers(0, 5),
    junk=st.binary(max_size=3) | st.sampled_from([b"e300", b"-", b"999999", b",", b"\n", b"0", b"\x7f\xf0"]),
    suffix=st.sampled_from(["TextGrid", "Formant", "PointProcess", "csv"]),
)
def test_a_damaged_file_is_converted_or_refused_but_never_crashes(tmp_path, sample, cut, gap, junk, suffix):
    (name, data), at = sample, int(cut * len(sample[1]))
    (tmp_path / name).write_bytes(data[:at] + junk + data[at + gap :])
    with contextlib.suppress(InputError):
        convert(tmp_path / name, output := tmp_path / f"out.{suffix}", overwrite=True)
        assert read_annotations(output)


def test_timits_samples_count_at_the_recordings_rate_or_else_at_16_khz(tmp_path):
    (tmp_path / "a.WRD").write_text("8000 16000 she\n")
    with pytest.warns(InputWarning, match="16 kHz"):
        convert(tmp_path / "a.WRD", tmp_path / "1.csv")
    assert rows_of(tmp_path / "1.csv") == [{"tier": "words", "start_s": "0.5", "end_s": "1", "label": "she"}]
    soundfile.write(tmp_path / "A.wav", np.zeros(24000), 8000)
    convert(tmp_path / "a.WRD", tmp_path / "2.TextGrid")
    (tier,), span = read_textgrid_and_span(tmp_path / "2.TextGrid")
    assert (tier.intervals[1], span) == (Interval(1, 2, "she"), (0, 3))


def test_the_command_chooses_a_recording_and_a_tier_and_replaces_nothing_unasked(tmp_path, monkeypatch):
    def run(*words):
        result = CliRunner().invoke(main, ["convert", *words])
        return result.exit_code and result.stderr

    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("file,time_s,kind\nx.wav,1,release\ny.wav,2,release\ny.wav,3,voice_onset\n")
    (tmp_path / "y.PointProcess").write_text("theirs")
    assert "exists already" in run("a.csv", "y.PointProcess")
    assert "--recording" in run("a.csv", "y.PointProcess", "--overwrite")
    assert "--tier" in run("a.csv", "y.PointProcess", "--overwrite", "--recording", "y")
    assert "one of the inputs" in run("a.csv", "a.csv", "--overwrite")
    assert "must end in" in run("a.csv", "y.wav", "--overwrite")
    assert (tmp_path / "y.PointProcess").read_text() == "theirs"
    assert not run("a.csv", "y.PointProcess", "--overwrite", "--recording", "y", "--tier", "voice_onset")
    assert read_point_process(tmp_path / "y.PointProcess")[0]["time_s"].to_list() == [3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("tier,start_s,end,label\na,1,2,x", "end_s"),
        ("tier,start_s,end_s,label\na,2,1,x", "before it starts"),
        ("tier,start_s,end_s,label\na,1,2,x\nTotal,1,2,", "total"),
        ("time_s,f1_hz\n1,500\n1,600", "more than one row"),
        ("time_s,kind\n1,cough", "not a kind"),
        ("time_s,formant1_hz\n1,500", "f1_hz"),
        ("time_s,f1_hz\n0,500\n0.005,500\n90000,500", "limit"),
    ],
)
def test_an_unclear_table_is_refused(tmp_path, content, cause):
    (tmp_path / "a.csv").write_text(content)
    with pytest.raises(InputError, match=cause):
        convert(tmp_path / "a.csv", tmp_path / "a.Formant")


def test_a_slip_in_a_tiers_name_is_pointed_out(tmp_path):
    (tmp_path / "a.csv").write_text("tier;start_s;end_s;label\nphones;0,5;1;a\nPhones;1;2;b")
    with pytest.warns(InputWarning, match="'phones' and 'Phones'"):
        convert(tmp_path / "a.csv", tmp_path / "a.TextGrid")

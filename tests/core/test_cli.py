import csv
import json
import subprocess
import sys

import numba
import pytest
from click.testing import CliRunner

from phonbench.api import error_log
from phonbench.cli import main
from phonbench.dsp.compiled import compiled
from phonbench.study.demo import REFERENCE_JUDGE, writable_demo
from support import saved, spoken


def run(*words):
    return CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)


def rows_of(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_importing_the_core_loads_no_qt_no_sound_device_and_nothing_slow():
    code = "import sys, phonbench.cli; print(*sys.modules); from phonbench import *; print(*sys.modules)"
    at_first, in_the_end = (
        set(line.split()) for line in subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    )
    assert not at_first & {"numpy", "polars", "numba"}
    assert not in_the_end & {"PySide6", "sounddevice", "torch", "scipy.signal", "scipy.stats"}


@pytest.mark.parametrize(
    ("words", "columns"),
    [
        (["formants"], "file time_s f1_hz f1_low_hz f1_high_hz f1_gross_p f3_gross_p voiced"),
        (["formants", "--method", "lpc", "--order", "12"], "file time_s f1_hz f3_bandwidth_hz"),
        (["formants", "--method", "viterbi", "--ceiling-hz", "5000", "--window-ms", "30"], "file time_s f2_hz"),
        (["pulses", "--method", "wang"], "file time_s"),
        (["landmarks"], "file time_s kind confidence"),
        (["measure", "--method", "viterbi"], "id file landmark_s voice_onset_s vot_ms doubt"),
    ],
)
def test_each_command_fills_its_columns_and_writes_nothing_beside_the_recordings(tmp_path, words, columns):
    saved(tmp_path / "speech/deep/a.wav")
    result = run(*words, tmp_path / "speech", "-o", tmp_path / "out.csv")
    row = rows_of(tmp_path / "out.csv")[0 if "measure" in words else 3]
    assert (result.exit_code, result.output, row["file"]) == (0, "", "speech/deep/a.wav")
    assert all(row[column] for column in columns.split())
    assert [path.name for path in (tmp_path / "speech").rglob("*")] == ["deep", "a.wav"]


def test_one_bad_file_is_named_and_does_not_stop_the_rest(tmp_path):
    saved(tmp_path / "good.wav")
    (tmp_path / "bad.wav").write_text("not sound")
    result = run("pulses", tmp_path, "-o", tmp_path / "out.csv")
    assert (result.exit_code, "bad.wav" in result.stderr) == (1, True)
    assert {row["file"] for row in rows_of(tmp_path / "out.csv")} == {"good.wav"}


def test_a_warning_leaves_the_status_0(tmp_path):
    path = saved(tmp_path / "cut.wav")
    path.write_bytes(path.read_bytes()[:30000])
    result = run("pulses", path, "-o", tmp_path / "out.csv")
    assert (result.exit_code, "cut.wav" in result.stderr) == (0, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("formants gone.wav -o t.csv", "gone.wav: No such file"),
        ("formants a.wav -o a.wav", "must end in .csv"),
        ("formants a.wav -o nowhere/out.csv", "cannot be written"),
        ("formants a.wav --order 12 -o t.csv", "no LPC order"),
        ("measure t.csv -o t.csv", "one of the inputs"),
        ("measure a.wav --protocol vowel -o t.csv", "releases, nasals, vowels"),
        ("compare t.csv t.csv -o t.csv", "one of the inputs"),
        ("compare ann automatic --study .", "'ann' has no marks"),
        ("open gone.wav", "no such file"),
    ],
)
def test_a_refusal_gives_its_cause_and_overwrites_nothing(tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text("file,time_s\na.wav,0.2\n")
    before = {path: path.read_bytes() for path in (saved(tmp_path / "a.wav"), tmp_path / "t.csv")}
    result = run(*words.split())
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_from_a_recording_to_its_errors(tmp_path):
    saved(tmp_path / "a.wav")
    (tmp_path / "true.csv").write_text("file,time_s\n" + "".join(f"a.wav,{t}\n" for t in spoken().pulses_s))
    run("pulses", tmp_path / "a.wav", "-o", tmp_path / "found.csv")
    run("compare", tmp_path / "true.csv", tmp_path / "found.csv", "-o", tmp_path / "errors.json")
    errors = json.loads((tmp_path / "errors.json").read_text())["measures"]["pulse_s"]
    assert errors["n"] > 0.95 * len(spoken().pulses_s)
    assert 0 < errors["mae"] < 0.0006
    assert "pulse (ms)" in run("compare", tmp_path / "true.csv", tmp_path / "found.csv").output


def test_the_demo_compares_with_its_synthetic_judge(tmp_path):
    run("compare", REFERENCE_JUDGE, "automatic", "--study", writable_demo(), "-o", tmp_path / "errors.csv")
    rows = {row["measure"]: row for row in rows_of(tmp_path / "errors.csv")}
    assert {row["marks"] for row in rows.values()} == {"synthetic"}
    assert (int(rows["f2_hz"]["n"]), float(rows["f2_hz"]["mae"]) < 50) == (108, True)


def test_an_unexpected_error_is_told_plainly_and_logged_within_bounds(tmp_path, monkeypatch):
    def faulty(*_):
        raise ValueError("50%s wrong \udcff " * 100_000)

    monkeypatch.setattr("phonbench.analysis.methods.Method.__call__", faulty)
    monkeypatch.setattr(error_log, "LOG_BYTES", 20_000)
    log = error_log.log_path()
    for _ in range(12):
        result = run("pulses", saved(tmp_path / "a.wav"), "-o", tmp_path / "t.csv")
    assert (result.exit_code, str(log) in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    assert (len(result.stderr) < 600, (tmp_path / "t.csv").exists()) == (True, False)
    assert "in faulty" in log.read_text()
    assert [path.stat().st_size <= 20_000 for path in log.parent.glob("errors.log*")] == [True, True]
    monkeypatch.setenv("PHONBENCH_SETTINGS", str(tmp_path / "a.wav"))
    assert "No log could be written" in run("pulses", tmp_path / "a.wav", "-o", tmp_path / "t.csv").stderr


def test_loops_run_where_no_folder_can_keep_them(monkeypatch):
    def unwritable(_locator):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", unwritable)
    assert compiled(lambda number: 2 * number)(21) == 42

"""Batches that are long, large or interrupted."""

import os
import pickle
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
import soundfile
from polars.testing import assert_frame_equal

import phonbench
from phonbench import cache, jobs
from phonbench.analysis import methods
from phonbench.analysis.methods import Method
from phonbench.api import choice
from phonbench.formats import files, table_files
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.places import settings_folder
from phonbench.study.study import Study
from support import saved, spoken, times_of

# The command, with every analysis noted in a file, and with the seventh never ending if it is told so.
SPIED_ON = """
import itertools, os, sys, time
from phonbench import jobs
from phonbench.analysis.methods import Method
from phonbench.cli import main
jobs.CORES = 2
run, numbers, (notes, stall) = Method.__call__, itertools.count(1), sys.argv[1:3]
def spy(method, audio, span):
    if next(numbers) == 7 and stall:
        open(stall, "w").close()
        while os.path.exists(stall):
            time.sleep(0.01)
    found = run(method, audio, span)
    with open(notes, "a") as file:
        print(audio.path.name, file=file)
    return found
Method.__call__ = spy
main(sys.argv[3:])
"""


def corpus(folder, count):
    """Recordings that all differ, so that none is served from another's result."""
    for number in range(count):
        saved(folder / f"{number:02}.wav", replace(spoken(), samples=spoken().samples[number:]))
    return folder


def megabytes_in(folder):
    return sum(path.stat().st_size for path in folder.glob("*.arrow")) / 2**20


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a killed batch's partial file stays until the next run")
@pytest.mark.parametrize(("stop", "name"), [("SIGINT", "t.parquet"), ("SIGKILL", "t.csv")])
def test_an_interrupted_batch_leaves_nothing_and_goes_on_with_no_cache_at_all(tmp_path, monkeypatch, stop, name):
    speech, out, stall = corpus(tmp_path / "speech", 20), tmp_path / "out" / name, tmp_path / "stall"
    out.parent.mkdir()
    out.write_text("an older table")
    monkeypatch.setenv("PHONBENCH_CACHE_MB", "0")
    words = ["landmarks", speech, "--method", "energy", "-o", out]
    with subprocess.Popen([sys.executable, "-c", SPIED_ON, tmp_path / "first", stall, *words]) as batch:
        while not stall.exists():
            assert batch.poll() is None
            time.sleep(0.01)
        batch.send_signal(getattr(signal, stop))
        stall.unlink()
    assert batch.returncode != 0
    assert [(path.name, path.read_text()) for path in out.parent.iterdir()] == [(name, "an older table")]

    subprocess.run([sys.executable, "-c", SPIED_ON, tmp_path / "second", "", *words], check=True)
    first, second = ((tmp_path / run).read_text().split() for run in ("first", "second"))
    assert len(first) < 20
    assert len({*first} - {*second}) >= 5  # two threads finish five before they start the seventh
    assert {*first, *second} == {path.name for path in speech.iterdir()}
    phonbench.landmarks(speech, method="energy").write(whole := out.with_stem("whole"))
    assert out.read_bytes() == whole.read_bytes()
    assert not any((settings_folder() / "unfinished").iterdir())


def cancel(batch, out):
    with pytest.raises(phonbench.Cancelled):
        batch.write(out, phonbench.Monitor(cancelled=lambda: True))


def test_a_recording_that_changed_after_an_interruption_is_analysed_afresh(tmp_path):
    cancel(phonbench.pulses(saved(tmp_path / "a.wav")), tmp_path / "t.csv")
    soundfile.write(tmp_path / "a.wav", np.zeros(16000), 16000)
    phonbench.pulses(tmp_path / "a.wav").write(tmp_path / "t.csv")
    assert pl.read_csv(tmp_path / "t.csv").is_empty()


def test_work_that_was_abandoned_long_ago_is_cleared_away(tmp_path):
    batch, journals = phonbench.pulses(saved(tmp_path / "a.wav")), settings_folder() / "unfinished"
    cancel(batch, tmp_path / "old.csv")
    (old,) = journals.iterdir()
    cancel(batch, tmp_path / "recent.csv")
    os.utime(old, (0, 0))
    batch.write(tmp_path / "t.csv")
    assert (old.exists(), len(list(journals.iterdir()))) == (False, 1)


def test_without_nameless_files_the_next_run_removes_what_a_kill_left(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_nameless_file", lambda folder: None)
    batch, out = phonbench.pulses(saved(tmp_path / "a.wav")), tmp_path / "t.csv"
    cancel(batch, out)
    with files.replacing(tmp_path / "other.csv"):
        with pytest.raises(KeyError), files.replacing(out):
            left = dict.fromkeys(tmp_path.glob("*.part"), b"half")
            raise KeyError
        for path, data in left.items():
            path.write_bytes(data)
        batch.write(out)
    assert (len(left), sorted(path.name for path in tmp_path.iterdir())) == (2, ["a.wav", "other.csv", "t.csv"])


def test_the_cache_stays_within_its_limit_all_through_a_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONBENCH_CACHE_MB", "1")
    sizes_mb, store = [], cache._write
    monkeypatch.setattr(cache, "_write", lambda *what: store(*what) or sizes_mb.append(megabytes_in(cache.folder())))
    batch = phonbench.formants(corpus(tmp_path, 80), method="lpc")
    tasks = list(batch.plan(phonbench.Monitor()))
    total_mb = sum(cache.cached(task.key, task.compute).estimated_size("mb") for task in tasks)
    assert (total_mb > 2, 0.9 < max(sizes_mb) <= 1) == (True, True)


def test_the_cache_keeps_what_was_used_last(monkeypatch):
    monkeypatch.setenv("PHONBENCH_CACHE_MB", "1")
    computed = []
    for number in range(40):
        for key in (number, "favourite"):
            cache.cached(key, lambda key=key: computed.append(key) or pl.DataFrame({"x": np.zeros(10_000)}))
            time.sleep(0.005)  # file times are coarse
    assert (computed.count("favourite"), megabytes_in(cache.folder()) <= 1) == (1, True)


def test_a_bad_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PHONBENCH_CACHE_MB", "2 GB")
    with pytest.raises(phonbench.InputError, match="PHONBENCH_CACHE_MB must be a whole number"):
        phonbench.pulses(saved(tmp_path / "a.wav")).collect()


@pytest.mark.parametrize("command", ["formants", "pulses", "landmarks", "measure"])
def test_parquet_holds_what_csv_does_and_every_task_is_a_plain_value(tmp_path, monkeypatch, command):
    monkeypatch.setattr(table_files, "ROWS_A_PART", 1)
    batch = getattr(phonbench, command)(corpus(tmp_path, 2))
    for name in ("t.csv", "t.parquet"):
        batch.write(tmp_path / name)
    table = pl.read_parquet(tmp_path / "t.parquet")
    assert_frame_equal(table, pl.read_csv(tmp_path / "t.csv", schema=batch.schema))
    assert table["file"].unique(maintain_order=True).to_list() == ["00.wav", "01.wav"]
    task = next(iter(batch.plan(phonbench.Monitor())))
    assert_frame_equal(pickle.loads(pickle.dumps(task.compute))(), task.compute())


def test_a_parquet_table_with_no_rows_has_its_columns(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros(16000), 16000)
    phonbench.pulses(tmp_path).write(tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet").shape == (0, 2)


@pytest.mark.parametrize("command", ["formants", "measure"])
def test_a_method_is_bound_to_each_recording_and_the_binding_is_part_of_the_key(tmp_path, monkeypatch, command):
    def bound(study, recording, subject, name):
        return replace(methods.FORMANTS["lpc"], lpc=phonbench.LpcSettings(orders[recording]))

    def f2_hz(**options):
        table = getattr(phonbench, command)(tmp_path, **options).collect()
        return [part.select(pl.selectors.matches("^f2_(15ms_)?hz$")).rows() for part in table.partition_by("file")]

    monkeypatch.setattr(choice, "method_for", bound)
    monkeypatch.setattr(Method, "with_lpc", lambda method, lpc: replace(method, lpc=lpc or method.lpc))
    corpus(tmp_path, 2)
    plain = {order: f2_hz(method="lpc", lpc=phonbench.LpcSettings(order)) for order in (8, 14)}
    for first, second in ((8, 14), (14, 8)):
        orders = {"00.wav": first, "01.wav": second}
        assert f2_hz(method="the study's own") == [plain[first][0], plain[second][1]] != plain[first]


def test_an_unknown_method_is_named_once(tmp_path):
    notices = []
    with pytest.raises(phonbench.InputError):
        phonbench.pulses(corpus(tmp_path, 3), method="lerned").collect(phonbench.Monitor(notice=notices.append))
    assert ["no method 'lerned'" in notice for notice in notices] == [True]


def test_measure_detects_block_by_block_with_even_progress_and_one_reading(tmp_path, monkeypatch):
    study, release_s = Study(saved(tmp_path / "a.wav")), float(times_of(spoken(), "stop_release")[1])
    whole = phonbench.measure(tmp_path).collect()
    # A judge's token lies across a block's edge from the detected one that it stands for.
    monkeypatch.setattr(jobs, "BLOCK_S", release_s + 0.01)
    marked = (Token(name, "stop_release", t, marked_by="ann") for name, t in (("k", release_s + 0.02), ("late", 99.0)))
    study.do(Edit("", "a.wav", "ann", added=tuple(marked)))
    study.autosave.flush()
    progress, read, digest = [], [], cache.sound_digest
    monkeypatch.setattr(cache, "sound_digest", lambda path: read.append(path) or digest(path))
    table = phonbench.measure(tmp_path).collect(phonbench.Monitor(progress=progress.append))
    assert table["id"].to_list() == [*whole["id"], "late"]
    assert (len(read), len(progress) > 1) == (1, True)
    assert progress == pytest.approx(np.linspace(0, 1, len(progress) + 1)[1:])


def test_a_recording_with_no_tokens_is_named(tmp_path):
    saved(tmp_path / "a.wav")
    soundfile.write(tmp_path / "quiet.wav", np.zeros(16000), 16000)
    for source, names in (("detector", ["quiet.wav"]), ("labels", ["a.wav", "quiet.wav"])):
        notices = []
        phonbench.measure(tmp_path, tokens_from=source).collect(phonbench.Monitor(notice=notices.append))
        assert [notice.split(": no tokens")[0] for notice in notices] == [str(tmp_path / name) for name in names]

import os
import sys
from functools import partial
from importlib import import_module

import numpy as np
import pytest
import soundfile

import phonbench
from phonbench import cache, jobs
from phonbench.analysis.methods import FORMANTS, LANDMARKS, PULSES, Method
from phonbench.audio import open_recording
from phonbench.study.study import Study
from support import audio_of, saved, spoken


@pytest.fixture
def runs(monkeypatch):
    """Every call of an analysis method."""
    calls, run = [], Method.__call__
    monkeypatch.setattr(Method, "__call__", lambda *args, **options: calls.append(args[0]) or run(*args, **options))
    return calls


def test_blocks_join_into_the_track_of_the_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "BLOCK_S", 0.4)
    soundfile.write(tmp_path / "a.wav", spoken().samples, 16000, "FLOAT")
    progress = []
    table = phonbench.formants(tmp_path).collect(phonbench.Monitor(progress=progress.append))
    whole = FORMANTS["learned"](audio_of(spoken()), audio_of(spoken()).span)
    np.testing.assert_array_equal(table["time_s"], whole.times_s)
    np.testing.assert_allclose(table.select("f1_hz", "f2_hz", "f3_hz"), whole.values_hz, atol=1)
    assert progress == pytest.approx([0.25, 0.5, 0.75, 1])


def test_a_repeat_is_served_from_the_cache(tmp_path, runs):
    saved(tmp_path / "a.wav")
    assert phonbench.formants(tmp_path).collect().equals(phonbench.formants(tmp_path).collect())
    assert len(runs) == 1


def test_a_changed_recording_setting_or_model_is_never_served_from_the_cache(tmp_path, runs, monkeypatch):
    def run(**options):
        before = len(runs)
        phonbench.formants(path, method="lpc", **options).collect()
        return len(runs) - before

    soundfile.write(path := tmp_path / "a.wav", np.stack([spoken().samples] * 2, axis=1), 16000)
    assert (run(channel=1), run(channel=1), run(channel=2), run(channel=1, lpc=phonbench.LpcSettings(12))) == (
        1,
        0,
        1,
        1,
    )
    status, data = path.stat(), bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))  # the same size and date
    assert run(channel=1) == 1
    monkeypatch.setattr(cache, "program_digest", lambda: "another model")
    assert run(channel=1) == 1


def test_the_programs_digest_covers_the_models(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "MODELS", tmp_path / "models")
    (tmp_path / "models").mkdir()
    digests = set()
    for weights in (b"1", b"2"):
        (tmp_path / "models/a.npz").write_bytes(weights)
        digests.add(cache.program_digest.__wrapped__())
    assert len(digests) == 2


def test_a_damaged_or_unwritable_cache_only_costs_time(tmp_path, monkeypatch):
    expected = phonbench.pulses(saved(tmp_path / "a.wav")).collect()
    (entry,) = cache.folder().glob("*.arrow")
    entry.write_bytes(entry.read_bytes()[:-200] + bytes(200))
    assert phonbench.pulses(tmp_path / "a.wav").collect().equals(expected)
    monkeypatch.setenv("PHONBENCH_CACHE", str(tmp_path / "a.wav"))
    assert phonbench.pulses(tmp_path / "a.wav").collect().equals(expected)


def test_cancelling_writes_nothing_and_stops_the_work(tmp_path, runs, monkeypatch):
    monkeypatch.setattr(jobs, "BLOCK_S", 0.005)
    with pytest.raises(phonbench.Cancelled):
        phonbench.pulses(saved(tmp_path / "a.wav")).write(
            tmp_path / "out.csv", phonbench.Monitor(cancelled=lambda: True)
        )
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]
    assert len(runs) <= 2 * jobs.CORES + 1


def test_a_bad_file_is_a_warning_in_python_and_the_rest_go_on(tmp_path):
    saved(tmp_path / "b.wav")
    (tmp_path / "a.wav").write_text("not sound")
    with pytest.warns(phonbench.InputWarning, match="a.wav"):
        assert phonbench.pulses(tmp_path).collect()["file"].unique().to_list() == [str(tmp_path / "b.wav")]


def test_the_channel_that_a_study_chose_is_used_and_named(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([0 * spoken().samples, spoken().samples], axis=1), 16000)
    study = Study(tmp_path)
    study.set_channel("a.wav", 2)
    study.autosave.flush()
    with pytest.warns(phonbench.InputWarning, match="channel 2 of 2"):
        assert len(phonbench.pulses(tmp_path).collect()) > 50


@pytest.mark.parametrize("samples", [1, 100, 17640, 17641, 17700])
@pytest.mark.parametrize(("subject", "table"), [("formants", FORMANTS), ("pulses", PULSES), ("landmarks", LANDMARKS)])
def test_every_method_copes_with_a_last_block_of_a_few_samples(tmp_path, monkeypatch, subject, table, samples):
    monkeypatch.setattr(jobs, "BLOCK_S", 0.4)
    soundfile.write(tmp_path / "a.wav", spoken().samples[4000:][:samples], 44100)
    for method in (name for name in table if not table[name].binder):
        times_s = getattr(phonbench, subject)(tmp_path, method=method).collect()["time_s"].to_numpy()
        assert ((times_s >= 0) & (times_s < samples / 44100)).all()
        assert subject != "formants" or len(times_s) == np.ceil(samples / 220.5)


def test_a_task_is_tried_again_if_it_lost_a_race_to_import_and_for_no_other_cause(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "racing.py").write_text("import sys\nif sys.path.pop() == 'lose':\n    raise KeyError('scipy')")
    monkeypatch.setattr("sys.path", [*sys.path, "win", "lose"])
    assert [module.__name__ for module in jobs.in_order([partial(import_module, "racing")])] == ["racing"]
    calls = []
    with pytest.raises(KeyError):
        list(jobs.in_order([lambda: calls.append(1) or {}["scipy"]]))
    assert calls == [1]


def test_a_recording_that_goes_away_once_opened_is_named(tmp_path, monkeypatch):
    def open_and_lose(path, **options):
        audio = open_recording(path, **options)
        if path.name == "a.wav":
            path.unlink()
        return audio

    saved(tmp_path / "a.wav"), saved(tmp_path / "b.wav")
    monkeypatch.setattr("phonbench.api.batch.open_recording", open_and_lose)
    monitor = phonbench.Monitor(notice=lambda _: None)
    assert len(phonbench.pulses(tmp_path).collect(monitor)) > 0
    assert ["a.wav: No such file" in failure for failure in monitor.failures] == [True]

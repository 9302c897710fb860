"""The commands on a Dask scheduler and two workers, each a process on this machine."""

import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import pytest
from click.testing import CliRunner
from distributed import Client

import phonbench
from phonbench.api import cluster
from phonbench.cli import main
from phonbench.study.demo import REFERENCE_JUDGE, writable_demo
from support import saved, spoken

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def process(program, *words, folder):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *LOOPBACK, *words]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as started:
        try:
            yield started
        finally:
            started.kill()


@contextmanager
def dask(folder, workers):
    """The workers run in another folder than the command, as they would on another machine."""
    with ExitStack() as stack:
        card = ["--scheduler-file", folder / "scheduler.json"]
        scheduler = stack.enter_context(process("scheduler", "--port", "0", *card, folder=folder))
        words = [*card, "--no-nanny", "--nthreads", "1", "--local-directory", folder]
        started = [stack.enter_context(process("worker", *words, folder=folder)) for _ in range(workers)]
        with Client(scheduler_file=card[1], timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
            address = client.scheduler.address
        yield address, scheduler, started


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with dask(tmp_path_factory.mktemp("dask"), workers=2) as started:
        yield started


@pytest.fixture(autouse=True)
def speech(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PHONBENCH_CACHE_MB", "0")
    for number in range(48):
        saved(tmp_path / f"speech/{number:02}.wav", replace(spoken(), samples=spoken().samples[number:]))


def run(*words):
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_a_worker_that_is_killed_mid_run_changes_nothing(running, tmp_path, monkeypatch):
    address, _, (doomed, _) = running
    phonbench.formants("speech").write("here.csv")
    monkeypatch.setattr("phonbench.analysis.methods.Method.__call__", None)  # nothing can be analysed here any more
    assert doomed.poll() is None
    with cluster.cluster(address):
        monitor = phonbench.Monitor(progress=lambda done: done > 0.2 and doomed.kill())
        phonbench.formants("speech").write("there.csv", monitor)
    assert doomed.wait() != 0
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_the_command_gives_the_same_table_and_names_a_bad_file(running, tmp_path, monkeypatch):
    (tmp_path / "tokens.csv").write_text("file,time_s\nspeech/00.wav,0.2\ngone.wav,1\nspeech/01.wav,0.2\n")
    here = run("measure", "tokens.csv", "-o", "here.csv")
    monkeypatch.setattr("phonbench.analysis.methods.Method.__call__", None)
    there = run("measure", "tokens.csv", "-o", "there.csv", "--scheduler", running[0])
    assert (
        (there.exit_code, there.stderr) == (here.exit_code, here.stderr) == (1, "gone.wav: No such file or directory\n")
    )
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


@pytest.mark.parametrize("words", [["classify"], ["table", "--judge", REFERENCE_JUDGE]], ids=lambda words: words[0])
def test_a_studys_commands_give_the_same_tables(running, tmp_path, words):
    for name, more in (("here.csv", []), ("there.csv", ["--scheduler", running[0]])):
        assert run(*words, str(writable_demo()), "-o", name, *more).exit_code == 0
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()


def test_a_worker_of_another_version_stops_the_batch(running, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "program_digest", lambda: "newer")
    result = run("pulses", "speech", "-o", "t.csv", "--scheduler", running[0])
    assert (result.exit_code, "another version" in result.stderr, (tmp_path / "t.csv").exists()) == (1, True, False)


@pytest.mark.long
def test_a_scheduler_that_dies_stops_the_batch_with_no_table(tmp_path):
    with dask(tmp_path, workers=1) as (address, scheduler, _):
        monitor = phonbench.Monitor(progress=lambda done: scheduler.kill() or time.sleep(0.1))
        with pytest.raises(phonbench.InputError, match=address), cluster.cluster(address):
            phonbench.pulses("speech").write("t.csv", monitor)
    assert (monitor.failures, (tmp_path / "t.csv").exists()) == ([], False)


def test_a_missing_scheduler_or_a_missing_dask_is_explained(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_WITHIN_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        words = ["pulses", "speech", "-o", "t.csv", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}"]
        assert "no Dask scheduler answers" in run(*words).stderr
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert '".[cluster]"' in run(*words).stderr

"""The program as a whole process: with no display, on a real X server, and installed."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from phonbench.cli import main
from phonbench.study.demo import writable_demo
from phonbench.study.study import Study
from support import saved

ROOT = Path(__file__).parents[2]
PHONBENCH = [sys.executable, "-m", "phonbench"]
# Between them these load every part that is imported only when it is used.
EVERY_COMMAND = """
demo --screenshot demo.png
open demo --screenshot open.png
formants demo -o formants.parquet
formants demo --method hmm -o hmm.csv
formants demo --method viterbi -o viterbi.csv
pulses demo --method wang -o pulses.csv
landmarks demo --method energy -o landmarks.csv
measure demo -o measures.csv
table demo --judge 'synthetic truth' -o table.csv
fit-tracker demo --judge 'synthetic truth'
formants demo --method phoneme -o phoneme.csv
compare formants.parquet hmm.csv -o errors.json
compare demo -o report.html
train demo --method logistic -o model.json
classify demo --model model.json -o places.csv
classify demo -o built-in.csv
validate demo
convert demo/1-synthetic-man.TextGrid labels.csv
import hmm.csv demo --method theirs
export demo --judge 'synthetic truth' -o grids
figure demo/1-synthetic-man.flac -o figure.pdf
figure demo/1-synthetic-man.flac -o figure.svg
figure demo/1-synthetic-man.flac -o figure.png
"""


def environment(**changes):
    kept = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return kept | changes


def run(command, folder=None, **changes):
    return subprocess.run(command, capture_output=True, text=True, env=environment(**changes), cwd=folder, timeout=600)


def check_demo(result):
    assert (result.returncode, result.stderr) == (0, "")
    assert "F2 (Hz)" in result.stdout
    assert Path(result.stdout.split(" as ")[-1].strip()).stat().st_size > 50_000


def test_with_no_display_the_demo_prints_its_errors_and_saves_a_screenshot():
    check_demo(run([*PHONBENCH, "demo"]))


@pytest.mark.parametrize("display", [{}, {"DISPLAY": ":6543"}], ids=["none", "stale"])
def test_with_no_display_open_says_so(display):
    result = run(PHONBENCH, **display)
    assert (result.returncode, "no display" in result.stderr) == (1, True)


def test_a_screenshot_of_a_bad_file_fails_with_the_cause(tmp_path):
    (tmp_path / "bad.wav").write_text("not sound")
    result = run([*PHONBENCH, "open", tmp_path, "--screenshot", tmp_path / "shot.png"])
    assert (result.returncode, "bad.wav" in result.stderr, (tmp_path / "shot.png").exists()) == (1, True, False)


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("Xvfb and xdotool are not installed")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x800x24"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


def test_a_mark_made_in_a_real_window_survives_a_kill(display, tmp_path):
    def xdotool(*words):
        return run(["xdotool", *words], DISPLAY=display).stdout.split()

    saved(tmp_path / "a.wav")
    with subprocess.Popen([*PHONBENCH, "open", tmp_path], env=environment(DISPLAY=display)) as program:
        try:
            window = xdotool("search", "--sync", "--onlyvisible", "--name", "a.wav")[0]
            xdotool(
                "windowfocus",
                "--sync",
                window,
                "sleep",
                "0.5",
                "mousemove",
                "--window",
                window,
                "600",
                "500",
                "click",
                "1",
                "key",
                "2",
            )
            for _ in range(300):
                if Study(tmp_path).marks("a.wav"):
                    break
                time.sleep(0.1)
        finally:
            program.kill()
    assert [mark.kind for marks in Study(tmp_path).marks("a.wav").values() for mark in marks] == ["f2"]


@pytest.mark.long
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_the_demo_outside_the_checkout(tmp_path, source):
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "env"], check=True)
    pip, wanted = [tmp_path / "env/bin/python", "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (wanted,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "install", wanted], check=True)
    check_demo(run([tmp_path / "env/bin/phonbench", "demo"], tmp_path))


@pytest.mark.long
def test_every_command_runs_from_the_desktop_bundle(tmp_path):
    commands = [shlex.split(line) for line in EVERY_COMMAND.strip().splitlines()]
    assert {words[0] for words in commands} == set(main.commands)
    subprocess.run([ROOT / "packaging/bundle"], check=True)
    bundle = ROOT / "dist/phonbench"
    shutil.copytree(writable_demo(), tmp_path / "demo")
    for words in commands:
        result = run([bundle / "phonbench", *words], tmp_path, PATH="")
        assert result.returncode == 0, f"{words}: {result.stderr}"
    run([*PHONBENCH, "measure", "demo", "-o", "ours.csv"], tmp_path, PHONBENCH_CACHE_MB="0", PHONBENCH_CACHE="none")
    assert (tmp_path / "measures.csv").read_bytes() == (tmp_path / "ours.csv").read_bytes()
    licences = (bundle / "THIRD-PARTY-LICENCES.txt").read_text(encoding="utf-8")
    assert all(name in licences for name in ("PySide6", "numba", "GNU LESSER GENERAL PUBLIC LICENSE"))

"""The Record workspace on a real sound server, through sounddevice and PortAudio."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile

from booth import needs_pulseaudio, said, sound_server
from phonbench.classify.model_file import read_model
from phonbench.study.sittings.prompts import Prompt, write_prompts
from phonbench.study.sittings.speaker import SpeakerFolder

pytestmark = needs_pulseaudio
SITTER = [sys.executable, Path(__file__).parents[1] / "sitter.py"]


@pytest.fixture
def server(private_folders):
    with sound_server() as server:
        yield server


@contextmanager
def sitter(server, folder, part):
    with subprocess.Popen(
        [*SITTER, folder, part], env=server.environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def holds_exactly(path, speech):
    """Every sample that was played, to the bit."""
    return np.rint(speech * 2**15).astype("<i2").tobytes() in soundfile.read(path, dtype="int16")[0].tobytes()


def wait_for_speech(folder):
    (path,), deadline = folder.rglob("*.wav"), time.monotonic() + 90
    while not holds_exactly(path, said("m aa")[0]) and time.monotonic() < deadline:
        time.sleep(0.05)
    return path


def test_a_whole_sitting_from_prompts_to_a_right_answer(server, tmp_path):
    vowels = {"ah": "aa", "ee": "iy", "oe": "ow"}
    write_prompts([Prompt(c + v, c, "initial", vowels[v]) for c in "mn" for v in vowels], tmp_path / "prompts.csv")
    screen = ["xvfb-run", "-a", "env", "QT_QPA_PLATFORM=xcb"] if shutil.which("xvfb-run") else []
    printed = subprocess.check_output([*screen, *SITTER, tmp_path, "sitting"], env=server.environment, timeout=600)
    assert json.loads(printed) == {
        "headings": ["The room is fine", "The microphone is fine", "Round 2"],
        "answers": ["n", "m"],
    }
    assert read_model(tmp_path / "S01/nasals.model.json").parts[0].counts == {"labial": 3, "alveolar": 3}


def test_a_kill_in_the_middle_of_a_take_loses_no_sound(server, tmp_path):
    with sitter(server, tmp_path, "endless") as process:
        assert process.stdout.readline() == "spoken\n"
        path = wait_for_speech(tmp_path)
        assert process.poll() is None
    assert holds_exactly(path, said("m aa")[0])
    resumed = SpeakerFolder(tmp_path / "S01", "S01")
    (take,) = resumed.recover()
    assert (resumed.path_of(take), take.faults[0], take.turn) == (path, "interrupted", resumed.turns.next)


@pytest.mark.long
def test_an_input_that_goes_away_is_reopened_and_the_sitting_goes_on(server, tmp_path):
    with sitter(server, tmp_path, "unplugged") as process:
        assert process.stdout.readline() == "spoken\n"
        path = wait_for_speech(tmp_path)
        server.stop()
        assert process.stdout.readline() == "lost\n"
        time.sleep(2)  # long enough for an attempt to fail
        server.start()
        assert process.wait(120) == 0
    speaker = SpeakerFolder(tmp_path / "S01", "S01")
    assert (holds_exactly(path, said("m aa")[0]), speaker.kept_takes[0].turn) == (True, speaker.log.takes[0].turn)

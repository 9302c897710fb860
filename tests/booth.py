"""A synthetic speaker in a quiet room, and a private sound server for them to speak into."""

import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile
import soxr

from phonbench.synthesis import MAN, speak

RATE_HZ, ROOM_DB = 48000, -66
needs_pulseaudio = pytest.mark.skipif(not shutil.which("pulseaudio"), reason="PulseAudio is not installed")


def room(seconds, level_db=ROOM_DB, seed=0):
    noise = np.random.default_rng(seed).standard_normal(round(seconds * RATE_HZ))
    return (10 ** (level_db / 20) * noise).astype(np.float32)


@cache
def said(phones, seed=0, voice=MAN):
    """Speech with the synthesiser's own pauses cut off, and its nasal landmark's time, if it has one."""
    speech = speak(f"sil {phones} sil", voice, seed=seed)
    start_s, end_s = speech.segments[1].start_s - 0.02, speech.segments[-2].end_s + 0.04
    samples = soxr.resample(speech.samples, speech.rate_hz, RATE_HZ)[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]
    return samples, next((mark.time_s - start_s for mark in speech.landmarks if "nasal" in mark.kind), None)


def without_nasal():
    """So far from one that no retraining of the detector should find one in it."""
    return said("s sh s")[0]


def phones_of(prompt):
    pair = prompt.consonant, prompt.context
    return " ".join(pair if prompt.position == "initial" else pair[::-1])


def in_room(speech, before_s=0.6, after_s=0.6, level_db=ROOM_DB):
    padded = np.pad(speech, (round(before_s * RATE_HZ), round(after_s * RATE_HZ)))
    return padded + room(len(padded) / RATE_HZ, level_db)


def record_take(speaker, sound_for):
    """The next prompt's take, on the disk but not yet checked."""
    turn = speaker.turns.next
    take = speaker.begin("prompt", prompt := speaker.sitting.prompts[turn.row], turn)
    soundfile.write(speaker.path_of(take), sound_for(prompt), RATE_HZ, "PCM_24")
    return take


class SoundServer:
    """Its speakers are wired to its microphone. Only a process that is given `environment` can reach it."""

    def __init__(self, folder):
        self._folder, self._process = folder, None
        (folder / "alsa.conf").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")
        self.environment = os.environ | {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "ALSA_CONFIG_PATH": f"/usr/share/alsa/alsa.conf:{folder}/alsa.conf",
        }

    def start(self):
        socket = self._folder / "socket"
        socket.unlink(missing_ok=True)
        modules = (
            f"module-native-protocol-unix socket={socket} auth-anonymous=1",
            f"module-null-sink rate={RATE_HZ} channels=1 format=s16le norewinds=1",
        )
        self._process = subprocess.Popen(
            ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load={one}" for one in modules)],
            env={"PATH": os.environ["PATH"], "HOME": str(self._folder), "XDG_RUNTIME_DIR": str(self._folder)},
            stderr=subprocess.DEVNULL,
        )
        while not socket.exists():
            assert self._process.poll() is None, "PulseAudio did not start"
            time.sleep(0.02)

    def stop(self):
        self._process.kill()
        self._process.wait()


@contextmanager
def sound_server():
    with tempfile.TemporaryDirectory() as folder:  # not under tmp_path, since a socket's path must be short
        server = SoundServer(Path(folder))
        server.start()
        try:
            yield server
        finally:
            server.stop()

"""Synthetic speech and outside tools that several tests use."""

import shutil
import subprocess
from functools import cache

import numpy as np
import pytest
import soundfile

from phonbench.audio import ArrayRecording
from phonbench.synthesis import CHILD, MAN, WOMAN, speak

SENTENCE = "sil d aa n iy k ae m uw b eh t ow sil"
VOICES = {"man": MAN, "woman": WOMAN, "child": CHILD}
needs_praat = pytest.mark.skipif(not shutil.which("praat"), reason="Praat is not installed")


@cache
def spoken(voice=MAN, phones=SENTENCE, seed=3):
    return speak(phones, voice, seed=seed)


def audio_of(speech):
    return ArrayRecording(speech.samples, speech.rate_hz)


def saved(path, speech=None):
    speech = speech or spoken()
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, speech.samples, speech.rate_hz)
    return path


def times_of(speech, kind):
    return np.array([landmark.time_s for landmark in speech.landmarks if landmark.kind == kind])


def vowel_times_s(speech):
    """Every 10 ms in the parts of the vowels that are clear of any consonant."""
    clear = (speech.gestures.oral > 0.99) & (speech.gestures.voicing > 0.7)
    clear = np.convolve(clear, np.ones(31), "same") == 31
    return np.flatnonzero(clear)[::10] / 1000


def distances_s(times_s, others_s):
    """From each time to the nearest of the others."""
    return np.abs(np.subtract.outer(times_s, others_s)).min(axis=1, initial=np.inf)


def praat(folder, script):
    (folder / "script.praat").write_text(script, encoding="utf-8")
    return subprocess.run(
        ["praat", "--run", folder / "script.praat"], capture_output=True, text=True, check=True
    ).stdout


def not_speech():
    rng, times_s = np.random.default_rng(0), np.arange(32000) / 16000
    white = 0.1 * rng.standard_normal(len(times_s))
    sounds = {
        "silence": np.zeros(len(times_s)),
        "white noise": white,
        "rumble": np.convolve(white, np.hanning(60) / 10, "same"),
        "20 ms of noise": white[:320],
        "20 ms of a vowel": spoken().samples[round(16000 * vowel_times_s(spoken())[3]) :][:320],
        "one sample": white[:1],
    }
    sounds |= {f"{hz} Hz tone": 0.5 * np.sin(2 * np.pi * hz * times_s) for hz in (100, 150, 220, 440, 1000)}
    return {name: ArrayRecording(samples, 16000) for name, samples in sounds.items()}

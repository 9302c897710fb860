"""What the benchmarks share. They are run by hand, on an otherwise idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

PHONBENCH = [sys.executable, "-m", "phonbench"]


@contextmanager
def scratch_folder():
    """With settings and a cache of its own, so that nothing is served from an earlier run."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(PHONBENCH_SETTINGS=f"{folder}/settings", PHONBENCH_CACHE=f"{folder}/cache")
        yield Path(folder)


def end_to_end(recordings, rate_hz=44100):
    sounds = (soundfile.read(recording) for recording in recordings)
    return np.concatenate([soxr.resample(sound, own_hz, rate_hz) for sound, own_hz in sounds]).clip(-1, 1)


def write_long(path, recordings, seconds, rate_hz=44100):
    """Some recordings end to end, repeated to the given length."""
    samples = end_to_end(recordings, rate_hz)
    with soundfile.SoundFile(path, "w", rate_hz, 1, "PCM_16") as file:
        for start in range(0, seconds * rate_hz, len(samples)):
            file.write(samples[: seconds * rate_hz - start])
    return path


def write_many(folder, recordings, count, each_s, rate_hz=44100):
    """Short files, a hundred to a subfolder. No two are the same, so none is served from another's result."""
    samples, length = end_to_end(recordings, rate_hz), round(each_s * rate_hz)
    starts = np.random.default_rng(0).choice(len(samples) - length, count, replace=False)
    for number, start in enumerate(starts):
        (subfolder := folder / f"speaker{number // 100:03}").mkdir(parents=True, exist_ok=True)
        soundfile.write(subfolder / f"{number:05}.wav", samples[start : start + length], rate_hz, "PCM_16")
    return folder


class Usage(NamedTuple):
    wall_s: float
    cpu_s: float
    megabytes: float  # at the peak


def usage(*command, **variables):
    """Of one whole process, with an empty cache. It needs GNU time."""
    with tempfile.TemporaryDirectory() as cache:
        figures, started = Path(cache, "usage"), time.perf_counter()
        command = ["/usr/bin/time", "-f", "%U %S %M", "-o", figures, *map(str, command)]
        done = subprocess.run(command, env=os.environ | {"PHONBENCH_CACHE": cache} | variables, capture_output=True)
        wall_s = time.perf_counter() - started
        if done.returncode:
            sys.exit(f"{' '.join(command[5:])} failed:\n{done.stderr.decode()[-2000:]}")
        user_s, system_s, kilobytes = map(float, figures.read_text().split())
        return Usage(wall_s, user_s + system_s, kilobytes / 1024)


def cost(*words):
    """Wall seconds and peak megabytes of one of our commands."""
    used = usage(*PHONBENCH, *words)
    return used.wall_s, used.megabytes


def print_head(*titles):
    """Start a Markdown table."""
    print()
    print_row(*titles)
    print_row(*["---"] * len(titles))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)

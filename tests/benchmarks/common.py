"""What the benchmarks share. They are run by hand, on an otherwise idle machine."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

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


def write_long(path, recordings, seconds, rate_hz=44100):
    """Some recordings end to end, repeated to the given length."""
    sounds = (soundfile.read(recording) for recording in recordings)
    samples = np.concatenate([soxr.resample(sound, own_hz, rate_hz) for sound, own_hz in sounds]).clip(-1, 1)
    with soundfile.SoundFile(path, "w", rate_hz, 1, "PCM_16") as file:
        for start in range(0, seconds * rate_hz, len(samples)):
            file.write(samples[: seconds * rate_hz - start])
    return path


def cost(*words):
    """Wall seconds and peak megabytes of one command, with an empty cache."""
    with tempfile.TemporaryDirectory() as cache:
        usage, started = Path(cache, "usage"), time.perf_counter()
        command = ["/usr/bin/time", "-f", "%M", "-o", usage, *PHONBENCH, *words]
        subprocess.run(command, env=os.environ | {"PHONBENCH_CACHE": cache}, check=True)
        return time.perf_counter() - started, int(usage.read_text()) / 1024

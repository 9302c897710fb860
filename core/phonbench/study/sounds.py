"""Telling whether a recording is still the one that was marked."""

import numpy as np
from xxhash import xxh3_64

from phonbench.audio.files import FileRecording
from phonbench.study.documents import Sound

EXCERPTS, EXCERPT_SAMPLES = 16, 256


def sound_of(audio: FileRecording) -> Sound:
    """From a few excerpts, so that an hour costs no more than a second."""
    firsts = np.linspace(0, audio.length, EXCERPTS, endpoint=False).astype(int).tolist()
    samples = np.concatenate([audio.read(first, EXCERPT_SAMPLES) for first in firsts])
    # Coarse steps, since two decoders of a lossy file differ in the last places.
    steps = np.round(samples * (64 / max(float(np.abs(samples).max()), 1e-9))).astype(np.int8)
    return Sound(round(audio.duration_s, 6), audio.channel, xxh3_64(steps.tobytes()).hexdigest())

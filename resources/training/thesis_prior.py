"""The phoneme-independent prior of the thesis's HMM tracker, estimated as in Hasegawa-Johnson 1996, §4.2."""

import numpy as np

from phonbench.analysis.formants.convexity import amplitude_and_convexity
from phonbench.analysis.formants.states import HMM_STEP_S, STATE_COUNT, hz_to_state
from phonbench.audio import ArrayRecording
from training.rooms import recorded
from training.speakers import random_speech


def print_prior() -> None:
    rng, parts = np.random.default_rng(7), []
    for _ in range(400):
        speech = random_speech(rng)
        audio = ArrayRecording(recorded(speech.samples, rng, harshness=0), speech.rate_hz)
        frames = np.flatnonzero((speech.gestures.oral * speech.gestures.voicing)[::10] > 0.5)
        true_hz = speech.formants_at(frames * HMM_STEP_S)
        states = hz_to_state(true_hz).round().astype(int).clip(0, STATE_COUNT - 1)
        maps = amplitude_and_convexity(audio, audio.frames_in(audio.span, HMM_STEP_S))
        parts.append([true_hz, *(np.take_along_axis(values[frames], states, axis=1) for values in maps)])
    for name, values in zip(("FREQUENCY_HZ", "AMPLITUDE_DB", "CONVEXITY"), np.concatenate(parts, axis=1), strict=True):
        print(name, "=", tuple((round(float(f.mean()), 1), round(float(f.std()), 1)) for f in values.T))

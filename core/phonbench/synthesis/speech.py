"""Sources and paths put together into speech."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from phonbench.records import Floats, Interval, Landmark
from phonbench.synthesis.gestures import CONTROL_RATE_HZ, Gestures, gain, plan_gestures
from phonbench.synthesis.glottis import glottal_source
from phonbench.synthesis.tract import RATE_HZ, STEP, Tract, resonate, unit_rms
from phonbench.synthesis.trajectories import formant_trajectories
from phonbench.synthesis.voice import MAN, Voice

PEAK = 0.5
ROOM_DB = -62.0


@dataclass(frozen=True)
class Speech:
    """Synthetic speech and the values that it was made from."""

    samples: Floats
    formants_hz: Floats  # F1–F3, one row a millisecond
    pulses_s: Floats  # instants of glottal closure
    cycles_s: Floats  # these, and the ends of the weak cycles before and after them in which the folds do not meet
    landmarks: list[Landmark]
    segments: list[Interval]
    gestures: Gestures
    rate_hz: int = RATE_HZ

    def formants_at(self, times_s: Floats) -> Floats:
        """True F1–F3 in hertz, of shape (times, 3)."""
        milliseconds = np.arange(len(self.formants_hz)) + 0.5
        return np.stack([np.interp(times_s * CONTROL_RATE_HZ, milliseconds, f) for f in self.formants_hz.T], axis=1)


def speak(phones: str | Sequence[str], voice: Voice = MAN, *, seed: int = 0) -> Speech:
    """Say ARPAbet phones such as `"sil b aa d iy sil"`. The same seed gives the same speech."""
    rng = np.random.default_rng(seed)
    gestures = plan_gestures(phones.split() if isinstance(phones, str) else phones, voice, rng)
    formants_hz = formant_trajectories(gestures, voice, rng)
    glottis = glottal_source(gestures, voice, RATE_HZ, rng)
    tract = Tract(formants_hz, gestures, voice, rng)
    voicing, oral, murmur, aspiration = (
        np.interp(np.arange(len(track) * STEP) / STEP, np.arange(len(track)) + 0.5, track)
        for track in (gestures.voicing, gestures.oral, gestures.murmur, gestures.aspiration)
    )
    voiced = (voicing > 0.3).astype(float)
    pulsed = unit_rms(glottis.excitation, voiced)
    white = rng.standard_normal(len(pulsed))
    hiss = unit_rms(white + tract.varied(1.2, 0.9) * resonate(white, 100, tract.varied(900, 0.5)))
    # The tract lifts noise about 5 dB more than it lifts the pulses, whose energy lies below F1.
    breath = gain(-5) * hiss * (aspiration + gain(voice.breath_db) * voicing * (0.5 + 1.5 * glottis.opening))

    mouth = tract.mouth(pulsed + breath, glottis.opening)
    loud = voiced * (oral > 0.5)
    samples = oral * (unit_rms(mouth, loud) if loud.any() else mouth)
    samples += murmur * tract.varied(gain(-7), 0.55) * unit_rms(tract.nose(pulsed + breath), voiced)
    samples += np.clip(1 - oral - murmur, 0, 1) * tract.varied(gain(-12), 0.6) * unit_rms(tract.walls(pulsed), voiced)
    for noise in gestures.noises:
        stretch = samples[noise.start_ms * STEP : noise.end_ms * STEP]
        stretch += tract.constriction(noise)[: len(stretch)]
    samples += gain(ROOM_DB) * rng.standard_normal(len(samples))
    return Speech(
        (PEAK * samples / np.abs(samples).max()).astype(np.float32),
        formants_hz[:, :3],
        glottis.closures_s,
        glottis.cycles_s,
        _on_pulses(gestures, glottis.closures_s),
        gestures.segments,
        gestures,
    )


def _on_pulses(gestures: Gestures, pulses_s: Floats) -> list[Landmark]:
    """Every landmark but a stop's release lies at the start of a pitch period."""
    landmarks: list[Landmark] = []
    for landmark in gestures.landmarks:
        if landmark.kind == "stop_release" or not len(pulses_s):
            landmarks.append(landmark)
            continue
        if landmark.kind == "voice_onset":
            later_s = pulses_s[pulses_s >= max(landmarks[-1].time_s, landmark.time_s - 0.004)]
            time_s = later_s[0] if len(later_s) else landmark.time_s
        else:
            time_s = pulses_s[np.abs(pulses_s - landmark.time_s).argmin()]
        landmarks.append(replace(landmark, time_s=float(time_s)))
    return landmarks

"""Landmark labels for real speech: an aligner says which and roughly where, and rules on the waveform refine that."""

from typing import NamedTuple

import numpy as np

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.landmarks.learned import Detector, burst_start_s
from phonbench.analysis.landmarks.levels import band_levels, mean_db
from phonbench.audio import ArrayRecording, Recording
from phonbench.dsp.frames import framed, hann, power_spectra
from phonbench.formats.phones import is_open, phone_class
from phonbench.records import Floats, Landmark, LandmarkKind, Span
from training.real_speech import Sentence

NASAL_OVERHANG_S, NASAL_REACH_S = 0.008, 0.025  # pocketsphinx's nasals are too long by about this at either end
CLEAR_NASAL_DB, CLEAR_BURST_DB, NO_BURST_DB = 2.0, 11.0, 13.0
STEP_LAG_S = {"nasal_release": -0.0015, "nasal_closure": 0.0025}  # its median in synthetic speech
SIBILANTS = ("s", "z", "sh", "zh")


class Labels(NamedTuple):
    landmarks: list[Landmark]
    unknown: list[tuple[LandmarkKind, Span]]  # where there may or may not be one


def _oral_rise_db(audio: Recording) -> Floats:
    """For each millisecond, how much the mean log spectrum from 400 to 4000 Hz steps up."""
    power = power_spectra(framed(audio.read(-80, audio.length + 160), 160, 16), hann(160), 256)
    bands = np.add.reduceat(power[:, :64], [6, 10, 15, 21, 28, 36, 46], axis=1).astype(float)
    bands *= 1e3 / bands.max()
    return np.asarray(np.mean([mean_db(band, 0, 13) - mean_db(band, -13, 0) for band in bands.T], axis=0))


def _steepest(rise_db: Floats, span: Span, sag_db: float = 0.0) -> tuple[float, float]:
    """Time and size of the largest rise in the span. At the span's ends a rise counts for `sag_db` less."""
    milliseconds = np.arange(round(1000 * span.start_s), round(1000 * span.end_s) + 1).clip(0, len(rise_db) - 1)
    best = milliseconds[(rise_db[milliseconds] - sag_db * np.linspace(-1, 1, len(milliseconds)) ** 2).argmax()]
    return best / 1000, float(rise_db[best])


def _nasal_edge_s(detector: Detector, kind: LandmarkKind, step_db: Floats, near: Span) -> float | None:
    """The pulse where the spectrum's step and the last model, which knows exact synthetic edges, agree best."""
    times_s = np.arange(len(step_db)) / 1000
    step_db = np.interp(times_s + STEP_LAG_S[kind], times_s, step_db)
    time_s, _ = _steepest(step_db + np.interp(times_s, detector.times_s, detector.scores[kind]), near, sag_db=3)
    return detector.on_pulse(time_s) if np.interp(time_s, times_s, step_db) > CLEAR_NASAL_DB else None


def _voice_onset_s(audio: Recording, pulses_s: Floats, release_s: float, vowel_s: float) -> float | None:
    """The first pulse after the release that is at least a quarter as strong as the vowel's."""
    near_s = pulses_s[Span(max(release_s + 0.003, vowel_s - 0.03), vowel_s + 0.06).holds(pulses_s)]
    heights = np.array([np.ptp(audio.excerpt(Span(time_s - 0.001, time_s + 0.003))) for time_s in near_s])
    onset_s = near_s[(heights >= heights.max() / 4).argmax()] if len(near_s) else np.inf
    return float(onset_s) if onset_s < vowel_s + 0.035 else None


def labels_of(sentence: Sentence) -> Labels:
    audio, found = ArrayRecording(sentence.samples(), front_end.RATE_HZ), Labels([], [])
    detector, oral_db, high = Detector(audio, audio.span), _oral_rise_db(audio), band_levels(audio, audio.span).high
    pulses_s = detector.pulses_s
    burst_db = mean_db(high, 1, 6) - mean_db(high, -12, -1)

    def note(kind: LandmarkKind, time_s: float | None, span: Span) -> None:
        if time_s is None:
            found.unknown.append((kind, span))
        else:
            found.landmarks.append(Landmark(time_s, kind))

    overhang_s = NASAL_OVERHANG_S if sentence.corpus in ("arctic", "crowd") else 0
    labels = ["", *(phone.label for phone in sentence.phones), ""]
    for phone, before, after in zip(sentence.phones, labels, labels[2:], strict=False):
        start_s, end_s = phone.start_s, phone.end_s
        if phone_class(phone.label) == "nasal":
            edges: list[tuple[LandmarkKind, str, int, float]] = [
                ("nasal_closure", before, -1, start_s + overhang_s),
                ("nasal_release", after, 1, end_s - overhang_s),
            ]
            for kind, neighbour, sign, edge_s in edges:
                near = Span(edge_s, edge_s).widened(NASAL_REACH_S)
                # After a silence the murmur's own onset is a steeper rise than its release, so stay clear of it.
                middle_s = (start_s + end_s) / 2
                near = Span(max(near.start_s, middle_s), near.end_s) if sign > 0 else near
                if is_open(neighbour):
                    note(kind, _nasal_edge_s(detector, kind, sign * oral_db, near), near.widened(0.015))
        elif phone_class(phone.label) == "stop" or phone.label in ("ch", "jh", "dh"):
            inside = Span(start_s + 0.012, end_s + 0.008)
            time_s, rise_db = _steepest(burst_db, inside)
            if phone_class(phone.label) == "stop" and after in SIBILANTS:
                continue  # it opens straight into the frication
            released = rise_db > CLEAR_BURST_DB + 6 * (not is_open(after)) and phone.label != "dh"
            release_s = burst_start_s(audio, time_s) if released else None
            if is_open(after) or rise_db > NO_BURST_DB:
                note("stop_release", release_s, inside.widened(0.01))
            if is_open(after):
                onset_s = release_s and _voice_onset_s(audio, pulses_s, release_s, end_s)
                note("voice_onset", onset_s, Span(end_s, end_s).widened(0.035))
    return found

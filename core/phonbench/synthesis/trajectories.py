"""How the resonances of the tract move through an utterance."""

import numpy as np

from phonbench.dsp.frames import smoothed
from phonbench.records import Floats
from phonbench.synthesis.gestures import CONTROL_RATE_HZ, Gestures, wander
from phonbench.synthesis.inventory import CONSONANTS, F4_HZ, TARGETS, VOWELS, formants_at_constriction
from phonbench.synthesis.voice import Voice

TARGET_LOG_SD = np.array([0.09, 0.08, 0.055])
NARROWEST_GAP_HZ = (130, 150, 220)


def formant_trajectories(gestures: Gestures, voice: Voice, rng: np.random.Generator) -> Floats:
    """F1–F4 in hertz, of shape (milliseconds, 4)."""
    length_ms = len(gestures.voicing)
    times_ms, points_hz = _turning_points(gestures, voice, rng)
    tracks_hz = np.empty((length_ms, 4))
    for formant, smoothing_ms in enumerate((11, 29, 35)):
        track_hz = np.interp(np.arange(length_ms), times_ms, points_hz[:, formant])
        tracks_hz[:, formant] = smoothed(track_hz, smoothing_ms)
    tracks_hz[:, 3] = F4_HZ + 0.25 * (tracks_hz[:, 2] - 2500)
    for formant, log_sd in enumerate((0.03, 0.022, 0.025, 0.05)):
        drift = np.exp(log_sd * voice.variability * wander(length_ms, 70, rng))
        tracks_hz[:, formant] *= voice.formant_scales[formant] * drift
        if formant:
            # Resonances of a real tract come close but never cross.
            floor_hz = tracks_hz[:, formant - 1] + NARROWEST_GAP_HZ[formant - 1] * voice.tract_scale
            tracks_hz[:, formant] = 50 * np.logaddexp(tracks_hz[:, formant] / 50, floor_hz / 50)
    return tracks_hz


def _turning_points(gestures: Gestures, voice: Voice, rng: np.random.Generator) -> tuple[Floats, Floats]:
    def strayed(formants_hz: Floats, share: float = 1.0) -> Floats:
        return np.asarray(formants_hz * np.exp(share * voice.variability * TARGET_LOG_SD * rng.standard_normal(3)))

    targets: dict[int, Floats] = {}
    for index, segment in enumerate(gestures.segments):
        if segment.label in TARGETS:
            ends_hz = strayed(np.array(TARGETS[segment.label])[[0, -1]])
            undershoot = rng.random() * voice.variability * np.exp(-(segment.end_s - segment.start_s) / 0.09)
            ends_hz += min(undershoot, 1) * (np.array(VOWELS["ax"][0]) - ends_hz)
            targets[index] = np.array([strayed(end_hz, 0.35) for end_hz in ends_hz])
    if not targets:
        return np.zeros(1), np.array(VOWELS["ax"], float)

    releases_ms = [mark.time_s * CONTROL_RATE_HZ for mark in gestures.landmarks if mark.kind == "stop_release"]
    points: list[tuple[float, Floats]] = []
    for index, segment in enumerate(gestures.segments):
        start_ms, end_ms = segment.start_s * CONTROL_RATE_HZ, segment.end_s * CONTROL_RATE_HZ
        if index in targets:
            for edge_ms, inward, target_hz in zip((start_ms, end_ms), (1, -1), targets[index], strict=True):
                transition_ms = min(rng.uniform(25, 70), rng.uniform(0.3, 0.49) * (end_ms - start_ms))
                points.append((edge_ms + inward * transition_ms, target_hz))
        elif segment.label in CONSONANTS:
            place = CONSONANTS[segment.label].place
            earlier = [ends_hz[1] for other, ends_hz in targets.items() if other < index]
            later = [ends_hz[0] for other, ends_hz in targets.items() if other > index]
            opening_ms = next((ms for ms in releases_ms if start_ms < ms < end_ms), end_ms)
            sides = ((start_ms, -1, (earlier or later[:1])[-1]), (opening_ms, 1, (later or earlier[-1:])[0]))
            for edge_ms, outward, vowel_hz in sides:
                closed_hz = strayed(np.array(formants_at_constriction(place, tuple(vowel_hz))), 0.8)
                points.append((edge_ms - outward * 2, closed_hz))
                if index + outward in targets:
                    # F1 makes most of its move at once, and more slowly for a velar (Hasegawa-Johnson 1996, §2.3.1).
                    share = np.array([rng.uniform(0.35, 0.8), 0.25, 0.25])
                    share *= {"velar": (0.55, 0.5, 0.5), "labial": (1.1, 1.7, 1.7)}.get(place, 1)
                    points.append((edge_ms + outward * 9, closed_hz + share * (vowel_hz - closed_hz)))
    points.sort(key=lambda point: point[0])
    return np.array([time_ms for time_ms, _ in points]), np.array([formants_hz for _, formants_hz in points])

"""The default landmark detector: a network says roughly when, and the waveform says exactly when.

It searches a whole stretch, or locates the one landmark that an aligner or a prompt says is there.
"""

import math
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.network import last_layer, outputs_of, sigmoid
from phonbench.analysis.pulses.learned import find_pulses
from phonbench.audio import Recording
from phonbench.dsp.frames import running_max, smoothed
from phonbench.formats.phones import is_open, phone_class
from phonbench.records import Floats, Landmark, LandmarkKind, Span, TokenKind

# As `python -m training thresholds` prints them.
FOUND_ABOVE_P: dict[LandmarkKind, float] = {
    "stop_release": 0.4,
    "voice_onset": 0.4,
    "nasal_release": 0.3,
    "nasal_closure": 0.3,
}
FAINT_SIGN_P, UNMISTAKABLE_P, VOICE_WITHIN_S = 1e-4, 0.8, 0.2
TOLD_LOG_ODDS = 2.5
SPREAD_FRAMES = 4  # one landmark's probability lies within this many frames of its peak
APART_FRAMES, SIDE_FRAMES = 8, 5
OUTSIDE_SD_S = 0.005  # how fast a landmark grows unlikely outside the stretch where it was said to be
TO_PULSE_S = 0.006
POOLED_ROWS = 2.5
BURST_REACH_S, BURST_RISE_S, CLOSURE_S = 0.005, 0.001, 0.006
_NASAL = np.array([phone_class(phone) == "nasal" for phone in front_end.PHONES], np.float32)
_OPEN = np.array([is_open(phone) for phone in front_end.PHONES], np.float32)


class Detector:
    """The network's view of one stretch of a recording, and its pulses from `lead_s` before it."""

    def __init__(self, audio: Recording, span: Span, lead_s: float = 0.0) -> None:
        self.audio, self._lead_s = audio, lead_s
        self._analysed = span.widened(APART_FRAMES * front_end.STEP_S)
        frames = audio.frames_in(self._analysed, front_end.STEP_S)
        count, cells, network = max(len(frames), 1), front_end.CELLS, front_end.NETWORK
        # Whole rows, so that frames pair up in the same way for every span.
        self._first_row, skipped = divmod(frames.start, cells)
        rows, margin = math.ceil((skipped + count) / cells), cells * network.context_frames + front_end.EDGE_FRAMES
        first, length = self._first_row * cells - margin, rows * cells + 2 * margin - 1
        samples = audio.read(first * front_end.STEP, length * front_end.STEP, front_end.RATE_HZ)
        self._hidden: Floats = last_layer(
            network.weights, network.dilations, front_end.paired(front_end.features(samples))
        )
        outputs, kept = outputs_of(network.weights, self._hidden), slice(skipped, skipped + count)
        scores = outputs[:, front_end.LANDMARK_SCORES].reshape(rows * cells, -1)[kept]
        self.scores: dict[LandmarkKind, Floats] = dict(zip(front_end.KINDS, scores.T.astype(float), strict=True))
        self.phone_scores: Floats = outputs[:, front_end.PHONE_SCORES].repeat(cells, axis=0)[kept]
        self.times_s: Floats = (frames.start + np.arange(count)) * front_end.STEP_S

    def hidden_at(self, time_s: float) -> Floats:
        """The network's last layer, averaged over the rows around a time. It has heard 150 ms on either side."""
        row = (time_s - (front_end.ROW_S - front_end.STEP_S) / 2) / front_end.ROW_S - self._first_row
        row = min(max(row, 0), len(self._hidden) - 1)
        near = np.arange(max(math.ceil(row - POOLED_ROWS), 0), min(math.ceil(row + POOLED_ROWS), len(self._hidden)))
        return np.asarray(np.average(self._hidden[near], axis=0, weights=POOLED_ROWS - np.abs(near - row)))

    def place_scores(self, kind: TokenKind, time_s: float) -> Floats:
        """Uncalibrated log odds of each of PLACES, given such a landmark at this time."""
        scores = outputs_of(front_end.NETWORK.weights, self.hidden_at(time_s))[front_end.PLACE_SCORES]
        return np.asarray(scores.reshape(len(front_end.PLACED_KINDS), -1)[front_end.PLACED_KINDS.index(kind)])

    @cached_property
    def pulses_s(self) -> Floats:
        return find_pulses(self.audio, Span(self._analysed.start_s - self._lead_s, self._analysed.end_s))

    @cached_property
    def sure_releases_s(self) -> Floats:
        return np.asarray(self.times_s[self.scores["stop_release"] > 0])

    def search(self, above_p: Mapping[LandmarkKind, float] = FOUND_ABOVE_P) -> list[Landmark]:
        chances = {kind: sigmoid(scores) for kind, scores in self.scores.items()}
        # A nasal landmark is also where the phone changes between nasal and open, which is a second opinion.
        odds = np.exp(self.phone_scores - self.phone_scores.max(axis=1, keepdims=True))
        nasal, vowel = (np.pad(smoothed(odds @ which / odds.sum(axis=1), 7), SIDE_FRAMES) for which in (_NASAL, _OPEN))
        before, after = slice(None, -2 * SIDE_FRAMES), slice(2 * SIDE_FRAMES, None)
        chances["nasal_release"] = np.sqrt(chances["nasal_release"] * nasal[before] * vowel[after])
        chances["nasal_closure"] = np.sqrt(chances["nasal_closure"] * vowel[before] * nasal[after])
        landmarks = [
            Landmark(self._refined(kind, self.scores[kind], frame), kind, float(chance[frame]))
            for kind, chance in chances.items()
            for frame in np.flatnonzero(
                (chance == running_max(chance, APART_FRAMES)) & (chance > above_p[kind])
            ).tolist()
        ]
        # Without a voice nearby it is a click or noise, unless it is unmistakable, as in a whisper.
        spoken = (mark for mark in landmarks if mark.confidence > UNMISTAKABLE_P or self._voice_near(mark.time_s))
        return sorted(spoken, key=lambda mark: mark.time_s)

    def _voice_near(self, time_s: float) -> bool:
        return bool((np.abs(self.pulses_s - time_s) < VOICE_WITHIN_S).any())

    def locate(self, kind: LandmarkKind, within: Span) -> Landmark | None:
        """The likeliest time, given that there is one such landmark about there; None if there is no sign of one."""
        outside_s = np.maximum(np.maximum(within.start_s - self.times_s, self.times_s - within.end_s), 0)
        scores = self.scores[kind] - 0.5 * (outside_s / OUTSIDE_SD_S) ** 2
        frame, chances = int(scores.argmax()), sigmoid(scores)
        # A faint sign is enough in speech, but not where there is no voice at all.
        if chances[frame] < (FAINT_SIGN_P if self._voice_near(self.times_s[frame]) else UNMISTAKABLE_P):
            return None
        # Being told that there is one makes a faint landmark likelier, and a rival nearby makes it less sure.
        share = chances[max(frame - SPREAD_FRAMES, 0) : frame + SPREAD_FRAMES + 1].sum() / chances.sum()
        return Landmark(self._refined(kind, scores, frame), kind, float(share * sigmoid(scores[frame] + TOLD_LOG_ODDS)))

    def _refined(self, kind: LandmarkKind, scores: Floats, frame: int) -> float:
        # A burst is one of perhaps several sharp peaks. The other kinds are gradual, and their mean is steadier.
        reach, sharpness = (2, 2) if kind == "stop_release" else (SIDE_FRAMES, 1)
        near = slice(max(frame - reach, 0), frame + reach + 1)
        time_s = float(np.average(self.times_s[near], weights=sigmoid(scores[near]) ** sharpness))
        return burst_start_s(self.audio, time_s) if kind == "stop_release" else self.on_pulse(time_s)

    def on_pulse(self, time_s: float) -> float:
        """The start of a pitch period, if one is close (Wang 2003, §3.1)."""
        distances_s = np.abs(self.pulses_s - time_s)
        if len(distances_s) and distances_s.min() <= TO_PULSE_S:
            return float(self.pulses_s[distances_s.argmin()])
        return time_s


def burst_start_s(audio: Recording, near_s: float) -> float:
    """The sample near `near_s` after which high-frequency power most exceeds that just before."""
    rate_hz = front_end.RATE_HZ
    reach, rise, closure = (round(seconds * rate_hz) for seconds in (BURST_REACH_S, BURST_RISE_S, CLOSURE_S))
    first = round(near_s * rate_hz) - reach - closure
    slope = np.diff(audio.read(first - 1, 2 * reach + closure + rise + 1, rate_hz).astype(float))
    energy = np.concatenate([[0], np.cumsum(slope**2)])
    starts, floor = np.arange(closure, closure + 2 * reach + 1), 1e-6 * energy[-1] / len(slope) + 1e-30
    after = (energy[starts + rise] - energy[starts]) / rise + floor
    before = (energy[starts] - energy[starts - closure]) / closure + floor
    strayed = ((starts - closure - reach) / reach) ** 2
    return max(float(first + starts[(np.log(after / before) - strayed).argmax()]) / rate_hz, 0.0)


def find_landmarks(audio: Recording, span: Span) -> list[Landmark]:
    found = Detector(audio, span.widened(VOICE_WITHIN_S)).search()
    return [landmark for landmark in found if span.start_s <= landmark.time_s < span.end_s]

"""The rule-based tracker of Hasegawa-Johnson 1996.

LPC roots are assigned to formants by the Viterbi algorithm (§1.2.2, §3.1.1), then smoothed backward from each vowel
to the release before it (§3.3.2).
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from phonbench.analysis.formants.lpc import roots
from phonbench.analysis.formants.track import STEP_S, FormantTrack
from phonbench.analysis.landmarks.learned import find_landmarks
from phonbench.analysis.settings import LpcSettings
from phonbench.audio import Recording
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Integers, Landmark, Pin, Span

CANDIDATES = 7
NOMINAL_HZ = np.array([550.0, 1600.0, 2700.0])
# The thesis names the costs but not their weights. Of 16 settings tried on synthetic speech, these erred least.
BANDWIDTH_COST_PER_HZ = 0.001
DEVIATION_COST = 1.0  # for each multiple of the nominal frequency
JUMP_COST = 3.0  # for a change by the whole frequency, in a steady sound
LEVEL_CHANGE_DB = 2.0  # a change in level of this much between frames halves the cost of a jump
MARGIN_S = 1.0

RELIABLE_AFTER_S = 0.020
F1_RISE_LIMIT_HZ = 50.0
JUMP_LIMIT_HZ = 400.0


def track(
    audio: Recording, span: Span, *, settings: LpcSettings | None = None, pins: Sequence[Pin] = ()
) -> FormantTrack:
    found = roots(audio, span.widened(MARGIN_S), settings or LpcSettings())
    choices = np.array(list(combinations(range(min(CANDIDATES, found.frequencies_hz.shape[1])), 3)))
    steadiness = 1 / (1 + np.abs(np.diff(found.levels_db, prepend=0)) / LEVEL_CHANGE_DB)
    picked = best_path(found.frequencies_hz, found.bandwidths_hz, steadiness, choices, NOMINAL_HZ)
    values_hz = np.take_along_axis(found.frequencies_hz, choices[picked], axis=1)
    for stretch in _onsets(find_landmarks(audio, span.widened(MARGIN_S / 2))):
        first, stop = np.searchsorted(found.times_s, [stretch.start_s - STEP_S / 2, stretch.end_s + STEP_S])
        smooth_backward(values_hz[first:stop], found.frequencies_hz[first:stop])
    kept = span.widened(1e-9).holds(found.times_s) & (found.times_s < span.end_s - 1e-9)
    return FormantTrack(found.times_s[kept], values_hz[kept])


@compiled
def best_path(
    frequencies_hz: Floats, bandwidths_hz: Floats, steadiness: Floats, choices: Integers, nominal_hz: Floats
) -> Integers:
    """For each frame, the row of `choices` (three root numbers) on the cheapest path."""
    frames, count, candidates = len(frequencies_hz), len(choices), choices.max() + 1
    came_from, path = np.zeros((frames, count), np.int32), np.zeros(frames, np.int64)
    costs, jumps = np.zeros(count), np.zeros((candidates, candidates))
    for t in range(frames):
        for now in range(candidates):
            for last in range(candidates):
                now_hz, last_hz = frequencies_hz[t, now], frequencies_hz[max(t - 1, 0), last]
                change = 2 * abs(now_hz - last_hz) / (now_hz + last_hz)
                jumps[now, last] = 0 if np.isnan(change) else JUMP_COST * steadiness[t] * change
        earlier = costs - costs.min()
        for choice in range(count):
            a, b, c = choices[choice]
            costs[choice] = np.inf
            for last in range(count):
                cost = earlier[last] + jumps[a, choices[last, 0]] + jumps[b, choices[last, 1]]
                cost += jumps[c, choices[last, 2]]
                if cost < costs[choice]:
                    costs[choice], came_from[t, choice] = cost, last
            for formant in range(3):
                root = choices[choice, formant]
                local = DEVIATION_COST * abs(frequencies_hz[t, root] / nominal_hz[formant] - 1)
                local += BANDWIDTH_COST_PER_HZ * bandwidths_hz[t, root]
                costs[choice] += 1e3 if np.isnan(local) else local
    best = costs.argmin()
    for t in range(frames - 1, -1, -1):
        path[t], best = best, came_from[t, best]
    return path


def smooth_backward(values_hz: Floats, roots_hz: Floats) -> None:
    """Rewrite all frames but the last, in place, each from the one after it and its own roots (§3.3.2).

    The F1 rule compares the root with the smoothed F1, as §3.2.4 has it.
    """
    for t in range(len(values_hz) - 2, -1, -1):
        later_hz, found_hz = values_hz[t + 1], roots_hz[t][np.isfinite(roots_hz[t])]
        values_hz[t] = later_hz
        if not len(found_hz):
            continue
        if found_hz[0] <= later_hz[0] + F1_RISE_LIMIT_HZ:
            values_hz[t, 0] = found_hz[0]
        for formant in (1, 2):
            nearest_hz = found_hz[np.abs(found_hz - later_hz[formant]).argmin()]
            if abs(nearest_hz - later_hz[formant]) < JUMP_LIMIT_HZ:
                values_hz[t, formant] = nearest_hz


def _onsets(landmarks: list[Landmark]) -> list[Span]:
    """From each release to the time when its vowel's formants can be trusted."""
    stretches = []
    for last, landmark in zip([None, *landmarks], landmarks, strict=False):
        if landmark.kind == "nasal_release":
            stretches.append(Span(landmark.time_s, landmark.time_s + RELIABLE_AFTER_S))
        elif landmark.kind == "voice_onset" and last and last.kind == "stop_release":
            stretches.append(Span(last.time_s, landmark.time_s + RELIABLE_AFTER_S))
    return stretches

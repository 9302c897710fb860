"""Points placed by a person, as evidence for the formant chains.

A pin far from the track says that the model followed the wrong resonance. Near such a pin the model's own choice
is set aside, and the chain follows whichever resonance runs through the pin for as long as that one stays apart.
"""

from collections.abc import Callable, Sequence

import numpy as np

from phonbench.analysis.formants.states import FORMANT_STATES, HMM_STEP_S, STATE_COUNT, hz_to_state
from phonbench.records import Floats, Pin

PIN_REACH_S = 0.35
PIN_SD_STATES = 0.4
AGREEMENT_STATES = 4.0  # a ridge this close to the track is the track
RIDGE_STEP_STATES = 2.0
RIDGE_SD_STATES = 1.3
FADED_FRAMES = 3
PEAKS_FADE_S = 0.04
_STATES = np.arange(STATE_COUNT, dtype=np.float32)


def _points(pins: Sequence[Pin], times_s: Floats, formant: int) -> dict[int, float]:
    """The state that each pinned frame of one formant is pinned to."""
    states = FORMANT_STATES[formant]
    return {
        frame: float(np.clip(hz_to_state(np.array(pin.frequency_hz)), states.start, states.stop - 1))
        for pin in pins
        if pin.formant == formant + 1 and 0 <= (frame := round((pin.time_s - times_s[0]) / HMM_STEP_S)) < len(times_s)
    }


def _bump(formant: int, state: float, sd_states: float) -> Floats:
    return np.asarray(np.exp(-0.5 * ((_STATES[FORMANT_STATES[formant]] - state) / sd_states) ** 2))


def pinned_likelihoods(
    likelihoods: list[Floats],
    peakiness: Floats,
    times_s: Floats,
    pins: Sequence[Pin],
    decode: Callable[[int, Floats], Floats],
) -> list[Floats]:
    result = [likelihood / likelihood.max(axis=1, keepdims=True) for likelihood in likelihoods]
    tracks = [decode(n, result[n]).argmax(axis=1) + FORMANT_STATES[n].start for n in range(3)]
    held = []
    for formant, states in enumerate(FORMANT_STATES):
        points = _points(pins, times_s, formant)
        # Where the ridges of two pins meet, the nearer pin decides.
        steps = [step for point in points.items() for step in _ridge(*point, tracks[formant], peakiness, states)]
        ridge = {frame: state for _, frame, state in sorted(steps, reverse=True)} | points
        held += [(formant, frame, state, frame in points) for frame, state in ridge.items()]
    for formant, frame, state, _ in held:
        left = tracks[formant][frame]
        if formant < 2 and _is_passed_on(left, state, tracks[formant + 1][frame], formant, peakiness[frame]):
            result[formant + 1][frame] = _bump(formant + 1, left, RIDGE_SD_STATES)
        for other in {0, 1, 2} - {formant}:
            _make_room(result[other][frame], other, formant, state, peakiness[frame])
    for formant, frame, state, is_pin in held:
        result[formant][frame] = _bump(formant, state, PIN_SD_STATES if is_pin else RIDGE_SD_STATES)
    return result


def away_from(pins: Sequence[Pin], times_s: Floats, peakiness: Floats) -> Floats:
    """Peakiness that fades out at each pin, so that no peak draws the track off the person's point."""
    distances_s = np.abs(times_s[:, None] - [pin.time_s for pin in pins]).min(axis=1)
    return np.asarray(peakiness * np.minimum(distances_s / PEAKS_FADE_S, 1)[:, None], np.float32)


def hold_to(pins: Sequence[Pin], times_s: Floats, probabilities: Floats) -> None:
    """At its own frame a pin is the answer, with no scatter added."""
    for formant, states in enumerate(FORMANT_STATES):
        for frame, state in _points(pins, times_s, formant).items():
            probabilities[frame, formant, states] = _bump(formant, state, PIN_SD_STATES) + 1e-12


def _ridge(start: int, state: float, track: Floats, peakiness: Floats, states: slice) -> list[tuple[int, int, float]]:
    """Distance from the pin, frame and state along the resonance through it, until it fades or joins the track."""
    ridge: list[tuple[int, int, float]] = []
    reach = round(PIN_REACH_S / HMM_STEP_S)
    for direction in (-1, 1):
        here, faded = state, 0
        for distance in range(1, reach + 1):
            frame = start + direction * distance
            if not 0 <= frame < len(track) or faded == FADED_FRAMES or abs(here - track[frame]) < AGREEMENT_STATES:
                break
            scores = peakiness[frame, states] - 0.5 * ((_STATES[states] - here) / RIDGE_STEP_STATES) ** 2
            here = float(states.start + scores.argmax())
            faded = 0 if peakiness[frame, int(here)] > 0 else faded + 1
            if not faded:
                ridge.append((distance, frame, here))
    return ridge


def _is_passed_on(left: int, state: float, above: int, formant: int, peakiness: Floats) -> bool:
    """A formant that is pulled down had skipped one, so a strong resonance that it leaves is the next formant."""
    fits = max(state + 2 * AGREEMENT_STATES, FORMANT_STATES[formant + 1].start) < left < above
    return bool(fits and peakiness[left] > max(0.5 * peakiness[above], 0))


def _make_room(likelihood: Floats, formant: int, pinned: int, state: float, peakiness: Floats) -> None:
    """Move a neighbour that the pinned formant has displaced to the next resonance on its own side."""
    states = FORMANT_STATES[formant]
    beyond = (_STATES[states] - state) * np.sign(formant - pinned)
    free = beyond > AGREEMENT_STATES / 2
    if free.any() and not free[likelihood.argmax()]:
        clear = np.minimum(beyond / AGREEMENT_STATES / 2, 1) ** 4
        likelihood[:] = free * clear * np.exp(2 * np.minimum(peakiness[states], 2) - np.abs(beyond) / 12)
    elif free.any():
        likelihood *= free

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
_STATES = np.arange(STATE_COUNT, dtype=np.float32)


def pinned_likelihoods(
    likelihoods: list[Floats],
    peakiness: Floats,
    times_s: Floats,
    pins: Sequence[Pin],
    decode: Callable[[int, Floats], Floats],
) -> list[Floats]:
    result = [likelihood / likelihood.max(axis=1, keepdims=True) for likelihood in likelihoods]
    tracks = [decode(n, result[n]).argmax(axis=1) + FORMANT_STATES[n].start for n in range(3)]
    frames = [round((pin.time_s - times_s[0]) / HMM_STEP_S) for pin in pins]
    placed = [(frame, pin) for frame, pin in zip(frames, pins, strict=True) if 0 <= frame < len(times_s)]
    for formant, states in enumerate(FORMANT_STATES):
        points = {
            frame: float(np.clip(hz_to_state(np.array(pin.frequency_hz)), states.start, states.stop - 1))
            for frame, pin in placed
            if pin.formant == formant + 1
        }
        # Where the ridges of two pins meet, the nearer pin decides.
        steps = [step for point in points.items() for step in _ridge(*point, tracks[formant], peakiness, states)]
        ridge = {frame: state for _, frame, state in sorted(steps, reverse=True)}
        for frame, state in (ridge | points).items():
            sd_states = PIN_SD_STATES if frame in points else RIDGE_SD_STATES
            result[formant][frame] = np.exp(-0.5 * ((_STATES[states] - state) / sd_states) ** 2)
            for other in {0, 1, 2} - {formant}:
                _make_room(result[other][frame], other, formant, state, peakiness[frame])
    return result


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

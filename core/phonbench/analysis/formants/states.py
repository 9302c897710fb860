"""The frequency states of the formant HMMs: one scale, of which each formant has a stretch."""

import numpy as np

from phonbench.records import Floats

HMM_STEP_S = 0.01
STATE_COUNT = 144
LOWEST_HZ, HIGHEST_HZ = 150.0, 4900.0
KNEE_HZ = 400.0  # the scale is near linear below this and logarithmic above
_STEP = float(np.log((HIGHEST_HZ + KNEE_HZ) / (LOWEST_HZ + KNEE_HZ))) / (STATE_COUNT - 1)

FORMANT_STATES = (slice(0, 80), slice(28, 132), slice(64, 144))  # to 1520 Hz, 460–3990 Hz, from 1120 Hz


def state_to_hz(states: Floats) -> Floats:
    return np.asarray((LOWEST_HZ + KNEE_HZ) * np.exp(_STEP * states) - KNEE_HZ)


def hz_to_state(frequencies_hz: Floats) -> Floats:
    return np.log((np.maximum(frequencies_hz, 0) + KNEE_HZ) / (LOWEST_HZ + KNEE_HZ)) / _STEP


STATES_HZ = state_to_hz(np.arange(STATE_COUNT, dtype=float))
STATE_EDGES_HZ = state_to_hz(np.arange(STATE_COUNT + 1) - 0.5)

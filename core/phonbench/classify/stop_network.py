"""A small network that hears only a stop's release, and gives the built-in classifier a second opinion on its place."""

import numpy as np

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.network import Network
from phonbench.audio import Recording
from phonbench.records import Floats

NETWORK = Network("stops", dilations=(1, 2, 5))
CENTRE_ROWS = 3  # after the release, so that it hears from 40 ms before to 90 ms after


def stop_scores(audio: Recording, release_s: float) -> Floats:
    """Log odds of PLACES: the mean of three hearings a row apart."""
    rows = 2 * NETWORK.context_frames + 3
    first_frame = (CENTRE_ROWS - rows // 2) * front_end.CELLS - front_end.EDGE_FRAMES
    first = round(release_s * front_end.RATE_HZ) + first_frame * front_end.STEP
    length = (rows * front_end.CELLS + 2 * front_end.EDGE_FRAMES - 1) * front_end.STEP
    frames = front_end.features(audio.read(first, length, front_end.RATE_HZ))
    return np.asarray(NETWORK(front_end.paired(frames)).mean(axis=0))

"""Where a track has a gap, which nothing may interpolate across."""

import numpy as np

from phonbench.records import Floats

LONGEST_FRAME_STEP_S = 0.026
GAP_STEPS = 1.6


def longest_step_s(times_s: Floats) -> float:
    """Frames further apart than this have a gap between them."""
    return min(GAP_STEPS * float(np.median(np.diff(times_s))), LONGEST_FRAME_STEP_S) if len(times_s) > 1 else 0.0

"""What every formant method takes and returns."""

from dataclasses import dataclass

import numpy as np

from phonbench.records import Flags, Floats

STEP_S = 0.005
GROSS_HZ = 200.0


@dataclass(frozen=True)
class Posteriors:
    """Each formant's probability in each frequency state: shape (frames, 3, states)."""

    times_s: Floats
    probabilities: Floats


@dataclass(frozen=True)
class FormantTrack:
    """F1–F3 every 5 ms, in arrays of shape (frames, 3). A method leaves out what it does not estimate."""

    times_s: Floats  # the centre of each frame's window
    values_hz: Floats
    low_hz: Floats | None = None  # the central 90% of the posterior
    high_hz: Floats | None = None
    gross_p: Floats | None = None  # the probability of being more than GROSS_HZ off
    bandwidths_hz: Floats | None = None
    voiced: Flags | None = None
    posteriors: Posteriors | None = None

    def at(self, times_s: Floats, values: Floats | None) -> Floats:
        """One of this track's arrays, interpolated; NaN if the method lacks it or a neighbouring frame does."""
        if values is None or not len(self.times_s):
            return np.full((len(times_s), 3), np.nan)
        return interpolated(times_s, self.times_s, values)


def interpolated(at_s: Floats, times_s: Floats, values: Floats) -> Floats:
    return np.stack([np.interp(at_s, times_s, column) for column in values.T], axis=1)


def frame_times_s(frames: range, step_s: float = STEP_S) -> Floats:
    return np.arange(frames.start, frames.stop) / round(1 / step_s)

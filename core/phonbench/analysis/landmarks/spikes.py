"""Nasal landmarks from the spikes of the odd-harmonic tracker (Wang 2003, §3.1 and chapter 6).

Two periods that straddle a release differ, so their odd harmonics spike. The thesis says no more than that; here a
spike counts where voicing runs through it and one side is a murmur, and that side tells a release from a closure.
"""

import numpy as np

from phonbench.analysis.landmarks.energy import MURMUR_TILT_DB
from phonbench.analysis.landmarks.levels import band_levels, mean_db
from phonbench.analysis.pulses.odd_harmonics import pulses_from, track_periods
from phonbench.audio import Recording
from phonbench.dsp.frames import running_max
from phonbench.records import Landmark, Span

SIDE_FRAMES = 5
SPIKE_FACTOR = 2.0  # over the calmer side
CHANGE_DB = 6.0


def find_landmarks(audio: Recording, span: Span) -> list[Landmark]:
    wider = span.widened(0.1)
    periods, levels = track_periods(audio, wider), band_levels(audio, wider)
    pulses_s, share = pulses_from(audio, periods, wider), periods.odd_share
    sides = [(mean_db(levels.low, *reach), mean_db(levels.high, *reach)) for reach in ((-35, -8), (8, 35))]
    landmarks: list[Landmark] = []
    for frame in np.flatnonzero(share == running_max(share, SIDE_FRAMES - 1)):
        around = [frame - SIDE_FRAMES, frame + SIDE_FRAMES]
        if not (len(pulses_s) and around[0] >= 0 and around[1] < len(share) and periods.voiced[around].all()):
            continue
        now = min(np.searchsorted(levels.times_s, periods.times_s[frame]), len(levels.times_s) - 1)
        (low_before, high_before), (low_after, high_after) = ((low[now], high[now]) for low, high in sides)
        height, rise_db = share[frame] / share[around].min(), high_after - high_before
        tilt_db = low_before - high_before if rise_db > 0 else low_after - high_after
        time_s = float(pulses_s[np.abs(pulses_s - periods.times_s[frame]).argmin()])
        if (
            height > SPIKE_FACTOR
            and abs(rise_db) > CHANGE_DB
            and tilt_db > MURMUR_TILT_DB
            and span.start_s <= time_s < span.end_s
        ):
            landmarks.append(
                Landmark(time_s, "nasal_release" if rise_db > 0 else "nasal_closure", float(1 - 1 / height))
            )
    return landmarks

"""The five pitch periods around a nasal landmark, from which all of Wang's features are taken (Wang 2003, §3.1)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, takewhile

import numpy as np

from phonbench.analysis.measures.located import NO_VOICING, TOO_SHORT, Located, Missing
from phonbench.analysis.pulses.periods import LONGEST_PERIOD_S
from phonbench.audio import Recording
from phonbench.records import Floats, Integers

RATE_HZ = 22050  # the thesis's, whose lengths are counted in samples
PERIODS, MIDDLE = 5, 2
SHORTEST_PERIOD_S = 0.001


@dataclass(frozen=True)
class FivePeriods:
    """The middle period starts at the landmark. The murmur comes first at a release, and last at a closure."""

    samples: Floats
    edges: Integers  # six sample numbers, from 0 to the length
    start_s: float
    closure: bool

    @classmethod
    def cut(cls, audio: Recording, pulses_s: Sequence[float], *, closure: bool) -> "FivePeriods":
        periods_s = np.diff(pulses_s)
        if periods_s.min() < SHORTEST_PERIOD_S or periods_s.max() > LONGEST_PERIOD_S:
            raise Missing("the pulses are not a period apart")
        edges = np.round(np.array(pulses_s) * RATE_HZ).astype(int)
        samples = audio.read(int(edges[0]), int(edges[-1] - edges[0]), RATE_HZ).astype(float)
        if not all(np.ptp(period) for period in np.split(samples, edges[1:-1] - edges[0])):
            raise Missing("silence")
        return cls(samples, edges - edges[0], edges[0] / RATE_HZ, closure)

    @property
    def nasal_window(self) -> slice:
        """Three periods: the two of murmur, and the middle one."""
        return self._stretch(MIDDLE, PERIODS) if self.closure else self._stretch(0, MIDDLE + 1)

    @property
    def vowel_window(self) -> slice:
        return self._stretch(0, MIDDLE + 1) if self.closure else self._stretch(MIDDLE, PERIODS)

    @property
    def murmur_period(self) -> slice:
        """The one that is furthest from the vowel."""
        return self.period(PERIODS - 1 if self.closure else 0)

    def period(self, number: int) -> slice:
        return self._stretch(number, number + 1)

    def _stretch(self, first: int, stop: int) -> slice:
        return slice(int(self.edges[first]), int(self.edges[stop]))

    @cached_property
    def extended(self) -> Floats:
        """With the last period repeated, so that a matrix can start at any sample (§4.1, step 2)."""
        last = self.samples[self.period(PERIODS - 1)]
        return np.concatenate([self.samples, np.resize(last, 2 * np.diff(self.edges).max())])


def pulses_around(pulses_s: Floats, landmark_s: float, each_side: int = MIDDLE) -> list[float]:
    """The boundaries of the period that starts at a landmark, and of those on either side."""
    distances_s = np.abs(pulses_s - landmark_s)
    if not len(pulses_s) or distances_s.min() > LONGEST_PERIOD_S / 2:
        raise Missing(NO_VOICING)
    middle = int(distances_s.argmin())
    boundaries_s = pulses_s[max(middle - each_side, 0) : middle + each_side + 2]
    if len(boundaries_s) < 2 * each_side + 2 or np.diff(boundaries_s).max() > LONGEST_PERIOD_S:
        raise Missing(TOO_SHORT)
    return list(map(float, boundaries_s))


def five_periods(token: Located, marks: Mapping[str, float] | None = None) -> FivePeriods:
    """Between a judge's pulses if six are marked, or else between the automatic ones around the token's landmark."""
    marked_s = list(takewhile(math.isfinite, ((marks or {}).get(f"pulse{n}_s", math.nan) for n in count(1))))
    if (spare := (len(marked_s) - PERIODS - 1) // 2) >= 0:
        pulses_s = marked_s[spare : spare + PERIODS + 1]
    else:
        pulses_s = pulses_around(token.around.detector.pulses_s, token.landmark_s)
    return FivePeriods.cut(token.around.audio, pulses_s, closure=token.kind == "nasal_closure")

"""One channel of sound, addressed by sample number at any rate."""

import math
from abc import ABC, abstractmethod

import numpy as np
import soxr

from phonbench.records import Floats, Span

RESAMPLER_MARGIN_S = 0.02


class Recording(ABC):
    """Safe to read from several threads. There is silence before its start and after its end."""

    rate_hz: int
    length: int

    @property
    def duration_s(self) -> float:
        return self.length / self.rate_hz

    @property
    def span(self) -> Span:
        return Span(0.0, self.duration_s)

    @abstractmethod
    def _stored(self, first: int, count: int) -> Floats:
        """Samples that all lie inside the recording."""

    def read(self, first: int, count: int, rate_hz: int | None = None) -> Floats:
        """Float32 samples, numbered from time 0 at `rate_hz`, or else at the recording's own rate."""
        if rate_hz is not None and rate_hz != self.rate_hz:
            return self._resampled(first, count, rate_hz)
        start, stop = max(first, 0), min(first + count, self.length)
        if 0 < count == stop - start:
            return self._stored(start, count)
        samples = np.zeros(count, np.float32)
        if start < stop:
            samples[start - first : stop - first] = self._stored(start, stop - start)
        return samples

    def excerpt(self, span: Span, rate_hz: int | None = None) -> Floats:
        first, stop = (round(time_s * (rate_hz or self.rate_hz)) for time_s in span)
        return self.read(first, stop - first, rate_hz)

    def _resampled(self, first: int, count: int, rate_hz: int) -> Floats:
        # Start where both rates have a sample, so that every stretch gives the same values.
        ticks_hz = math.gcd(rate_hz, self.rate_hz)
        first_tick = math.floor((first / rate_hz - RESAMPLER_MARGIN_S) * ticks_hz)
        source_first, skipped = first_tick * self.rate_hz // ticks_hz, first - first_tick * rate_hz // ticks_hz
        source_count = math.ceil(((skipped + count) / rate_hz + RESAMPLER_MARGIN_S) * self.rate_hz)
        resampled: Floats = soxr.resample(self.read(source_first, source_count), self.rate_hz, rate_hz)
        return resampled[skipped : skipped + count]

    def frames_in(self, span: Span, step_s: float) -> range:
        """Numbers k of the frames whose time, k × `step_s`, lies in both the span and the recording."""
        start_s, end_s = max(span.start_s, 0), min(span.end_s, self.duration_s)
        return range(math.ceil(start_s / step_s - 1e-6), math.ceil(end_s / step_s - 1e-6))


class ArrayRecording(Recording):
    """Samples that are already in memory."""

    def __init__(self, samples: Floats, rate_hz: int) -> None:
        self._samples, self.rate_hz, self.length = np.asarray(samples, np.float32), rate_hz, len(samples)

    def _stored(self, first: int, count: int) -> Floats:
        return self._samples[first : first + count].copy()

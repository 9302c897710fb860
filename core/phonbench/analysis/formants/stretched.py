"""Another method's track, with each posterior stretched about its median, so that its bands cover as they should."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from phonbench.analysis.formants.bands import summarise
from phonbench.analysis.formants.states import STATE_EDGES_HZ
from phonbench.analysis.formants.track import FormantTrack, Posteriors, interpolated
from phonbench.audio import Recording
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Pin, Span

if TYPE_CHECKING:
    from phonbench.analysis.methods import Method


def track(
    audio: Recording, span: Span, *, original: "Method", factors: tuple[float, ...], pins: Sequence[Pin] = ()
) -> FormantTrack:
    """The values stay as they are."""
    found: FormantTrack = original(audio, span, pins=pins)
    if found.posteriors is None or found.low_hz is None or found.high_hz is None:
        return found
    steps_s, probabilities = found.posteriors.times_s, found.posteriors.probabilities
    probabilities = _stretched(probabilities, summarise(probabilities)[1], np.array(factors, float), STATE_EDGES_HZ)
    low_hz, high_hz = (
        found.values_hz + factors * (edge_hz - found.values_hz) for edge_hz in (found.low_hz, found.high_hz)
    )
    gross_p = interpolated(found.times_s, steps_s, summarise(probabilities)[3])
    posteriors = Posteriors(steps_s, probabilities)
    return replace(found, low_hz=low_hz.clip(min=0), high_hz=high_hz, gross_p=gross_p, posteriors=posteriors)


@compiled
def _stretched(probabilities: Floats, medians_hz: Floats, factors: Floats, edges_hz: Floats) -> Floats:
    """What is pushed beyond the states stays in the first or the last."""
    result, cumulative = np.empty_like(probabilities), np.zeros(len(edges_hz))
    for frame in range(len(probabilities)):
        for formant in range(3):
            cumulative[1:], median_hz = np.cumsum(probabilities[frame, formant]), medians_hz[frame, formant]
            below = np.interp(median_hz + (edges_hz - median_hz) / factors[formant], edges_hz, cumulative)
            below[0], below[-1] = 0, cumulative[-1]
            result[frame, formant] = below[1:] - below[:-1]
    return result

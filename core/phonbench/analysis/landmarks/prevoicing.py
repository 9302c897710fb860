"""Voicing that begins during a stop's closure."""

import numpy as np

from phonbench.analysis.pulses.periods import voiced_runs
from phonbench.analysis.spectra import RATE_HZ, power_densities
from phonbench.audio import Recording
from phonbench.dsp.frames import framed, hann
from phonbench.records import Floats, Span

LONGEST_LEAD_S = 0.3
DIES_WITHIN_S = 0.03  # pressure builds up behind the closure, so a voice bar may stop just before the release
MUFFLED_BY_DB = 18.0
WINDOW, STEP, ORAL_FROM_BIN = 256, 64, 8  # 500 Hz


def prevoicing_onset_s(audio: Recording, pulses_s: Floats, release_s: float, voice_onset_s: float) -> float | None:
    """The first pulse of a voice bar that leads up to the release. Voicing left from the last sound does not count."""
    runs = voiced_runs(pulses_s[Span(release_s - 2 * LONGEST_LEAD_S, release_s).holds(pulses_s)])
    if not runs or release_s - runs[-1].end_s > DIES_WITHIN_S or release_s - runs[-1].start_s > LONGEST_LEAD_S:
        return None
    closure = _loudest_oral_power(audio, Span(min(runs[-1].start_s, release_s - 0.02) - 0.01, release_s - 0.002))
    vowel = _loudest_oral_power(audio, Span(voice_onset_s, voice_onset_s + 0.08))
    return runs[-1].start_s if closure < vowel * 10 ** (-MUFFLED_BY_DB / 10) else None


def _loudest_oral_power(audio: Recording, span: Span) -> float:
    power = power_densities(framed(audio.excerpt(span, RATE_HZ), WINDOW, STEP), hann(WINDOW), WINDOW)
    return float(np.max(power[:, ORAL_FROM_BIN:].sum(axis=1)))

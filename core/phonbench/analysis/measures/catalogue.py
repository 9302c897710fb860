"""Every measure that a protocol can name. To add one, write a function here and declare its columns."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from phonbench.analysis.burst import rules
from phonbench.analysis.burst.tubes import front_cavity_length_cm
from phonbench.analysis.landmarks.prevoicing import prevoicing_onset_s
from phonbench.analysis.measures.located import (
    ABOVE_RANGE,
    CLIPPED,
    NO_VOICING,
    NOT_APPLICABLE,
    TOO_SHORT,
    Located,
    Missing,
)
from phonbench.analysis.measures.protocol import Protocol
from phonbench.analysis.nasals.periods import pulses_around
from phonbench.analysis.pulses.periods import median_f0_hz
from phonbench.formats.phones import is_labial
from phonbench.records import FULL_SCALE, Span

F0_STRETCH_S = 0.05
Values = Sequence[float | Missing]
Take = Callable[[Located, Protocol], Values]


@dataclass(frozen=True)
class Measure:
    """`take` gives one value for each column, or raises Missing for them all."""

    columns: Callable[[Protocol], Sequence[str]]
    take: Take


MEASURES: dict[str, Measure] = {}


def measure(columns: Sequence[str] | Callable[[Protocol], Sequence[str]]) -> Callable[[Take], Take]:
    def register(take: Take) -> Take:
        MEASURES[take.__name__] = Measure(columns if callable(columns) else lambda _: columns, take)
        return take

    return register


@measure(["voice_onset_s", "prevoicing_onset_s", "vot_ms"])
def voicing(token: Located, _: Protocol) -> Values:
    if token.voice_onset is None:
        raise Missing(NO_VOICING if token.kind == "stop_release" else NOT_APPLICABLE)
    onset_s, around = token.voice_onset.time_s, token.around
    lead_s = prevoicing_onset_s(around.audio, around.detector.pulses_s, token.landmark_s, onset_s)
    vot_ms = 1000 * ((onset_s if lead_s is None else lead_s) - token.landmark_s)
    return onset_s, Missing("not prevoiced") if lead_s is None else lead_s, vot_ms


@measure(["f0_hz"])
def f0(token: Located, _: Protocol) -> Values:
    """The median over a vowel token, or over the 50 ms of the vowel next to the consonant."""
    if token.kind == "vowel":
        span = token.span
    elif token.kind == "nasal_closure":
        span = Span(token.landmark_s - F0_STRETCH_S, token.landmark_s)
    else:
        start_s = token.voice_onset.time_s if token.voice_onset else token.landmark_s
        span = Span(start_s, start_s + F0_STRETCH_S)
    return [median_f0_hz(token.around.detector.pulses_s, span) or Missing(NO_VOICING)]


def _formant_columns(protocol: Protocol) -> list[str]:
    places = [f"{ms}ms" for ms in protocol.formant_offsets_ms] + [f"{100 * f:g}pct" for f in protocol.formant_fractions]
    parts = ("hz", "low_hz", "high_hz", "gross_p")
    return [f"f{formant}_{place}_{part}" for place in places for formant in (1, 2, 3) for part in parts]


@measure(_formant_columns)
def formants(token: Located, protocol: Protocol) -> Values:
    offsets_s, fractions = np.array(protocol.formant_offsets_ms) / 1000, np.array(protocol.formant_fractions)
    if token.kind == "vowel":
        times_s = token.span.start_s + np.append(offsets_s, fractions * token.span.duration_s)
    else:
        direction = -1 if token.kind == "nasal_closure" else 1
        times_s = token.landmark_s + np.append(direction * offsets_s, fractions * np.nan)
    audio, track = token.around.audio, token.around.formants
    parts = [track.at(times_s, part) for part in (track.values_hz, track.low_hz, track.high_hz, track.gross_p)]
    latest_s = min(token.span.end_s if token.kind == "vowel" else math.inf, audio.duration_s) + 1e-9
    values: list[float | Missing] = []
    for time_s, frame in zip(times_s.tolist(), np.stack(parts, axis=2).tolist(), strict=True):
        for formant in frame:
            if math.isnan(time_s) or not 0 <= time_s <= latest_s:
                values += [Missing(NOT_APPLICABLE if math.isnan(time_s) else TOO_SHORT)] * len(parts)
            elif math.isnan(formant[0]) or formant[0] > audio.rate_hz / 2:
                values += [Missing("no LPC root" if math.isnan(formant[0]) else ABOVE_RANGE)] * len(parts)
            else:
                values += [Missing(NOT_APPLICABLE) if math.isnan(value) else value for value in formant]
    return values


def _usable_burst(token: Located, up_to_hz: float) -> rules.Burst:
    if token.kind != "stop_release":
        raise Missing(NOT_APPLICABLE)
    audio = token.around.audio
    if token.landmark_s + rules.F2_AFTER_S > audio.duration_s:
        raise Missing(TOO_SHORT)
    if up_to_hz > audio.rate_hz / 2:
        raise Missing(ABOVE_RANGE)
    if (np.abs(audio.excerpt(Span(token.landmark_s - 0.003, token.landmark_s + 0.009))) >= FULL_SCALE).sum() > 1:
        raise Missing(CLIPPED)
    return token.burst


@measure(["front_cavity_hz", "front_cavity_p", "front_cavity_cm"])
def front_cavity(token: Located, _: Protocol) -> Values:
    if is_labial(token.token.consonant):
        raise Missing(NOT_APPLICABLE)  # the lips have no cavity in front of them
    burst = _usable_burst(token, rules.CEILING_HZ)
    if (peak := burst.front_cavity_resonance()) is None:
        raise Missing("no peak")
    return peak.frequency_hz, burst.front_cavity_posterior()[peak], front_cavity_length_cm(peak.frequency_hz)


@measure(["low_amplitude_db", "high_amplitude_db"])
def amplitudes(token: Located, _: Protocol) -> Values:
    burst, high_is_there = (
        _usable_burst(token, rules.LOW_BAND_HZ[1]),
        rules.HIGH_BAND_HZ[1] <= token.around.audio.rate_hz / 2,
    )
    high_db = burst.amplitude_db(rules.HIGH_BAND_HZ) if high_is_there else Missing(ABOVE_RANGE)
    return burst.amplitude_db(rules.LOW_BAND_HZ), high_db


@measure(["peak_count"])
def peak_count(token: Located, _: Protocol) -> Values:
    return [len(_usable_burst(token, rules.CEILING_HZ).counted_peaks())]


@measure(lambda protocol: [f"pulse{number}_s" for number in range(1, 2 * protocol.periods_each_side + 3)])
def periods(token: Located, protocol: Protocol) -> Values:
    """The boundaries of the period that starts at a nasal landmark and of those on either side (Wang 2003, §4.1)."""
    if token.kind not in ("nasal_release", "nasal_closure"):
        raise Missing(NOT_APPLICABLE)
    return pulses_around(token.around.detector.pulses_s, token.landmark_s, protocol.periods_each_side)

"""A token with its landmark found, and the analyses around it that the measures draw on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phonbench.analysis.burst.rules import F2_AFTER_S, Burst, burst_spectrum
from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.landmarks.learned import Detector
from phonbench.analysis.landmarks.prevoicing import LONGEST_LEAD_S
from phonbench.analysis.methods import Method
from phonbench.analysis.pulses.periods import voiced_runs
from phonbench.audio import Recording
from phonbench.records import LONGEST_VOT_S, Landmark, Span, Token, TokenKind

ALIGNER_ERROR_S = 0.020
STRAY_S = 0.05  # no landmark is found further than this outside its search span
LONGEST_SEARCH_S = 60.0  # of a whole recording for its one token, and of one labelled interval
SHORTEST_RECORDING_S = 0.04

NOT_APPLICABLE = "not applicable"
NO_BURST = "no burst"
NO_LANDMARK = "no landmark"
NO_VOICING = "no voicing"
TOO_SHORT = "too short"
CLIPPED = "clipped"
ABOVE_RANGE = "band above the recording's range"


class Missing(Exception):
    """Raised, or given in place of one value, with the reason why something cannot be measured."""


def search_span(token: Token, audio: Recording) -> Span:
    """Where the token's landmark may be, or where its vowel is."""
    labelled = token.start_s is not None and token.end_s is not None
    if token.start_s is not None and token.end_s is not None and (token.kind == "vowel" or token.time_s is None):
        span = Span(token.start_s, token.end_s)
    elif token.time_s is None:
        span = audio.span
    else:
        span = Span(token.time_s, token.time_s).widened(ALIGNER_ERROR_S)
        if labelled and token.kind == "stop_release":  # an aligner's stop holds its closure too
            span = Span(min(span.start_s, token.start_s or 0.0), max(span.end_s, token.end_s or 0.0))
    if audio.duration_s < SHORTEST_RECORDING_S or span.duration_s <= 0:
        raise Missing(TOO_SHORT)
    if span.start_s >= audio.duration_s or span.end_s <= 0:
        raise Missing("outside the recording")
    if span.duration_s > LONGEST_SEARCH_S:
        raise Missing("too long to search; give time_s")
    return span


class Surroundings:
    """Analyses of a stretch that holds one or more tokens' search spans, each made only if a measure needs it."""

    def __init__(self, audio: Recording, span: Span, formant_method: Method) -> None:
        self.audio, self._span, self._formant_method = audio, span, formant_method
        self._formant_span = span.widened(F2_AFTER_S + 0.01)

    def focus_on(self, tokens: Sequence["Located"], reach_s: float) -> None:
        """Formants are needed only around where the tokens turned out to be, which in a long search is far less."""
        edges_s = [s for token in tokens for s in ([token.landmark.time_s] if token.landmark else token.span)]
        self._formant_span = Span(min(edges_s), max(edges_s)).widened(max(reach_s, F2_AFTER_S) + 0.01)

    @cached_property
    def detector(self) -> Detector:
        return Detector(
            self.audio, Span(self._span.start_s, self._span.end_s + LONGEST_VOT_S).widened(STRAY_S), LONGEST_LEAD_S
        )

    @cached_property
    def formants(self) -> FormantTrack:
        track: FormantTrack = self._formant_method(self.audio, self._formant_span)
        return track


@dataclass
class Located:
    token: Token
    kind: TokenKind
    span: Span
    landmark: Landmark | None  # a vowel has none
    around: Surroundings

    @property
    def landmark_s(self) -> float:
        if self.landmark is None:
            raise Missing(NOT_APPLICABLE)
        return self.landmark.time_s

    @cached_property
    def voice_onset(self) -> Landmark | None:
        if self.kind != "stop_release":
            return None
        detector, release_s = self.around.detector, self.landmark_s
        # The vowel of a later stop is not this one's.
        later_s = detector.sure_releases_s[detector.sure_releases_s > release_s + 0.05][:1]
        onset = detector.locate("voice_onset", Span(release_s, min([release_s + LONGEST_VOT_S, *later_s])))
        return onset and Landmark(max(onset.time_s, release_s), onset.kind, onset.confidence)

    @cached_property
    def burst(self) -> Burst:
        audio, track, onset = self.around.audio, self.around.formants, self.voice_onset
        spectrum = burst_spectrum(audio, self.landmark_s, onset.time_s if onset else None)
        return Burst(spectrum, float(track.at(np.array([self.landmark_s + F2_AFTER_S]), track.values_hz)[0, 1]))


def locate(
    token: Token, span: Span, around: Surroundings, kinds: Sequence[TokenKind], *, fixed: bool = False
) -> Located:
    """Find the token's landmark. If its kind is not given, it is whichever of `kinds` is surest.

    If it is `fixed`, it is at the token's own time.
    """
    kinds = [token.kind] if token.kind else kinds
    if "vowel" in kinds:
        if token.start_s is None or token.end_s is None:
            span = _longest_voicing(around, token.time_s)
        return Located(token, "vowel", span, None, around)
    if fixed and kinds[0] != "vowel" and token.time_s is not None:
        return Located(token, kinds[0], span, Landmark(token.time_s, kinds[0]), around)
    found = [(kind, mark) for kind in kinds if kind != "vowel" and (mark := around.detector.locate(kind, span))]
    if not found:
        raise Missing(NO_BURST if token.kind == "stop_release" else NO_LANDMARK)
    kind, landmark = max(found, key=lambda pair: pair[1].confidence)
    return Located(token, kind, span, landmark, around)


def _longest_voicing(around: Surroundings, time_s: float | None) -> Span:
    """A vowel with no interval is the longest run of pulses in its recording."""
    if time_s is not None:
        raise Missing("a vowel needs start_s and end_s")
    runs = voiced_runs(around.detector.pulses_s)
    if not runs:
        raise Missing(NO_VOICING)
    return max(runs, key=lambda run: run.duration_s)

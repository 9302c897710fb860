"""The HMM tracker with the consonant known (Hasegawa-Johnson 1996, §4.1 and §4.3).

For 60 ms after each labelled release the chains follow that consonant's model, and elsewhere the general one.
"""

from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np

from phonbench.analysis import methods
from phonbench.analysis.formants.convexity import RHO, ConvexityModel
from phonbench.analysis.formants.hmm import Chain, gauss_markov, track_with
from phonbench.analysis.formants.pins import PIN_REACH_S
from phonbench.analysis.formants.states import FORMANT_STATES, HMM_STEP_S, STATES_HZ
from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.formants.transcribed import REACH_MS, Estimator, Parameters
from phonbench.analysis.measures.located import STRAY_S, Missing, Surroundings, locate, search_span
from phonbench.analysis.measures.rows import stretches
from phonbench.audio import Recording
from phonbench.errors import InputError
from phonbench.formats.labels import read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.phones import place_of
from phonbench.records import Floats, Pin, Span, Token, TokenKind

RELEASES: tuple[TokenKind, ...] = ("stop_release", "nasal_release")
NOT_FITTED = (
    "the method phoneme must first be fitted to a study's formant marks, "
    "with Analyse > Fit the phoneme-dependent tracker or with `phonbench fit-tracker`"
)


@dataclass(frozen=True)
class Known:
    """A recording's labelled releases and the study's transcriptions. The digest stands for both, and is quick."""

    digest: str
    tokens: Sequence[Token] = field(compare=False, repr=False)
    labels: Path | None = field(compare=False, repr=False)
    estimator: Estimator = field(compare=False, repr=False)


def is_release(token: Token) -> bool:
    return token.kind in RELEASES and place_of(token.consonant) is not None


@lru_cache(maxsize=8)
def _releases(known: Known, rate_hz: int) -> list[Token]:
    """The study's own tokens, and any others that the labels beside the recording imply."""
    stored = sorted(filter(is_release, known.tokens), key=lambda token: token.time_s or 0.0)
    tiers, times_s = read_phone_tiers(known.labels, rate_hz) if known.labels else [], [t.time_s or 0.0 for t in stored]

    def is_new(token: Token) -> bool:
        after = bisect(times_s, token.time_s or 0.0)
        return is_release(token) and not any(map(token.covers, stored[max(after - 2, 0) : after + 2]))

    return stored + [token for tier in tiers for token in tokens_from_phones(tier, "", RELEASES) if is_new(token)]


@lru_cache(maxsize=6)  # while a pin is dragged, only the chains need to run again
def found_releases(audio: Recording, tokens: tuple[Token, ...]) -> tuple[tuple[float, Token], ...]:
    """Those that can be found, in time order, each with its time as `measure` finds it."""
    spans, found = {}, []
    for index, token in enumerate(tokens):
        with suppress(Missing):
            spans[index] = search_span(token, audio)
    for stretch, members in stretches(spans):
        around = Surroundings(audio, stretch, methods.FORMANTS[methods.DEFAULT])
        for index in members:
            with suppress(Missing):
                found.append((locate(tokens[index], spans[index], around, ()).landmark_s, tokens[index]))
    return tuple(sorted(found, key=lambda release: release[0]))


@lru_cache(maxsize=512)
def _parameters(known: Known, token: Token) -> Parameters:
    return known.estimator.parameters(token)


@dataclass(frozen=True)
class PhonemeModel(ConvexityModel):
    known: Known
    releases: tuple[tuple[float, Token], ...]  # in time order, so that a release cuts the last one's model short

    def _steps(self, frames: range) -> Iterator[tuple[int, Floats, Floats | None, Floats]]:
        """For each frame of a release: its place among `frames`, the means there and a frame earlier, and the SDs."""
        step_ms = round(1000 * HMM_STEP_S)
        for release_s, token in self.releases:
            (means, sds), before = _parameters(self.known, token), None
            first, offset_ms = divmod(-round(1000 * release_s), step_ms)
            for frame, time_ms in enumerate(range(offset_ms, REACH_MS + 1, step_ms), -first):
                if frame in frames:
                    yield frame - frames.start, means[..., time_ms], before, sds
                before = means[..., time_ms]

    def chain(self, formant: int, frames: range) -> Chain:
        general, entering = super().chain(formant, frames)
        matrices, states_hz = [general[0]], STATES_HZ[FORMANT_STATES[formant]]
        for place, means, before, sds in self._steps(frames):
            entering[place], mean_hz, sd_hz = len(matrices), means[formant, 0], sds[formant, 0]
            if before is None:  # the closure tells nothing of where the formant starts
                matrices.append(gauss_markov(states_hz, mean_hz, sd_hz, 0))
            else:
                matrices.append(gauss_markov(states_hz, mean_hz, sd_hz, RHO, (before[formant, 0], sd_hz)))
        return Chain(np.stack(matrices), entering)

    def outputs(self, frames: range) -> Floats:
        outputs = super().outputs(frames)
        for place, means, _, sds in self._steps(frames):
            outputs[..., place] = np.stack([means[:, 1:], sds[:, 1:]], axis=-1)
        return outputs


def track(audio: Recording, span: Span, *, known: Known | str = NOT_FITTED, pins: Sequence[Pin] = ()) -> FormantTrack:
    """In place of what is known there may be the reason why nothing is."""
    if isinstance(known, str):
        raise InputError(known)
    near = span.widened(ConvexityModel.memory_s + 2 * PIN_REACH_S + STRAY_S)
    tokens = tuple(t for t in _releases(known, audio.rate_hz) if t.time_s is None or near[0] <= t.time_s <= near[1])
    return track_with(PhonemeModel(known, found_releases(audio, tokens)), audio, span, pins)

"""What the automatic methods say at the places that a judge marked. They never see a judge's pins."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from phonbench.analysis.formants.states import STATE_EDGES_HZ
from phonbench.analysis.formants.track import FormantTrack
from phonbench.records import Span, Token
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS, MarkKind
from phonbench.study.results import Proposals, Results

_BURST_COLUMNS = ("front_cavity_hz", "low_amplitude_db", "high_amplitude_db", "peak_count")


class Reading(NamedTuple):
    """One side's value. NaN is no value."""

    value: float = math.nan
    time_s: float = math.nan
    release_s: float = math.nan  # that a voice onset belongs to
    low: float = math.nan
    high: float = math.nan
    cumulative_p: float = math.nan  # of the judge's value in the posterior
    doubt: float = math.nan


class Query(NamedTuple):
    """For a formant or a burst at a time, a token's own landmark or voice onset, or the events of one block."""

    kind: MarkKind
    time_s: float
    marked_hz: float | None = None
    token: Token | None = None


Analyse = Callable[[Sequence[Query]], list[list[Reading]]]


class Reader:
    """Remembers every reading of one recording, so that an edit costs only what it changed."""

    def __init__(self, analyse: Analyse) -> None:
        self._analyse, self.known = analyse, dict[Query, list[Reading]]()

    def learn(self, queries: Iterable[Query]) -> None:
        if new := [query for query in dict.fromkeys(queries) if query not in self.known]:
            self.known.update(zip(new, self._analyse(new), strict=True))


def analysed(proposals: Proposals, queries: Sequence[Query]) -> list[list[Reading]]:
    results = Results(8)
    located = _located(proposals, [q.token for q in queries if q.token and q.kind not in BURST_KINDS])
    bursts = _bursts(proposals, [(q.token, q.time_s) for q in queries if q.token and q.kind in BURST_KINDS])

    def readings(query: Query) -> list[Reading]:
        kind, time_s, marked_hz, token = query
        if token:
            found = bursts[token, time_s] if kind in BURST_KINDS else located[token]
            return [found[kind]] if kind in found else []
        for block in proposals.blocks(Span(time_s, time_s)):
            if kind in FORMANT_KINDS:
                return [_formant(results.get(proposals.formants(block)), FORMANT_KINDS.index(kind), time_s, marked_hz)]
            if kind == "pulse":
                return [Reading(at_s, at_s) for at_s in results.get(proposals.pulses(block)).tolist()]
            marks = results.get(proposals.landmarks(block))
            return [Reading(m.time_s, m.time_s, doubt=1 - m.confidence) for m in marks if m.kind == kind]
        return []

    answers = {query: readings(query) for query in sorted(queries, key=lambda query: query.time_s)}
    return [answers[query] for query in queries]


def _formant(track: FormantTrack, column: int, time_s: float, marked_hz: float | None) -> Reading:
    value, low, high, gross_p = (
        math.nan if part is None or not len(part) else float(np.interp(time_s, track.times_s, part[:, column]))
        for part in (track.values_hz, track.low_hz, track.high_hz, track.gross_p)
    )
    cumulative_p = math.nan
    if track.posteriors and marked_hz is not None:  # Hasegawa-Johnson 1996, eq. 4.8
        first = max(int(np.searchsorted(track.posteriors.times_s, time_s)) - 1, 0)
        steps = track.posteriors.probabilities[first : first + 2, column]
        below = [np.interp(marked_hz, STATE_EDGES_HZ, np.append(0, step.cumsum())) for step in steps]
        cumulative_p = min(float(np.interp(time_s, track.posteriors.times_s[first : first + 2], below)), 1)
    return Reading(value, time_s, math.nan, low, high, cumulative_p, gross_p)


def _measured(
    proposals: Proposals, tokens: Sequence[Token], measures: tuple[str, ...], landmarks_s: dict[str, float]
) -> list[dict[str, Any]]:
    if not tokens:
        return []
    from phonbench.analysis.measures.protocol import Protocol
    from phonbench.analysis.measures.rows import measure_tokens

    protocol = Protocol("", ("stop_release",), measures)
    return measure_tokens(proposals.audio, tokens, protocol, proposals.formant_method, landmarks_s)


def _located(proposals: Proposals, tokens: Sequence[Token]) -> dict[Token, dict[MarkKind, Reading]]:
    """As `measure` finds them. Where it finds prevoicing, that is the voice onset."""
    found: dict[Token, dict[MarkKind, Reading]] = {token: {} for token in tokens}
    for token, row in zip(found, _measured(proposals, list(found), ("voicing",), {}), strict=True):
        if (landmark_s := row.get("landmark_s")) is not None:
            onset_s = landmark_s + row.get("vot_ms", math.nan) / 1000
            found[token][row["landmark_kind"]] = Reading(landmark_s, landmark_s, doubt=1 - row["landmark_p"])
            found[token]["voice_onset"] = Reading(onset_s, onset_s, landmark_s, doubt=row["doubt"])
    return found


def _bursts(
    proposals: Proposals, releases: Sequence[tuple[Token, float]]
) -> dict[tuple[Token, float], dict[MarkKind, Reading]]:
    """The thesis's rules, applied at the judge's own release."""
    found: dict[tuple[Token, float], dict[MarkKind, Reading]] = {release: {} for release in releases}
    tokens = [replace(token, id=str(number), kind="stop_release") for number, (token, _) in enumerate(found)]
    landmarks_s = {str(number): release_s for number, (_, release_s) in enumerate(found)}
    rows = _measured(proposals, tokens, ("front_cavity", "amplitudes", "peak_count"), landmarks_s)
    for (release, readings), row in zip(found.items(), rows, strict=True):
        for kind, column in zip(BURST_KINDS, _BURST_COLUMNS, strict=True):
            sure_p = row.get("front_cavity_p", math.nan) if kind == "front_cavity" else math.nan
            readings[kind] = Reading(float(row.get(column, math.nan)), release[1], doubt=1 - sure_p)
    return found

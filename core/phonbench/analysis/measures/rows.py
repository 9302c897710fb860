"""One row of measurements for each token."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from phonbench.analysis.measures.catalogue import MEASURES
from phonbench.analysis.measures.located import NOT_APPLICABLE, Located, Missing, Surroundings, locate, search_span
from phonbench.analysis.measures.protocol import Protocol
from phonbench.analysis.methods import Method
from phonbench.audio import Recording
from phonbench.errors import InputError
from phonbench.records import Span, Token

SHARED_WITHIN_S, LONGEST_STRETCH_S = 1.5, 20.0
Row = dict[str, float | str]


def schema_of(protocol: Protocol) -> pl.Schema:
    """Values first, then the doubt, then for each measure the reason for any empty value."""
    if unknown := [name for name in protocol.measures if name not in MEASURES]:
        raise InputError(
            f"the protocol {protocol.title!r} names {unknown[0]!r}; the measures are {', '.join(MEASURES)}"
        )
    if empty := [name for name in protocol.measures if not MEASURES[name].columns(protocol)]:
        raise InputError(f"the protocol {protocol.title!r} names {empty[0]!r}, but no times to measure at")
    values = ["landmark_s", *(column for name in protocol.measures for column in MEASURES[name].columns(protocol))]
    numbers = {
        name: pl.Int64() if name.endswith("_count") else pl.Float64() for name in [*values, "landmark_p", "doubt"]
    }
    texts = ["landmark_kind", *(f"{name}_missing" for name in ("landmark", *protocol.measures))]
    return pl.Schema(numbers | dict.fromkeys(texts, pl.String()))


def unmeasured(protocol: Protocol, reason: str) -> Row:
    return {"doubt": 1.0} | {f"{name}_missing": reason for name in ("landmark", *protocol.measures)}


def measure_tokens(
    audio: Recording,
    tokens: Sequence[Token],
    protocol: Protocol,
    formant_method: Method,
    landmarks_s: Mapping[str, float] | None = None,
) -> list[Row]:
    """Rows in the tokens' order. Tokens that lie close together share their analyses.

    `landmarks_s` gives, by token id, landmarks that a person has fixed, which are then not sought.
    """
    rows, spans, fixed_s = [Row() for _ in tokens], {}, landmarks_s or {}
    tokens = [replace(t, time_s=fixed_s[t.id], start_s=None, end_s=None) if t.id in fixed_s else t for t in tokens]
    for index, token in enumerate(tokens):
        try:
            spans[index] = search_span(token, audio)
        except Missing as reason:
            rows[index] = unmeasured(protocol, str(reason))
    for stretch, members in stretches(spans):
        around, located = Surroundings(audio, stretch, formant_method), {}
        for index in members:
            try:
                located[index] = locate(
                    tokens[index], spans[index], around, protocol.kinds, fixed=tokens[index].id in fixed_s
                )
            except Missing as reason:
                rows[index] = unmeasured(protocol, str(reason))
        if located:
            around.focus_on(list(located.values()), max(protocol.formant_offsets_ms, default=0) / 1000)
        for index, found in located.items():
            rows[index] = _row(found, protocol)
    return rows


def stretches(spans: dict[int, Span]) -> Iterator[tuple[Span, list[int]]]:
    stretch, members = Span(0, 0), list[int]()
    for index, span in sorted(spans.items(), key=lambda item: item[1]):
        if members and (span.start_s > stretch.end_s + SHARED_WITHIN_S or stretch.duration_s > LONGEST_STRETCH_S):
            yield stretch, members
            members = []
        stretch = Span(stretch.start_s, max(stretch.end_s, span.end_s)) if members else span
        members.append(index)
    if members:
        yield stretch, members


def _row(token: Located, protocol: Protocol) -> Row:
    row: Row = {"landmark_missing": NOT_APPLICABLE}
    if token.landmark:
        row = {
            "landmark_s": token.landmark.time_s,
            "landmark_p": token.landmark.confidence,
            "landmark_kind": token.kind,
        }
    for name in protocol.measures:
        try:
            values = MEASURES[name].take(token, protocol)
        except Missing as reason:
            row[f"{name}_missing"] = str(reason)
            continue
        columns = zip(MEASURES[name].columns(protocol), values, strict=True)
        row |= {column: value for column, value in columns if not isinstance(value, Missing)}
        if reasons := sorted({str(value) for value in values if isinstance(value, Missing)}):
            row[f"{name}_missing"] = "; ".join(reasons)
    # The chance that the landmark, the voice onset or the most doubtful formant is wrong.
    right_p = 1 - max((float(p) for column, p in row.items() if column.endswith("gross_p")), default=0.0)
    for landmark in (token.landmark, token.voice_onset if "voice_onset_s" in row else None):
        right_p *= landmark.confidence if landmark else 1.0
    return row | {"doubt": 1 - right_p}

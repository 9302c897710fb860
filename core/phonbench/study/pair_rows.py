"""One recording's rows of the paired table."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, get_args

import numpy as np
import polars as pl

from phonbench.evaluate.measures import offset_ms_of
from phonbench.evaluate.paired import PAIRED
from phonbench.evaluate.settings import REVISED, SETTLED
from phonbench.records import Token
from phonbench.study.entries import NO_READING, Answer, Entry, covered, times_of
from phonbench.study.marks import FORMANT_KINDS, MarkKind, Origin, value_field
from phonbench.study.readings import Reading

PLACES = 6
Row = tuple[Any, ...]
_BLINDEST_FIRST = ("synthetic", "blind", "imported")
_offset_ms_of = cache(offset_ms_of)


@cache
def measure_of(kind: MarkKind) -> str:
    return kind if value_field(kind) == "rating" else f"{kind}_{value_field(kind).rsplit('_')[-1]}"


def less_blind(first: Origin | None, second: Origin | None) -> Origin | None:
    if first is None or second is None:
        return first or second
    return max(first, second, key=(*_BLINDEST_FIRST, *get_args(Origin)).index)


def table_of(rows: Sequence[Row]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * len(PAIRED)
    series = (pl.Series(name, values, kind) for (name, kind), values in zip(PAIRED.items(), columns, strict=True))
    return pl.DataFrame(list(series)).fill_nan(None).with_columns(pl.col(pl.Float64).round(PLACES))


def rows_of(
    recording: str,
    entries: Sequence[Entry],
    answer: Answer,
    tokens: Mapping[str, Token],
    audit: Collection[str],
    *,
    by_judge: bool,
    settled: Collection[tuple[str | None, str | None]] = (),
) -> list[Row]:
    """The answer may be `by_judge`. `settled` are the tokens and slots that an adjudicator decided."""
    # A mark that belongs to no token is still by the recording's speaker, if it has just one.
    speakers = {(token.speaker, token.sex) for token in tokens.values()}
    speaker, sex = speakers.pop() if len(speakers) == 1 else ("", "")
    loose = Token("", speaker=speaker, sex=sex)
    labels = {
        t.id: (t.speaker or None, t.sex or None, t.consonant or None, t.context or None)
        for t in (loose, *tokens.values())
    }
    # A judge who has no event of a kind here has not missed them, but has yet to mark them.
    answered = {entry.kind for entry in (*answer.partners, *answer.spare) if entry}
    rows: list[Row] = []
    for ours, theirs, like in _couples(entries, answer, by_judge):
        token, slot, kind = tokens.get(like.token or "", loose), like.slot if ours or by_judge else None, like.kind
        first, latest = (ours.first, ours.latest) if ours else (NO_READING, NO_READING)
        other, latest_other = (theirs.first, theirs.latest) if theirs else (NO_READING, NO_READING)
        time_s, offset_ms = first.time_s if ours else other.time_s, _offset_ms_of(slot) if slot else None
        if not slot and kind in FORMANT_KINDS and token.time_s is not None and token.kind != "vowel":
            offset_ms = 5.0 * round(abs(time_s - token.time_s) / 0.005)
        since = (ours and ours.since) or (theirs and theirs.since)
        since = SETTLED if settled and (like.token, slot) in settled else since
        unmeasurable = bool(ours and ours.origin and math.isnan(first.value)) or bool(
            theirs and theirs.origin and math.isnan(other.value)
        )
        place = (recording, like.token, time_s, offset_ms, *labels[token.id])
        origin = less_blind(like.origin, theirs and theirs.origin)
        flags = (like.token in audit if audit else None, unmeasurable)
        is_matched = like.is_event and (kind in answered or not by_judge)
        values = (first.value, other.value, *other[3:], origin, since, latest.value, latest_other.value)
        rows.append((measure_of(kind), slot, *place, *values, *flags, is_matched))
        if kind == "voice_onset" and not math.isnan(_vot_ms(first if ours else other)) and (ours or by_judge):
            # Moving the release alone revises the VOT.
            since = since or (REVISED if ours and latest.release_s != first.release_s else None)
            vots = (_vot_ms(first), _vot_ms(other), *other[3:], origin, since, _vot_ms(latest), _vot_ms(latest_other))
            rows.append(("vot_ms", None, *place, *vots, *flags, False))
    return rows


def _vot_ms(onset: Reading) -> float:
    return 1000 * (onset.value - onset.release_s)


def _couples(
    entries: Sequence[Entry], answer: Answer, by_judge: bool
) -> Iterator[tuple[Entry | None, Entry | None, Entry]]:
    """Both sides, and the entry whose token and origin the row takes: for a false alarm, the nearest mark's."""
    for ours, theirs in zip(entries, answer.partners, strict=True):
        yield ours, theirs, ours
    yield from ((None, spare, spare) for spare in answer.spare if by_judge and not spare.is_event)
    for kind, spans in covered(entries).items() if answer.spare else ():
        marks = sorted((entry for entry in entries if entry.kind == kind), key=lambda entry: entry.first.time_s)
        spares = [spare for spare in answer.spare if spare.kind == kind and spare.is_event]
        if spans and spares:
            spare_s, edges_s = times_of(spares), np.ravel(spans)
            nearest = np.interp(spare_s, times_of(marks), np.arange(len(marks))).round().astype(int)
            for index in np.flatnonzero(np.searchsorted(edges_s, spare_s) % 2).tolist():
                yield None, spares[index], marks[nearest[index]]._replace(slot=None)

"""A study's final table: the manual value where there is one, else the automatic one, and which it is."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from phonbench.analysis import methods
from phonbench.analysis.measures.catalogue import MEASURES
from phonbench.analysis.measures.located import NOT_APPLICABLE
from phonbench.analysis.measures.protocol import Protocol
from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Batch
from phonbench.api.token_batch import automatic_rows
from phonbench.evaluate.measures import family_of
from phonbench.evaluate.paired import MANUAL, UNMEASURABLE
from phonbench.formats.formant_columns import formant_column
from phonbench.formats.tables import has_unit, rounded
from phonbench.records import Token
from phonbench.study.pooling import POOLED, Pool, least_blind, marks_of
from phonbench.study.slots import (
    LANDMARK,
    VOICE_ONSET,
    Filled,
    anchor_of,
    by_token,
    column_values,
    is_given_up,
    is_stale,
)
from phonbench.study.study import Study
from phonbench.study.values import TOKEN_COLUMNS, check_judge, token_columns

AUTOMATIC, ACCEPTED, STALE = "automatic", "accepted", f"{MANUAL}, before the landmark moved"
_LONG = {
    "measure": pl.String(),
    "place": pl.String(),
    "value": pl.Float64(),
    "source": pl.String(),
    "origin": pl.String(),
}
_NOTES = {"flagged": pl.Int8(), "note": pl.String()}


class Value(NamedTuple):
    value: float | None
    source: str  # for an empty value, the reason
    origin: str | None = None


def final_table(
    study: Study | Path | str,
    judge: str = POOLED,
    *,
    long: bool = False,
    method: str = methods.DEFAULT,
    lpc: LpcSettings | None = None,
) -> Batch:
    """A row for each token or, if `long`, for each value. Automatic values are taken from the judge's landmark."""
    opened = study if isinstance(study, Study) else Study(study)
    check_judge(opened, judge)
    pool, measures = Pool(opened), _value_columns(opened.protocol)
    answers = cache(lambda recording: by_token(marks_of(opened, recording, judge, pool)))
    notes = cache(
        lambda recording: [opened.notes(recording, j) for j in (opened.judges() if judge == POOLED else [judge])]
    )
    tokens = cache(lambda recording: {token.id: token for token in opened.tokens(recording)})
    wide = {n: t for name in measures for n, t in ((name, pl.Float64()), (f"{name}_source", pl.String()))}
    schema = pl.Schema({**TOKEN_COLUMNS, **(_LONG if long else wide), **_NOTES})

    def anchor_s(recording: str, token: Token) -> float | None:
        return None if token.kind == "vowel" else anchor_of(token, answers(recording).get(token.id, {}))

    def rows(automatic: dict[str, Any]) -> Iterator[dict[str, Any]]:
        recording = automatic["recording"]
        token = tokens(recording)[automatic["id"]]
        said = [own[token.id] for own in notes(recording) if token.id in own]
        row = token_columns(automatic["file"], token)
        row |= {"flagged": int(any(n.flagged for n in said)), "note": "; ".join(n.text for n in said if n.text) or None}
        values = _values(token, answers(recording).get(token.id, {}), automatic, measures)
        if not long:
            yield row | {
                n: v for name, value in values.items() for n, v in ((name, value[0]), (f"{name}_source", value[1]))
            }
        for name, value in values.items() if long else ():
            if value.source != NOT_APPLICABLE:
                column = formant_column(name)
                yield row | value._asdict() | {"measure": family_of(name), "place": column and column.place}

    def arrange(parts: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        for part in parts:
            yield pl.DataFrame([row for found in rounded(part).iter_rows(named=True) for row in rows(found)], schema)

    batch = automatic_rows(opened, method, lpc, anchor_s)
    batch.arrange = arrange
    return batch


def _value_columns(protocol: Protocol) -> dict[str, str]:
    """Each column, and the measure that it is part of."""
    columns = {LANDMARK: "landmark"}
    for measure in protocol.measures:
        names = MEASURES[measure].columns(protocol)
        columns |= {
            n: measure for n in names if (has_unit(n) and not n.endswith(("_low_hz", "_high_hz"))) or n == "peak_count"
        }
    return columns | ({"diffuseness": "peak_count"} if "peak_count" in columns else {})


def _values(
    token: Token, filled: Filled, automatic: Mapping[str, Any], measures: Mapping[str, str]
) -> dict[str, Value]:
    manual, anchor_s, values = column_values(token, filled), anchor_of(token, filled), {}
    if VOICE_ONSET in filled:  # the judge's word on voicing is the whole of it
        if "vot_ms" not in manual and automatic[LANDMARK] is not None:
            manual = column_values(token, filled, automatic[LANDMARK])
        values = dict.fromkeys(
            ("prevoicing_onset_s",) * ("prevoicing_onset_s" not in manual), Value(None, "not prevoiced")
        )
    for name, measure in measures.items():
        mark = filled.get(VOICE_ONSET if measure == "voicing" else name)
        reason = automatic[f"{measure}_missing"] or ("not rated" if name == "diffuseness" else NOT_APPLICABLE)
        if is_given_up(token, filled) or math.isnan(manual.get(name, 0.0)):
            values[name] = Value(None, UNMEASURABLE, mark.origin if mark else None)
        elif name in manual:
            sources = [mark, filled[LANDMARK]] if mark and name == "vot_ms" and LANDMARK in filled else [mark]
            agreed = mark is None or (name == LANDMARK and token.agreed_s is not None)
            origin = "agreed" if agreed else least_blind(filter(None, sources))
            untouched = not agreed and all(each and each.origin == ACCEPTED for each in sources)
            source = STALE if mark and is_stale(mark, anchor_s) else ACCEPTED if untouched else MANUAL
            values[name] = Value(round(manual[name], 6), source, origin)
        elif name not in values:
            values[name] = Value(None, reason) if automatic.get(name) is None else Value(automatic[name], AUTOMATIC)
    return {name: values[name] for name in measures}

"""A judge's values as a table."""

from typing import Any

import polars as pl

from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study.pooling import POOLED, Pool, marks_of
from phonbench.study.slots import by_token, column_values
from phonbench.study.study import Study

TOKEN_COLUMNS = dict.fromkeys(("id", "file", "kind", "consonant", "context", "speaker", "sex"), pl.String())


def check_judge(study: Study, judge: str) -> None:
    if judge != POOLED and judge not in study.judges():
        raise InputError(
            f"{study.opened}: {judge!r} has no marks here; the judges are: {', '.join(study.judges()) or 'none'}"
        )


def token_columns(file: str, token: Token) -> dict[str, Any]:
    return {name: (file if name == "file" else getattr(token, name)) or None for name in TOKEN_COLUMNS}


def manual_table(study: Study, judge: str) -> pl.DataFrame:
    """A row for each token that the judge, or the pool, has values for. `file` is the recording's name in the study."""
    rows, pool = [], Pool(study)
    for recording in study.recordings:
        filled = by_token(marks_of(study, recording, judge, pool))
        for token in study.tokens(recording):
            if token.id in filled:
                rows.append(token_columns(recording, token) | column_values(token, filled[token.id]))
    names = dict.fromkeys(name for row in rows for name in row if name not in TOKEN_COLUMNS)
    return pl.DataFrame(rows, {**TOKEN_COLUMNS, **dict.fromkeys(names, pl.Float64())}).fill_nan(None)

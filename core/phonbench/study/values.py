"""What a table of a judge's values starts from: the judge, and each token's own columns."""

from typing import Any

import polars as pl

from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study.pooling import POOLED
from phonbench.study.study import Study

TOKEN_COLUMNS = dict.fromkeys(("id", "file", "kind", "consonant", "context", "speaker", "sex"), pl.String())


def check_judge(study: Study, judge: str) -> None:
    if judge != POOLED and judge not in study.judges():
        raise InputError(
            f"{study.opened}: {judge!r} has no marks here; the judges are: {', '.join(study.judges()) or 'none'}"
        )


def token_columns(file: str, token: Token) -> dict[str, Any]:
    return {name: (file if name == "file" else getattr(token, name)) or None for name in TOKEN_COLUMNS}

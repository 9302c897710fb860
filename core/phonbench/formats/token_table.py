"""A table of tokens."""

from pathlib import Path
from typing import cast

import polars as pl

from phonbench.errors import InputError
from phonbench.formats.phones import phone_class
from phonbench.formats.tables import read_table
from phonbench.records import TOKEN_KINDS, Token, TokenKind

_KIND_OF_CLASS: dict[str, TokenKind] = {"stop": "stop_release", "nasal": "nasal_release"}


def read_token_table(path: Path) -> tuple[pl.DataFrame, list[tuple[Path, Token]]]:
    """The table, with an id for every row, and each row's recording and token."""
    table = read_table(path)
    if "file" not in table.columns:
        raise InputError(f"{path}: a token table needs a column named file")
    if "id" not in table.columns:
        table = table.insert_column(0, pl.Series("id", [None] * len(table), pl.String))
    table = table.with_columns(pl.col("id").fill_null(pl.format("row{}", pl.int_range(1, pl.len() + 1))))
    if len(repeated := table.filter(pl.col("id").is_duplicated())):
        raise InputError(f"{path}: more than one row has the id {repeated['id'][0]!r}")
    tokens = []
    for row in table.iter_rows(named=True):
        if not row["file"]:
            raise InputError(f"{path}: token {row['id']!r} has no file")
        kind = "_".join((row.get("kind") or "").lower().replace("-", " ").split())
        if kind and kind not in TOKEN_KINDS:
            raise InputError(f"{path}: token {row['id']!r} is of kind {kind!r}; use one of {', '.join(TOKEN_KINDS)}")
        labels = {name: row.get(name) or "" for name in ("consonant", "context", "speaker", "sex")}
        kind_known = cast(TokenKind, kind) or _KIND_OF_CLASS.get(phone_class(labels["consonant"]))
        token = Token(row["id"], kind_known, row.get("time_s"), row.get("start_s"), row.get("end_s"), **labels)
        tokens.append((path.parent / row["file"].replace("\\", "/"), token))
    return table, tokens

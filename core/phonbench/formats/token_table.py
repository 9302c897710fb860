"""A table of tokens."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import polars as pl

from phonbench.errors import InputError
from phonbench.formats.phones import phone_class
from phonbench.formats.tables import has_unit, read_table
from phonbench.records import TOKEN_KINDS, Token, TokenKind

TIME_LIKE = {"time", "t", "time_ms", "time_sec", "times", "start", "end", "start_ms", "end_ms"}


def _kind_implied(consonant: str, wanted: Collection[TokenKind]) -> TokenKind | None:
    """The one kind among those wanted that this consonant can have."""
    fitting = [kind for kind in wanted if kind.startswith(phone_class(consonant))]
    return fitting[0] if len(fitting) == 1 and "vowel" not in wanted else None


def with_ids(table: pl.DataFrame, path: Path | str) -> pl.DataFrame:
    if "id" not in table.columns:
        table = table.insert_column(0, pl.Series("id", [None] * len(table), pl.String))
    table = table.with_columns(pl.col("id").fill_null(pl.format("row{}", pl.int_range(1, pl.len() + 1))))
    if len(repeated := table.filter(pl.col("id").is_duplicated())):
        raise InputError(f"{path}: more than one row has the id {repeated['id'][0]!r}")
    return table


def token_of(row: Mapping[str, Any], path: Path | str, wanted: Collection[TokenKind] = ()) -> Token:
    """A row with no kind gets the one among those wanted that its consonant implies."""
    kind = "_".join((row.get("kind") or "").lower().replace("-", " ").split())
    if kind and kind not in TOKEN_KINDS:
        raise InputError(f"{path}: token {row['id']!r} is of kind {kind!r}; use one of {', '.join(TOKEN_KINDS)}")
    labels: dict[str, Any] = {name: row.get(name) or "" for name in ("consonant", "context", "speaker", "sex")}
    kind_known = cast(TokenKind, kind) or _kind_implied(labels["consonant"], wanted)
    return Token(row["id"], kind_known, row.get("time_s"), row.get("start_s"), row.get("end_s"), **labels)


def read_feature_table(path: Path, features: Sequence[str]) -> pl.DataFrame:
    """A table of tokens that needs no recordings, with an id for every row and the named columns as numbers."""
    return with_ids(read_table(path, is_number=lambda name: has_unit(name) or name in features), path)


def read_token_table(path: Path, wanted: Collection[TokenKind]) -> tuple[pl.DataFrame, list[tuple[Path, Token]]]:
    """The table, with an id for every row, and each row's recording and token."""
    table = read_table(path)
    if "file" not in table.columns:
        raise InputError(f"{path}: a token table needs a column named file")
    if not {"time_s", "start_s"} & set(table.columns) and (unused := TIME_LIKE & set(table.columns)):
        raise InputError(f"{path}: name the column {min(unused)!r} time_s, start_s or end_s, and give it in seconds")
    table, tokens = with_ids(table, path), []
    for row in table.iter_rows(named=True):
        if not row["file"]:
            raise InputError(f"{path}: token {row['id']!r} has no file")
        tokens.append((path.parent / row["file"].replace("\\", "/"), token_of(row, path, wanted)))
    counts = Counter((file, token.kind) for file, token in tokens)
    for file, token in tokens:
        if token.time_s is None and token.start_s is None and counts[file, token.kind] > 1:
            raise InputError(f"{path}: token {token.id!r} has no time_s, but it is not the only one in {file.name}")
    return table, tokens

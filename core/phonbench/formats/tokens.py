"""Tokens from a table, or from a tier of phones."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import polars as pl

from phonbench.errors import InputError
from phonbench.formats.phones import is_open, phone_class
from phonbench.formats.tables import read_table
from phonbench.formats.textgrid import Tier
from phonbench.records import TOKEN_KINDS, Interval, Token, TokenKind, token_id

RELEASE_IN_STOP = 0.7  # a first guess, where closure and release share one label
TOUCHING_S = 0.001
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


def tokens_from_phones(tier: Tier, recording: str, kinds: Collection[TokenKind]) -> Iterator[Token]:
    """Stops released into a vowel, glide or liquid, nasals next to one, and vowels.

    A tier named "Ann - phones" is Ann's.
    """
    speaker, nothing = tier.name.rpartition(" - ")[0], Interval(-1, -1, "")
    phones = [nothing, *sorted(tier.intervals, key=lambda phone: phone.start_s), nothing]
    closures_labelled = any(phone_class(phone.label) == "closure" or phone.label == "h#" for phone in phones)
    for earlier, phone, later in zip(phones, phones[1:], phones[2:], strict=False):
        before = earlier.label.strip() if abs(phone.start_s - earlier.end_s) < TOUCHING_S else ""
        after = later.label.strip() if abs(later.start_s - phone.end_s) < TOUCHING_S else ""
        label, kind = phone.label.strip(), phone_class(phone.label)
        whole = Token("", None, None, phone.start_s, phone.end_s, label, after, speaker)
        found = []
        if kind == "stop" and is_open(after):
            if closures_labelled:  # as in TIMIT, where a stop's own label starts at its release
                found.append(replace(whole, kind="stop_release", time_s=phone.start_s, start_s=None, end_s=None))
            else:
                guess_s = phone.start_s + RELEASE_IN_STOP * (phone.end_s - phone.start_s)
                found.append(replace(whole, kind="stop_release", time_s=guess_s))
        if kind == "nasal" and is_open(before):
            found.append(replace(whole, kind="nasal_closure", time_s=phone.start_s, context=before))
        if kind == "nasal" and is_open(after):
            found.append(replace(whole, kind="nasal_release", time_s=phone.end_s))
        if kind == "vowel":
            middle_s = (phone.start_s + phone.end_s) / 2
            found.append(replace(whole, kind="vowel", time_s=middle_s, consonant=before, context=label))
        for token in found:
            if token.kind in kinds:
                time_s = round(token.time_s or 0.0, 6)
                name = f"{recording}:{speaker}" if speaker else recording
                yield replace(token, id=token_id(name, time_s, token.kind), time_s=time_s)

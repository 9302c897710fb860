"""Tiers as a table of tier, start_s, end_s and label. A point has no end."""

import unicodedata
import warnings
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from phonbench.errors import InputError, InputWarning
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval

_COLUMNS = {"tier": pl.String, "start_s": pl.Float64, "end_s": pl.Float64, "label": pl.String}


def table_of(tiers: Iterable[Tier]) -> pl.DataFrame:
    """One row for each labelled interval and each point."""
    rows = [
        (tier.name or None, item.start_s, None if tier.holds_points else item.end_s, item.label or None)
        for tier in tiers
        for item in tier.intervals
        if tier.holds_points or item.label
    ]
    return pl.DataFrame(rows, _COLUMNS, orient="row")


def tiers_in(table: pl.DataFrame, path: Path) -> list[Tier]:
    """A tier's points and its intervals become two tiers."""
    if "start_s" not in table.columns:
        table = table.rename({"time_s": "start_s"}, strict=False)
    if "start_s" not in table.columns or "label" not in table.columns:
        raise InputError(f"{path}: a table of labels needs the columns start_s and label, with times in seconds")
    if "end_s" not in table.columns and (unread := {"end", "end_ms", "duration_s", "duration_ms"} & {*table.columns}):
        raise InputError(f"{path}: give the intervals' ends in seconds, in a column named end_s and not {min(unread)}")
    tiers: dict[tuple[str, bool], Tier] = {}
    for row in table.iter_rows(named=True):
        name, start_s, end_s = row.get("tier", "labels") or "", row["start_s"], row.get("end_s")
        if start_s is None or (end_s is not None and end_s < start_s):
            cause = "has no start_s" if start_s is None else f"ends at {end_s} s, before it starts"
            raise InputError(f"{path}: the label {row['label'] or ''!r} of tier {name!r} {cause}")
        if name.lower() in ("total", "sum") and end_s is not None and not row["label"]:
            raise InputError(f"{path}: the row {name!r} looks like a spreadsheet's total; remove it, or label it")
        tier = tiers.setdefault((name, end_s is None), Tier(name, end_s is None))
        tier.intervals.append(Interval(start_s, start_s if end_s is None else end_s, row["label"] or ""))
    _warn_of_slips([name for name, _ in tiers], path)
    return list(tiers.values())


def _warn_of_slips(names: list[str], path: Path) -> None:
    first: dict[str, str] = {}
    for name in names:
        if first.setdefault(plain := unicodedata.normalize("NFKC", name).casefold().strip(" ."), name) != name:
            message = f"{path}: {first[plain]!r} and {name!r} are spelt differently, so they are two tiers"
            warnings.warn(message, InputWarning, stacklevel=2)

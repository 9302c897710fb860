"""Errors by consonant, context, speaker and time after the release (Hasegawa-Johnson 1996, §3.4.4)."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from phonbench.evaluate.gaussian import bias
from phonbench.evaluate.intervals import Estimate, Sampling
from phonbench.evaluate.outliers import error_context
from phonbench.evaluate.paired import as_text
from phonbench.records import Flags, Floats

MOST_GROUPS = 5000
THESIS_CLASSES = "table_3_4"
GROUPINGS = {
    "consonant": "consonant",
    "context": "context",
    "offset_ms": "time after the release (ms)",
    THESIS_CLASSES: "class of table 3.4",
    "speaker": "speaker",
    "sex": "sex",
}


@dataclass(frozen=True)
class Group:
    name: str
    n: int
    mean: Estimate
    sd: float | None
    mae: float
    outlier_rate: Estimate

    @classmethod
    def each(cls, names: pl.Series, errors: Floats, outliers: Flags, sampling: Sampling) -> list["Group"]:
        groups, members = [], names.to_frame("name").with_row_index().drop_nulls().group_by("name").agg("index")
        for name, indices in members.sort(pl.col("name").cast(pl.Float64, strict=False), "name").iter_rows():
            rows = np.array(indices)
            own, within = errors[rows], sampling.of(rows)
            sd = float(own.std(ddof=1)) if len(own) > 1 else None
            groups.append(
                cls(name, len(own), bias(own, within), sd, float(np.abs(own).mean()), within.share(outliers[rows]))
            )
        return groups


def with_groupings(measure: str, pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.with_columns(error_context(measure).alias(THESIS_CLASSES), as_text("offset_ms"))


def groups_of(
    measure: str, pairs: pl.DataFrame, errors: Floats, outliers: Flags, sampling: Sampling
) -> dict[str, list[Group]]:
    """Only the groupings that make at least two groups, and not a multitude."""
    table = with_groupings(measure, pairs)
    varied = [name for name in GROUPINGS if 1 < table[name].drop_nulls().n_unique() <= MOST_GROUPS]
    return {name: Group.each(table[name], errors, outliers, sampling) for name in varied}

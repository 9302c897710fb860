"""The table that every comparison rests on: a row for each value, with both sides, and why it is left out."""

import polars as pl

from phonbench.evaluate.settings import REVISED, SETTLED, WITHDRAWN, CompareSettings

LABELS = ("speaker", "sex", "consonant", "context")
PAIRED = pl.Schema(
    {
        **dict.fromkeys(("measure", "slot", "file", "id"), pl.String()),
        **dict.fromkeys(("time_s", "offset_ms"), pl.Float64()),
        **dict.fromkeys(LABELS, pl.String()),
        # Of a judge's value, the first blind mark if there was one. The band, and the rest, are the other side's.
        **dict.fromkeys(("reference", "other", "band_low", "band_high", "cumulative_p", "doubt"), pl.Float64()),
        "origin": pl.String(),
        "since": pl.String(),  # what became of a first mark: REVISED, WITHDRAWN or SETTLED
        **dict.fromkeys(("latest_reference", "latest_other"), pl.Float64()),
        "audited": pl.Boolean(),  # null if no audit sample was drawn
        "unmeasurable": pl.Boolean(),
        "matched": pl.Boolean(),  # an event, paired by nearness in time
    }
)
INDEPENDENT_ORIGINS = ("blind", "synthetic")
# A value owes nothing to the program, or is another tool's, or agrees with the program partly by construction.
INDEPENDENT, IMPORTED, ASSISTED = range(3)
FILTERED, UNMEASURABLE, UNAUDITED = "filtered out", "cannot be measured", "outside the audit sample"
MANUAL, FILLED_IN = "manual", "filled in by the program"  # all that a study's final table tells of a value's origin
RUN_GAP_S, LONGEST_RUN_S = 0.15, 1.0


def paired(table: pl.DataFrame) -> pl.DataFrame:
    """With all the columns, and null for no value."""
    columns = (
        (pl.col(name) if name in table.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in PAIRED.items()
    )
    return table.with_columns(columns).select(PAIRED.names()).fill_nan(None)


def swapped(table: pl.DataFrame) -> pl.DataFrame:
    """The sides changed round. A band says nothing about the side that it does not belong to."""
    names = {"reference": "other", "latest_reference": "latest_other"}
    table = table.rename(names | {new: old for old, new in names.items()})
    return paired(table.drop("band_low", "band_high", "cumulative_p"))


def trust_of(origin: pl.Expr) -> pl.Expr:
    independent = origin.is_null() | origin.is_in(INDEPENDENT_ORIGINS)
    return pl.when(independent).then(INDEPENDENT).when(origin == "imported").then(IMPORTED).otherwise(ASSISTED)


def as_text(column: str) -> pl.Expr:
    """A label as a filter or a group names it."""
    return pl.col(column).cast(pl.String).str.strip_suffix(".0") if column == "offset_ms" else pl.col(column)


def selected(table: pl.DataFrame, settings: CompareSettings) -> pl.DataFrame:
    """Adds `left_out`. Each measure rests on its best marks: blind before others, then audited before the rest."""
    reason = pl.when(pl.col("unmeasurable")).then(pl.lit(UNMEASURABLE))
    if settings.marks == "latest":
        changed = pl.col("since").is_in([REVISED, SETTLED])
        table = table.with_columns(
            *(pl.when(changed).then(f"latest_{side}").otherwise(side).alias(side) for side in ("reference", "other")),
            cumulative_p=pl.when(changed).then(None).otherwise("cumulative_p"),
            origin=pl.when(changed).then(pl.lit(REVISED)).otherwise("origin"),
        )
        one_side = pl.col("reference").is_null() | pl.col("other").is_null()
        reason = pl.when(one_side & (changed | pl.col("unmeasurable"))).then(pl.lit(UNMEASURABLE))
        left_out = reason.when(pl.col("since") == WITHDRAWN).then(pl.lit(WITHDRAWN))
    else:
        rank = 2 * trust_of(pl.col("origin")) + (~pl.col("audited")).fill_null(False)
        is_answered = pl.col("reference").is_not_null() | pl.col("origin").is_not_null()
        usable = is_answered & ~pl.col("unmeasurable").fill_null(False)
        if "origin" in settings.where:  # whoever asks for an origin is shown it
            usable &= pl.col("origin").is_in(list(settings.where["origin"]))
        best = rank.filter(usable).min().over("measure")
        left_out = reason.when(rank // 2 > best // 2).then("origin").when(rank > best).then(pl.lit(UNAUDITED))
    first = pl.when(~wanted(settings)).then(pl.lit(FILTERED)).when(pl.col("origin") == FILLED_IN).then("origin")
    return table.with_columns(left_out=first.otherwise(left_out))


def wanted(settings: CompareSettings) -> pl.Expr:
    """Whether a row passes the filters. One on time leaves alone the measures that are not taken at several times."""
    tests = (
        as_text(column).is_in(list(values)).fill_null(column == "offset_ms")
        for column, values in settings.where.items()
    )
    return pl.all_horizontal(pl.lit(True), *tests)


def numbered(table: pl.DataFrame) -> pl.DataFrame:
    """Adds `token_number` and `speaker_number`. With no id, values that follow closely count as a token, up to 1 s."""
    time_s = pl.col("time_s")
    starts = (time_s.diff() > RUN_GAP_S) | pl.col("file").ne_missing(pl.col("file").shift())
    table = table.sort("file", "time_s", "id", "slot").with_columns(run=starts.fill_null(True).cum_sum())
    seconds = ((time_s - time_s.min().over("run")) // LONGEST_RUN_S).fill_null(0).cast(pl.Int64)
    token = pl.coalesce("id", pl.format("{} {}", "run", seconds))
    numbers = {"token_number": token.rank("dense"), "speaker_number": pl.col("speaker").rank("dense")}
    return table.with_columns(**{name: rank.cast(pl.Int64).fill_null(-1) for name, rank in numbers.items()}).drop("run")

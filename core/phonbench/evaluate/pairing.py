"""Pairing the rows of two tables of measurements."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from phonbench.errors import InputError
from phonbench.evaluate.matching import match_events, tolerance_of, track_positions, values_at
from phonbench.evaluate.measures import family_of, offset_ms_of
from phonbench.evaluate.paired import FILLED_IN, LABELS, MANUAL, UNMEASURABLE, paired
from phonbench.formats.tables import has_unit
from phonbench.records import Integers

NOT_MEASURES = ("time_s", "start_s", "end_s", "offset_s", "offset_ms")
RATINGS = ("diffuseness", "peak_count")
PLACES = ("file", "id", "time_s", "offset_ms", *LABELS)


class Side(NamedTuple):
    name: str
    table: pl.DataFrame


def is_measured(column: str) -> bool:
    return has_unit(column) or column in RATINGS


def measures_in(table: pl.DataFrame) -> list[str]:
    names = [name for name in table.columns if is_measured(name) and name not in NOT_MEASURES]
    return [name for name in names if not name.endswith(("_low_hz", "_high_hz"))]


def pair_tables(reference: Side, other: Side, tolerance_s: float | None = None) -> pl.DataFrame:
    """The paired table: of tokens by id, of a track at the reference's times, or of events one to one."""
    reference, other = _alike(_in_ms(reference), _in_ms(other))
    both, names = f"{reference.name} and {other.name}", {*reference.table.columns, *other.table.columns}
    shared = [name for name in reference.table.columns if name in other.table.columns]
    ours, theirs = measures_in(reference.table), measures_in(other.table)
    common = [name for name in ours if name in theirs]
    measures = [name for name in common if not _is_all_automatic(reference.table, name)]
    if common and not measures:
        raise InputError(f"{reference.name}: its values are all the program's own, so they cannot be a reference")
    if measures and "id" in shared:
        return _token_pairs(reference, other, measures, [name for name in ("id", "offset_ms") if name in shared])
    if measures and "time_s" in shared:
        kinds_known = "kind" in shared and not any(side.table["kind"].has_nulls() for side in (reference, other))
        return _track_pairs(reference, other, measures, ["file"] * ("file" in shared) + ["kind"] * kinds_known)
    if measures:
        raise InputError(f"{both} must both have a column id, or both have time_s")
    landmarks, pulses = "kind" in shared and "id" not in shared, not (ours or theirs or names & {"kind", "measure"})
    if "time_s" in shared and (landmarks or pulses):
        return _event_pairs(reference, other, [name for name in ("file", "kind") if name in shared], tolerance_s)
    raise InputError(f"{both} have no measure in common. To compare a judge's marks, name the judge and the study.")


def _is_all_automatic(table: pl.DataFrame, measure: str) -> bool:
    """A column of a study's final table in which no judge has placed a value."""
    return f"{measure}_source" in table.columns and not table.select(_origin_of(measure) == MANUAL).to_series().any()


def _origin_of(measure: str) -> pl.Expr:
    source = pl.col(f"{measure}_source").cast(pl.String).str.to_lowercase()
    is_judged = pl.col(measure).is_not_null() | (source == UNMEASURABLE)
    return pl.when(source.is_in(["automatic", "accepted"])).then(pl.lit(FILLED_IN)).when(is_judged).then(pl.lit(MANUAL))


def _in_ms(side: Side) -> Side:
    if "offset_s" not in side.table.columns:
        return side
    return side._replace(table=side.table.with_columns(offset_ms=(1000 * pl.col("offset_s")).round(3)))


def _alike(*sides: Side) -> Iterator[Side]:
    """Long form is widened to meet wide form, and a peak count stands for diffuseness, as in the thesis."""
    rated = ["diffuseness" in side.table.columns and side.table["diffuseness"].count() for side in sides]
    for side, facing, has_rating in zip(sides, sides[::-1], rated, strict=True):
        if any(rated) and not has_rating and "peak_count" in side.table.columns:
            side = side._replace(table=side.table.with_columns(diffuseness="peak_count"))
        if "offset_ms" not in facing.table.columns and any(map(offset_ms_of, facing.table.columns)):
            side = widened(side)
        yield side


def widened(side: Side) -> Side:
    """One row for each token, if it has one for each time after its landmark."""
    table = _in_ms(side).table
    if not {"id", "offset_ms"} <= set(table.columns):
        return side
    keyed(Side(side.name, table), ["id", "offset_ms"])
    timed = [name for name in table.columns if re.match(r"f[1-9]_", name)]
    slots = [
        pl.col(name).filter(pl.col("offset_ms") == offset).first().alias(f"{name[:2]}_{offset:g}ms{name[2:]}")
        for offset in table["offset_ms"].drop_nulls().unique().sort()
        for name in timed
    ]
    rest = pl.exclude("id", "offset_s", "offset_ms", *timed).drop_nulls().first()
    return Side(side.name, table.group_by("id", maintain_order=True).agg(rest, *slots))


def values_of(table: pl.DataFrame, measure: str) -> pl.DataFrame:
    """The other side's columns of the paired table, as far as this table has them."""
    stem, sure = measure.rsplit("_", 1)[0], "confidence" if measure == "time_s" else None
    columns = {"other": pl.col(measure)}
    if {f"{stem}_low_hz", f"{stem}_high_hz"} <= set(table.columns):
        columns |= {"band_low": pl.col(f"{stem}_low_hz"), "band_high": pl.col(f"{stem}_high_hz")}
    for name in (name for name in ("doubt", sure or f"{stem}_p", f"{stem}_gross_p") if name in table.columns):
        p = pl.col(name).cast(pl.String).str.replace(",", ".").cast(pl.Float64, strict=False)
        columns["doubt"] = p if name.endswith(("doubt", "gross_p")) else 1 - p
    return table.select(**columns)


def _places(table: pl.DataFrame) -> pl.DataFrame:
    return table.select(name for name in PLACES if name in table.columns)


def _token_pairs(reference: Side, other: Side, measures: list[str], keys: list[str]) -> pl.DataFrame:
    ours, theirs = (keyed(side, keys).with_row_index("Row") for side in (reference, other))
    rows = ours.select(*keys, "Row").join(
        theirs.select(*keys, "Row"), keys, "full", nulls_equal=True, maintain_order="left_right"
    )
    ours, theirs = ours.select(pl.all().gather(rows["Row"])), theirs.select(pl.all().gather(rows["Row_right"]))
    known = {name: [side[name] for side in (ours, theirs) if name in side.columns] for name in PLACES}
    places = pl.select(pl.coalesce(columns).alias(name) for name, columns in known.items() if columns)
    sizes, parts = Counter(map(family_of, measures)), []
    for slot in measures:
        pooled = sizes[family_of(slot)] > 1 and family_of(slot) not in measures
        part = places.hstack(values_of(theirs, slot)).with_columns(
            measure=pl.lit(family_of(slot) if pooled else slot), slot=pl.lit(slot), reference=ours[slot]
        )
        if f"{slot}_source" in ours.columns:  # a study's final table, whose gaps the program itself has filled
            part = part.with_columns(ours.select(origin=_origin_of(slot)))
        offset_ms = offset_ms_of(slot)
        parts.append(paired(part if offset_ms is None else part.with_columns(offset_ms=offset_ms)))
    return pl.concat(parts)


def _track_pairs(reference: Side, other: Side, measures: list[str], keys: list[str]) -> pl.DataFrame:
    for side in (reference, other):
        check_frames(side, keys)
    ours, theirs = _in_time_order(reference, other, keys)
    at_s, times_s, positions = ours["time_s"].to_numpy(), theirs["time_s"].to_numpy(), np.full(len(ours), np.nan)
    for _, rows, frames in _groups(ours, theirs, keys):
        if len(frames):
            positions[rows] = frames[0] + track_positions(times_s[frames], at_s[rows])
    parts = []
    for measure in measures:
        sampled = (pl.Series(each.name, values_at(positions, each.to_numpy())) for each in values_of(theirs, measure))
        parts.append(paired(_places(ours).with_columns(*sampled, measure=pl.lit(measure), reference=ours[measure])))
    return pl.concat(parts)


def _event_pairs(reference: Side, other: Side, keys: list[str], tolerance_s: float | None) -> pl.DataFrame:
    ours, theirs = _in_time_order(reference, other, keys)
    if "kind" in keys:  # a kind that the reference never names was not looked for, so it makes no false alarms
        theirs = theirs.filter(pl.col("kind").is_in(ours["kind"].unique().implode()))
    reference_s, other_s, partners = ours["time_s"].to_numpy(), theirs["time_s"].to_numpy(), np.full(len(ours), np.nan)
    for key, rows, found in _groups(ours, theirs, keys):
        within_s = tolerance_s or tolerance_of(str(key[-1]) if "kind" in keys else "pulse")
        partners[rows] = np.append(found, np.nan)[match_events(reference_s[rows], other_s[found], within_s)]
    taken = pl.Series(partners, nan_to_null=True).cast(pl.Int64)
    measure = pl.col("kind") + "_s" if "kind" in keys else pl.lit("pulse_s")
    marked = ours.select(*_places(ours), measure=measure, reference="time_s")
    marked = marked.hstack(values_of(theirs, "time_s").select(pl.all().gather(taken)))
    spare = theirs.filter(~pl.int_range(pl.len()).is_in(taken.drop_nulls().implode()))
    spare = spare.with_columns(measure=measure).select(*_places(spare).columns, "measure", *values_of(spare, "time_s"))
    table = pl.concat([paired(marked), paired(spare)]).with_columns(matched=True)
    # A false alarm is by the speaker of its recording, so that a filter keeps or drops it with the rest.
    speaker = pl.col("speaker", "sex")
    return table.with_columns(speaker.fill_null(speaker.drop_nulls().first().over("file")))


def _in_time_order(reference: Side, other: Side, keys: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Recordings that the reference lacks are left out."""
    for side in (reference, other):
        if lacking := [name for name in ("time_s", *keys) if side.table[name].has_nulls()]:
            raise InputError(f"{side.name}: a row has no {lacking[0]}")
    ours, theirs = reference.table.sort(*keys, "time_s"), other.table.sort(*keys, "time_s")
    if "file" in keys and not len(theirs := theirs.join(ours.select("file"), "file", "semi", maintain_order="left")):
        raise InputError(f"{reference.name} and {other.name} have no recording in common")
    return ours, theirs


def _groups(
    ours: pl.DataFrame, theirs: pl.DataFrame, keys: list[str]
) -> Iterator[tuple[tuple[object, ...], Integers, Integers]]:
    """For each of the reference's keys, the numbers of both sides' rows."""

    def rows_of(table: pl.DataFrame) -> dict[tuple[object, ...], Integers]:
        ends = table.with_row_index("Row").group_by(keys or pl.lit(0)).agg(pl.col("Row").min(), pl.len().alias("Count"))
        return {tuple(key): first + np.arange(count) for *key, first, count in ends.iter_rows() if count}

    second = rows_of(theirs)
    for key, rows in rows_of(ours).items():
        yield key, rows, second.get(key, np.empty(0, int))


def check_frames(side: Side, keys: list[str]) -> None:
    if len(repeated := side.table.filter(side.table.select(*keys, "time_s").is_duplicated()).drop_nulls("time_s")):
        raise InputError(f"{side.name}: a recording has more than one row at {repeated['time_s'][0]} s")


def keyed(side: Side, keys: list[str]) -> pl.DataFrame:
    if side.table["id"].has_nulls():
        raise InputError(f"{side.name}: a row has no id")
    if len(repeated := side.table.filter(side.table.select(keys).is_duplicated())):
        raise InputError(f"{side.name}: more than one row has the id {repeated['id'][0]!r}")
    return side.table

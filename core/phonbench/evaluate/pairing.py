"""Pairing the rows of two tables of measurements."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

import numpy as np
import polars as pl

from phonbench.errors import InputError
from phonbench.evaluate.errors import errors_of
from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, PULSE_TOLERANCE_S, match_events, sample_track
from phonbench.formats.tables import has_unit
from phonbench.records import Floats

NOT_MEASURES = ("time_s", "start_s", "end_s", "offset_s", "offset_ms")
STATISTICS = {"n": pl.Int64, "unpaired": pl.Int64, "mean": pl.Float64, "sd": pl.Float64, "mae": pl.Float64}
Pairs = Iterator[tuple[str, Floats, Floats]]  # a measure's name, and the two sides with NaN where one has no value


class Side(NamedTuple):
    name: str
    table: pl.DataFrame


def compare_tables(reference: Side, other: Side) -> pl.DataFrame:
    """One row of statistics for each measure."""
    sides: dict[str, list[Floats]] = {}
    for measure, *values in _pairs(reference, other):
        sides.setdefault(measure, []).append(np.array(values, float))
    rows = [{"measure": measure} | asdict(errors_of(*np.hstack(parts))) for measure, parts in sides.items()]
    return pl.DataFrame(rows, {"measure": pl.String, **STATISTICS})


def _measures(side: Side) -> list[str]:
    names = [name for name in side.table.columns if has_unit(name) and name not in NOT_MEASURES]
    return [name for name in names if not name.endswith(("_low_hz", "_high_hz"))]


def _pairs(reference: Side, other: Side) -> Pairs:
    both, names = f"{reference.name} and {other.name}", {*reference.table.columns, *other.table.columns}
    shared = [name for name in reference.table.columns if name in other.table.columns]
    ours, theirs = _measures(reference), _measures(other)
    measures = [name for name in ours if name in theirs]
    if measures and "id" in shared:
        return _token_pairs(reference, other, measures, [n for n in ("id", "offset_s", "offset_ms") if n in shared])
    if measures and "time_s" in shared:
        return _track_pairs(reference, other, measures, ["file"] * ("file" in shared))
    if measures:
        raise InputError(f"{both} must both have a column id, or both have time_s")
    landmarks, pulses = "kind" in shared and "id" not in shared, not (ours or theirs or names & {"kind", "measure"})
    if "time_s" in shared and (landmarks or pulses):
        return _event_pairs(reference, other, [name for name in ("file", "kind") if name in shared])
    raise InputError(f"{both} have no measure in common. To compare a judge's marks, name the judge and the study.")


def _token_pairs(reference: Side, other: Side, measures: list[str], keys: list[str]) -> Pairs:
    joined = _keyed(reference, keys).join(_keyed(other, keys), keys, "full", suffix=":other", nulls_equal=True)
    for measure in measures:
        yield measure, joined[measure].to_numpy(), joined[f"{measure}:other"].to_numpy()


def _track_pairs(reference: Side, other: Side, measures: list[str], keys: list[str]) -> Pairs:
    if len(repeated := other.table.filter(other.table.select(*keys, "time_s").is_duplicated())):
        raise InputError(f"{other.name}: a recording has more than one row at {repeated['time_s'][0]} s")
    for _, ours, theirs in _groups(reference, other, keys):
        times_s, at_s = theirs["time_s"].to_numpy(), ours["time_s"].to_numpy()
        for measure in measures:
            yield measure, ours[measure].to_numpy(), sample_track(times_s, theirs[measure].to_numpy(), at_s)


def _event_pairs(reference: Side, other: Side, keys: list[str]) -> Pairs:
    for key, ours, theirs in _groups(reference, other, keys):
        kind = str(key[-1]) if "kind" in keys else "pulse"
        reference_s, other_s = ours["time_s"].to_numpy(), theirs["time_s"].to_numpy()
        partners = match_events(reference_s, other_s, PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S)
        spare_s, matched_s = np.delete(other_s, partners[partners >= 0]), np.append(other_s, np.nan)[partners]
        yield f"{kind}_s", np.append(reference_s, np.full(len(spare_s), np.nan)), np.append(matched_s, spare_s)


def _groups(
    reference: Side, other: Side, keys: list[str]
) -> Iterator[tuple[tuple[object, ...], pl.DataFrame, pl.DataFrame]]:
    """Both sides' rows for each key, in time order. Recordings that the reference lacks are left out."""
    for side in (reference, other):
        if side.table["time_s"].has_nulls():
            raise InputError(f"{side.name}: a row has no time_s")
    ours, theirs = reference.table.sort("time_s"), other.table.sort("time_s")
    if "file" in keys and not len(theirs := theirs.join(ours.select("file"), "file", "semi", maintain_order="left")):
        raise InputError(f"{reference.name} and {other.name} have no recording in common")
    first, second = (table.partition_by(keys, as_dict=True) if keys else {(): table} for table in (ours, theirs))
    for key in first | second:
        yield key, first.get(key, ours.clear()), second.get(key, theirs.clear())


def _keyed(side: Side, keys: list[str]) -> pl.DataFrame:
    if side.table["id"].has_nulls():
        raise InputError(f"{side.name}: a row has no id")
    if len(repeated := side.table.filter(side.table.select(keys).is_duplicated())):
        raise InputError(f"{side.name}: more than one row has the id {repeated['id'][0]!r}")
    return side.table

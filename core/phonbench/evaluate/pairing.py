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
    shared = [name for name in reference.table.columns if name in other.table.columns]
    ours, theirs = _measures(reference), _measures(other)
    if not (measures := [name for name in ours if name in theirs]) and ours and theirs:
        raise InputError(f"{reference.name} and {other.name} have no measure in common")
    if "id" in shared and (measures or "time_s" in shared):
        keys: list[str] = [name for name in ("id", "offset_s", "offset_ms") if name in shared]
        joined = _keyed(reference, keys).join(_keyed(other, keys), keys, "full", suffix=":other", nulls_equal=True)
        for measure in measures or ["time_s"]:
            yield measure, joined[measure].to_numpy(), joined[f"{measure}:other"].to_numpy()
    elif "time_s" in shared:
        keys = [name for name in (("file",) if measures else ("file", "kind")) if name in shared]
        groups = [_by_time(side, keys, unique=bool(measures) and side is other) for side in (reference, other)]
        if "file" in keys and not {key[0] for key in groups[0]} & {key[0] for key in groups[1]}:
            raise InputError(f"{reference.name} and {other.name} have no recording in common")
        for key, rows in groups[0].items():
            partner = groups[1].get(key, other.table.clear())
            if measures:
                yield from _track_pairs(rows, partner, measures)
            else:
                yield _event_pairs(rows, partner, str(key[-1]) if "kind" in keys else "pulse")
        if not measures:
            recordings = {key[0] for key in groups[0]}
            for key in groups[1].keys() - groups[0].keys():
                if "kind" in keys and ("file" not in keys or key[0] in recordings):
                    yield _event_pairs(reference.table.clear(), groups[1][key], str(key[-1]))
    else:
        raise InputError(f"{reference.name} and {other.name} must both have a measure and id, or both have time_s")


def _keyed(side: Side, keys: list[str]) -> pl.DataFrame:
    if side.table["id"].has_nulls():
        raise InputError(f"{side.name}: a row has no id")
    if len(repeated := side.table.filter(side.table.select(keys).is_duplicated())):
        raise InputError(f"{side.name}: more than one row has the id {repeated['id'][0]!r}")
    return side.table


def _by_time(side: Side, keys: list[str], *, unique: bool) -> dict[tuple[object, ...], pl.DataFrame]:
    if side.table["time_s"].has_nulls():
        raise InputError(f"{side.name}: a row has no time_s")
    if unique and len(repeated := side.table.filter(side.table.select(*keys, "time_s").is_duplicated())):
        raise InputError(f"{side.name}: a recording has more than one row at {repeated['time_s'][0]} s")
    table = side.table.sort("time_s")
    return table.partition_by(keys, as_dict=True) if keys else {(): table}


def _track_pairs(reference: pl.DataFrame, other: pl.DataFrame, measures: list[str]) -> Pairs:
    times_s, at_s = other["time_s"].to_numpy(), reference["time_s"].to_numpy()
    for measure in measures:
        yield measure, reference[measure].to_numpy(), sample_track(times_s, other[measure].to_numpy(), at_s)


def _event_pairs(reference: pl.DataFrame, other: pl.DataFrame, kind: str) -> tuple[str, Floats, Floats]:
    reference_s, other_s = reference["time_s"].to_numpy(), other["time_s"].to_numpy()
    partners = match_events(reference_s, other_s, PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S)
    spare_s = np.delete(other_s, partners[partners >= 0])
    matched_s = np.append(other_s, np.nan)[partners]
    return f"{kind}_s", np.append(reference_s, np.full(len(spare_s), np.nan)), np.append(matched_s, spare_s)

"""One recording's formants, pulses and landmarks, whoever found them, and how they map to tables and point tiers."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from phonbench.errors import InputError
from phonbench.formats.formant_columns import formant_column
from phonbench.formats.textgrid import Tier
from phonbench.records import LANDMARK_KINDS, Interval

# By subject, a table in time order with the columns that the subject's command writes, or some of them.
Findings = dict[str, pl.DataFrame]
UNMEASURABLE = "?"  # the label of a point whose value could not be measured
FORMANTS = ("f1", "f2", "f3")
_OTHER_NAMES = {
    "pulse": "pulses gci glottal_pulses pitch_marks pitchmarks pointprocess",
    "stop_release": "stop_releases release releases rel burst bursts",
    "voice_onset": "voice_onsets von voicing_onset",
    "nasal_release": "nasal_releases n_rel",
    "nasal_closure": "nasal_closures n_clo",
} | {formant: f"{formant}_hz" for formant in FORMANTS}
_KINDS = {name: kind for kind, names in _OTHER_NAMES.items() for name in (kind, *names.split())}
_TRACK_COLUMN = re.compile(r"f(1?[1-9]|[12]0)_(hz|bandwidth_hz|low_hz|high_hz|gross_p)|voiced|intensity")
Point = tuple[str, float | None, float | None]  # kind, time and frequency


def kind_named(name: str) -> str | None:
    return _KINDS.get("_".join(re.findall(r"[^\W_]+", name.lower())))


def findings_in_table(table: pl.DataFrame, path: Path, kind: str | None = None) -> Findings:
    """A table like those of `formants`, `pulses`, `landmarks` or `measure`. `kind` says what bare times are."""
    names = set(table.columns)
    if "landmark_s" in names or any(map(formant_column, names)):
        return findings_of(point for row in table.iter_rows(named=True) for point in _token_points(row))
    if "time_s" not in names:
        raise InputError(f"{path}: it needs a column time_s, or else start_s and label, with times in seconds")
    if table["time_s"].has_nulls():
        raise InputError(f"{path}: a row has no time_s")
    table = table.sort("time_s")
    if names & {f"{formant}_hz" for formant in FORMANTS}:
        if len(repeated := table.filter(pl.col("time_s").is_duplicated())):
            raise InputError(f"{path}: a recording has more than one row at {repeated['time_s'][0]} s")
        return {"formants": _track(table)}
    if kind or "kind" not in names:
        if not kind and (unread := [name for name in names if name.endswith("_hz") and name != "f0_hz"]):
            raise InputError(f"{path}: name the columns of formants f1_hz, f2_hz and f3_hz, not {min(unread)}")
        return findings_of(((kind or "pulse", time_s, None) for time_s in table["time_s"]), [kind or "pulse"])
    kinds = {name: kind_named(name or "") or "" for name in table["kind"].unique()}
    if unknown := sorted(name or "" for name in kinds if kinds[name] not in ("pulse", *LANDMARK_KINDS)):
        raise InputError(f"{path}: {unknown[0]!r} is not a kind; use pulse, {', '.join(LANDMARK_KINDS)}")
    return findings_of((kinds[name], time_s, None) for name, time_s in table.select("kind", "time_s").iter_rows())


def _track(table: pl.DataFrame) -> pl.DataFrame:
    """Many trackers write 0 for a formant that they did not find."""
    numbers = table.select(pl.col(filter(_TRACK_COLUMN.fullmatch, table.columns)).cast(pl.Float64, strict=False))
    found = [pl.when(pl.col(name) > 0).then(pl.col(name)) for name in numbers.columns if name.endswith("_hz")]
    return numbers.with_columns(found).insert_column(0, table["time_s"])


def _token_points(row: dict[str, float | str | None]) -> Iterable[Point]:
    def number(name: str) -> float:
        return value if isinstance(value := row.get(name), float) else math.nan

    kind, start_s, end_s = kind_named(str(row.get("kind") or "stop_release")), number("start_s"), number("end_s")
    anchor_s = number("landmark_s" if "landmark_s" in row else "time_s") if kind else start_s
    if kind in LANDMARK_KINDS and "landmark_s" in row:
        yield kind, anchor_s, None
    yield "voice_onset", number("voice_onset_s"), None
    for name in row:
        if (column := formant_column(name)) and column.formant in FORMANTS:
            offset_s = column.amount / (-1000 if kind == "nasal_closure" else 1000)
            time_s = anchor_s + offset_s if column.unit == "ms" else start_s + column.amount / 100 * (end_s - start_s)
            yield column.formant, round(time_s, 6), number(name)


def findings_in_tiers(tiers: Iterable[Tier], path: Path, kind: str | None = None) -> Findings:
    """A point's kind is `kind`, or else what its label or its tier's name says. A formant's label is its frequency."""
    points: list[Point] = []
    for tier in (tier for tier in tiers if tier.holds_points):
        tier_kind = kind_named(tier.name)
        for item in (item for item in tier.intervals if item.label.strip() != UNMEASURABLE):
            found = kind or kind_named(item.label) or tier_kind
            value = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]*)?) ?(hz)?", item.label.strip().lower())
            if found in FORMANTS and not value:
                raise InputError(f"{path}: tier {tier.name!r} has {item.label!r} where a frequency in hertz belongs")
            if found:
                points.append((found, item.start_s, float(value[1]) if value else None))
    return findings_of(points)


def findings_of(points: Iterable[Point], kinds: Iterable[str] = ()) -> Findings:
    """A subject is there if it has a point, or if one of its kinds is among `kinds`."""
    values: dict[str, dict[float, float | None]] = defaultdict(dict, {kind: {} for kind in kinds})
    for kind, time_s, frequency_hz in points:
        if time_s is not None and math.isfinite(time_s) and (kind not in FORMANTS or (frequency_hz or 0) > 0):
            values[kind][time_s] = frequency_hz
    findings = {}
    if values.keys() & FORMANTS:
        times_s = sorted({time_s for formant in FORMANTS for time_s in values[formant]})
        columns = {"time_s": times_s} | {f"{name}_hz": [*map(values[name].get, times_s)] for name in FORMANTS}
        findings["formants"] = pl.DataFrame(columns, dict.fromkeys(columns, pl.Float64))
    if "pulse" in values:
        findings["pulses"] = pl.DataFrame({"time_s": sorted(values["pulse"])}, {"time_s": pl.Float64})
    if values.keys() & LANDMARK_KINDS:
        rows = sorted((time_s, kind) for kind in LANDMARK_KINDS for time_s in values[kind])
        findings["landmarks"] = pl.DataFrame(rows, {"time_s": pl.Float64, "kind": pl.String}, orient="row")
    return findings


def tiers_of(findings: Findings) -> list[Tier]:
    """One point tier for each kind."""
    points: dict[str, list[tuple[float, str]]] = defaultdict(list)
    if "landmarks" in findings:
        for time_s, kind in findings["landmarks"].select("time_s", "kind").iter_rows():
            points[kind].append((time_s, ""))
    if "pulses" in findings:
        points["pulse"] = [(time_s, "") for time_s in findings["pulses"]["time_s"]]
    for formant in FORMANTS:
        if "formants" in findings and f"{formant}_hz" in findings["formants"].columns:
            rows = findings["formants"].select("time_s", f"{formant}_hz").drop_nulls().iter_rows()
            points[formant] = [(time_s, f"{frequency_hz:.10g}") for time_s, frequency_hz in rows]
    return [point_tier(kind, found) for kind, found in points.items()]


def point_tier(kind: str, points: Iterable[tuple[float, str]]) -> Tier:
    name = kind.upper() if kind in FORMANTS else "pulses" if kind == "pulse" else kind
    return Tier(name, True, [Interval(time_s, time_s, label) for time_s, label in points])

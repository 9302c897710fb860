"""Any file of labels, points or tracks, read and written by its suffix."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import polars as pl

from phonbench.errors import InputError
from phonbench.formats import praat_tracks, tier_table
from phonbench.formats.findings import Findings, findings_in_table, findings_in_tiers, findings_of, tiers_of
from phonbench.formats.labels import TIER_SUFFIXES, read_tiers
from phonbench.formats.tables import KEY_COLUMNS, read_table, write_csv
from phonbench.formats.textgrid import Tier, read_textgrid_and_span, write_textgrid
from phonbench.records import Span

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet")
READ_SUFFIXES = (*TIER_SUFFIXES, ".pointprocess", ".formant", *TABLE_SUFFIXES)
WRITTEN_SUFFIXES = (".TextGrid", ".PointProcess", ".Formant", ".csv")
# What Praat's own tables, and most scripts, call our columns.
_ALIASES = {"tmin": "start_s", "tmax": "end_s", "text": "label", "filename": "file"}
_ALIASES |= {f"f{n}": f"f{n}_hz" for n in range(1, 7)}
_ALIASES |= {f"b{n}{unit}": f"f{n}_bandwidth_hz" for n in range(1, 7) for unit in ("", "_hz")}


@dataclass
class Annotations:
    """What one file says of one recording."""

    path: Path
    tiers: list[Tier] = field(default_factory=list)
    findings: Findings = field(default_factory=dict)
    span: Span | None = None
    recording: str | None = None  # as a table's `file` column names it

    def only(self, tier: str | None) -> "Annotations":
        if tier is None:
            return self
        tiers = self.tiers + tiers_of(self.findings)
        if not (chosen := [each for each in tiers if each.name == tier]):
            raise InputError(f"{self.path}: there is no tier {tier!r}; it has {_names(tiers)}")
        return replace(self, tiers=chosen, findings={})

    def all_findings(self, kind: str | None = None) -> Findings:
        """With those in the point tiers. `kind` says what the points are, where the file does not."""
        points = [tier for tier in self.tiers if tier.holds_points]
        if kind and len(points) > 1:
            raise InputError(f"{self.path}: name the tier that holds them; it has {_names(points)}")
        if kind and "pulses" in self.findings:
            return findings_of(((kind, time_s, None) for time_s in self.findings["pulses"]["time_s"]), [kind])
        return findings_in_tiers(points, self.path, kind) | self.findings


def _names(tiers: list[Tier]) -> str:
    return ", ".join(repr(tier.name) for tier in tiers[:20]) or "none"


def read_annotations(path: Path, rate_hz: int = 16000) -> list[Annotations]:
    """One for each recording that the file speaks of. Only a table can speak of several."""
    suffix = path.suffix.lower()
    if suffix not in READ_SUFFIXES:
        raise InputError(f"{path}: only TextGrid, PointProcess, Formant, CSV, .phn, .wrd, .lab and .eaf can be read")
    if suffix in TABLE_SUFFIXES:
        table = read_table(path, keys=(*KEY_COLUMNS, "start_s"), aliases=_ALIASES)
        if "file" not in table.columns or not len(table):
            return [_of_table(table, path, None)]
        if table["file"].has_nulls():
            raise InputError(f"{path}: a row has no file")
        return [_of_table(part, path, part["file"][0]) for part in table.partition_by("file")]
    if suffix == ".formant":
        frames, span = praat_tracks.read_formant(path)
        return [Annotations(path, [], {"formants": frames}, span)]
    if suffix == ".pointprocess":
        points, span = praat_tracks.read_point_process(path)
        return [Annotations(path, [], {"pulses": points}, span)]
    if suffix == ".textgrid":
        tiers, span = read_textgrid_and_span(path)
        return [Annotations(path, tiers, {}, span)]
    if not (tiers := read_tiers(path, rate_hz)):
        raise InputError(f"{path}: it holds no labels with times")
    return [Annotations(path, tiers)]


def _of_table(table: pl.DataFrame, path: Path, recording: str | None) -> Annotations:
    has_formants = any(name.startswith(("f1_", "f2_", "f3_")) for name in table.columns)
    if {"tier", "label"} & set(table.columns) and not (has_formants and "time_s" in table.columns):
        return Annotations(path, tiers=tier_table.tiers_in(table, path), recording=recording)
    return Annotations(path, findings=findings_in_table(table, path), recording=recording)


def write_annotations(content: Annotations, path: Path) -> None:
    suffix, findings = path.suffix.lower(), content.findings
    if suffix == ".formant":
        if (track := content.all_findings().get("formants")) is None:
            raise InputError(f"{content.path}: it has no formants: no column f1_hz, and no point tier named F1")
        praat_tracks.write_formant(track, path, content.span)
    elif suffix == ".pointprocess":
        praat_tracks.write_point_process(np.array(_points_s(content), float), path, content.span)
    elif suffix == ".textgrid":
        write_textgrid(content.tiers + tiers_of(findings), path, content.span)
    else:
        track_alone = list(findings) == ["formants"] and not content.tiers
        table = findings["formants"] if track_alone else tier_table.table_of(content.tiers + tiers_of(findings))
        if list(findings) == ["pulses"] and not content.tiers:
            table = table.with_columns(time_s="start_s")  # so that `compare` takes it for a table of pulses
        if content.recording and findings:
            table = table.select(pl.repeat(content.recording, pl.len()).alias("file"), pl.all())
        write_csv(table, path)


def _points_s(content: Annotations) -> list[float]:
    tiers = [tier for tier in content.tiers + tiers_of(content.findings) if tier.holds_points]
    if len({tier.name for tier in tiers}) != 1:
        raise InputError(
            f"{content.path}: a PointProcess takes one point tier, named with --tier; it has {_names(tiers)}"
        )
    return [item.start_s for tier in tiers for item in tier.intervals]

"""Pulses and landmarks by every method, and refined landmarks, against reference tables.

Usage: python tests/benchmarks/event_accuracy.py SPEECH      (resources/training/README.md describes the folder)
Intervals are 95%, from resampling recordings.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl
from common import scratch_folder

import phonbench
from phonbench.analysis.methods import LANDMARKS, PULSES
from phonbench.audio import open_recording
from phonbench.evaluate.matching import match_events
from phonbench.formats.phones import is_open
from phonbench.formats.tables import read_table


def share(counts):
    """A percentage with its interval, from each recording's numerator and denominator."""
    counts = np.array(counts, float)
    resampled = counts[np.random.default_rng(0).integers(len(counts), size=(2000, len(counts)))].sum(axis=1)
    low, high = np.percentile(100 * resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    return f"{100 * counts[:, 0].sum() / counts[:, 1].sum():.1f} ({low:.1f}–{high:.1f})"


def recordings_of(table):
    groups = read_table(table).group_by("file", maintain_order=True)
    return [(open_recording(table.parent / name), rows) for (name,), rows in groups]


def pulses(table):
    for name, method in PULSES.items():
        fixes, offsets_s = [], []
        for audio, rows in recordings_of(table):
            true_s, found_s = rows["time_s"].to_numpy(), method(audio, audio.span)
            # A cycle reaches halfway to each neighbour; at the end of a run, as far as on its other side.
            gaps_s = np.array([np.diff(true_s, prepend=-1), np.diff(true_s, append=1e9)])
            reach_s = np.where(gaps_s < 0.02, gaps_s, gaps_s.min(axis=0).clip(max=0.02)) / 2
            first, stop = np.searchsorted(found_s, [true_s - reach_s[0], true_s + reach_s[1]])
            fixes.append(((stop - first != 1).sum() + len(found_s) - (stop - first).sum(), len(true_s)))
            offsets_s.append(found_s[first[stop - first == 1]] - true_s[stop - first == 1])
        usual_s = np.median(np.concatenate(offsets_s))
        steady = [((np.abs(offset_s - usual_s) <= 0.001).sum(), len(offset_s)) for offset_s in offsets_s]
        print(f"{table.stem} {name}: {sum(n for _, n in fixes)} cycles, fixes {share(fixes)}, steady {share(steady)}")


def search(table):
    for name, method in LANDMARKS.items():
        results = [(method(audio, audio.span), rows) for audio, rows in recordings_of(table)]
        for kind in ("stop_release", "nasal_release", "nasal_closure"):
            counts = []
            for found, rows in results:
                true_s, ignored_s = (rows.filter(kind=k)["time_s"].to_numpy() for k in (kind, "unscored"))
                found_s = np.array([landmark.time_s for landmark in found if landmark.kind == kind])
                hit = match_events(found_s, true_s, 0.02) >= 0
                excused = ~hit & (np.abs(found_s[:, None] - ignored_s) <= 0.02).any(axis=1)
                counts.append((2 * hit.sum(), len(true_s) + (~excused).sum()))
            print(f"search {name} {kind}: F {share(counts)}")


def refine(table, limits_ms):
    rows = read_table(table).filter(pl.col("kind") != "unscored")
    rows = rows.filter([is_open(context or "aa") for context in rows["context"]])
    with scratch_folder() as scratch:
        moved_s = rows["time_s"] + np.random.default_rng(1).uniform(-0.02, 0.02, len(rows))
        rows.select("kind", file=f"{table.parent.absolute()}/" + pl.col("file"), time_s=moved_s).write_csv(
            scratch / "t.csv"
        )
        found = phonbench.measure(scratch / "t.csv").collect()
    for kind, limit_ms in limits_ms.items():
        true, other = ("voice_onset_s", "voice_onset_s") if kind == "voice_onset" else ("time_s", "landmark_s")
        scored = rows.with_columns(off=((found[other] - rows[true]).abs() > limit_ms / 1000 + 1e-6).fill_null(True))
        scored = scored.filter(pl.col(true).is_not_null() if kind == "voice_onset" else pl.col("kind") == kind)
        counts = scored.group_by("file", maintain_order=True).agg(pl.col("off").sum(), pl.len()).drop("file").rows()
        print(f"refine {table.parent.name} {kind}: {len(scored)} tokens, over {limit_ms} ms {share(counts)}")


speech = Path(sys.argv[1])
for reference in sorted(speech.glob("arctic/pulses_*.csv")):
    pulses(reference)
search(speech / "timit/landmarks.csv")
refine(speech / "timit/landmarks.csv", {"stop_release": 5, "voice_onset": 10, "nasal_release": 10, "nasal_closure": 10})
refine(speech / "vot/releases.csv", {"stop_release": 2, "voice_onset": 10})

"""The phoneme-dependent tracker on TIMIT's hand-measured releases, each tracked by a model fitted to all the others.

Usage: python tests/benchmarks/phoneme_tracker.py SPEECH      (resources/training/README.md describes the folder)
Intervals are 95%, from resampling tokens.
"""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from phonbench.analysis.formants import phoneme
from phonbench.analysis.formants.transcribed import Estimator, Point, Transcribed
from phonbench.analysis.methods import FORMANTS
from phonbench.audio import open_recording
from phonbench.formats.tables import read_table
from phonbench.records import Span, Token

folder = Path(sys.argv[1], "timit")
landmarks = (
    read_table(folder / "landmarks.csv").filter(pl.col("kind").is_in(phoneme.RELEASES)).rename({"time_s": "release_s"})
)
marks = read_table(folder / "formants.csv").sort("time_s")
marks = marks.join_asof(
    landmarks.sort("release_s"),
    left_on="time_s",
    right_on="release_s",
    by="file",
    tolerance=0.06,
    check_sortedness=False,
)
releases = []
for (file, release_s), rows in marks.drop_nulls("release_s").group_by("file", "release_s", maintain_order=True):
    audio, labels = (
        open_recording(folder / file),
        rows.select("consonant", "context", "sex").fill_null("").row(0, named=True),
    )
    times_s, true_hz = rows["time_s"].to_numpy(), rows.select("f1_hz", "f2_hz", "f3_hz").to_numpy().astype(float)
    points = [Point.at(audio, release_s, f + 1, times_s[row], true_hz[row, f]) for row, f in np.argwhere(true_hz > 0)]
    token = Token(f"{file}@{release_s}", rows["kind"][0], release_s, **labels)
    releases.append((Transcribed(token, points), audio, times_s, true_hz))
estimator = Estimator([release[0] for release in releases])
print(len(releases), "releases,", sum(len(release[0].points) for release in releases), "values")
for name in ("learned", "phoneme", "hmm"):
    sums = []
    for transcribed, audio, times_s, true_hz in releases:
        token = transcribed.token
        options = {"known": phoneme.Known(token.id, [token], None, estimator)} if name == "phoneme" else {}
        track = FORMANTS[name](audio, Span(token.time_s, token.time_s).widened(0.1), **options)
        parts = (track.at(times_s, part) for part in (track.values_hz, track.low_hz, track.high_hz))
        value, low, high = (part[true_hz > 0] - true_hz[true_hz > 0] for part in parts)
        sums.append((len(value), np.abs(value).sum(), (np.abs(value) > 200).sum(), (low * high <= 0).sum()))
    resampled = np.array(sums)[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low_hz, high_hz = np.percentile(resampled[:, 1] / resampled[:, 0], [2.5, 97.5])
    _, error_hz, gross, covered = np.sum(sums, axis=0) / np.sum(sums, axis=0)[0]
    print(f"{name:8} {error_hz:.0f} Hz ({low_hz:.0f}–{high_hz:.0f}), gross {gross:.1%}, coverage {covered:.1%}")

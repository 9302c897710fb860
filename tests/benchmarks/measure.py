"""Tokens a second, and memory, of `measure` with the default protocol.

Usage: python tests/benchmarks/measure.py FOLDER_OF_SPEECH      (needs GNU time)
"""

import sys
from pathlib import Path

import polars as pl
from common import cost, scratch_folder, write_long

import phonbench
from phonbench.audio import find_recordings

with scratch_folder() as scratch:
    speech, out = find_recordings(Path(sys.argv[1]))[:100], scratch / "out.csv"
    found = (
        phonbench.landmarks(write_long(scratch / "long.wav", speech, 5400))
        .collect()
        .filter(pl.col("kind") != "voice_onset")
        .drop("confidence")
    )
    apart = found.filter(pl.col("time_s").floordiv(3).is_first_distinct())
    short = [
        write_long(scratch / f"take{number}.wav", speech[number % len(speech) :][:1], 2, 16000)
        for number in range(2000)
    ]
    tables = {
        "1,000 tokens in running speech": found.head(1000),
        "10,000 tokens in running speech": found.head(10_000),
        "1,000 tokens 3 s apart": apart.head(1000),
        "10,000 tokens in 2,000 short files": pl.DataFrame(
            [(str(path), 0.3 * step, "stop_release") for path in short for step in range(1, 6)],
            found.columns,
            orient="row",
        ),
        "2,000 files of one token each": pl.DataFrame({"file": list(map(str, short)), "kind": "stop_release"}),
    }
    for name, tokens in tables.items():
        tokens.write_csv(scratch / "tokens.csv")
        seconds, megabytes = cost("measure", scratch / "tokens.csv", "-o", out)
        print(f"measure, {name} ({len(tokens)}): {len(tokens) / seconds:.0f} a second, {megabytes:.0f} MB", flush=True)

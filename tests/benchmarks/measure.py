"""Tokens a second, and memory, of `measure` with the default protocol.

Usage: python tests/benchmarks/measure.py FOLDER_OF_SPEECH      (needs GNU time)
"""

import sys
from pathlib import Path

import polars as pl
from common import PHONBENCH, print_head, print_row, scratch_folder, usage, write_long, write_many

import phonbench
from phonbench.audio import find_recordings

with scratch_folder() as scratch:
    speech, out = find_recordings(Path(sys.argv[1]))[:100], scratch / "out.csv"
    found = phonbench.landmarks(write_long(scratch / "long.wav", speech, 1800)).collect()
    found = found.filter(pl.col("kind") != "voice_onset").drop("confidence")
    short = list(map(str, find_recordings(write_many(scratch / "short", speech, 500, 2, 16000))))
    tables = {
        "in running speech": found.head(3000),
        "five to a file of 2 s": pl.DataFrame(
            [(path, 0.3 * step, "stop_release") for path in short for step in range(1, 6)], found.columns, orient="row"
        ),
        "3 s apart": found.filter(pl.col("time_s").floordiv(3).is_first_distinct()),
        "one to a file of 2 s, with no time given": pl.DataFrame({"file": short, "kind": "stop_release"}),
    }
    phonbench.measure(short[0]).collect(phonbench.Monitor(notice=str))  # compiles
    print_head("Tokens", "Tokens a second", "CPU time for each", "Peak memory")
    for name, tokens in tables.items():
        tokens.write_csv(scratch / "tokens.csv")
        used, count = usage(*PHONBENCH, "measure", scratch / "tokens.csv", "-o", out), len(tokens)
        figures = f"{count / used.wall_s:.0f}", f"{1000 * used.cpu_s / count:.1f} ms", f"{used.megabytes:.0f} MB"
        print_row(f"{count:,} {name}", *figures)

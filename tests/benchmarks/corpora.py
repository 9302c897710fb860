"""Whether time grows linearly and memory stays flat, for one long file and for thousands of short ones.

Usage: python tests/benchmarks/corpora.py FOLDER_OF_SPEECH [HOURS...]      (0.1 and 1 hour if none is given)
"""

import shutil
import sys
from pathlib import Path

from common import PHONBENCH, print_head, print_row, scratch_folder, usage, write_long, write_many

from phonbench.audio import find_recordings

FILE_S = 3.6
JOBS = [("formants", "csv"), ("formants", "parquet"), ("pulses", "csv"), ("measure", "csv")]


def main(speech, all_hours, scratch):
    warm = write_long(scratch / "warm.wav", speech[:2], 3)
    for command, suffix in JOBS:
        usage(*PHONBENCH, command, warm, "-o", scratch / f"out.{suffix}")  # compiles
    print_head("Command", "Corpus", "Time", "CPU time for each hour", "Peak memory", "Table")
    for hours in all_hours:
        (folder := scratch / "corpus").mkdir()
        count = round(hours * 3600 / FILE_S)
        corpora = {
            f"{hours:g} h in one file": write_long(folder / "long.wav", speech, round(hours * 3600)),
            f"{hours:g} h in {count:,} files": write_many(folder / "many", speech, count, FILE_S),
        }
        for command, suffix in JOBS:
            for name, path in corpora.items():
                used = usage(*PHONBENCH, command, path, "-o", out := scratch / f"out.{suffix}")
                figures = f"{used.wall_s:.1f} s", f"{used.cpu_s / hours:.1f} s", f"{used.megabytes:.0f} MB"
                print_row(f"`{command}` to .{suffix}", name, *figures, f"{out.stat().st_size / 2**20:.1f} MB")
        shutil.rmtree(folder)


with scratch_folder() as scratch:
    main(find_recordings(Path(sys.argv[1]))[:100], list(map(float, sys.argv[2:])) or [0.1, 1], scratch)

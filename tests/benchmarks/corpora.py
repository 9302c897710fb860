"""Whether time grows linearly and memory stays flat, for one long file and for thousands of short ones.

Usage: python tests/benchmarks/corpora.py FOLDER_OF_SPEECH [--hours 1 10] [--jobs "pulses -o t.csv" ...]
"""

import argparse
import shutil
from contextlib import chdir
from pathlib import Path

from common import PHONBENCH, print_head, print_row, scratch_folder, usage, write_long, write_many

from phonbench.audio import find_recordings

FILE_S = 3.6
JOBS = ["formants -o t.csv", "formants --method lpc -o t.parquet"]


def main(speech, all_hours, jobs):
    warm = write_long(Path("warm.wav"), speech[:2], 3)
    for job in jobs:
        usage(*PHONBENCH, *job.split(), warm)  # compiles
    print_head("Command", "Corpus", "Time", "CPU time for each hour", "Peak memory", "Table")
    for hours in all_hours:
        (folder := Path("corpus")).mkdir()
        count = round(hours * 3600 / FILE_S)
        corpora = {
            f"{hours:g} h in one file": write_long(folder / "long.wav", speech, round(hours * 3600)),
            f"{hours:g} h in {count:,} files": write_many(folder / "many", speech, count, FILE_S),
        }
        for job in jobs:
            for name, path in corpora.items():
                used, table_mb = usage(*PHONBENCH, *job.split(), path), Path(job.split()[-1]).stat().st_size / 2**20
                figures = f"{used.wall_s:.1f} s", f"{used.cpu_s / hours:.1f} s", f"{used.megabytes:.0f} MB"
                print_row(f"`{job}`", name, *figures, f"{table_mb:.1f} MB")
        shutil.rmtree(folder)


parser = argparse.ArgumentParser()
parser.add_argument("speech", type=Path)
parser.add_argument("--hours", type=float, nargs="+", default=[0.1, 1])
parser.add_argument("--jobs", nargs="+", default=JOBS, help="commands, each ending in -o and its table")
asked = parser.parse_args()
recordings = find_recordings(asked.speech.absolute())[:100]
with scratch_folder() as scratch, chdir(scratch):
    main(recordings, asked.hours, asked.jobs)

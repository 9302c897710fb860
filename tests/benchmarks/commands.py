"""Time and memory of the commands and the Python API, from one sentence to an hour.

Usage: python tests/benchmarks/commands.py FOLDER_OF_SPEECH      (needs GNU time)
"""

import sys
import time
from pathlib import Path

from common import cost, scratch_folder, write_long

import phonbench
from phonbench.analysis import methods
from phonbench.audio import find_recordings

with scratch_folder() as scratch:
    speech, out = find_recordings(Path(sys.argv[1]))[:100], scratch / "out.csv"
    files = {seconds: write_long(scratch / f"{seconds}.wav", speech, seconds) for seconds in (3, 360, 3600)}
    print("| command | 3 s | 6 min | 1 h | Python, 3 s |")
    for command, table in {
        "formants": methods.FORMANTS,
        "pulses": methods.PULSES,
        "landmarks": methods.LANDMARKS,
    }.items():
        for method in (name for name in table if not table[name].binder):
            analyse = getattr(phonbench, command)
            analyse(speech[0], method=method).collect()  # compiles
            started = time.perf_counter()
            analyse(files[3], method=method).collect()
            python_ms = 1000 * (time.perf_counter() - started)
            costs = (cost(command, path, "--method", method, "-o", out) for path in files.values())
            cells = " | ".join(f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in costs)
            print(f"| {command} {method} | {cells} | {python_ms:.0f} ms |", flush=True)

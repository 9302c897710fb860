"""Every benchmark of speed, as Markdown for docs/speed.md. It takes about six minutes on two idle cores.

Usage: xvfb-run -s "-screen 0 1366x768x24" python tests/benchmarks/all.py FOLDER_OF_SPEECH [NAME...]
With names, only those benchmarks run. It needs GNU time and Praat.
"""

import re
import subprocess
import sys
import time
from pathlib import Path

from common import print_head, print_row

speech, wanted = sys.argv[1], sys.argv[2:]
BENCHMARKS = {
    "commands": ("Every job", speech),
    "start": ("Starting", speech),
    "corpora": ("Whole corpora", speech),
    "measure": ("Measuring tokens", speech),
    "window": ("The window", speech),
    "next_token": ("From token to token", speech),
    "compare": ("Comparing",),
    "record": ("Recording",),
    "exchange": ("Other tools' files",),
}


def print_as_tables(lines):
    """Some benchmarks print a table, and others a line of "what: figures" for each row of one."""
    in_table = False
    for line in lines:
        cells = [] if line.startswith("|") else re.split(r": |\s{2,}", line.strip(), maxsplit=1)
        if len(cells) == 2:
            if not in_table:
                print_head("What", "Measured")
            print_row(*cells)
        else:
            print(line, end="", flush=True)
        in_table = len(cells) == 2


failed = []
for name in wanted or BENCHMARKS:
    title, *arguments = BENCHMARKS[name]
    print(f"\n## {title}\n\n`python tests/benchmarks/{name}.py{' SPEECH' * len(arguments)}`", flush=True)
    started, command = time.perf_counter(), [sys.executable, "-u", Path(__file__).with_name(f"{name}.py"), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as benchmark:
        print_as_tables(benchmark.stdout)
    print(f"{name} took {time.perf_counter() - started:.0f} s", file=sys.stderr)
    if benchmark.returncode:
        failed.append(name)
sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)

"""How soon the program answers: its shortest commands, a large study, and the window on the very first launch.

Usage: python tests/benchmarks/start.py FOLDER_OF_SPEECH
"""

import json
import os
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from common import PHONBENCH, print_head, print_row, scratch_folder, usage, write_long, write_many

from phonbench.audio import find_recordings
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.study import Study

RECORDINGS, RUNS = 5000, 3
# The command, with a timer on the window's thread that notes each of its turns until all in view is drawn.
WATCHED = """
import json, sys, time
from PySide6.QtCore import QTimer
from phonbench_app.window import Window
from phonbench.cli import main
ticks, show = [], Window.show
def tick(window):
    ticks.append(time.time())
    if window.session.editor and window.session.settled:
        print(json.dumps(ticks), flush=True)
        window.close()
def watched(window):
    show(window)
    timer = QTimer(window, interval=5)
    timer.timeout.connect(lambda: tick(window))
    timer.start()
Window.show = watched
main(["open", sys.argv[1]])
"""


def launch(path, **variables):
    """Seconds until the window is up and until all in view is drawn, and its longest pause in between."""
    screen = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
    started = time.time()
    lines = subprocess.check_output([sys.executable, "-c", WATCHED, path], env=os.environ | screen | variables)
    ticks = json.loads(lines.splitlines()[0])
    return ticks[0] - started, ticks[-1] - started, max(later - earlier for earlier, later in pairwise(ticks))


def large_study(folder, speech):
    study = Study(write_many(folder, speech, RECORDINGS, 1, 16000))
    for recording in study.recordings:
        study.do(Edit("", recording, "judge", added=(Token(recording, "stop_release", 0.5),)))
    study.autosave.flush()
    return folder


with scratch_folder() as scratch:
    speech = find_recordings(Path(sys.argv[1]))[:100]
    sentence = write_long(scratch / "sentence.wav", speech[:2], 3)
    formants = [*PHONBENCH, "formants", sentence, "-o", scratch / "out.csv"]
    usage(*formants)
    print_head("Command", "Time")
    print_row("`--help`", f"{median(usage(*PHONBENCH, '--help').wall_s for _ in range(RUNS)):.2f} s")
    print_row("`formants` on one sentence", f"{median(usage(*formants).wall_s for _ in range(RUNS)):.2f} s")
    print_row("the same, the very first time", f"{usage(*formants, NUMBA_CACHE_DIR=f'{scratch}/first').wall_s:.1f} s")

    study = large_study(scratch / "study", speech)
    launch(sentence)
    print_head("Launch", "The window is up", "All in view is drawn", "Longest pause")
    for name, launches in {
        "one sentence": [launch(sentence) for _ in range(RUNS)],
        f"a study of {RECORDINGS:,} recordings": [launch(study) for _ in range(RUNS)],
        "the very first, while code compiles": [launch(sentence, NUMBA_CACHE_DIR=f"{scratch}/first window")],
    }.items():
        up_s, drawn_s, pause_s = map(median, zip(*launches, strict=True))
        print_row(name, f"{up_s:.2f} s", f"{drawn_s:.2f} s", f"{1000 * pause_s:.0f} ms")

"""Every job through the command line, Python and the window, on 1 s and on 5 minutes of speech, beside Praat.

Usage: python tests/benchmarks/commands.py FOLDER_OF_SPEECH [WORD]      (needs GNU time and Praat)
With WORD, only the jobs that have it in their command are timed.
"""

import os
import shutil
import sys
import tempfile
import time
from contextlib import chdir
from itertools import cycle, pairwise
from pathlib import Path
from typing import NamedTuple

import polars as pl
from common import PHONBENCH, print_head, print_row, scratch_folder, usage, write_long
from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

import phonbench
from phonbench.analysis.methods import BY_SUBJECT, DEFAULT
from phonbench.api import classifying, comparing, converting, drawing, exporting, importing, tracker
from phonbench.audio import find_recordings
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench.study.study import Study
from phonbench_app.window import Window

SIZES_S = {"1 s": 1, "5 min": 300}
SOUND = "study/a.wav"
BURG = f'Read from file: "{SOUND}"\nTo Formant (burg): 0.005, 5, 5500, 0.025, 50\nSave as binary file: "praat.out"'
PULSES = f'Read from file: "{SOUND}"\nTo PointProcess (periodic, cc): 75, 600\nSave as binary file: "praat.out"'
TO_TABLE = """Read from file: "a.Formant"
Down to Table: "no", "yes", 6, "no", 3, "no", 1, "no"
Save as comma-separated file: "praat.out"
"""
FIGURE = f"""Open long sound file: "{SOUND}"
sound = Extract part: 0, 1, "yes"
To Spectrogram: 0.005, 5000, 0.002, 20, "Gaussian"
Paint: 0, 0, 0, 0, 100, "yes", 70, 6, 0, "yes"
selectObject: sound
To Formant (burg): 0.005, 5, 5500, 0.025, 50
Speckle: 0, 0, 5000, 30, "no"
Save as 300-dpi PNG file: "praat.png"
"""


class Job(NamedTuple):
    command: str
    call: object  # the same from Python, given a Monitor
    praat: str = ""
    needs_many_tokens: bool = False


def analysis(subject, method):
    return Job(
        f"{subject} study{f' --method {method}' * (method != DEFAULT)} -o t.csv",
        lambda monitor: getattr(phonbench, subject)("study", method=method).write("t.csv", monitor),
        {"formants": BURG, "pulses": PULSES}.get(subject, "") * (method in (DEFAULT, "lpc")),
        BY_SUBJECT[subject][method].binder is not None,
    )


JOBS = [
    Job("fit-tracker study", lambda monitor: tracker.fit_tracker("study", monitor=monitor), needs_many_tokens=True),
    *(analysis(subject, method) for subject, table in BY_SUBJECT.items() for method in table),
    Job("measure tokens.csv -o t.csv", lambda monitor: phonbench.measure("tokens.csv").write("t.csv", monitor)),
    Job("table study -o t.csv", lambda monitor: phonbench.final_table("study").write("t.csv", monitor)),
    Job(
        "train tokens.csv -o model.json",
        lambda monitor: classifying.train("tokens.csv", monitor=monitor),
        needs_many_tokens=True,
    ),
    Job(
        "classify tokens.csv -o t.csv",
        lambda monitor: classifying.classify_tokens("tokens.csv").write("t.csv", monitor),
    ),
    Job(
        "validate tokens.csv --method round-robin",
        lambda monitor: classifying.validate("tokens.csv", methods=["round-robin"], monitor=monitor),
        needs_many_tokens=True,
    ),
    Job(
        "compare lpc.csv learned.csv -o t.json",
        lambda _: comparing.comparison("lpc.csv", "learned.csv").write("t.json"),
    ),
    Job("compare study -o t.html", lambda monitor: comparing.comparison("study", monitor=monitor).write("t.html")),
    Job(
        "convert a.Formant t.csv --overwrite",
        lambda _: converting.convert("a.Formant", "t.csv", overwrite=True),
        TO_TABLE,
    ),
    Job(
        "import lpc.csv study --method theirs",
        lambda _: importing.import_results("lpc.csv", "study", method="theirs"),
    ),
    Job(
        "export study --judge judge -o grids --overwrite",
        lambda _: exporting.export("study", "grids", judge="judge", overwrite=True),
    ),
    Job(
        f"figure {SOUND} --end 1 -o t.png --overwrite",
        lambda _: drawing.figure(SOUND, "t.png", end_s=1, overwrite=True),
        FIGURE,
    ),
]


def lay_out(speech, seconds):
    """A study and the tables that the jobs read. Its labels are arbitrary, and its marks are plain LPC's values."""
    Path("study").mkdir()
    write_long(Path(SOUND), speech, seconds)
    for method in ("lpc", "learned"):
        phonbench.formants("study", method=method).write(f"{method}.csv")
    converting.convert("lpc.csv", "a.Formant")
    roots = pl.read_csv("lpc.csv").select("time_s", "f1_hz", "f2_hz", "f3_hz").fill_null(2500)
    times_s = phonbench.landmarks("study").collect().filter(kind="stop_release")["time_s"].round(6).to_list() or [0.5]
    tokens = [
        Token(f"t{n}", "stop_release", time_s, consonant=consonant, context="aa")
        for n, (time_s, consonant) in enumerate(zip(times_s, cycle("bdg")))
    ]
    marks = []
    for token in tokens:
        own = {"origin": "blind", "token": token.id, "anchor_s": token.time_s}
        marks.append(Mark(token.id, "stop_release", token.time_s, slot="landmark_s", **own))
        for offset_ms in (15, 35, 55):
            at_s = token.time_s + offset_ms / 1000
            _, *values_hz = roots.row(min(round(at_s / 0.005), len(roots) - 1))
            for kind, hz in zip(("f1", "f2", "f3"), values_hz, strict=True):
                slot = f"{kind}_{offset_ms}ms_hz"
                marks.append(Mark(f"{token.id}{slot}", kind, at_s, frequency_hz=hz, slot=slot, **own))
    study = Study("study")
    study.do(Edit("", "a.wav", "judge", added=(*tokens, *marks)))
    study.autosave.flush()
    rows = [(token.id, SOUND, token.time_s, token.kind, token.consonant, token.context) for token in tokens]
    pl.DataFrame(rows, ["id", "file", "time_s", "kind", "consonant", "context"], orient="row").write_csv("tokens.csv")
    return len(tokens)


def with_empty_cache(run, *arguments):
    os.environ["PHONBENCH_CACHE"], started = tempfile.mkdtemp(dir="."), time.perf_counter()
    result = run(*arguments)
    taken_s = time.perf_counter() - started
    shutil.rmtree(os.environ["PHONBENCH_CACHE"])
    return taken_s, result


def longest_pause_s(window, job):
    """Runs the job as a menu does, and notes each turn of the window's thread meanwhile."""
    loop, timer, ticks, finished = QEventLoop(), QTimer(interval=5), [time.perf_counter()], []
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start()
    window.run_batch("", lambda monitor: finished.append(job.call(monitor)) or "", then=loop.quit)
    loop.exec()
    assert finished, job.command
    return max(later - earlier for earlier, later in pairwise([*ticks, time.perf_counter()]))


def shown(seconds):
    return f"{seconds:.1f} s" if seconds >= 1 else f"{1000 * seconds:.0f} ms"


def time_job(job, window, warm_up):
    if warm_up:
        with_empty_cache(job.call, phonbench.Monitor(notice=str))
    used = usage(*PHONBENCH, *job.command.split())
    python_s, _ = with_empty_cache(job.call, phonbench.Monitor(notice=str))
    window_s, pause_s = with_empty_cache(longest_pause_s, window, job)
    Path("job.praat").write_text(job.praat)
    peer = usage("praat", "--run", "job.praat") if job.praat else None
    print_row(
        f"`{job.command.split(' -o ')[0].removesuffix(' --overwrite')}`",
        f"{shown(used.wall_s)}, {used.megabytes:.0f} MB",
        shown(python_s),
        shown(window_s),
        shown(pause_s),
        f"{shown(peer.wall_s)}, {peer.megabytes:.0f} MB" if peer else "",
    )


def main(speech, word, scratch):
    for size, seconds in SIZES_S.items():
        (scratch / size).mkdir()
        with chdir(scratch / size):
            token_count, window = lay_out(speech, seconds), Window()
            window.show()
            window.session.open(Path("study").absolute())
            while QApplication.processEvents() or not window.session.settled:
                time.sleep(0.005)
            print_head(f"{size}, tokens: {token_count}", "Command", "Python", "Window", "Its longest pause", "Praat")
            for job in JOBS:
                if word in job.command and (seconds > 1 or not job.needs_many_tokens):
                    time_job(job, window, warm_up=seconds == 1)
            window.close()


if not os.environ.get("DISPLAY"):
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
application = QApplication([])
with scratch_folder() as scratch:
    main(find_recordings(Path(sys.argv[1]).absolute())[:150], "".join(sys.argv[2:]), scratch)

"""From the key that goes on to the next token until all of it is drawn, in a study of 10,000 tokens.

Usage: xvfb-run -s "-screen 0 1366x768x24" python tests/benchmarks/next_token.py FOLDER_OF_SPEECH
"""

import sys
import time
from pathlib import Path

from common import scratch_folder
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from window import draw, report, settle

import phonbench
from phonbench.api.candidates import candidates
from phonbench.audio import find_recordings
from phonbench.study.study import Study
from phonbench.study.teamwork import adding
from phonbench_app.window import Window

TOKENS, STEPS, LOOK_S = 10_000, 40, 0.3


def make_study(folder, speech):
    """The same labelled recordings over and over, in a folder for each round."""
    for round_ in range(TOKENS):
        (within := folder / f"{round_:03}").mkdir()
        for number, path in enumerate(speech):
            for file in path.parent.glob(f"{path.stem}.*"):
                (within / f"{number}{file.suffix}").symlink_to(file.resolve())
        study = Study(folder)
        new = [name for name in study.recordings if name.startswith(within.name)]
        study.do(*adding(study, candidates(study, new, "judge", phonbench.Monitor()), "judge"))
        study.autosave.flush()
        if sum(len(study.tokens(name)) for name in study.recordings) >= TOKENS:
            return


def steps(name, window):
    """With a short look at each token, as a judge would have."""
    session, times_s = window.session, []
    for _ in range(STEPS):
        rested = time.perf_counter() + LOOK_S
        while draw() or time.perf_counter() < rested:
            time.sleep(0.002)
        row, started = window.queue.row, time.perf_counter()
        QTest.keyClick(window.transcribe.plots, Qt.Key.Key_Space)
        if window.queue.row == row and session.has_arrived:  # a value had no proposal
            started = time.perf_counter()
            window.queue.step(1)
        while draw() or not (session.has_arrived and session.answers.complete):
            time.sleep(0.0002)
        draw()
        times_s.append(time.perf_counter() - started)
    report(name, times_s)


if __name__ == "__main__":
    with scratch_folder() as scratch:
        (folder := scratch / "study").mkdir()
        make_study(folder, find_recordings(Path(sys.argv[1]))[:100])
        application = QApplication([])
        application.setStyle("Fusion")
        (window := Window()).show()
        window.session.open(folder)
        settle(window)
        print(f"{len(window.queue.entries):,} tokens in {len(window.session.study.recordings):,} recordings")
        for blind in (False, True):
            window.session.set_blind(blind)
            for order in ("time", "shuffled"):
                window.queue.choose(order=order)
                settle(window)
                steps(f"next token, {'blind' if blind else 'accepting'}, order {order}", window)
        window.close()

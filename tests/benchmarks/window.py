"""How soon the window is usable, and how long a frame takes with every layer on.

Usage: xvfb-run -s "-screen 0 1366x768x24" python tests/benchmarks/window.py FOLDER_OF_SPEECH
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from common import PHONBENCH, scratch_folder, write_long
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from phonbench.audio import find_recordings
from phonbench.records import Span
from phonbench.study.marks import FREE_KINDS
from phonbench_app.window import Window

FRAME_S = 1 / 60


def launch_s(path, scratch):
    """From starting the process until everything in view is analysed and drawn, and its picture is on disk."""
    (shot := scratch / "shot.png").unlink(missing_ok=True)
    started = time.time()
    subprocess.run([*PHONBENCH, "open", path, "--screenshot", shot], check=True)
    return shot.stat().st_mtime - started


def draw():
    """One turn of the event loop refreshes the plots, and the next paints them."""
    for _ in range(2):
        QApplication.processEvents()


def settle(window):
    while draw() or not window.session.settled:
        time.sleep(0.0005)
    draw()


def report(name, times_s):
    print(
        f"{name}: median {1000 * np.median(times_s):.1f} ms, 95th percentile {1000 * np.percentile(times_s, 95):.1f} ms"
    )


def frames(name, window, step, count=240):
    """Steps at 60 a second, with the analysis of whatever comes into view running meanwhile."""
    settle(window)
    times_s = []
    for number in range(count):
        started = time.perf_counter()
        step(number)
        draw()
        times_s.append(time.perf_counter() - started)
        time.sleep(max(FRAME_S - times_s[-1], 0))
    report(name, times_s)


def measure_frames(path):
    window = Window()
    window.show()
    window.session.open(path)
    settle(window)
    editor, timeline, plot = window.editor, window.editor.timeline, window.transcribe.spectrogram
    timeline.select(60, 64)
    editor.accept(FREE_KINDS[:5])
    for width_s in (0.3, 3, 10):
        timeline.show(Span(60, 60 + width_s))
        frames(f"pan, {width_s} s in view", window, lambda _: timeline.scroll(0.02))
    timeline.show(Span(57, 67))
    frames("zoom, 10 s to 50 ms and back", window, lambda n: timeline.zoom(0.957 if n < 120 else 1 / 0.957, 62))

    timeline.show(Span(61.85, 62.15))
    editor.put(editor.new_mark("f2", 62, 1500))
    settle(window)
    start = QPoint(round(plot.x_px(62)), round(plot.y_px(1500)))
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=start)
    frames("drag a formant point", window, lambda n: QTest.mouseMove(plot.viewport(), start - QPoint(0, 5 + n // 2)))
    times_s = []
    for number in range(60):
        started = time.perf_counter()
        QTest.mouseMove(plot.viewport(), start + QPoint(0, 5 + number))
        settle(window)
        times_s.append(time.perf_counter() - started)
    report("from moving a pin to its new track on screen", times_s)
    window.close()


if __name__ == "__main__":
    with scratch_folder() as scratch:
        speech = find_recordings(Path(sys.argv[1]))[:100]
        for seconds in (10, 3600):
            path = write_long(scratch / f"{seconds}.wav", speech, seconds)
            print(
                f"launch on {seconds} s of speech: {np.median([launch_s(path, scratch) for _ in range(5)]):.2f} s",
                flush=True,
            )
        application = QApplication([])
        application.setStyle("Fusion")
        measure_frames(path)

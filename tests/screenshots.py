"""Make the manual's pictures, from synthetic speech and with no sound device.

Usage: xvfb-run -s "-screen 0 1366x768x24" python tests/screenshots.py [FOLDER, docs by default] [dark]
"""

import os
import sys
import tempfile
import time
from pathlib import Path

from PySide6.QtWidgets import QApplication

from booth import RATE_HZ, in_room, phones_of, record_take, room, said
from phonbench.study import token_gestures
from phonbench.study.demo import writable_demo
from phonbench.study.sittings.log import Input
from phonbench.study.sittings.prompts import BUILT_IN, read_prompts
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench.synthesis import Voice
from phonbench_app.views import theme
from phonbench_app.window import Window


def settle(window, also=lambda: True):
    """Until nothing has happened for a while, since some work starts on a timer."""
    busy_at = time.monotonic()
    while time.monotonic() < busy_at + 0.5:
        QApplication.processEvents()
        time.sleep(0.005)
        if not (window.session.settled and also()):
            busy_at = time.monotonic()


def transcribe(window, _home):
    window.switch_to("Transcribe")
    window.session.set_layer("judges", False)
    for _ in range(2):
        window.menus.actions["Accept and go on"].trigger()
        settle(window)
    window.session.work.accept()


def blind(window, _home):
    window.session.set_blind(True)
    window.queue.go_to(entry := window.queue.entries[6])
    settle(window)
    work = window.session.work
    truth = window.session.sheets.of(entry.recording, "synthetic truth").filled(entry.token)
    for name in ("landmark_s", "voice_onset_s"):
        work.set_value(truth[name].value)
    for _ in range(3):
        token_gestures.set_at_cursor(work, "peak")
    work.set_value(2)
    for kind in ("f1", "f2"):
        points = [(mark.time_s, mark.value) for mark in truth.values() if mark.kind == kind]
        token_gestures.draw(work, kind, *zip(*points, strict=True))


def record(window, home):
    window.session.set_blind(False)
    speaker = SpeakerFolder(home / "synthetic", "synthetic", read_prompts(BUILT_IN["Syllables"]))
    for seed in range(62):
        speaker.finish(
            record_take(speaker, lambda p, s=seed: in_room(said(phones_of(p), s, Voice(variability=0.8))[0]))
        )
    speaker.close()
    window.switch_to("Record")
    page = window.workspace("Record")
    settle(window, lambda: page.booth.settled)
    page.booth.microphone.use(None)
    page.setup.home.setText(str(home))
    page.setup.code.setText("synthetic")
    page.setup.resume.click()
    page.booth.microphone.problem, page.booth.microphone.peak_db = "", -16.0
    conductor = page.booth.seated
    conductor.source = Input("synthesiser", 1, RATE_HZ)
    conductor.go_to("takes")
    conductor.show(conductor.speaker.kept_takes[-1])
    conductor.press()
    settle(window, lambda: page.booth.settled)
    conductor.hear(room(0.5))  # the light turns green


def compare(window, _home):
    window.switch_to("Compare")
    comparing = window.workspace("Compare").comparing
    comparing.choose(measure="f2_hz")
    settle(window, lambda: comparing.settled)


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "docs"
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"PHONBENCH_SETTINGS": home, "PHONBENCH_CACHE": home}
        application = QApplication([])
        application.setStyle("Fusion")
        (window := Window()).show()
        theme.apply("dark" if "dark" in sys.argv[2:] else "light")
        window.session.set_judge("me")
        window.session.open(writable_demo())
        settle(window)
        for scene in (compare, transcribe, blind, record):
            scene(window, Path(home))
            settle(window)
            window.statusBar().clearMessage()
            window.grab().save(str(folder / f"{scene.__name__}.png"))
        window.close()

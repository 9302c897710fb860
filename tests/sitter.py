"""Sits a synthetic speaker before the real window. It runs in a process of its own, inside a sound server's
environment, since PortAudio reads that only once.

Usage: python sitter.py FOLDER sitting | endless | unplugged
"""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from booth import RATE_HZ, phones_of, room, said
from phonbench.study.sittings import cues
from phonbench_app.devices import capture
from phonbench_app.window import Window

PATIENCE_S = 90


def play(samples):
    """Into the server's speakers, and so into its microphone. The server takes it all at once, so it has no gaps."""
    with tempfile.TemporaryFile() as file:
        file.write(np.rint(samples * 2**15).astype("<i2").tobytes())
        file.seek(0)
        options = "--raw", "--format=s16le", f"--rate={RATE_HZ}", "--channels=1", "--latency-msec=10000"
        return subprocess.Popen(["pacat", *options], stdin=file, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Sitter:
    def __init__(self, folder, advance=0):
        self.window = Window()
        self.window.show()
        self.window.activateWindow()
        self.window.switch_to("Record")
        self.page = page = self.window.workspace("Record")
        self.until(lambda: page.booth.microphone.live and self.window.session.settled and QApplication.focusWidget())
        page.setup.input.rate.setCurrentText("48 kHz")
        page.setup.input.rate.activated.emit(0)
        page.setup.home.setText(str(folder))
        page.setup.advance.setCurrentIndex(advance)
        if (folder / "prompts.csv").exists():
            page.setup.prompts.choose(folder / "prompts.csv")
        QTest.keyClicks(QApplication.focusWidget(), "S01\r")
        self.conductor = page.booth.seated
        self.until(lambda: self.conductor.source)

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < deadline, (
                f"stuck at {self.page.stage.large.text(), self.page.stage.warning.text()}"
            )
            QApplication.processEvents()
            time.sleep(0.005)

    def space(self):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Space)

    def read_prompts(self, speech_for=lambda prompt, number: said(phones_of(prompt), number)[0]):
        """Say what is on the screen until the sitting rests. Gives the heading that it rests at."""
        conductor, takes = self.conductor, lambda: self.conductor.speaker.log.takes
        self.space()
        self.space()
        while self.until(lambda: conductor.light == "green" or not conductor.running) or conductor.running:
            take, shown = takes()[-1], self.page.stage.large.text()
            (prompt,) = (prompt for prompt in conductor.speaker.sitting.prompts if prompt.text == shown)
            play(speech_for(prompt, take.number))
            self.until(lambda take=take: take not in takes() or not conductor.running)
        self.until(lambda: self.page.booth.settled)
        return self.page.stage.large.text()

    def try_saying(self, samples):
        before = self.conductor.heard
        self.until(lambda: self.conductor.light == "green")
        play(np.pad(samples, (RATE_HZ // 5, 0)))
        self.until(lambda: self.conductor.heard is not before)
        return self.page.stage.large.text()


def sitting(folder):
    play(room(PATIENCE_S))
    sitter = Sitter(folder)
    sitter.space()
    sitter.until(lambda: sitter.conductor.step_done)
    headings = [sitter.page.stage.large.text(), sitter.read_prompts(), sitter.read_prompts()]
    sitter.page.stage.try_it.click()
    sitter.space()
    answers = [sitter.try_saying(said(f"{consonant} aa", 99)[0]) for consonant in "nm"]
    print(json.dumps({"headings": headings, "answers": answers}))
    sitter.window.close()


def endless(folder):
    """Start a take that only a key would end, and say so."""
    sitter = Sitter(folder, advance=1)
    sitter.conductor.go_to("takes")
    sitter.space()
    sitter.until(lambda: sitter.conductor.light == "green")
    play(said("m aa")[0]).wait()
    print("spoken", flush=True)
    return sitter


def unplugged(folder):
    sitter = endless(folder)
    sitter.until(lambda: not sitter.conductor.running and sitter.page.stage.warning.text())
    print("lost", flush=True)
    sitter.until(lambda: sitter.conductor.source)
    sitter.space()
    sitter.until(lambda: sitter.conductor.light == "green")
    play(said(phones_of(sitter.conductor.cue.prompt))[0]).wait()
    sitter.space()
    sitter.until(lambda: sitter.conductor.speaker.kept)
    sitter.window.close()


if __name__ == "__main__":
    # A busy machine may stall for longer than a speaker or a device would.
    cues.Timing, capture.DEAD_AFTER_S = partial(cues.Timing, patience_s=PATIENCE_S, longest_s=PATIENCE_S), PATIENCE_S
    application = QApplication([])
    left = {"sitting": sitting, "endless": endless, "unplugged": unplugged}[sys.argv[2]](Path(sys.argv[1]))
    if left:
        left.until(lambda: False)

"""Faults of the program itself, and analyses that take long to start."""

import sys
import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox

from phonbench.api.error_log import log_path
from phonbench.study import autosave
from phonbench.study.study import Study
from phonbench_app.bridge.workers import Job, Urgency, Workers
from phonbench_app.unexpected import Guard
from support import saved


def faulty(*_):
    return {}["<b>nothing</b>"]


PLACES = {
    "the window's thread": lambda window: QTimer.singleShot(0, faulty),
    "a worker": lambda window: window.session.workers.want("test", [Job(object(), faulty, print, Urgency.PICTURE)]),
    "a batch": lambda window: window.run_batch("", faulty),
}


@pytest.mark.parametrize("place", PLACES)
def test_an_unexpected_error_saves_the_marks_and_is_told_once(launch, qtbot, tmp_path, monkeypatch, place):
    driver, messages = launch(saved(tmp_path / "a.wav")), []
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)  # so that they are put back
    Guard(driver.session).install()
    driver.session.message.connect(messages.append)
    monkeypatch.setattr(autosave, "DELAY_S", 600)
    driver.editor.put(driver.editor.new_mark("f2", 0.3, 1500))
    for _ in range(2):
        PLACES[place](driver.window)
        qtbot.waitUntil(log_path().exists)
    qtbot.waitUntil(lambda: any("same unexpected error" in message for message in messages))
    (box,) = driver.window.findChildren(QMessageBox)
    assert all(part in box.text() for part in (str(log_path()), "KeyError", "Your marks are saved"))
    assert "in faulty" in log_path().read_text()
    assert [mark.kind for marks in Study(tmp_path).marks("a.wav").values() for mark in marks] == ["f2"]
    box.close()


def test_pictures_are_drawn_while_every_analysis_waits(qtbot):
    workers, compiled, drawn = Workers(), threading.Event(), []
    workers.want("analyses", [Job(number, compiled.wait, str, Urgency.ANALYSIS) for number in range(500)])
    qtbot.wait(50)
    workers.want("pictures", [Job("tile", lambda: "tile", drawn.append, Urgency.PICTURE)])
    try:
        qtbot.waitUntil(lambda: drawn == ["tile"])
    finally:
        compiled.set()
        workers.close()

"""Uses the Record workspace as a person does, with a stand-in for the sound library."""

import sys
import types
from unittest.mock import MagicMock

import numpy as np
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from booth import RATE_HZ, room
from phonbench_app.bridge import microphone
from phonbench_app.devices import capture


class Library:
    """As PortAudio does, it lists the devices only when it starts."""

    PortAudioError, default = LookupError, types.SimpleNamespace(device=(0, 0))

    def __init__(self, monkeypatch):
        self.plugged, self.listed, self.stream = ["Built-in"], [], None
        monkeypatch.setitem(sys.modules, "sounddevice", self)
        monkeypatch.setattr(microphone, "RETRY_MS", 20)
        monkeypatch.setattr(capture, "DEAD_AFTER_S", 600)  # it sends only when told to, however slow the machine

    def OutputStream(self, **_):
        return MagicMock(samplerate=RATE_HZ, latency=0.0)

    def _terminate(self):
        assert self.stream is None

    def _initialize(self):
        self.listed = list(self.plugged)

    def query_devices(self):
        usual = {"hostapi": 0, "max_input_channels": 2, "default_samplerate": RATE_HZ}
        return [usual | {"name": name, "index": index} for index, name in enumerate(self.listed)]

    def check_input_settings(self, device, samplerate, **_):
        if samplerate < 44100:
            raise LookupError("Invalid sample rate")

    def InputStream(self, callback, **_):
        def start():
            self.stream = types.SimpleNamespace(send=callback, opened=opened)
            self.send(room(0.02))

        opened = types.SimpleNamespace(active=True, start=start, close=lambda: setattr(self, "stream", None))
        return opened

    def send(self, samples):
        """On channel 2, with something louder on channel 1."""
        for block in np.array_split(np.c_[np.full(len(samples), 0.9), samples], len(samples) // 960):
            self.stream.send(block.astype(np.float32), len(block), None, types.SimpleNamespace(input_overflow=False))


class Recorder:
    def __init__(self, driver, qtbot, folder):
        self.driver, self.window, self._qtbot = driver, driver.window, qtbot
        self.window.switch_to("Record")
        self.page = self.window.workspace("Record")
        self.page.setup.home.setText(str(folder))
        self.settle()

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)

    def settle(self):
        self.until(lambda: self.page.booth.settled and self.window.session.settled)

    def keys(self, *keys):
        for key in keys:
            (QTest.keyClicks if isinstance(key, str) else QTest.keyClick)(QApplication.focusWidget(), key)
            self.settle()

    def choose(self, box, text):
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())

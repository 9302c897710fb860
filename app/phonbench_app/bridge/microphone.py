"""The chosen input: its level, and getting it back when it goes away."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from phonbench.dsp.frames import decibels
from phonbench.errors import InputError
from phonbench.records import Floats
from phonbench.study.sittings.log import Input
from phonbench_app.bridge.workers import Job, Urgency, Workers
from phonbench_app.devices.capture import Capture, Device, list_devices

RETRY_MS = 1500
SILENT_DB, FALL_DB_A_BLOCK = -120.0, 1.2


class Microphone(QObject):
    listed = Signal()
    changed = Signal()  # `live` or `problem`
    _state = Signal(object, str)  # of one opening: sound has come, or why it will not

    def __init__(self, workers: Workers, parent: QObject) -> None:
        super().__init__(parent)
        self._workers, self._awake = workers, False
        self.devices: list[Device] = []
        self.source: Input | None = None
        self.live, self.problem, self.peak_db = False, "", SILENT_DB
        self.listener: Callable[[Floats, bool], None] = lambda samples, after_gap: None  # on the capture thread
        self._capture: Capture | None = None
        self._opening: object = None
        self._retry = QTimer(self, singleShot=True, interval=RETRY_MS)
        self._retry.timeout.connect(self._open)
        self._state.connect(self._note_state)

    def rescan(self) -> None:
        def work() -> tuple[list[Device], str]:
            if capture:
                capture.wait()
            try:
                return list_devices(), ""
            except InputError as error:
                return [], str(error)

        def done(found: tuple[list[Device], str]) -> None:
            self.devices, self.problem = found
            self.listed.emit()
            self.changed.emit()

        self.use(None)
        capture = self._capture
        self._workers.want(self, [Job(object(), work, done, Urgency.PICTURE)])

    def use(self, source: Input | None) -> None:
        if source != self.source:
            self.source, self.problem = source, ""
            self._reopen()

    def set_awake(self, awake: bool) -> None:
        """While it is not, the device is let go."""
        self._awake = awake
        self._reopen()

    def _reopen(self) -> None:
        self._retry.stop()
        self._opening, self.live, self.peak_db = None, False, SILENT_DB
        if self._capture:
            self._capture.close()
        self._open()
        self.changed.emit()

    def close(self) -> None:
        self.set_awake(False)
        if self._capture:
            self._capture.wait()

    def _open(self) -> None:
        def arrived(samples: Floats, after_gap: bool) -> None:
            if self._opening is opening:
                peak_db = float(decibels(np.square(samples, dtype=float).max()))
                self.peak_db = max(peak_db, self.peak_db - FALL_DB_A_BLOCK, SILENT_DB)
                if not self.live:
                    self._state.emit(opening, "")
                self.listener(samples, after_gap)

        if self.source and self._awake:
            self._opening = opening = object()
            self._capture = Capture(self.source, arrived, lambda why: self._state.emit(opening, why), self._capture)

    def _note_state(self, opening: object, problem: str) -> None:
        if opening is self._opening:
            self.live, self.problem = not problem, problem
            if problem:
                self.peak_db = SILENT_DB
                self._retry.start()
            self.changed.emit()

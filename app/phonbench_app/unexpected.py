"""Catching an error that nothing else handled, on any thread, so that the window goes on and no mark is lost."""

import sys
import threading
import traceback

from PySide6.QtCore import QObject, Qt, Signal

from phonbench.errors import InputError
from phonbench_app.bridge.session import Session


class Guard(QObject):
    _caught = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._told: set[object] = set()
        # Queued even on the window's own thread, which may be in the middle of painting.
        self._caught.connect(self._tell, Qt.ConnectionType.QueuedConnection)

    def install(self) -> None:
        sys.excepthook = lambda _kind, error, _traceback: self._caught.emit(error)
        threading.excepthook = lambda failure: self._caught.emit(failure.exc_value)

    def _tell(self, error: BaseException) -> None:
        from phonbench.api.error_log import log_path, log_unexpected

        session = self._session
        if isinstance(error, InputError):
            session.message.emit(str(error))
            return
        saved = session.study and session.study.autosave.flush()
        # A fault in drawing comes again with every frame, and must not bury the window in messages.
        places = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        if (fault := (type(error), *places[-1:])) in self._told:
            session.message.emit(f"The same unexpected error again; see {log_path()}")
        else:
            self._told.add(fault)
            session.problem.emit(log_unexpected(error) + ("\n\nYour marks are saved." if saved else ""))

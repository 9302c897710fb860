"""Starting the window, or saying why it cannot start."""

import ctypes
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import phonbench_resources
from phonbench.dsp import on_compiling
from phonbench.errors import InputError

if TYPE_CHECKING:
    from phonbench_app.window import Window

FRAME_PX = 60
ICON = Path(phonbench_resources.__file__).parent / "icons" / "phonbench.png"
COMPILING = "Preparing the analyses for this computer. That takes a few seconds, and only the first time."
NO_DISPLAY = "there is no display to open a window on. Add --screenshot FILE.png to save a picture of it instead."


def has_display() -> bool:
    if sys.platform in ("win32", "darwin") or os.environ.get("QT_QPA_PLATFORM", "").startswith(("offscreen", "vnc")):
        return True
    if (wayland := os.environ.get("WAYLAND_DISPLAY")) and Path(os.environ.get("XDG_RUNTIME_DIR", ""), wayland).exists():
        return True
    try:
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError:
        return False
    # DISPLAY may be left over from a login that has ended, so ask the server itself.
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    connected = not xcb.xcb_connection_has_error(connection)
    xcb.xcb_disconnect(connection)
    return connected


def run(path: Path | None, screenshot: Path | None = None) -> None:
    if path and not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if screenshot and screenshot.suffix.lower() != ".png":
        raise InputError(f"{screenshot}: the screenshot's name must end in .png")
    if not has_display():
        if not screenshot:
            raise InputError(NO_DISPLAY)
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        from PySide6.QtCore import Qt, qInstallMessageHandler
        from PySide6.QtGui import QIcon
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"the window needs a system library that is missing: {error}") from error
    from phonbench_app.unexpected import Guard
    from phonbench_app.window import Window

    qInstallMessageHandler(_report)
    application = QApplication(["phonbench"])
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(ICON)))
    application.setDesktopFileName("phonbench")
    window = Window()
    Guard(window.session).install()
    on_compiling.append(lambda: window.session.message.emit(COMPILING))
    room = application.primaryScreen().availableGeometry()
    if not screenshot and (room.width() < window.width() + FRAME_PX or room.height() < window.height() + FRAME_PX):
        window.resize(window.size().boundedTo(room.size()))
        window.setWindowState(Qt.WindowState.WindowMaximized)
    window.show()
    if path:
        window.session.open(path)
    if screenshot:
        _save_when_drawn(window, screenshot)
    else:
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: window.close())
        application.exec()
        # All is saved by now, and Python can crash if it shuts down around a thread that is in compiled code.
        if not window.session.workers.ended(within_s=1):
            os._exit(0)


def _report(kind: object, _context: object, message: str) -> None:
    """Qt aborts after a fatal message, such as one about a missing library. Leave in good order first."""
    if "propagateSizeHints" not in message:
        print(message, file=sys.stderr)
    if getattr(kind, "name", "") == "QtFatalMsg":
        os._exit(1)


def _save_when_drawn(window: "Window", screenshot: Path) -> None:
    from PySide6.QtCore import QEventLoop, QTimer

    problems: list[str] = []
    window.session.problem.connect(problems.append)
    loop, poll = QEventLoop(), QTimer(interval=10)
    poll.timeout.connect(lambda: loop.quit() if window.session.settled else None)
    poll.start()
    loop.exec()
    window.transcribe.marks.refresh()
    saved = not problems and window.grab().save(str(screenshot))
    window.close()
    if not saved:
        raise InputError(problems[0] if problems else f"{screenshot}: cannot be written")

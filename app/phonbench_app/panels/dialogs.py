"""Small dialogs. All text in them is plain, whatever a file or a judge is called."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFileDialog, QLabel, QMessageBox, QProgressDialog, QWidget

from phonbench.audio import AUDIO_SUFFIXES
from phonbench.errors import Cancelled, InputError

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor

MOST_NOTICES = 8
RECORDINGS = f"Recordings ({' '.join(f'*{s} *{s.upper()}' for s in sorted(AUDIO_SUFFIXES))});;All files (*)"


def message_box(
    parent: QWidget, text: str, buttons: QMessageBox.StandardButton = QMessageBox.StandardButton.Ok
) -> QMessageBox:
    box = QMessageBox(QMessageBox.Icon.Warning, "Phonbench", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def warn(parent: QWidget, text: str) -> None:
    box = message_box(parent, text)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()


def ask_for_table(parent: QWidget, title: str, suggested: Path) -> Path | None:
    dialog = QFileDialog(parent, title, str(suggested), "Tables (*.csv *.parquet)")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix("csv")
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def ask_where_to_save(parent: QWidget, folder: Path) -> Path | None:
    text = (
        f"{folder} is read-only, so your marks cannot be kept in it.\n\n"
        "Choose another folder for them. It will be used whenever you open these recordings."
    )
    buttons = QMessageBox.StandardButton.Ok | QMessageBox.StandardButton.Cancel
    if message_box(parent, text, buttons).exec() != QMessageBox.StandardButton.Ok:
        return None
    chosen = QFileDialog.getExistingDirectory(parent, "Where to keep the marks")
    return Path(chosen) if chosen else None


class BatchDialog(QProgressDialog):
    """Runs long work on a thread of its own. The window stays usable meanwhile."""

    ended = Signal(str, bool)  # what happened, and whether it needs the user's attention
    _progressed = Signal(int)

    def __init__(self, parent: QWidget, title: str, work: Callable[["Monitor"], str]) -> None:
        super().__init__("", "Cancel", 0, 1000, parent)
        self.setWindowTitle("Phonbench")
        self.setLabel(QLabel(title, textFormat=Qt.TextFormat.PlainText))
        self.setMinimumWidth(380)
        self.setMinimumDuration(300)
        self.setAutoReset(False)
        self.stop = threading.Event()
        self.canceled.connect(self.stop.set)
        self._progressed.connect(self._advance)
        self.worker = threading.Thread(target=self._run, args=(work,))

    def _advance(self, thousandths: int) -> None:
        if not self.stop.is_set():
            self.setValue(thousandths)

    def _run(self, work: Callable[["Monitor"], str]) -> None:
        from phonbench.api.batch import Monitor

        notices: list[str] = []
        outcome = "The work stopped because of an unexpected error."
        try:
            outcome = work(
                Monitor(lambda done: self._progressed.emit(round(1000 * done)), notices.append, self.stop.is_set)
            )
        except Cancelled:
            outcome, notices = "Cancelled; nothing was written.", []
        except InputError as error:
            outcome, notices = "Nothing was written.", [str(error), *notices]
        finally:
            more = [f"… and {len(notices) - MOST_NOTICES} more."] if len(notices) > MOST_NOTICES else []
            self.ended.emit("\n\n".join([outcome, *notices[:MOST_NOTICES], *more]), bool(notices))

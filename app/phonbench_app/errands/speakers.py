"""Adding a speaker's existing recordings, and comparing the methods on their takes."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QInputDialog, QVBoxLayout

from phonbench.api.batch import Monitor
from phonbench.api.classifying import validate
from phonbench.audio import AUDIO_SUFFIXES
from phonbench.classify.validation import MethodRow
from phonbench.study.sittings.adding import NASALS
from phonbench.study.sittings.prompts import KINDS, Prompt
from phonbench_app.bridge.booth import Booth
from phonbench_app.panels.method_table import MethodTable

if TYPE_CHECKING:
    from phonbench_app.window import Window

SAID = {"Whatever their TextGrids or names say (mah_2.wav, n-07.wav)": None} | {
    f"One {position} {consonant} each": Prompt("", consonant, position) for consonant in NASALS for position in KINDS
}


def add_recordings(window: "Window", booth: Booth) -> None:
    booth.seated.stop()
    patterns = " ".join(f"*{suffix} *{suffix.upper()}" for suffix in sorted(AUDIO_SUFFIXES))
    if chosen := QFileDialog.getOpenFileNames(window, "Add recordings as takes", "", f"Recordings ({patterns})")[0]:
        said, agreed = QInputDialog.getItem(window, "Add recordings", "They hold:", list(SAID), editable=False)
        if agreed:
            booth.add([Path(name) for name in chosen], SAID[said])


def compare_methods(window: "Window", booth: Booth) -> None:
    booth.seated.stop()
    speaker, rows = booth.seated.speaker, list[MethodRow]()

    def work(monitor: Monitor) -> str:
        rows.extend(validate(speaker.folder, monitor=monitor))
        return f"Compared {len(rows)} methods."

    def show() -> None:
        if rows:
            dialog, table = QDialog(window), MethodTable()
            dialog.setWindowTitle(f"Methods for {speaker.log.speaker}")
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            QVBoxLayout(dialog).addWidget(table)
            table.show_rows(rows)
            dialog.resize(1000, 600)
            dialog.show()

    window.run_batch("Cross-validating every method…", work, show)

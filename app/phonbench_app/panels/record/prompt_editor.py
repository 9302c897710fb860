"""Editing a prompt list as a table."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QTableWidget, QTableWidgetItem, QVBoxLayout, QWidget

from phonbench.errors import InputError
from phonbench.study.sittings.prompts import COLUMNS, Prompt, prompts_from, write_prompts
from phonbench_app.panels import dialogs
from phonbench_app.panels.record.widgets import Text, button, row

HELP = (
    "The consonant is m, n or ng. Its position is initial (before its vowel) or final (after it), and the context is "
    "that vowel. A prompt should hold no other nasal in that position. Type in the last row to add one."
)


class PromptEditor(QDialog):
    saved = Signal(Path)

    def __init__(self, parent: QWidget, prompts: Sequence[Prompt], suggested: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Prompts")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._suggested, self.problem = suggested, Text(colour="cursor")
        self.table = QTableWidget(len(prompts) + 1, len(COLUMNS))
        self.table.setHorizontalHeaderLabels([name.capitalize() for name in COLUMNS])
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(0, 200)
        for number, prompt in enumerate(prompts):
            for column, name in enumerate(COLUMNS):
                self.table.setItem(number, column, QTableWidgetItem(getattr(prompt, name)))
        self.table.cellChanged.connect(self._grow)
        layout = QVBoxLayout(self)
        for widget in (Text(HELP, colour="faint"), self.table, self.problem):
            layout.addWidget(widget)
        remove, cancel = button("Remove the chosen rows", self._remove), button("Cancel", self.reject)
        layout.addLayout(row(remove, None, cancel, button("Save as…", self.save, takes_focus=True)))
        self.resize(820, 560)

    def _grow(self, number: int) -> None:
        if number == self.table.rowCount() - 1:
            self.table.insertRow(number + 1)

    def _remove(self) -> None:
        chosen = {index.row() for index in self.table.selectedIndexes()} - {self.table.rowCount() - 1}
        for number in sorted(chosen, reverse=True):
            self.table.removeRow(number)

    def save(self) -> None:
        rows = [
            [item.text() if (item := self.table.item(number, column)) else "" for column in range(len(COLUMNS))]
            for number in range(self.table.rowCount())
        ]
        try:
            prompts = prompts_from(rows)
            if path := dialogs.ask_for_table(self, "Save the prompt list", self._suggested):
                write_prompts(prompts, path)
                self.saved.emit(path)
                self.accept()
        except InputError as error:
            self.problem.say(f"Not saved: {error}")

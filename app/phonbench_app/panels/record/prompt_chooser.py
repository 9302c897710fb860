"""Choosing a prompt list, with a line on what it holds or what is wrong with it."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QVBoxLayout, QWidget

from phonbench.errors import InputError
from phonbench.study.sittings.prompts import BUILT_IN, Prompt, caution_about, read_prompts, summary_of
from phonbench_app.panels.record.prompt_editor import PromptEditor
from phonbench_app.panels.record.widgets import Note, button, row


class PromptChooser(QWidget):
    changed = Signal()

    def __init__(self, home: Callable[[], Path]) -> None:
        """An edited built-in list is saved in `home`, unless the user says otherwise."""
        super().__init__()
        self._home, self.lists, self.note = home, QComboBox(), Note()
        self.prompts: list[Prompt] = []  # empty if the list cannot be read
        self.lists.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        for title, path in BUILT_IN.items():
            self.lists.addItem(title, path)
        self.edit = button("Edit…", self._edit, takes_focus=True)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(row(self.lists, self.edit, button("Open…", self._open, takes_focus=True), stretched=0))
        layout.addWidget(self.note)
        self.lists.activated.connect(self.read)
        self.read()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:  # back from mending the list in a spreadsheet
            self.read()
        return super().event(event)

    @property
    def path(self) -> Path:
        return Path(self.lists.currentData())

    def choose(self, path: Path) -> None:
        if path not in (listed := [self.lists.itemData(index) for index in range(self.lists.count())]):
            self.lists.addItem(path.name, path)
        self.lists.setCurrentIndex([*listed, path].index(path))
        self.read()

    def read(self) -> None:
        try:
            self.prompts = read_prompts(self.path)
            trouble = caution_about(self.prompts)
        except InputError as error:
            self.prompts, trouble = [], str(error)
        self.note.say(trouble or summary_of(self.prompts), colour="cursor" if trouble else "faint")
        self.edit.setEnabled(bool(self.prompts))
        self.changed.emit()

    def _open(self) -> None:
        if chosen := QFileDialog.getOpenFileName(self, "Open a prompt list", "", "Tables (*.csv *.tsv *.txt)")[0]:
            self.choose(Path(chosen))

    def _edit(self) -> None:
        own = self._home() / "prompts.csv" if self.path in BUILT_IN.values() else self.path
        editor = PromptEditor(self, self.prompts, own)
        editor.saved.connect(self.choose)
        editor.open()

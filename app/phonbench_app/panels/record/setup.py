"""Before a sitting: who speaks, where the takes go, which input, and which prompts."""

import os
from datetime import date
from pathlib import Path

import platformdirs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from phonbench.errors import InputError
from phonbench.study.sittings.log import Log, check_code, read_log
from phonbench.study.sittings.prompts import BUILT_IN, read_prompts
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench_app.bridge.booth import Booth
from phonbench_app.panels.record.input_chooser import InputChooser
from phonbench_app.panels.record.prompt_editor import PromptEditor
from phonbench_app.panels.record.widgets import Text, button, row


class Setup(QWidget):
    seated = Signal()

    def __init__(self, booth: Booth) -> None:
        super().__init__()
        self._booth, self._settings = booth, booth.session.settings
        self.code = QLineEdit(placeholderText="such as S01; not a name")
        self.home = QLineEdit(self._remembered("home") or str(platformdirs.user_documents_path() / "Phonbench"))
        self.input, self.prompts, self.advance = (
            InputChooser(booth.microphone, self._settings),
            QComboBox(),
            QComboBox(),
        )
        for title, path in BUILT_IN.items():
            self.prompts.addItem(title, path)
        if (own := self._remembered("prompts")) and Path(own).is_file():
            self.offer_prompts(Path(own))
        self.advance.addItems(["When the speaker falls silent", "When Space is pressed"])
        self.advance.setCurrentIndex(self._remembered("advance") == "key")
        self.note = Text(colour="faint")
        self.resume = button("", lambda: self._seat(resuming=True), takes_focus=True)
        self.start = button("", lambda: self._seat(resuming=False), takes_focus=True)
        self._lay_out()

        for edit in (self.code, self.home):
            edit.textChanged.connect(self.describe_speaker)
            edit.returnPressed.connect(lambda: (self.resume if self.resume.isDefault() else self.start).click())
        self.setFocusProxy(self.code)
        self.describe_speaker()

    def _lay_out(self) -> None:
        form = QFormLayout(sheet := QWidget())
        sheet.setFixedWidth(620)
        form.setVerticalSpacing(10)
        form.addRow(Text("Record a speaker", scale=2.2))
        form.addRow(Text("Five minutes of prompts give a model that tells this speaker's m from n.", colour="faint"))
        form.addRow(Text())
        form.addRow("Speaker code", self.code)
        form.addRow("Keep in", row(self.home, button("Choose…", self._choose_home, takes_focus=True)))
        form.addRow("", self.note)
        form.addRow("Input", self.input)
        self.edit, choose = (
            button(*parts, takes_focus=True) for parts in (("Edit…", self._edit), ("Open…", self._open))
        )
        form.addRow("Prompts", row(self.prompts, self.edit, choose, stretched=0))
        form.addRow("Next prompt", self.advance)
        form.addRow(Text())
        for each in (self.resume, self.start):
            each.setMinimumHeight(40)
        form.addRow("", row(self.resume, self.start))
        layout = QVBoxLayout(self)
        layout.addStretch(2)
        layout.addLayout(row(None, sheet, None))
        layout.addStretch(3)

    def _remembered(self, name: str) -> str:
        return str(self._settings.value(f"record/{name}", ""))

    @property
    def _home(self) -> Path:
        return Path(os.path.expanduser(self.home.text().strip())).absolute()  # noqa: PTH111 - it never raises

    @property
    def folder(self) -> Path:
        return self._home / self.code.text().strip()

    def _choose_home(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Where to keep the speaker's folder", self.home.text()):
            self.home.setText(chosen)

    def describe_speaker(self) -> None:
        code, log = self.code.text().strip(), None
        try:
            check_code(code)
            if not self.home.text().strip():
                raise InputError("Choose where to keep the speaker's folder.")
            log = read_log(self.folder, code)
            self.note.say(_described(log, self.folder), colour="faint")
        except InputError as error:
            self.note.say(
                str(error) if code else "Each speaker gets a folder there.", colour="cursor" if code else "faint"
            )
        sittings = len(log.sittings) if log else 0
        self.resume.setVisible(sittings > 0)
        self.resume.setText(f"Resume sitting {sittings}")
        self.start.setText(f"Start sitting {sittings + 1}" if sittings else "Start")
        self.start.setEnabled(log is not None)
        # Another day's voice belongs in a sitting of its own, which validation can then hold out.
        today = bool(log and log.sittings and log.sittings[-1].started_at.startswith(date.today().isoformat()))
        self.resume.setDefault(today)
        self.start.setDefault(not today)

    def offer_prompts(self, path: Path) -> None:
        if self.prompts.findData(path) < 0:
            self.prompts.addItem(path.name, path)
        self.prompts.setCurrentIndex(self.prompts.findData(path))

    def _open(self) -> None:
        chosen = QFileDialog.getOpenFileName(self, "Open a prompt list", "", "Tables (*.csv *.tsv *.txt)")[0]
        if chosen:
            self.offer_prompts(Path(chosen))

    def _edit(self) -> None:
        path = self.prompts.currentData()
        try:
            editor = PromptEditor(
                self, read_prompts(path), self._home / "prompts.csv" if path in BUILT_IN.values() else path
            )
        except InputError as error:
            self._booth.session.problem.emit(str(error))
        else:
            editor.saved.connect(self.offer_prompts)
            editor.open()

    def _seat(self, *, resuming: bool) -> None:
        try:
            prompts = None if resuming else read_prompts(self.prompts.currentData())
            speaker = SpeakerFolder(self.folder, self.code.text().strip(), prompts)
        except InputError as error:
            self._booth.session.problem.emit(str(error))
            return
        on_silence = self.advance.currentIndex() == 0
        chosen = {"home": self.home.text(), "advance": "silence" if on_silence else "key"}
        for name, value in (chosen | {"prompts": str(self.prompts.currentData())}).items():
            self._settings.setValue(f"record/{name}", value)
        self._booth.seat(speaker, on_silence=on_silence)
        self.seated.emit()


def _described(log: Log, folder: Path) -> str:
    if not log.sittings:
        return f"A new speaker, whose takes will be in {folder}"
    last = next((take.input for take in reversed(log.takes) if take.input), None)
    used = f", with {last.device}, channel {last.channel}, at {last.rate_hz / 1000:g} kHz" if last else ""
    return f"{log.speaker}'s sitting {len(log.sittings)} began on {log.sittings[-1].started_at[:10]}{used}."

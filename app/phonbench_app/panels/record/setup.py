"""Before a sitting: who speaks, where the takes go, which input, and which prompts."""

import os
from datetime import date
from pathlib import Path

import platformdirs
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QLineEdit, QVBoxLayout, QWidget

from phonbench.errors import InputError
from phonbench.study.sittings.log import Log, check_code, read_log
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench_app.bridge.booth import Booth
from phonbench_app.panels.record.choices import recalled, remember
from phonbench_app.panels.record.input_chooser import InputChooser
from phonbench_app.panels.record.prompt_chooser import PromptChooser
from phonbench_app.panels.record.widgets import Note, Text, button, row


class Setup(QWidget):
    seated = Signal()

    def __init__(self, booth: Booth) -> None:
        super().__init__()
        self._booth, self._settings = booth, booth.session.settings
        self.code = QLineEdit(placeholderText="such as S01; not a name")
        self.home = QLineEdit(recalled(self._settings, "home") or str(platformdirs.user_documents_path() / "Phonbench"))
        self.input, self.advance = InputChooser(booth.microphone, self._settings), QComboBox()
        self.prompts = PromptChooser(lambda: self._home)
        if (own := recalled(self._settings, "prompts")) and Path(own).is_file():
            self.prompts.choose(Path(own))
        self.advance.addItems(["When the speaker falls silent", "When Space is pressed"])
        self.advance.setCurrentIndex(recalled(self._settings, "advance") == "key")
        self.note = Note(colour="faint")
        self.resume = button("", lambda: self._seat(resuming=True), takes_focus=True)
        self.start = button("", lambda: self._seat(resuming=False), takes_focus=True)
        self._lay_out()

        for edit in (self.code, self.home):
            edit.textChanged.connect(self.describe_speaker)
            edit.returnPressed.connect(lambda: (self.resume if self.resume.isDefault() else self.start).click())
        self.prompts.changed.connect(self.describe_speaker)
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
        form.addRow("Prompts", self.prompts)
        form.addRow("Next prompt", self.advance)
        form.addRow(Text())
        for each in (self.resume, self.start):
            each.setMinimumHeight(40)
        form.addRow("", row(self.resume, self.start))
        layout = QVBoxLayout(self)
        layout.addStretch(2)
        layout.addLayout(row(None, sheet, None))
        layout.addStretch(3)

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
        self.start.setEnabled(bool(log and self.prompts.prompts))
        # Another day's voice belongs in a sitting of its own, which validation can then hold out.
        today = bool(log and log.sittings and log.sittings[-1].started_at.startswith(date.today().isoformat()))
        self.resume.setDefault(today)
        self.start.setDefault(not today)

    def _seat(self, *, resuming: bool) -> None:
        self.prompts.read()  # a spreadsheet may have changed it
        if not resuming and not self.prompts.prompts:
            return
        try:
            speaker = SpeakerFolder(self.folder, self.code.text().strip(), None if resuming else self.prompts.prompts)
        except InputError as error:
            self._booth.session.problem.emit(str(error))
            return
        on_silence = self.advance.currentIndex() == 0
        advance = "silence" if on_silence else "key"
        remember(self._settings, home=self.home.text(), advance=advance, prompts=str(self.prompts.path))
        self._booth.seat(speaker, on_silence=on_silence)
        self.seated.emit()


def _described(log: Log, folder: Path) -> str:
    if not log.sittings:
        return f"A new speaker, whose takes will be in {folder}"
    last = next((take.input for take in reversed(log.takes) if take.input), None)
    used = f", with {last.device}, channel {last.channel}, at {last.rate_hz / 1000:g} kHz" if last else ""
    return f"{log.speaker}'s sitting {len(log.sittings)} began on {log.sittings[-1].started_at[:10]}{used}."

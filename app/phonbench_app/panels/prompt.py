"""The line above the plots: which token this is, what to do next, and a box to type a value in."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QLineEdit, QSizePolicy, QWidget

from phonbench.study import token_gestures
from phonbench.study.marks import FORMANT_KINDS, subject_of
from phonbench.study.slots import Slot, extent_of
from phonbench_app.bridge.session import Session
from phonbench_app.panels.token_list import token_title
from phonbench_app.views import theme


def _how_to_set(slot: Slot) -> str:
    if slot.kind == "pulse":
        return "click it. Pulse 0 is the one nearest the landmark."
    if slot.is_time:
        return "click it, or use ← → and Enter"
    if slot.kind in FORMANT_KINDS:
        return "click it, or draw along it"
    return "press 1 (compact) to 5 (diffuse)" if slot.kind == "diffuseness" else "click its peak in the burst spectrum"


class Prompt(QWidget):
    """While a value is in hand, a digit typed at the plots begins that value."""

    def __init__(self, session: Session, plots: QWidget) -> None:
        super().__init__()
        self._session, self._plots = session, plots
        self.title, self.remark, self.advice = (QLabel(textFormat=Qt.TextFormat.PlainText) for _ in range(3))
        self.title.setFont(theme.ipa_font(self.font(), 1.25, bold=True))
        self.advice.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for label in (self.remark, self.advice):
            label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.box = QLineEdit(placeholderText="or type")
        self.box.setFixedWidth(76)
        self.box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._layout = layout = QHBoxLayout(self)
        layout.setContentsMargins(6, 0, 2, 0)
        for widget in (self.title, self.remark, self.advice, self.box):
            layout.addWidget(widget)
        self.setFixedHeight(self.box.sizeHint().height() + 6)
        self.box.returnPressed.connect(self._take)
        for watched in (plots, self.box):
            watched.installEventFilter(self)
        session.changed.connect(self.refresh)

    def refresh(self) -> None:
        session, work = self._session, self._session.work
        editor, token, remarks = work.editor, work.token, []
        if token:
            note = editor.sheet.notes.get(token.id)
            seen = session.blind and not session.adjudicating and self._is_seen()
            remarks = [
                "seen before, so not blind" * seen,
                self._guess(),
                "⚑" * bool(note and note.flagged),
                note.text if note else "",
            ]
        self.title.setText(token_title(token)[:30] if token else "")
        self.remark.setText("  ·  ".join(filter(None, remarks)))
        self.advice.setText(self._advice())
        self.box.setVisible(work.slot is not None)
        for index, label in ((1, self.remark), (2, self.advice)):
            self._layout.setStretch(index, len(label.text()[:50]))

    def _is_seen(self) -> bool:
        work, editor = self._session.work, self._session.work.editor
        subject = subject_of(work.slot.kind) if work.slot else "formants"
        extent = extent_of(editor.sheet.protocol, work.current())
        return editor.study.has_seen(editor.recording, editor.judge, extent, subject)

    def _guess(self) -> str:
        proposals = self._session.work.proposals
        requests = [proposals.guess_request()] if proposals else []
        found = self._session.answers.fetch("place", {request: request for request in requests})
        return "".join(str(guess) for guesses in found.values() for guess in guesses if guess)

    def _advice(self) -> str:
        session, work = self._session, self._session.work
        if session.labels.chosen:
            return "Enter adds a boundary  ·  T types a label  ·  Esc leaves the tier"
        if not work.token:
            return ""
        if slot := work.slot:
            how = "Ctrl+1 or Ctrl+2 takes that judge's, Space the mean" if session.adjudicating else _how_to_set(slot)
            return f"{slot.title[0].upper()}{slot.title[1:]}: {how}"
        if not work.open:
            return "Done. Space goes on."
        return (
            "The full stop goes to the next value"
            if session.blind
            else "Space accepts  ·  full stop goes value by value"
        )

    def _take(self) -> None:
        text = self.box.text()
        self._leave()
        with self._session.explaining():
            token_gestures.type_value(self._session.work, text)

    def _leave(self) -> None:
        self.box.clear()
        self._plots.setFocus()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.box and event.type() == QEvent.Type.FocusOut:
            self.box.clear()
        if not isinstance(event, QKeyEvent) or event.type() not in (QEvent.Type.ShortcutOverride, QEvent.Type.KeyPress):
            return False
        if watched is self.box:
            if leaving := event.key() == Qt.Key.Key_Escape and event.type() == QEvent.Type.KeyPress:
                self._leave()
            return leaving
        slot = self._session.editor and self._session.work.slot
        commanded = event.modifiers() & (Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier)
        if not slot or commanded or len(event.text()) != 1 or event.text() not in "-0123456789":
            return False
        event.accept()
        if event.type() == QEvent.Type.KeyPress:
            self.box.setText(event.text())
            self._take() if slot.kind == "diffuseness" else self.box.setFocus()
        return True

"""The status bar: what can be done, where the cursor is, and whether all is saved."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QSizePolicy, QStatusBar

from phonbench_app.bridge.session import Session
from phonbench_app.panels.dialogs import warn

IDLE_HINT = "Click or drag to select  ·  Enter or double-click adds a mark  ·  Tab plays  ·  F1 lists the keys"
LEADING_HINT = "P snaps to a peak  ·  X cannot be measured  ·  , and . step through the values  ·  Esc frees the mouse"
MESSAGE_MS = 8000


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.hint, self.position, self.saving = (QLabel(textFormat=Qt.TextFormat.PlainText) for _ in range(3))
        self.hint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.position.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance("0000.000 – 0000.000 s (00000.0 ms)"))
        self.addWidget(self.hint, 1)
        self.addPermanentWidget(self.position)
        self.addPermanentWidget(self.saving)
        self._warned_of: str | None = None
        watch = QTimer(self, interval=200)
        watch.timeout.connect(self._show_saving)
        watch.start()
        session.message.connect(lambda text: self.showMessage(text, MESSAGE_MS))
        session.hint.connect(self.show_hint)
        session.changed.connect(self._show_position)

    def show_hint(self, text: str) -> None:
        """What can be done where the pointer is, or else in general."""
        usual = "" if not self._session.on_show() else LEADING_HINT if self._session.work.slot else IDLE_HINT
        self.hint.setText(text or usual)
        self.position.setVisible(self._session.on_show())

    def _show_position(self) -> None:
        if self.hint.text() in (IDLE_HINT, LEADING_HINT):
            self.show_hint("")
        timeline = self._session.work.editor.timeline
        if span := timeline.selection:
            self.position.setText(f"{span.start_s:.3f} – {span.end_s:.3f} s ({1000 * span.duration_s:.1f} ms)")
        else:
            self.position.setText(f"{timeline.cursor_s:.4f} s")

    def _show_saving(self) -> None:
        if study := self._session.study:
            problem, edited = study.autosave.problem, study.undoable or study.redoable
            self.saving.setText(
                " NOT SAVED " if problem else "" if not edited else " Saved " if study.autosave.saved else " Saving… "
            )
            if problem and not self._warned_of:
                warn(
                    self.window(),
                    f"Your latest marks are not saved.\n\n{problem}\n\nPhonbench holds them and keeps trying.",
                )
            self._warned_of = problem

"""Who is marking, and the study's tokens and recordings with their progress."""

from pathlib import PurePosixPath
from typing import cast, get_args

from PySide6.QtCore import QModelIndex, Qt, QTimer
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import (
    QComboBox,
    QGridLayout,
    QInputDialog,
    QLabel,
    QLineEdit,
    QPushButton,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.report.colours import SHORT_NAMES
from phonbench.study.documents import Order, Status
from phonbench.study.pooling import POOLED
from phonbench.study.worklist import REVEALING_ORDERS, REVEALING_STATUSES, Entry
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.token_queue import TokenQueue
from phonbench_app.panels.tables import Table

LONGEST_NAME = 60
NO_TOKENS = "No tokens yet. Ctrl+F chooses them by label and context, and K adds one at the cursor."
NONE_OF: dict[Status, str] = {
    "disagreements": "No disagreements. Only tokens that two judges have marked can have any.",
    "audit sample": "No sample here. The Study menu draws one.",
    "my share": "No sample here. The Study menu draws one.",
}
NEW_JUDGE = "New judge…"
ORDERS: dict[Order, str] = {
    "time": "By time",
    "shuffled": "Shuffled",
    "doubt": "By doubt",
    "doubted label": "By doubted label",
}


def token_title(token: Token) -> str:
    """The sounds in the order in which they are spoken."""
    sounds = (token.context, token.consonant) if token.kind == "nasal_closure" else (token.consonant, token.context)
    return " ".join(filter(None, sounds)) or SHORT_NAMES.get(token.kind or "", "vowel")


def usable_name(name: str, known: list[str]) -> str:
    """Names that differ only in case would share one folder on some disks."""
    name = " ".join(name.split())[:LONGEST_NAME]
    if not name or name.casefold() in (POOLED, "pooled", "automatic"):
        raise InputError("Give the judge a name of their own.")
    return next((judge for judge in known if judge.casefold() == name.casefold()), name)


class JudgeBox(QComboBox):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.textActivated.connect(self._chosen)
        session.edited.connect(lambda: self._list([]) if self.currentText() != session.judge else None)

    def _list(self, others: list[str]) -> None:
        self.clear()
        self.addItems([*sorted({self._session.judge, *others}), NEW_JUDGE])
        self.setCurrentText(self._session.judge)

    def _known(self) -> list[str]:
        study = self._session.study
        return [*study.judges(), *(study.settings.audit.shares if study.settings.audit else ())] if study else []

    def showPopup(self) -> None:
        self._list(self._known())
        super().showPopup()

    def _chosen(self, name: str) -> None:
        given = True
        if name == NEW_JUDGE:
            name, given = QInputDialog.getText(self, "New judge", "The name to keep these marks under:")
        with self._session.explaining():
            if given:
                self._session.set_judge(usable_name(name, self._known()))
        self._list([])


class TokenList(QWidget):
    def __init__(self, session: Session, queue: TokenQueue, plots: QWidget) -> None:
        super().__init__()
        self._session, self._queue = session, queue
        self.judge, self.blind = JudgeBox(session), QPushButton("Blind")
        self.blind.setCheckable(True)
        self.blind.setFixedWidth(self.fontMetrics().horizontalAdvance("Blind: off") + 18)
        self.blind.setToolTip("Hide every automatic result and every other judge (Ctrl+Shift+B)")
        self.status, self.order = QComboBox(), QComboBox()
        self.status.addItems([status.capitalize() for status in get_args(Status)])
        self.order.addItems(list(ORDERS.values()))
        self.words = QLineEdit(placeholderText="Filter, such as: b,d,g aa", clearButtonEnabled=True)
        self.words.setToolTip(
            "Consonants, contexts, speakers, or part of a file's name or a note.\nEvery word must fit; commas mean or."
        )
        self.tokens = Table[Entry](
            ("File", "Speaker", "Token", "Done"), self._token_cells, NO_TOKENS, (0, 60, 50, 56), left=3
        )
        self.recordings = Table[tuple[str]](("Recording", "Done"), self._recording_cells, "", (0, 70))
        self.count = QLabel(textFormat=Qt.TextFormat.PlainText)

        page, self.tabs = QWidget(), QTabWidget(documentMode=True)
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 3, 0, 0)
        grid.setSpacing(3)
        grid.addWidget(self.status, 0, 0)
        grid.addWidget(self.order, 0, 1)
        grid.addWidget(self.words, 1, 0, 1, 2)
        grid.addWidget(self.tokens, 2, 0, 1, 2)
        grid.addWidget(self.count, 3, 0, 1, 2)
        self.tabs.addTab(page, "Tokens")
        self.tabs.addTab(self.recordings, "Recordings")
        top, layout = QGridLayout(), QVBoxLayout(self)
        for column, widget in enumerate((QLabel("Judge"), self.judge, self.blind)):
            top.addWidget(widget, 0, column)
        top.setColumnStretch(1, 1)
        layout.setContentsMargins(4, 3, 0, 0)
        layout.setSpacing(3)
        layout.addLayout(top)
        layout.addWidget(self.tabs)
        for widget in (self.judge, self.blind, self.status, self.order, self.tabs, self.tabs.tabBar()):
            widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.words.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

        self._typing = typing = QTimer(self, singleShot=True, interval=300)
        typing.timeout.connect(lambda: queue.choose(words=self.words.text()))
        self.words.textChanged.connect(lambda: typing.start())
        self.words.returnPressed.connect(plots.setFocus)
        self.status.activated.connect(lambda index: queue.choose(status=get_args(Status)[index]))
        self.order.activated.connect(lambda index: queue.choose(order=list(ORDERS)[index]))
        self.blind.clicked.connect(session.set_blind)
        self.tokens.clicked.connect(lambda index: queue.go_to(queue.entries[index.row()]))
        self.recordings.clicked.connect(self._open_recording)
        for table in (self.tokens, self.recordings):
            table.clicked.connect(lambda: plots.setFocus())
        queue.listed.connect(self._list)
        queue.counted.connect(self._count)
        session.edited.connect(self._refresh)
        session.changed.connect(lambda: self.tokens.highlight(queue.row))
        session.recording_opened.connect(self._follow_recording)

    def _open_recording(self, index: QModelIndex) -> None:
        self._session.open_recording(self.recordings.content.rows[index.row()][0])

    def _token_cells(self, entry: Entry) -> list[str]:
        sheet = self._session.sheets.of(entry.recording, self._session.judge)
        token, note = sheet.by_id.get(entry.token.id, entry.token), sheet.notes.get(entry.token.id)
        asked, waiting = len(sheet.asked(token)), len(sheet.open(token))
        progress = "✓" if token.id in sheet.done else f"{asked - waiting}/{asked}" if sheet.filled(token) else ""
        flag = "" if not note else "⚑" if note.flagged else "✎"
        return [PurePosixPath(entry.recording).stem, token.speaker, token_title(token), flag + progress]

    def _recording_cells(self, row: tuple[str]) -> list[str]:
        try:
            sheet = self._session.sheets.of(row[0], self._session.judge)
        except InputError:
            return [row[0], "unreadable"]
        return [row[0], f"{len(sheet.done)}/{len(sheet.tokens)}" if sheet.tokens else ""]

    def _list(self) -> None:
        assert self._session.study
        desk = self._queue.desk
        filtered = desk.words or desk.status != "all"
        self.tokens.when_empty = NONE_OF.get(desk.status, "No token fits the filter.") if filtered else NO_TOKENS
        self.tokens.show_rows(self._queue.entries)
        longest = max((entry.token.speaker for entry in self._queue.entries), key=len, default="")
        widest = max(map(self.fontMetrics().horizontalAdvance, (longest, "Speaker")))
        self.tokens.setColumnWidth(1, min(widest + 8, 84))
        self.tokens.setColumnHidden(1, not longest)
        self.recordings.show_rows([(name,) for name in self._session.study.recordings])
        self._follow_recording()
        self._refresh()

    def _follow_recording(self) -> None:
        editor, rows = self._session.editor, self.recordings.content.rows
        if editor and (editor.recording,) in rows:
            self.recordings.highlight(rows.index((editor.recording,)))

    def _count(self) -> None:
        total = len(self._queue.entries)
        self.count.setText(f"{self._queue.done:,} of {total:,} done" if total else "")

    def _refresh(self) -> None:
        if not self._session.editor:
            return
        desk, blind = self._queue.desk, self._session.blind
        self.blind.setChecked(blind)
        self.blind.setText(f"Blind: {'on' if blind else 'off'}")
        for box, names, chosen, revealing in (
            (self.status, get_args(Status), desk.status, REVEALING_STATUSES),
            (self.order, tuple(ORDERS), desk.order, REVEALING_ORDERS),
        ):
            box.setCurrentIndex(names.index(chosen))
            model = cast(QStandardItemModel, box.model())
            for name in revealing:
                model.item(names.index(name)).setEnabled(
                    not blind or (box is self.status and self._session.adjudicating)
                )
        if not self.words.hasFocus() and not self._typing.isActive():
            self.words.setText(desk.words)
            self._typing.stop()
        self.tokens.viewport().update()
        self.recordings.viewport().update()

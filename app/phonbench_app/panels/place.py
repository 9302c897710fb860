"""The Place page of Compare: what measurement error costs a classifier, and how each classifier does."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QTabWidget, QVBoxLayout, QWidget

from phonbench.api.batch import Monitor
from phonbench.api.place_question import PlaceQuestion
from phonbench.classify.methods import ALL_KINDS
from phonbench.errors import Cancelled, InputError
from phonbench.records import TokenKind
from phonbench.report.parts import Part
from phonbench.study.marks import title_of
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency
from phonbench_app.panels.method_table import MethodTable
from phonbench_app.panels.parts import PartsView, SheetTable

if TYPE_CHECKING:
    from phonbench.report.place_ranking import Heard, Ranking


class Classifiers(QWidget):
    """The ranking, the tokens that sound least like their labels, and the chosen token's evidence."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._heard = session, list["Heard"]()
        self.methods, self.tokens, self.evidence = MethodTable(), SheetTable(), PartsView(session)
        self.open = QPushButton("Open this token in Transcribe")
        self.methods.table.horizontalHeader().setStretchLastSection(False)
        self.tokens.horizontalHeader().setStretchLastSection(True)
        self.tokens.itemSelectionChanged.connect(self._show_evidence)
        self.tokens.itemActivated.connect(self._open)
        self.open.clicked.connect(self._open)
        layout, below, left = QVBoxLayout(self), QHBoxLayout(), QVBoxLayout()
        left.addWidget(self.tokens)
        left.addWidget(self.open, 0, Qt.AlignmentFlag.AlignLeft)
        below.addLayout(left, 1)
        below.addWidget(self.evidence, 1)
        layout.setSpacing(10)
        layout.addWidget(self.methods)
        layout.addLayout(below, 100)
        layout.addStretch(1)

    def show_ranking(self, ranking: "Ranking | str") -> None:
        from phonbench.report.place_ranking import heard_sheet

        self._heard = [] if isinstance(ranking, str) else list(ranking.heard)
        if isinstance(ranking, str):
            self.methods.show_message(ranking)
        else:
            self.methods.show_rows(ranking.rows)
            self.methods.table.setFixedHeight(self.methods.table.height_for(len(ranking.rows)))
            self.methods.note.setText(f"{self.methods.note.text()} {ranking.note}")
        self.tokens.show_sheet(heard_sheet(self._heard))
        for widget in (self.tokens, self.evidence, self.open):
            widget.setVisible(bool(self._heard))
        self.tokens.selectRow(0)
        self._show_evidence()

    def _chosen(self) -> "Heard | None":
        return self._heard[row] if 0 <= (row := self.tokens.currentRow()) < len(self._heard) else None

    def _show_evidence(self) -> None:
        from phonbench.report.place_ranking import evidence_sheet

        self.evidence.show_parts([evidence_sheet(heard)] if (heard := self._chosen()) else [])

    def _open(self) -> None:
        if heard := self._chosen():
            self._session.open_token(heard.example.recording, heard.example.landmark_s or 0.0, heard.example.token.id)


def _error_parts(question: PlaceQuestion, kind: TokenKind, monitor: Monitor) -> list[Part]:
    from phonbench.api.place import error_experiment
    from phonbench.report.place import error_parts

    return error_parts(error_experiment(question, kind, monitor))


def _ranking(question: PlaceQuestion, kind: TokenKind, monitor: Monitor) -> "Ranking":
    from phonbench.api.place_ranking import classifier_ranking

    return classifier_ranking(question, kind, monitor)


class _Tab(NamedTuple):
    busy: str
    compute: Callable[[PlaceQuestion, TokenKind, Monitor], Any]
    show: Callable[[Any], None]  # the answer, or a sentence in its place


class PlacePage(QTabWidget):
    """Only the tab in view is worked out, and it stays as it is until the question changes."""

    _progressed = Signal(object, float)

    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self._session, self.errors, self.classifiers = session, PartsView(session), Classifiers(session)
        self._tabs = (
            _Tab("Measuring the marked tokens…", _error_parts, self._show_errors),
            _Tab("Cross-validating the classifiers…", _ranking, self.classifiers.show_ranking),
        )
        self._question: PlaceQuestion | None = None
        self._answered: dict[_Tab, object] = {}  # what each tab shows the answer to
        self._wanted: tuple[_Tab, PlaceQuestion, TokenKind] | None = None
        self.kind = QComboBox()
        for kind in ALL_KINDS:
            self.kind.addItem(f"{title_of(kind).capitalize()}s", kind)
        self.setCornerWidget(self.kind)
        self.addTab(self.errors, "What measurement error costs")
        self.addTab(self.classifiers, "Classifiers and evidence")
        self.currentChanged.connect(self._work_out)
        self.kind.currentIndexChanged.connect(self._work_out)
        self._progressed.connect(self._show_progress)

    def show_for(self, question: PlaceQuestion) -> None:
        self._question = question
        self._work_out()

    def hideEvent(self, event: QHideEvent) -> None:
        self._wanted = None  # or Transcribe's own work would wait behind it

    def _work_out(self) -> None:
        if self._question is None:
            return
        tab = self._tabs[self.currentIndex()]
        if (wanted := (tab, self._question, self.kind.currentData())) == self._wanted:
            return
        self._wanted = wanted
        if self._answered.get(tab) == wanted:
            return
        self._answered.pop(tab, None)
        tab.show(tab.busy)
        monitor = Monitor(partial(self._progressed.emit, wanted), lambda _: None, lambda: self._wanted is not wanted)

        def work() -> object:
            try:
                return tab.compute(*wanted[1:], monitor)
            except (InputError, Cancelled) as reason:
                return str(reason)

        def done(answer: object) -> None:
            if self._wanted is wanted:
                self._answered[tab] = wanted
                tab.show(answer)
                for failure in monitor.failures[:1]:
                    self._session.message.emit(failure)

        self._session.workers.want(self, [Job(object(), work, done, Urgency.SOON)])

    def _show_progress(self, wanted: object, share: float) -> None:
        if self._wanted and self._wanted == wanted and (tab := self._wanted[0]) not in self._answered:
            tab.show(f"{tab.busy} {share:.0%}")

    def _show_errors(self, parts: list[Part] | str) -> None:
        self.errors.show_parts([parts] if isinstance(parts, str) else parts)

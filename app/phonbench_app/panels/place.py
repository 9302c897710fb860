"""The Place page of Compare: what measurement error costs a classifier, and how each classifier does."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QPushButton, QTabWidget, QVBoxLayout, QWidget

from phonbench.classify.methods import ALL_KINDS
from phonbench.errors import Cancelled, InputError
from phonbench.report.parts import Part
from phonbench.study.marks import title_of
from phonbench.study.results import Choices
from phonbench.study.study import Study
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency
from phonbench_app.panels.method_table import MethodTable
from phonbench_app.panels.parts import PartsView, SheetTable

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench.records import TokenKind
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
        below.addLayout(left, 2)
        below.addWidget(self.evidence, 3)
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


def _error_parts(
    study: Study, judge: str, choices: Choices, kept: frozenset[str] | None, kind: "TokenKind", monitor: "Monitor"
) -> list[Part]:
    from phonbench.api.place import error_experiment
    from phonbench.report.place import error_parts

    return error_parts(error_experiment(study, judge, kind, choices, kept, monitor))


def _ranking(study: Study, judge: str, kept: frozenset[str] | None, kind: "TokenKind", monitor: "Monitor") -> "Ranking":
    from phonbench.api.place_ranking import classifier_ranking

    return classifier_ranking(study, judge, kind, kept, monitor)


class PlacePage(QTabWidget):
    """Only the tab in view is worked out, and work that is no longer wanted stops."""

    def __init__(self, session: Session) -> None:
        super().__init__(documentMode=True)
        self._session, self.errors, self.classifiers = session, PartsView(session), Classifiers(session)
        self._asked: tuple[Study, str, Choices, frozenset[str] | None] | None = None
        self._ticket: object = None
        self.kind = QComboBox()
        for kind in ALL_KINDS:
            self.kind.addItem(f"{title_of(kind).capitalize()}s", kind)
        self.setCornerWidget(self.kind)
        self.addTab(self.errors, "What measurement error costs")
        self.addTab(self.classifiers, "Classifiers and evidence")
        self.currentChanged.connect(self._work_out)
        self.kind.currentIndexChanged.connect(self._work_out)

    def show_for(self, study: Study, judge: str, choices: Choices, kept: frozenset[str] | None) -> None:
        self._asked = study, judge, choices, kept
        self._work_out()

    def _work_out(self) -> None:
        if self._asked is None:
            return
        (study, judge, _, kept), kind = self._asked, self.kind.currentData()
        if self.currentWidget() is self.errors:
            self._show_errors("Measuring the marked tokens…")
            self._start(partial(_error_parts, *self._asked, kind), self._show_errors)
        else:
            self.classifiers.show_ranking("Cross-validating the classifiers…")
            self._start(partial(_ranking, study, judge, kept, kind), self.classifiers.show_ranking)

    def _show_errors(self, parts: list[Part] | str) -> None:
        self.errors.show_parts([parts] if isinstance(parts, str) else parts)

    def _start(self, compute: Callable[["Monitor"], Any], show: Callable[[Any], None]) -> None:
        def work() -> tuple[Any, list[str]]:
            from phonbench.api.batch import Monitor

            monitor = Monitor(notice=lambda _: None, cancelled=lambda: self._ticket is not ticket)
            try:
                return compute(monitor), monitor.failures
            except (InputError, Cancelled) as reason:
                return str(reason), monitor.failures

        def done(outcome: tuple[Any, list[str]]) -> None:
            if self._ticket is ticket:
                show(outcome[0])
                for failure in outcome[1][:1]:
                    self._session.message.emit(failure)

        self._ticket = ticket = object()
        self._session.workers.want(self, [Job(ticket, work, done, Urgency.SOON)])

"""Automatic against manual, and judge against judge."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from phonbench.report.topics import TOPICS
from phonbench.report.wording import recalibration_told
from phonbench.study import recalibration
from phonbench_app.bridge.comparing import Comparing, Fits, Points
from phonbench_app.errands import statistics
from phonbench_app.panels.compare_form import CompareForm
from phonbench_app.panels.parts import CHART_PX, PartsView, SheetTable, paragraph
from phonbench_app.panels.place import PlacePage

if TYPE_CHECKING:
    from phonbench_app.window import Window

FORM_PX, PLOTS_PX, FEWEST_ROWS = 250, 2 * CHART_PX + 80, 5.5
PLACE = "Place"


class Compare(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._session = session = window.session
        self.comparing = comparing = Comparing.of(session)
        self.form, self.measures, self.basis = CompareForm(comparing), SheetTable(), paragraph()
        self.form.setFixedWidth(FORM_PX)
        self.progress = QProgressBar(maximum=1000, format="Pairing the marks: %p%")
        self.progress.hide()
        self.pages, self.place = {name: PartsView(session) for name in TOPICS}, PlacePage(session)
        self.tabs, self._stack = QTabBar(expanding=False), QStackedWidget()
        for name, page in {**self.pages, PLACE: self.place}.items():
            self.tabs.addTab(name)
            self._stack.addWidget(page)
        self.tabs.currentChanged.connect(self._stack.setCurrentIndex)
        self._results, self._split = QWidget(visible=False), QSplitter(Qt.Orientation.Vertical)
        self._split.setChildrenCollapsible(False)
        self._dragged = False
        self._split.splitterMoved.connect(lambda *_: setattr(self, "_dragged", True))
        self.notice = paragraph()
        self.buttons = {
            title: QPushButton(title) for title in ("Recalibrate the bands", "Use the original bands", "Save a report…")
        }
        errands = statistics.recalibrate, statistics.use_original_bands, statistics.save_report
        for button, errand in zip(self.buttons.values(), errands, strict=True):
            button.clicked.connect(partial(self._run, errand, window))
        self._lay_out()
        self.buttons["Use the original bands"].hide()

        self.tabs.currentChanged.connect(lambda index: comparing.choose(topic=self.tabs.tabText(index)))
        self.measures.currentCellChanged.connect(self._choose_measure)
        comparing.progressed.connect(self._show_progress)
        comparing.refused.connect(self._show_refusal)
        comparing.points_ready.connect(self._show_points)
        comparing.fits_ready.connect(self._show_fits)
        session.study_opened.connect(self._results.hide)

    def _lay_out(self) -> None:
        left, results, right, whole = QVBoxLayout(), QVBoxLayout(self._results), QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self.form)
        left.addStretch()
        for button in self.buttons.values():
            left.addWidget(button)
        left.setContentsMargins(4, 0, 0, 6)
        results.setContentsMargins(0, 0, 0, 0)
        results.setSpacing(4)
        self._split.addWidget(self.measures)
        self._split.addWidget(page := QWidget())
        self._split.setStretchFactor(1, 1)
        below = QVBoxLayout(page)
        below.setContentsMargins(0, 0, 0, 0)
        below.setSpacing(4)
        below.addWidget(self.basis)
        below.addWidget(self._stack, 1)
        results.addWidget(self.tabs)
        results.addWidget(self._split, 1)
        self.notice.setMargin(40)
        right.addWidget(self.notice)
        right.addWidget(self._results, 100)
        right.addStretch(0)
        right.addWidget(self.progress)  # at the foot, so that the tabs do not move from under the pointer
        whole.setContentsMargins(0, 4, 4, 0)
        whole.addLayout(left)
        whole.addLayout(right, 1)

    def _run(self, errand: statistics.Errand, window: "Window") -> None:
        with self._session.explaining():
            errand(window)

    def showEvent(self, event: QShowEvent) -> None:
        self.comparing.show(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.comparing.show(False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_table()

    def _fit_table(self) -> None:
        """Until its edge is dragged, the table takes the room that two rows of plots leave."""
        self.measures.setMaximumHeight(self.measures.height_for(len(self.measures.sheet.rows)))
        if not self._dragged:
            height = max(self.height() - PLOTS_PX, self.measures.height_for(FEWEST_ROWS))
            self._split.setSizes([height, self.height() - height])

    def _choose_measure(self, row: int) -> None:
        if (points := self.comparing.points) and 0 <= row < len(measures := points.comparison.measures()):
            self.comparing.choose(measure=measures[row])

    def _show_progress(self, share: float) -> None:
        self.progress.setValue(round(1000 * share))
        self.progress.setVisible(share < 1)

    def _show_refusal(self, reason: str) -> None:
        self.notice.setText(
            f"{reason.rstrip('.')}.\n\nMark some tokens in Transcribe, or choose at the left what to compare: "
            "judges, automatic methods, or a table."
        )
        self._show_results(False)

    def _show_results(self, shown: bool) -> None:
        self.progress.hide()
        self.notice.setVisible(not shown)
        self._results.setVisible(shown)
        for button in self.buttons.values():
            button.setEnabled(shown)

    def _show_points(self, points: Points) -> None:
        if points.parts:
            self.pages[self.comparing.setup.topic].show_first(points.parts)
        on_place = self._stack.currentWidget() is self.place
        self.tabs.setTabEnabled(len(self.pages), points.comparer.has_place_question)
        if on_place and (question := points.comparer.place_question(points.comparison)):
            self.place.show_for(question)
        for widget in (self.measures, self.basis):
            widget.setVisible(not on_place)
        self._show_results(True)

    def _show_fits(self, fits: Fits) -> None:
        points, topic = self.comparing.points, self.comparing.setup.topic
        assert points
        self.measures.blockSignals(True)
        self.measures.show_sheet(fits.measures)
        self.measures.setCurrentCell(points.comparison.measures().index(points.measure), 0)
        self.measures.blockSignals(False)
        self._fit_table()
        self.basis.setText(fits.basis)
        method, kept = points.comparer.formant_method, None
        with self._session.explaining():
            kept = recalibration.stored(points.comparer.study).get(method or "")
        fit, undo, _ = self.buttons.values()
        fit.setEnabled(method is not None)
        undo.setVisible(kept is not None)
        told = [f"{recalibration_told(kept)} The original ones are tested below."] if kept and topic == "Bands" else []
        if topic in self.pages:
            self.pages[topic].show_parts([*told, *fits.parts])

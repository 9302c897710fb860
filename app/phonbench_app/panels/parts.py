"""A page of the paragraphs, charts and tables that the core has described."""

from collections.abc import Sequence
from itertools import groupby

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QApplication,
    QFrame,
    QGridLayout,
    QHeaderView,
    QLabel,
    QScrollArea,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from phonbench.report.parts import Chart, Part, Sheet, Spot
from phonbench_app.bridge.session import Session
from phonbench_app.views.chart import ChartView

CHARTS_ACROSS, CHART_PX, LARGE_CHART_PX = 3, 240, 380
BESIDE = "narrow sheets"


def _kind(part: Part) -> object:
    return BESIDE if isinstance(part, Sheet) and part.beside else type(part)


def paragraph(text: str = "") -> QLabel:
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return label


def heading(text: str = "") -> QLabel:
    """Bold by its font, since a widget with a style sheet keeps its colours when the theme changes."""
    label = paragraph(text)
    (font := label.font()).setBold(True)
    label.setFont(font)
    return label


class SheetTable(QTableWidget):
    """Ctrl+C copies the whole table, ready for a spreadsheet."""

    def __init__(self) -> None:
        super().__init__()
        self.sheet = Sheet("", (), ())
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.horizontalHeader().setHighlightSections(False)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setAlternatingRowColors(True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)

    def show_sheet(self, sheet: Sheet) -> None:
        if sheet == self.sheet:
            return
        self.sheet = sheet
        self.setColumnCount(len(sheet.headers))
        self.setRowCount(len(sheet.rows))
        for column, cells in enumerate(zip(sheet.headers, *sheet.rows, strict=True)):
            side = Qt.AlignmentFlag.AlignLeft if column < sheet.labels else Qt.AlignmentFlag.AlignRight
            header, *items = (QTableWidgetItem(cell) for cell in cells)
            for item in (header, *items):
                item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
            self.setHorizontalHeaderItem(column, header)
            for row, item in enumerate(items):
                self.setItem(row, column, item)
            self.setColumnWidth(column, max(map(self.fontMetrics().horizontalAdvance, cells)) + 18)

    def height_for(self, rows: float) -> int:
        return self.horizontalHeader().sizeHint().height() + int(rows * self.verticalHeader().defaultSectionSize()) + 4

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            QApplication.clipboard().setText(self.sheet.as_text())
        else:
            super().keyPressEvent(event)


class _SheetView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._title, self.table, self._note = heading(), SheetTable(), paragraph()
        self._note.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        for widget in (self._title, self.table, self._note):
            layout.addWidget(widget)

    def show_sheet(self, sheet: Sheet) -> None:
        self._title.setText(sheet.title)
        self._note.setText(sheet.note)
        self._note.setVisible(bool(sheet.note))
        self.table.show_sheet(sheet)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        """The frame hugs the table, with room for a scroll bar only if it needs one."""
        table = self.table
        table.setMaximumWidth(width := table.horizontalHeader().length() + 2 * table.frameWidth())
        bar = table.horizontalScrollBar().sizeHint().height() if width > self.width() else 0
        table.setFixedHeight(table.height_for(len(table.sheet.rows)) + bar)


class PartsView(QScrollArea):
    """Charts that follow one another share a grid. Widgets are kept while the kinds of the parts stay the same."""

    def __init__(self, session: Session) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._session, self._kinds = session, list[object]()
        self.views: list[QWidget] = []
        self.parts: Sequence[Part] = ()

    def show_parts(self, parts: Sequence[Part]) -> None:
        kinds: list[object] = [(_kind(part), isinstance(part, Chart) and part.large) for part in parts]
        if kinds != self._kinds:
            self._kinds = kinds
            self._lay_out(parts)
        self.parts = parts
        for view, part in zip(self.views, parts, strict=True):
            if isinstance(view, ChartView) and isinstance(part, Chart):
                view.show_chart(part)
            elif isinstance(view, _SheetView) and isinstance(part, Sheet):
                view.show_sheet(part)
            elif isinstance(view, QLabel):
                view.setText(str(part))

    def show_first(self, parts: Sequence[Part]) -> None:
        """Replace the first parts. The rest stay as they are until they too are worked out."""
        self.show_parts([*parts, *self.parts[len(parts) :]])

    def _lay_out(self, parts: Sequence[Part]) -> None:
        page, self.views = QWidget(), []
        column = QVBoxLayout(page)
        column.setContentsMargins(6, 6, 6, 6)
        for kind, members in groupby(parts, _kind):
            run = list(members)
            if kind in (Chart, BESIDE):
                column.addLayout(grid := QGridLayout(), 100 if kind is Chart else 0)
                grid.setSpacing(4)
            for index, part in enumerate(run):
                if isinstance(part, Chart):
                    self.views.append(view := ChartView(self._open))
                    view.setMinimumHeight(LARGE_CHART_PX if part.large else CHART_PX)
                    grid.addWidget(view, *divmod(index, 2 if len(run) == 4 else CHARTS_ACROSS))
                elif kind == BESIDE:
                    self.views.append(_SheetView())
                    grid.addWidget(self.views[-1], *divmod(index, CHARTS_ACROSS), Qt.AlignmentFlag.AlignTop)
                else:
                    self.views.append(_SheetView() if isinstance(part, Sheet) else paragraph())
                    column.addWidget(self.views[-1])
        column.addStretch(0 if any(isinstance(part, Chart) for part in parts) else 1)
        self.setWidget(page)

    def _open(self, spot: Spot) -> None:
        session = self._session

        def select_value() -> None:
            if spot.slot and session.work.token_id == spot.token:
                session.work.lead_to(next((slot for slot in session.work.slots if slot.name == spot.slot), None))

        if not spot.recording:
            session.message.emit("The table does not say which recording this value is from.")
            return
        session.open_token(spot.recording, spot.time_s, spot.token)
        if session.has_arrived:
            select_value()
        else:
            session.recording_opened.connect(select_value, Qt.ConnectionType.SingleShotConnection)

"""The marks in view beside their automatic values, and the running statistics of the whole study."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, QTimer
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from phonbench.study.marks import FORMANT_KINDS, MarkKind, subject_of, title_of
from phonbench.study.pairs import Pair
from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import Session
from phonbench_app.views import theme

SETTLE_MS = 60
Row = TypeVar("Row")
Index = QModelIndex | QPersistentModelIndex


class _Model(QAbstractTableModel, Generic[Row]):
    """Rows are values or headings. Their cells are put into words only when they are drawn."""

    def __init__(self, headers: Sequence[str], cells: Callable[[Row], Sequence[str]], left: int) -> None:
        super().__init__()
        self.headers, self.cells, self._left = headers, cells, left
        self.rows: Sequence[Row | str] = []

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.headers)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self.alignment(section)
        return self.headers[section] if role == Qt.ItemDataRole.DisplayRole and section < len(self.headers) else None

    def data(self, index: Index, role: int = 0) -> Any:
        row = self.rows[index.row()]
        return (
            None
            if role != Qt.ItemDataRole.DisplayRole
            else row
            if isinstance(row, str)
            else self.cells(row)[index.column()]
        )

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        side = Qt.AlignmentFlag.AlignLeft if column < self._left else Qt.AlignmentFlag.AlignRight
        return Qt.AlignmentFlag.AlignVCenter | side


class Table(QTableView, Generic[Row]):
    def __init__(
        self,
        headers: Sequence[str],
        cells: Callable[[Row], Sequence[str]],
        when_empty: str,
        widths: Sequence[int] = (),
        *,
        left: int = 1,
    ) -> None:
        """A column whose width is 0, or not given, stretches. The first `left` columns hold text."""
        super().__init__()
        self.content, self.when_empty = _Model(headers, cells, left), when_empty
        self._highlighted: int | None = None
        self.setModel(self.content)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 3)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setHighlightSections(False)
        self._widths = widths or [
            self.fontMetrics().horizontalAdvance("nasal release (ms)" if len(headers) > 5 else "high amplitude") + 14
        ]
        self._fit_columns()
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setShowGrid(False)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerItem)
        self.setWordWrap(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)

    def _fit_columns(self) -> None:
        for column, width in enumerate(self._widths):
            if width:
                self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Fixed)
                self.setColumnWidth(column, width)

    def show_rows(self, rows: Sequence[Row | str], headers: Sequence[str] | None = None) -> None:
        if rows is not self.content.rows or (headers and headers != self.content.headers):
            scrolled = self.verticalScrollBar().value()
            self.content.beginResetModel()
            self.content.rows, self.content.headers, self._highlighted = rows, headers or self.content.headers, None
            self.content.endResetModel()
            self._fit_columns()
            self.updateGeometries()
            self.verticalScrollBar().setValue(scrolled)

    def highlight(self, row: int | None) -> None:
        if row != self._highlighted:
            self._highlighted = row
            if row is not None:  # with the next two in view as well
                bar = self.verticalScrollBar()
                bar.setValue(min(max(bar.value(), row + 3 - bar.pageStep()), row))
            self.viewport().update()

    def show_groups(self, groups: dict[str, list[Row]]) -> None:
        rows: list[Row | str] = []
        for heading, members in groups.items():
            rows += [heading, *members]
        if rows != self.content.rows:
            self.show_rows(rows)

    def paintEvent(self, event: QPaintEvent) -> None:
        """By hand, since Qt would ask Python seven questions about every cell."""
        colours, model, whole, height = theme.current(), self.content, self.viewport().rect(), self.rowHeight(0)
        columns = [
            (self.columnViewportPosition(c) + 3, self.columnWidth(c) - 6, model.alignment(c))
            for c in range(model.columnCount())
        ]
        first, metrics = max(self.rowAt(event.rect().top()), 0), self.fontMetrics()
        with QPainter(self.viewport()) as painter:
            if not model.rows:
                painter.setPen(QColor(colours.faint))
                painter.drawText(
                    whole.adjusted(12, 0, -12, 0),
                    Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap,
                    self.when_empty,
                )
            for number, row in enumerate(
                model.rows[first : first + event.rect().height() // max(height, 1) + 2], first
            ):
                top, chosen = self.rowViewportPosition(number), number == self._highlighted
                if chosen or isinstance(row, str):
                    painter.fillRect(
                        0, top, whole.width(), height, QColor(colours.accent if chosen else colours.window)
                    )
                painter.setPen(QColor("white" if chosen else colours.ink))
                cells = (
                    [(row, (3, whole.width(), columns[0][2]))]
                    if isinstance(row, str)
                    else zip(model.cells(row), columns, strict=False)
                )
                for text, (left, width, alignment) in cells:
                    if text and width > 0:
                        painter.drawText(
                            left, top, width, height, alignment, metrics.elidedText(text, self.textElideMode(), width)
                        )


def amount(kind: MarkKind, value: float | None, sign: str = "") -> str:
    """A difference, in hertz or in milliseconds."""
    if value is None or math.isnan(value):
        return "–"
    return format(value, f"{sign}z.0f") if kind in FORMANT_KINDS else format(1000 * value, f"{sign}z.1f")


def unit(kind: MarkKind) -> str:
    return "Hz" if kind in FORMANT_KINDS else "ms"


class MarksTable(Table[Pair]):
    def __init__(self, session: Session, book: PairBook) -> None:
        headers = ("Marks in view", "Time (s)", "Manual", "Auto", "Error")
        super().__init__(
            headers,
            self._cells,
            "No marks in view. Click the spectrogram, then press 1, 2 or 3 for a formant, "
            "R for a release, or Ctrl+P for a pulse.",
        )
        self._session, self._book = session, book
        self._settle = QTimer(self, singleShot=True, interval=SETTLE_MS)
        self._settle.timeout.connect(self.refresh)
        session.changed.connect(lambda: self._settle.start())
        book.changed.connect(self.refresh)
        self.clicked.connect(self._choose)
        self.setToolTip("Error is automatic minus manual. The automatic value never depends on your points.")

    def _cells(self, pair: Pair) -> list[str]:
        kind, places = pair.mark.kind, 0 if pair.mark.kind in FORMANT_KINDS else 4
        manual, other = ("–" if math.isnan(value) else f"{value:.{places}f}" for value in (pair.manual, pair.other))
        difference = amount(kind, pair.other - pair.manual, "+")
        automatic = [other, difference if difference == "–" else f"{difference} {unit(kind)}"]
        hidden = subject_of(kind) not in self._session.subjects_shown()
        return [title_of(kind), f"{pair.mark.time_s:.3f}", manual, *(["hidden", ""] if hidden else automatic)]

    def refresh(self) -> None:
        groups: dict[str, list[Pair]] = {}
        for pair in sorted(self._book.in_view(), key=lambda pair: (pair.judge != self._session.judge, pair.judge)):
            groups.setdefault(pair.judge, []).append(pair)
        self.show_groups(groups)
        self.viewport().update()
        selected_id = self._session.editor and self._session.editor.selected_id
        rows = enumerate(self.content.rows)
        self.highlight(next((n for n, row in rows if not isinstance(row, str) and row.mark.id == selected_id), None))

    def _choose(self, index: QModelIndex) -> None:
        row, editor = self.content.rows[index.row()], self._session.editor
        if editor and not isinstance(row, str):
            editor.select(row.mark if row.judge == editor.judge else None)
            editor.timeline.place_cursor(row.mark.time_s, row.mark.frequency_hz)

"""The classifiers by cross-validated accuracy, and the chosen one's confusions from automatic and manual marks."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers
from phonbench.study.marks import title_of
from phonbench_app.panels.parts import SheetTable, paragraph
from phonbench_app.views import theme

if TYPE_CHECKING:
    from phonbench.classify.validation import MethodRow

_ANSWERS = (*PLACES, "unknown")
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


class ConfusionMatrix(QWidget):
    """Each row is a place that was spoken, and shows how its tokens were answered."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title, self.counts, self._instead = title, np.zeros((len(PLACES), len(_ANSWERS))), ""
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setToolTip("Rows are what was spoken, and columns what was answered, in percent of the row.")

    def show_counts(self, counts: Floats | Integers | None, instead: str = "") -> None:
        """Whole numbers are tokens, whose totals are shown too; anything else is taken as shares."""
        self.counts = np.zeros(self.counts.shape) if counts is None else np.asarray(counts)
        self._instead = instead
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance("alveolar (000)" + "unknown " * 4), 5 * (metrics.height() + 4))

    def minimumSizeHint(self) -> QSize:
        return QSize(self.sizeHint().width() * 3 // 4, self.sizeHint().height())

    def paintEvent(self, _: QPaintEvent) -> None:
        colours, totals, line = theme.current(), self.counts.sum(axis=1), self.height() / 5
        rows = np.flatnonzero(totals > 0).tolist()
        columns = [index for index in range(len(_ANSWERS)) if index in rows or self.counts[rows, index].any()]
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.ink))
            painter.drawText(QRectF(0, 0, self.width(), line), _LEFT, self.title)
            painter.setPen(QColor(colours.faint))
            if not rows:
                below = QRectF(0, line, self.width(), 4 * line)
                painter.drawText(below, Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap, self._instead)
                return
            counted = self.counts.dtype.kind == "i"
            names = [f"{PLACES[row]} ({totals[row]})" if counted else PLACES[row] for row in rows]
            left = max(map(self.fontMetrics().horizontalAdvance, names)) + 8
            width = min((self.width() - left) / len(columns), 5 * line)
            for across, column in enumerate(columns):
                heading = self.fontMetrics().elidedText(_ANSWERS[column], Qt.TextElideMode.ElideRight, int(width))
                painter.drawText(
                    QRectF(left + across * width, line, width, line), Qt.AlignmentFlag.AlignCenter, heading
                )
            for down, (row, name) in enumerate(zip(rows, names, strict=True), 2):
                painter.setPen(QColor(colours.faint))
                painter.drawText(QRectF(0, down * line, left, line), _LEFT, name)
                painter.setPen(QColor(colours.ink))
                for across, share in enumerate((self.counts[row, columns] / totals[row]).tolist()):
                    cell = QRectF(left + across * width, down * line, width - 1, line - 1)
                    tint = colours.accent if columns[across] == row else colours.cursor
                    painter.fillRect(cell, QColor(colours.paper))
                    painter.fillRect(cell, theme.translucent(tint, 0.55 * share**0.6))
                    painter.drawText(cell, Qt.AlignmentFlag.AlignCenter, f"{share:.0%}")


class MethodTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[MethodRow] = ()
        self.table, self.note, self.kind = SheetTable(), paragraph(), QComboBox()
        self.automatic, self.manual = ConfusionMatrix("Automatic marks"), ConfusionMatrix("Manual marks")
        self.note.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.kind.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.kind.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout, foot, matrices = QVBoxLayout(self), QHBoxLayout(), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        foot.addWidget(self.note, 1)
        foot.addWidget(self.kind)
        matrices.setSpacing(16)
        matrices.addWidget(self.automatic, 1)
        matrices.addWidget(self.manual, 1)
        layout.addWidget(self.table, 1)
        layout.addLayout(foot)
        layout.addLayout(matrices)
        self._shown: Sequence[MethodRow] = ()
        self.table.itemSelectionChanged.connect(self._show_matrices)
        self.kind.activated.connect(lambda _: self._show_kind(self.chosen))
        self.show_message("")

    @property
    def chosen(self) -> "MethodRow | None":
        selected = self.table.selectionModel().selectedRows()
        return self._shown[selected[0].row()] if selected and selected[0].row() < len(self._shown) else None

    def show_message(self, text: str) -> None:
        """In place of the table."""
        self.rows = self._shown = ()
        self.note.setText(text)
        for widget in (self.table, self.kind, self.automatic, self.manual):
            widget.hide()

    def show_rows(self, rows: Sequence["MethodRow"]) -> None:
        """The chosen method and kind of token stay chosen."""
        chosen, kind, self.rows = self.chosen, self.kind.currentData(), rows
        sides = [side for row in rows for side in (row.automatic, row.manual) if side]
        kinds = dict.fromkeys(kind for side in sides for kind in side.kinds if kind)
        self.kind.clear()
        self.kind.addItem("All tokens", None)
        for each in kinds:
            self.kind.addItem(f"{title_of(each).capitalize()}s", each)
        self.kind.setCurrentIndex(max(self.kind.findData(kind), 0))
        self.kind.setVisible(len(kinds) > 1)
        for widget in (self.table, self.automatic, self.manual):
            widget.show()
        self._show_kind(chosen)

    def _show_kind(self, chosen: "MethodRow | None") -> None:
        from phonbench.classify.validation import ranked
        from phonbench.report.classifiers import methods_sheet

        kind = self.kind.currentData()
        self._shown = ranked([row.of_kind(kind) for row in self.rows]) if kind else self.rows
        sheet = methods_sheet(self._shown)
        self.table.show_sheet(sheet)
        self.note.setText(sheet.note)
        same = (index for index, row in enumerate(self._shown) if chosen and row.method == chosen.method)
        self.table.selectRow(next(same, 0))
        self._show_matrices()

    def _show_matrices(self) -> None:
        row = self.chosen
        for matrix, side, instead in (
            (self.automatic, row and row.automatic, "Nothing to show."),
            (self.manual, row and row.manual, "Mark landmarks in Transcribe to see what the hand adds."),
        ):
            matrix.show_counts(side.confusion if side else None, (row and row.failure) or instead)

"""The label tiers, above the time axis. A click selects a label, and its boundaries can be dragged."""

from bisect import bisect

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent

from phonbench.formats.textgrid import Tier
from phonbench.records import Interval
from phonbench_app.bridge.session import Session
from phonbench_app.views import theme
from phonbench_app.views.plot import Canvas
from phonbench_app.views.time_plot import DRAG_FROM_PX, GRIP_PX, Grip, TimePlot

MOST_LABELS, MOST_TIERS = 400, 6
ROW_PX, AXIS_PX = 26, 24
HINT = "Click a label  ·  double-click or T types it  ·  Enter adds a boundary  ·  Alt+Backspace removes"


class Tiers(TimePlot):
    label_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session, "", "")
        self.hide_left_values()
        self._rows: list[tuple[Tier, list[Interval]]] = []
        self._edge: tuple[float, float] | None = None  # a boundary's time, and where it is being dragged to

    def refresh(self) -> tuple[float, float]:
        labels, view, self._rows = self.session.labels, self.editor.timeline.view, []
        tiers = list(labels.tiers.values())
        first_row = (
            max(list(labels.tiers).index(labels.chosen) + 1 - MOST_TIERS, 0) if labels.chosen in labels.tiers else 0
        )
        for tier in tiers[first_row : first_row + MOST_TIERS]:
            first, stop = (bisect(tier.intervals, edge_s, key=lambda item: item.start_s) for edge_s in view)
            self._rows.append((tier, tier.intervals[max(first - 1, 0) : stop] if stop - first < MOST_LABELS else []))
        self.setFixedHeight(AXIS_PX + max(ROW_PX * len(self._rows), 4))
        return 0.0, 1.0

    def draw_content(self, canvas: Canvas) -> None:
        colours, small, view = canvas.theme, canvas.painter.font(), self.editor.timeline.view
        for row, (tier, intervals) in enumerate(self._rows):
            ends = top, bottom = canvas.rect.top() + row * ROW_PX, canvas.rect.top() + (row + 1) * ROW_PX
            chosen = tier.name == self.session.labels.chosen
            canvas.shade(*view, colours.rule, (bottom, bottom + 1))
            if chosen:
                canvas.shade(*view, theme.translucent(colours.accent, 0.12), ends)
            edges_s = [edge_s for interval in intervals for edge_s in (interval.start_s, interval.end_s)]
            canvas.uprights(edges_s, colours.faint, ends)
            canvas.painter.setFont(theme.ipa_font(self.font(), 1.2))
            for interval in intervals:
                left, right = (
                    max(canvas.x(interval.start_s), canvas.rect.left()),
                    min(canvas.x(interval.end_s), canvas.rect.right()),
                )
                if tier.holds_points and view.start_s <= interval.start_s and interval.label:
                    canvas.tag(left + 2, top + 1, interval.label, colours.ink)
                elif right - left > 8:
                    text = canvas.painter.fontMetrics().elidedText(
                        " ".join(interval.label.split()), Qt.TextElideMode.ElideRight, int(right - left)
                    )
                    canvas.write(QRectF(left, top, right - left, ROW_PX), text, colours.ink)
            if chosen and self._edge:
                canvas.uprights([self._edge[1]], colours.accent, ends, bold=True)
            canvas.painter.setFont(small)
            canvas.painter.save()
            canvas.painter.setClipping(False)
            name = canvas.painter.fontMetrics().elidedText(
                tier.name, Qt.TextElideMode.ElideRight, int(canvas.rect.left()) - 4
            )
            canvas.write(
                QRectF(0, top, canvas.rect.left() - 2, ROW_PX), name, colours.accent if chosen else colours.faint
            )
            canvas.painter.restore()

    def _row_at(self, position: QPointF) -> tuple[Tier, list[Interval]] | None:
        row = int((position.y() - self.area.top()) // ROW_PX)
        return self._rows[row] if 0 <= row < len(self._rows) else None

    def _edge_at(self, position: QPointF) -> float | None:
        row = self._row_at(position)
        edges_s = [edge_s for interval in (row[1] if row else ()) for edge_s in (interval.start_s, interval.end_s)]
        near = sorted((abs(self.x_px(edge_s) - position.x()), edge_s) for edge_s in edges_s)
        return near[0][1] if near and near[0][0] <= GRIP_PX else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self.session.editor and (row := self._row_at(event.position())):
            self.session.labels.chosen, self.session.work.slot = row[0].name, None
            if self.pressed_at and (edge_s := self._edge_at(event.position())) is not None:
                self._edge = edge_s, edge_s

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._edge and self.pressed_at:
            if abs(event.position().x() - self.pressed_at.x()) >= DRAG_FROM_PX or self._edge[0] != self._edge[1]:
                room = self.session.labels.room_for(self._edge[0])
                self._edge = self._edge[0], min(max(self.data_at(event.position())[0], room.start_s), room.end_s)
                self.viewport().update()
            return
        super().mouseMoveEvent(event)
        if self.session.editor and not self.pressed_at and self._row_at(event.position()):
            on_edge = self._edge_at(event.position()) is not None
            self.viewport().setCursor(Qt.CursorShape.SplitHCursor if on_edge else Qt.CursorShape.IBeamCursor)
            self.session.hint.emit(
                "Drag to move this boundary  ·  click, then Alt+Backspace, to remove it" if on_edge else HINT
            )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        edge, self._edge = self._edge, None
        super().mouseReleaseEvent(event)
        if edge and edge[0] != edge[1]:
            with self.session.explaining():
                self.session.labels.move_boundary(*edge)

    def click(self, position: QPointF, grip: Grip | None) -> None:
        timeline, row, edge_s = self.editor.timeline, self._row_at(position), self._edge_at(position)
        there = self.session.labels.at(self.data_at(position)[0]) if row and edge_s is None else None
        if row and there in row[1] and there.end_s > there.start_s:
            timeline.select(there.start_s, there.end_s)
        elif edge_s is not None or not timeline.selection:
            timeline.place_cursor(self.data_at(position)[0] if edge_s is None else edge_s)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.session.editor and self._row_at(event.position()):
            self.label_wanted.emit()

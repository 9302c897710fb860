"""A chart that the core has described. A click on a dot opens its token."""

from collections.abc import Callable
from html import escape

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPen, QWheelEvent
from PySide6.QtWidgets import QToolTip

from phonbench.report.parts import FAINT, INK, PALE, Band, Chart, Dots, Line, Spot
from phonbench_app.views import theme
from phonbench_app.views.plot import AXIS_WIDTH, Canvas, Plot

GRIP_PX, MOST_DISCS, TITLE_PX = 8, 400, 20


class ChartView(Plot):
    def __init__(self, chosen: Callable[[Spot], object]) -> None:
        super().__init__("", "")
        self.chart, self._chosen = Chart(""), chosen
        self.getPlotItem().layout.setContentsMargins(0, TITLE_PX, 10, 0)
        self.setMouseTracking(True)

    def sizeHint(self) -> QSize:
        return QSize(self.minimumSize())

    def show_chart(self, chart: Chart) -> None:
        old, self.chart = self.chart, chart
        if (old.x_label, old.y_label) != (chart.x_label, chart.y_label):
            self._labels = {"left": escape(chart.y_label), "bottom": escape(chart.x_label)}
            self._restyle()
        for name, ticks in (("bottom", chart.x_ticks), ("left", chart.y_ticks)):
            shown = {} if chart.instead else ticks
            self.getPlotItem().getAxis(name).setTicks(None if shown is None else [list(shown.items())])
        widest = max(map(self.fontMetrics().horizontalAdvance, (chart.y_ticks or {}).values()), default=0)
        self.getPlotItem().getAxis("left").setWidth(max(AXIS_WIDTH, widest + 14))
        self.show_ranges(chart.x_range, chart.y_range)

    def draw(self, canvas: Canvas) -> None:
        colours = {INK: canvas.theme.ink, FAINT: canvas.theme.faint}
        if self.chart.instead:
            canvas.notice(self.chart.instead)
        for layer in self.chart.layers:
            colour = colours.get(layer.colour, layer.colour)
            if isinstance(layer, Band):
                canvas.between(layer.xs, layer.lows, layer.highs, theme.translucent(colour, PALE))
            elif isinstance(layer, Line):
                canvas.curve(
                    layer.xs, layer.ys, theme.translucent(colour, PALE if layer.pale else 1), dashed=layer.dashed
                )
            else:
                _draw_dots(canvas, layer, colour)
        named, rect = [layer for layer in self.chart.layers if layer.label], canvas.rect
        low_px = rect.bottom() - 1 - len(named) * canvas.painter.fontMetrics().height()
        left_px, top_px = (rect.left() + 1, low_px) if self.chart.legend_low else (rect.right(), rect.top() + 1)
        for layer in named:
            sign = ("○" if layer.hollow else "●") if isinstance(layer, Dots) else "■"
            sign = ("╌" if layer.dashed else "—") if isinstance(layer, Line) else sign
            colour = colours.get(layer.colour, layer.colour)
            top_px = canvas.tag(left_px, top_px, f"{sign} {layer.label}", colour).bottom()
        canvas.painter.setClipping(False)
        canvas.use_pen(canvas.theme.ink)
        heading = QRectF(canvas.rect.left(), 0, canvas.rect.width(), TITLE_PX)
        canvas.painter.drawText(heading, Qt.AlignmentFlag.AlignVCenter, self.chart.title)

    def spot_at(self, position: QPointF) -> Spot | None:
        nearest_px, spot = float(GRIP_PX), None
        for layer in self.chart.layers:
            if isinstance(layer, Dots) and layer.spots is not None and len(layer.xs):
                distances_px = np.hypot(self.x_px(layer.xs) - position.x(), self.y_px(layer.ys) - position.y())
                index = int(np.nan_to_num(distances_px, nan=np.inf).argmin())
                if distances_px[index] <= nearest_px:
                    nearest_px, spot = distances_px[index], layer.spots[index]
        return spot

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = self.spot_at(event.position())
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if spot else Qt.CursorShape.ArrowCursor)
        text = f"<p style='white-space:pre'>{escape(spot.description)}</p>" if spot else ""
        QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (spot := self.spot_at(event.position())):
            QToolTip.hideText()
            self._chosen(spot)

    def viewportEvent(self, event: QEvent) -> bool:
        """The scene's answer to a resting pointer would be to hide our tip."""
        return event.type() == QEvent.Type.ToolTip or bool(super().viewportEvent(event))

    def mouseReleaseEvent(self, event: QEvent) -> None:
        event.accept()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # so that the page scrolls


def _draw_dots(canvas: Canvas, dots: Dots, colour: str) -> None:
    if len(dots.xs) > MOST_DISCS:
        canvas.dots(dots.xs, dots.ys, colour, 2.0)
        return
    canvas.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    canvas.painter.setPen(QPen(theme.translucent(colour, 1.0), 1))
    canvas.painter.setBrush(Qt.BrushStyle.NoBrush if dots.hollow else theme.translucent(colour, 0.75))
    known, radius = np.isfinite(dots.xs + dots.ys), 3.2 if dots.hollow else 2.4
    for x_px, y_px in zip(canvas.x(dots.xs[known]).tolist(), canvas.y(dots.ys[known]).tolist(), strict=True):
        canvas.painter.drawEllipse(QPointF(x_px, y_px), radius, radius)

"""A pyqtgraph plot whose whole content is one item, drawn in pixels.

An item for each line or dot costs more to keep in step than a 16 ms frame allows.
"""

from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from phonbench.records import Floats
from phonbench_app.views import theme

AXIS_WIDTH = 58
Colour = str | QColor


class Canvas:
    """Drawing in data coordinates, with lines one pixel wide, which Qt draws ten times as fast as wider ones."""

    def __init__(self, painter: QPainter, plot: "Plot") -> None:
        self.painter, self.rect, self.x, self.y, self.theme = painter, plot.area, plot.x_px, plot.y_px, theme.current()

    def use_pen(self, colour: Colour, *, dashed: bool = False, smooth: bool = True) -> None:
        pen = QPen(QColor(colour), 0)
        if dashed:
            pen.setDashPattern([5, 3])
        self.painter.setPen(pen)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)

    def _strokes(self, bold: bool) -> Floats:
        """Offsets in pixels for passes of a hairline that add up to a line of the wanted weight on any screen."""
        density = self.painter.device().devicePixelRatioF()
        return np.arange(round(density * (1 + bold))) / density

    def curve(self, xs: Floats, ys: Floats, colour: Colour, *, dashed: bool = False, bold: bool = False) -> None:
        """NaN breaks the line."""
        if len(xs) > 1:
            self.use_pen(colour, dashed=dashed, smooth=len(xs) < 2 * self.rect.width())
            path = pg.arrayToQPath(self.x(xs), self.y(ys), connect="finite")
            for offset in self._strokes(bold):
                self.painter.drawPath(path.translated(0, offset - bold / 2))

    def uprights(
        self,
        xs: ArrayLike,
        colour: Colour,
        ends: tuple[Any, Any] | None = None,
        *,
        dashed: bool = False,
        bold: bool = False,
    ) -> None:
        """Vertical lines, from top to bottom or between two heights in pixels."""
        columns = np.atleast_1d(self.x(np.asarray(xs, float)))
        if len(columns):
            heights = np.empty((len(columns), 2))
            heights[:, 0], heights[:, 1] = ends or (self.rect.top(), self.rect.bottom())
            self.use_pen(colour, dashed=dashed, smooth=False)
            path = pg.arrayToQPath(np.repeat(columns, 2), heights.ravel(), connect="pairs")
            for offset in self._strokes(bold):
                self.painter.drawPath(path.translated(offset - bold / 2, 0))

    def dots(self, xs: Floats, ys: Floats, colour: Colour, size: float = 2.0) -> None:
        known = np.isfinite(ys)
        if known.any():
            self.painter.setPen(QPen(QColor(colour), size))
            self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            self.painter.drawPointsNp(self.x(xs[known]).astype(float), self.y(ys[known]).astype(float))

    def between(self, xs: Floats, lows: Floats, highs: Floats, colour: Colour) -> None:
        outline = pg.arrayToQPath(self.x(np.r_[xs, xs[::-1]]), self.y(np.r_[lows, highs[::-1]]))
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.painter.fillPath(outline, QColor(colour))

    def shade(self, start: float, end: float, colour: Colour, ends: tuple[float, float] | None = None) -> QRectF:
        top, bottom = ends or (self.rect.top(), self.rect.bottom())
        rect = QRectF(QPointF(self.x(start), top), QPointF(self.x(end), bottom)).intersected(self.rect)
        self.painter.fillRect(rect, QColor(colour))
        return rect

    def disc(self, x: float, y: float, radius: float, outline: Colour, fill: Colour | None) -> None:
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.painter.setPen(QPen(QColor(outline), 1 if fill else 1.6))
        self.painter.setBrush(QColor(fill) if fill else Qt.BrushStyle.NoBrush)
        self.painter.drawEllipse(QPointF(self.x(x), self.y(y)), radius, radius)

    def text_width(self, text: str) -> float:
        return self.painter.fontMetrics().horizontalAdvance(text)

    def tag(self, x_px: float, y_px: float, text: str, colour: Colour, *, solid: bool = False) -> QRectF:
        """A label on its own background, whose top left is the point unless that would put it outside."""
        rect = QRectF(x_px, y_px, self.text_width(text) + 8, self.painter.fontMetrics().height())
        rect.moveRight(min(rect.right(), self.rect.right()))
        self.painter.fillRect(rect, QColor(colour) if solid else theme.translucent(self.theme.paper, 0.85))
        self.write(rect, text, self.theme.paper if solid else colour)
        return rect

    def write(self, rect: QRectF, text: str, colour: Colour) -> None:
        self.use_pen(colour)
        self.painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)

    def notice(self, text: str) -> None:
        self.write(self.rect.adjusted(12, 0, -12, 0), text, self.theme.faint)


class _Content(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self, plot: "Plot") -> None:
        super().__init__()
        self._plot = plot

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e5, 1e5)

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setWorldTransform(QTransform())
        painter.setClipRect(self._plot.area)
        font = self._plot.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        painter.setFont(font)
        self._plot.draw(Canvas(painter, self._plot))


class Plot(pg.PlotWidget):  # type: ignore[misc]
    def __init__(self, left: str, bottom: str | None = None) -> None:
        super().__init__(enableMenu=False)
        self.x_range, self.y_range, self._labels = (0.0, 1.0), (0.0, 1.0), {"left": left, "bottom": bottom}
        item = self.getPlotItem()
        item.hideButtons()
        item.layout.setContentsMargins(0, 1, 1, 0)
        item.getViewBox().setMouseEnabled(False, False)
        item.getViewBox().disableAutoRange()
        item.getAxis("left").setWidth(AXIS_WIDTH)
        item.showAxis("bottom", bottom is not None)
        self._note_area()
        item.getViewBox().geometryChanged.connect(self._note_area)
        self._content = _Content(self)
        self.scene().addItem(self._content)
        self._content.setZValue(1)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)  # so that a dropped file reaches the window
        self.viewport().setAcceptDrops(False)
        self._restyle()

    def draw(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def _note_area(self) -> None:
        view = self.getPlotItem().getViewBox()
        self.area = QRectF(view.scenePos(), view.size())

    def x_px(self, x: Any) -> Any:
        area, (low, high) = self.area, self.x_range
        return area.left() + (x - low) * (area.width() / (high - low))

    def y_px(self, y: Any) -> Any:
        area, (low, high) = self.area, self.y_range
        return area.bottom() - (y - low) * (area.height() / (high - low))

    def data_at(self, position: QPointF) -> tuple[float, float]:
        area, (left, right), (low, high) = self.area, self.x_range, self.y_range
        x = left + (position.x() - area.left()) / area.width() * (right - left)
        return x, low + min(max((area.bottom() - position.y()) / area.height(), 0), 1) * (high - low)

    def show_ranges(self, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        # An axis is laid out again whenever it is set, so only one that shows and has changed is.
        for name, old, new in (("bottom", self.x_range, x_range), ("left", self.y_range, y_range)):
            if old != new and self._labels[name] is not None:
                self.getPlotItem().getAxis(name).setRange(*new)
        self.x_range, self.y_range = x_range, y_range
        self.viewport().update()

    def hide_left_values(self) -> None:
        self.getPlotItem().getAxis("left").setTicks([[]])

    def _restyle(self) -> None:
        colours = theme.current()
        self.setBackground(colours.paper)
        self.getPlotItem().getViewBox().setBorder(colours.rule)
        for name, label in self._labels.items():
            axis = self.getPlotItem().getAxis(name)
            axis.unlinkFromView()
            axis.enableAutoSIPrefix(False)
            axis.setPen(colours.rule)
            axis.setTextPen(colours.faint)
            axis.setStyle(tickLength=4, maxTickLevel=1, maxTextLevel=1, hideOverlappingLabels=True)
            axis.setLabel(label or None, color=colours.faint)
            axis.autoSIPrefixScale = 1.0  # which setting a label works out anew, even when it is switched off

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_content" in vars(self):
            self._restyle()

"""What a speaker watches from the corner of an eye: the traffic light and the level meter."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from phonbench.study.sittings.live_take import Light
from phonbench_app.views import theme

LAMPS: dict[Light, str] = {"red": "#E0452B", "amber": "#F0A800", "green": "#00A676"}
WORDS: dict[Light, str] = {"red": "stopped", "amber": "wait", "green": "speak"}
LOWEST_DB, GOOD_FROM_DB, GOOD_TO_DB = -72.0, -30.0, -6.0
FRAME_MS = 33


class _Watcher(QWidget):
    """Draws itself again whenever what it reads has changed."""

    def __init__(self, read: Callable[[], object]) -> None:
        super().__init__()
        self._read, self._drawn, self._timer = read, object(), QTimer(self, interval=FRAME_MS)
        self._timer.timeout.connect(self._look)

    def _look(self) -> None:
        if (now := self._read()) != self._drawn:
            self._drawn = now
            self.update()

    def showEvent(self, event: QShowEvent) -> None:
        self._timer.start()

    def hideEvent(self, event: QHideEvent) -> None:
        self._timer.stop()


class TrafficLight(_Watcher):
    """A lamp's place and the word below tell the state as well as its colour does."""

    def __init__(self, light: Callable[[], Light]) -> None:
        super().__init__(light)
        self._light = light
        self.setFixedSize(84, 224)

    def paintEvent(self, event: QPaintEvent) -> None:
        light, colours = self._light(), theme.current()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.window))
            painter.drawRoundedRect(QRectF(6, 0, 72, 196), 36, 36)
            for index, (name, colour) in enumerate(LAMPS.items()):
                painter.setBrush(QColor(colour if name == light else colours.rule))
                painter.drawEllipse(QPointF(42, 36 + 62 * index), 26, 26)
            painter.setPen(QColor(colours.faint))
            painter.drawText(QRectF(0, 200, 84, 24), Qt.AlignmentFlag.AlignCenter, WORDS[light])


class LevelMeter(_Watcher):
    """The peak level, with the range that speech should reach."""

    def __init__(self, peak_db: Callable[[], float]) -> None:
        super().__init__(lambda: round(2 * max(peak_db(), LOWEST_DB)))
        self._peak_db = peak_db
        self.setFixedHeight(14 + self.fontMetrics().height())
        self.setMinimumWidth(280)

    def paintEvent(self, event: QPaintEvent) -> None:
        def between(low_db: float, high_db: float, top: float = 0, height: float = 12) -> QRectF:
            left, right = (self.width() * max(1 - level_db / LOWEST_DB, 0) for level_db in (low_db, high_db))
            return QRectF(left, top, right - left, height)

        peak_db, colours, below = self._peak_db(), theme.current(), (13, self.height() - 13)
        bar = colours.faint if peak_db < GOOD_FROM_DB else LAMPS["green" if peak_db < GOOD_TO_DB else "amber"]
        with QPainter(self) as painter:
            painter.fillRect(between(LOWEST_DB, 0), QColor(colours.rule))
            painter.fillRect(between(GOOD_FROM_DB, GOOD_TO_DB), theme.translucent(LAMPS["green"], 0.25))
            painter.fillRect(between(LOWEST_DB, peak_db, 2, 8), QColor(LAMPS["red"] if peak_db > -1 else bar))
            painter.setPen(QColor(colours.faint))
            painter.drawText(between(LOWEST_DB, 0, *below), Qt.AlignmentFlag.AlignLeft, "−72 dB")
            painter.drawText(between(GOOD_FROM_DB, GOOD_TO_DB, *below), Qt.AlignmentFlag.AlignHCenter, "good level")
            painter.drawText(between(LOWEST_DB, 0, *below), Qt.AlignmentFlag.AlignRight, "0")

"""Uses a window as a person does, with clicks and keys, but in seconds and hertz."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


class Driver:
    def __init__(self, window, qtbot):
        self.window, self.session, self.page, self._qtbot = window, window.session, window.transcribe, qtbot

    @property
    def editor(self):
        return self.window.editor

    def settle(self):
        # The first analysis of all compiles its code.
        self._qtbot.waitUntil(lambda: self.session.settled, timeout=120_000)
        self.page.marks.refresh()

    def keys(self, *names):
        for name in names:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(name))
            self.settle()

    @staticmethod
    def point(plot, time_s, y):
        """`y` is a value on the plot's own axis, or "handle" for the lane of handles along its top."""
        return QPoint(round(plot.x_px(time_s)), round(plot.area.top() + 8 if y == "handle" else plot.y_px(y)))

    def click(self, plot, time_s, y=0, modifier=PLAIN):
        QTest.mouseClick(plot.viewport(), LEFT, modifier, self.point(plot, time_s, y))
        self.settle()

    def double_click(self, plot, time_s, y=0):
        self.click(plot, time_s, y)
        QTest.mouseDClick(plot.viewport(), LEFT, PLAIN, self.point(plot, time_s, y))
        self.settle()

    def drag(self, plot, start, end):
        first, last = self.point(plot, *start), self.point(plot, *end)
        QTest.mousePress(plot.viewport(), LEFT, PLAIN, first)
        for step in range(1, 5):
            QTest.mouseMove(plot.viewport(), first + (last - first) * (step / 4))
        QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, last)
        self.settle()

    @staticmethod
    def cells(table):
        """The table as it reads, with a heading as a row of one cell."""
        model = table.model()
        rows = [
            [model.index(row, column).data() for column in range(model.columnCount())]
            for row in range(model.rowCount())
        ]
        return [row[:1] if isinstance(model.rows[number], str) else row for number, row in enumerate(rows)]

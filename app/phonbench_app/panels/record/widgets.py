"""Plain labels and buttons that leave the keys to the workspace."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QPushButton, QWidget

from phonbench_app.views import theme


class Text(QLabel):
    """Plain text, `scale` times the usual size, in one of the theme's colours."""

    def __init__(self, text: str = "", *, scale: float = 1.0, colour: str = "ink", centred: bool = False) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._usual_pt, self._colour = self.font().pointSizeF(), colour
        if centred:
            self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.say(text, scale=scale)

    def say(self, text: str, *, scale: float | None = None, colour: str | None = None) -> None:
        self.setText(text)
        if scale:
            font = self.font()
            font.setPointSizeF(scale * self._usual_pt)
            self.setFont(font)
        self._colour = colour or self._colour
        self._recolour()

    def _recolour(self) -> None:
        palette, colour = self.palette(), QColor(getattr(theme.current(), self._colour))
        if palette.color(QPalette.ColorRole.WindowText) != colour:
            for role in (QPalette.ColorRole.WindowText, QPalette.ColorRole.Text):
                palette.setColor(role, colour)
            self.setPalette(palette)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "_colour" in vars(self):
            self._recolour()


class Note(Text):
    """In a form, where a label that wraps is otherwise not given the height that it needs."""

    def say(self, text: str, *, scale: float | None = None, colour: str | None = None) -> None:
        super().say(text, scale=scale, colour=colour)
        self._make_room()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._make_room()

    def _make_room(self) -> None:
        lines = self.fontMetrics().boundingRect(0, 0, self.width(), 0, Qt.TextFlag.TextWordWrap, self.text())
        self.setFixedHeight(lines.height())


def button(title: str, clicked: Callable[[], object], *, takes_focus: bool = False) -> QPushButton:
    made = QPushButton(title, autoDefault=False)
    if not takes_focus:
        made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    made.clicked.connect(lambda: clicked())
    return made


def row(*widgets: QWidget | None, stretched: int | None = None) -> QHBoxLayout:
    """None is a space that stretches."""
    layout = QHBoxLayout()
    layout.setSpacing(6)
    for index, widget in enumerate(widgets):
        if widget is None:
            layout.addStretch(1)
        else:
            layout.addWidget(widget, int(index == stretched))
    return layout

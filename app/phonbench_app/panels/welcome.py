"""What an empty window shows."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QPushButton, QVBoxLayout, QWidget


class Welcome(QWidget):
    def __init__(self, actions: Sequence[QAction]) -> None:
        super().__init__()
        title, font = QLabel("Phonbench"), self.font()
        font.setPointSizeF(2.4 * font.pointSizeF())
        title.setFont(font)
        layout, centred = QVBoxLayout(self), Qt.AlignmentFlag.AlignHCenter
        layout.addStretch(2)
        layout.addWidget(title, alignment=centred)
        layout.addWidget(QLabel("Drop a recording or a folder of recordings here, or:"), alignment=centred)
        layout.addSpacing(12)
        for action in actions:
            button = QPushButton(action.text())
            button.setMinimumSize(260, 34)
            button.clicked.connect(action.trigger)
            layout.addWidget(button, alignment=centred)
        layout.addStretch(3)

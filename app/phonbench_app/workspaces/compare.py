"""Automatic against manual, and judge against judge."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

if TYPE_CHECKING:
    from phonbench_app.window import Window


class Compare(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()

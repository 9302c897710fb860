"""A combo box that opens a list from which any number can be ticked."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QComboBox, QListWidget, QListWidgetItem, QMenu, QSizePolicy, QWidgetAction

LONGEST_TEXT = 16


class Picker(QComboBox):
    picked = Signal(tuple)

    def __init__(self, when_none: str, title_of: Callable[[str], str] = str) -> None:
        super().__init__()
        self.addItem(when_none)
        self._when_none, self._title_of = when_none, title_of
        self.offered: Sequence[str] = ()
        self.chosen: tuple[str, ...] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.list, self._menu = QListWidget(), (menu := QMenu(self))
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(self.list)
        menu.addAction(holder)
        menu.addAction("Clear", lambda: self.picked.emit(()))
        self.list.itemClicked.connect(self._toggle)
        space = QShortcut(Qt.Key.Key_Space, self.list, lambda: self._toggle(self.list.currentItem()))
        space.setContext(Qt.ShortcutContext.WidgetShortcut)
        self.picked.connect(lambda chosen: self.offer(self.offered, chosen))

    def offer(self, values: Sequence[str], chosen: Sequence[str]) -> None:
        self.offered, self.chosen = values, tuple(chosen)
        text = ", ".join(map(self._title_of, chosen)) or self._when_none
        self.setItemText(0, text if len(text) <= LONGEST_TEXT or len(chosen) < 2 else f"{len(chosen)} chosen")

    def showPopup(self) -> None:
        self.list.clear()
        for value in self.offered:
            item = QListWidgetItem(self._title_of(value), self.list)
            item.setData(Qt.ItemDataRole.UserRole, value)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setCheckState(Qt.CheckState.Checked if value in self.chosen else Qt.CheckState.Unchecked)
        self.list.setCurrentRow(0)
        self._menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        self.list.setFocus()
        self.hidePopup()  # its own list, or the box would stay pressed

    def _toggle(self, item: QListWidgetItem | None) -> None:
        if item is None:
            return
        value = item.data(Qt.ItemDataRole.UserRole)
        item.setCheckState(Qt.CheckState.Unchecked if value in self.chosen else Qt.CheckState.Checked)
        self.picked.emit(tuple(v for v in self.chosen if v != value) if value in self.chosen else (*self.chosen, value))

"""The speaker's takes: first those that look mislabelled, then the rest from the newest."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from phonbench.study.sittings.log import Take
from phonbench_app.bridge.booth import Booth
from phonbench_app.views import theme


class Row(NamedTuple):
    take: Take
    state: str
    colour: str


class TakeList(QTreeWidget):
    def __init__(self, booth: Booth) -> None:
        super().__init__()
        self._booth, self._rows = booth, list[Row]()
        self.setHeaderLabels(["Take", "Prompt", "Check"])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setColumnWidth(0, 42)
        self.setColumnWidth(1, 130)
        self.itemClicked.connect(lambda item: self._show(self.indexOfTopLevelItem(item)))
        booth.changed.connect(self._refresh)

    def step(self, rows: int) -> None:
        self._show(self.currentIndex().row() + rows)

    def _show(self, index: int) -> None:
        if 0 <= index < len(self._rows):
            self._booth.seated.show(self._rows[index].take)

    def _row(self, take: Take) -> Row:
        booth, colours = self._booth, theme.current()
        if doubt := booth.doubt(take):
            return Row(take, f"sounds like {doubt.sounds_like}", colours.cursor)
        state = "; ".join([booth.standing(take), *booth.faults(take)])
        return Row(take, state, colours.ink if take.number in booth.seated.speaker.kept else colours.faint)

    def _refresh(self) -> None:
        if not (conductor := self._booth.conductor):
            return
        rows = [self._row(take) for take in reversed(conductor.speaker.log.takes) if take.is_listed]
        rows.sort(key=lambda row: row.colour != theme.current().cursor)
        if rows != self._rows:
            self._rows, scrolled = rows, self.verticalScrollBar().value()
            self.clear()
            for take, state, colour in rows:
                item = QTreeWidgetItem(self, [str(take.number), take.prompt.text, state])
                for column in range(3):
                    item.setForeground(column, QColor(colour))
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        chosen = conductor.chosen
        index = next((index for index, row in enumerate(rows) if chosen and row.take.number == chosen.number), -1)
        if index != self.currentIndex().row():
            self.setCurrentIndex(self.model().index(index, 0))

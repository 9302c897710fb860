"""The speaker's takes: first those that look mislabelled, then the rest from the newest."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from phonbench.study.sittings.log import Take
from phonbench_app.bridge.booth import Booth
from phonbench_app.views import theme


class TakeList(QTreeWidget):
    def __init__(self, booth: Booth) -> None:
        super().__init__()
        self._booth, self._rows = booth, list[tuple[Take, str, str]]()
        self.setHeaderLabels(["Take", "Prompt", "Check"])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setColumnWidth(0, 48)
        self.setColumnWidth(1, 116)
        self.itemClicked.connect(lambda item: self._show(self.indexOfTopLevelItem(item)))
        booth.changed.connect(self._refresh)

    def step(self, rows: int) -> None:
        self._show(self.currentIndex().row() + rows)

    def _show(self, index: int) -> None:
        if (conductor := self._booth.conductor) and 0 <= index < len(self._rows):
            conductor.show(self._rows[index][0])

    def _row(self, take: Take, kept: bool) -> tuple[Take, str, str]:
        faults = ", ".join(take.faults or ())
        if other := self._booth.sounds_like(take):
            return take, f"sounds like {other}", theme.current().cursor
        if self._booth.marked_s(take):
            return take, "kept; corrected", theme.current().ink
        if kept:
            return take, f"kept; {faults}" if faults else "kept", theme.current().ink
        state = "set aside" if take.turn else "practice"
        return take, f"{state}; {faults}" if faults else state, theme.current().faint

    def _refresh(self) -> None:
        if not (conductor := self._booth.conductor):
            return
        speaker, doubted = conductor.speaker, theme.current().cursor
        rows = [self._row(take, take.number in speaker.kept) for take in reversed(speaker.log.takes) if take.is_listed]
        rows.sort(key=lambda row: row[2] != doubted)
        if rows != self._rows:
            self._rows, scrolled = rows, self.verticalScrollBar().value()
            self.clear()
            for take, state, colour in rows:
                item = QTreeWidgetItem(self, [str(take.number), take.prompt.text, state])
                for column in range(3):
                    item.setForeground(column, QColor(colour))
            self.doItemsLayout()
            self.verticalScrollBar().setValue(scrolled)
        shown = conductor.heard.take if conductor.heard else None
        index = next((index for index, row in enumerate(rows) if shown and row[0].number == shown.number), -1)
        if index != self.currentIndex().row():
            self.setCurrentIndex(self.model().index(index, 0))

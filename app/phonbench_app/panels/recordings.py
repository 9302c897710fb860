"""The study's recordings, with the tokens of the open one beneath it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from phonbench.records import Token
from phonbench.study.marks import title_of
from phonbench_app.bridge.session import Session

TARGET = Qt.ItemDataRole.UserRole


def _described(token: Token) -> str:
    label = " ".join(part for part in (token.consonant, token.context) if part)
    kind = title_of(token.kind or "token")
    return f"{token.time_s or 0:.3f}  {label}  {kind.split()[-1]}" if label else f"{token.time_s or 0:.3f}  {kind}"


class RecordingList(QTreeWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._items = session, dict[str, QTreeWidgetItem]()
        self._shown: tuple[str, list[Token]] | None = None
        self.setHeaderLabel("Recordings and tokens")
        self.setRootIsDecorated(False)
        self.setIndentation(12)
        self.setUniformRowHeights(True)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.itemClicked.connect(lambda item: session.open_recording(*item.data(0, TARGET)))
        session.study_opened.connect(self._list_recordings)
        session.edited.connect(self._list_tokens)
        session.changed.connect(self._follow_cursor)

    def _list_recordings(self) -> None:
        assert self._session.study
        self.clear()
        self._items, self._shown = {name: QTreeWidgetItem([name]) for name in self._session.study.recordings}, None
        for name, item in self._items.items():
            item.setData(0, TARGET, (name, None))
        self.addTopLevelItems(list(self._items.values()))

    def _list_tokens(self) -> None:
        editor = self._session.editor
        if not editor or self._shown == (wanted := (editor.recording, editor.study.tokens(editor.recording))):
            return
        if self._shown:
            self._items[self._shown[0]].takeChildren()
        self._shown, parent = wanted, self._items[editor.recording]
        for token in wanted[1]:
            QTreeWidgetItem(parent, [_described(token)]).setData(0, TARGET, (editor.recording, token.time_s or 0.0))
        parent.setExpanded(True)

    def _follow_cursor(self) -> None:
        if editor := self._session.editor:
            parent, token = self._items[editor.recording], editor.token_at_cursor()
            item = parent.child(editor.study.tokens(editor.recording).index(token)) if token else parent
            if item and item is not self.currentItem():
                self.setCurrentItem(item)

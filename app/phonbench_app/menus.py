"""The menu bar and toolbar, built from the declared actions and the tables of layers and methods."""

from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QLabel, QMenu

from phonbench.analysis import methods
from phonbench.study.marks import FREE_KINDS, MarkKind, Subject, title_of
from phonbench_app.actions import KIND_KEYS, MENUS, MOUSE
from phonbench_app.bridge.session import LAYERS
from phonbench_app.errands.action import Action

if TYPE_CHECKING:
    from phonbench_app.window import Window

MOST_RECENT = 10
METHODS: dict[Subject, dict[str, methods.Method]] = {
    "formants": methods.FORMANTS,
    "pulses": methods.PULSES,
    "landmarks": methods.LANDMARKS,
}


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, session = window, window.session
        self.actions: dict[str, QAction] = {}
        self.on_recording: list[QAction] = []
        menus = {title: self._menu(title, entries) for title, entries in MENUS.items()}

        self.recent = QMenu("Open recent", window)
        menus["&File"].insertMenu(self.actions["Open the demo"], self.recent)
        self.recent.aboutToShow.connect(self.list_recent)
        self.layers = {
            name: _switch(menus["&View"], title, name in session.layers) for name, (title, _) in LAYERS.items()
        }
        for name, action in self.layers.items():
            action.toggled.connect(partial(session.set_layer, name))
        _switch(menus["&Analyse"], "Retrack from my formant points", True).toggled.connect(session.set_retracking)
        self.methods: dict[tuple[Subject, str], QAction] = {}
        for subject, table in METHODS.items():
            menu, group = menus["&Analyse"].addMenu(f"Method for {subject}"), QActionGroup(window)
            for name, method in table.items():
                self.methods[subject, name] = action = group.addAction(_switch(menu, f"{name}: {method.title}", False))
                action.triggered.connect(lambda _=False, chosen=(subject, name): session.choose_method(*chosen))
        self.kinds: dict[MarkKind, QAction] = {}
        self._toolbar()
        session.edited.connect(self.refresh)
        self.refresh()

    def _menu(self, title: str, entries: list[Action | None]) -> QMenu:
        menu = self._window.menuBar().addMenu(title)
        for entry in entries:
            if entry is None:
                menu.addSeparator()
                continue
            self.actions[entry.title] = action = menu.addAction(entry.title)
            action.setShortcuts([QKeySequence(keys) for keys in entry.keys.split()])
            action.triggered.connect(lambda _=False, entry=entry: self._run(entry))
            if entry.needs_recording:
                self.on_recording.append(action)
        return menu

    def _run(self, entry: Action) -> None:
        self._window.statusBar().clearMessage()
        with self._window.session.explaining():
            entry.run(self._window)

    def _toolbar(self) -> None:
        self.toolbar = toolbar = self._window.addToolBar("Marks")
        toolbar.setMovable(False)
        toolbar.hide()
        toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        toolbar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextOnly)
        group = QActionGroup(toolbar)

        def add(title: str, short: str) -> None:
            action = self.actions[title]
            action.setIconText(short)
            action.setToolTip(f"{title} ({action.shortcut().toString()})")
            toolbar.addAction(action)

        add("Play or stop the selection", "▶ Play")
        toolbar.addSeparator()
        toolbar.addWidget(QLabel(" Mark: "))
        for kind in FREE_KINDS:
            self.kinds[kind] = action = group.addAction(toolbar.addAction(title_of(kind).capitalize()))
            action.setCheckable(True)
            action.setToolTip(f"Enter or a double-click adds one. {KIND_KEYS[kind]} adds one at any time.")
            action.triggered.connect(lambda _=False, kind=kind: self._window.choose_kind(kind))
        toolbar.addSeparator()
        for title in ("Add the chosen kind of mark", "Accept proposals of the chosen kind", "Remove", "Undo"):
            add(title, title.split()[0])
        toolbar.addSeparator()
        for title in ("Zoom in", "Zoom out", "Show all"):
            add(title, title)
        add("Switch between 5 and 8 kHz", "5/8 kHz")

    def refresh(self) -> None:
        session = self._window.session
        for action in self.on_recording:
            action.setEnabled(session.editor is not None)
        for subject in METHODS:
            self.methods[subject, getattr(session.choices, subject)].setChecked(True)
        self.kinds[session.kind].setChecked(True)
        if study := session.study:
            for verb, edits in (("Undo", study.undoable), ("Redo", study.redoable)):
                self.actions[verb].setEnabled(bool(edits))
                self.actions[verb].setText(f"{verb} {edits[-1].title}" if edits else verb)

    def _recent_paths(self) -> list[str]:
        return str(self._window.session.settings.value("recent", "")).splitlines()

    def remember(self, path: Path) -> None:
        paths = list(dict.fromkeys([str(path), *self._recent_paths()]))[:MOST_RECENT]
        self._window.session.settings.setValue("recent", "\n".join(paths))

    def list_recent(self) -> None:
        self.recent.clear()
        for path in self._recent_paths():
            self.recent.addAction(path.replace("&", "&&"), partial(self._window.session.open, Path(path)))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)


def _switch(menu: QMenu, title: str, on: bool) -> QAction:
    action = menu.addAction(title)
    action.setCheckable(True)
    action.setChecked(on)
    return action


def keys_as_html() -> str:
    """Every key and gesture, in two columns."""
    keys = [
        (entry.keys.split()[0], entry.title) for entries in MENUS.values() for entry in entries if entry and entry.keys
    ]
    cells = [
        f"<td><b>{escape(key)}</b>&nbsp;&nbsp;</td><td>{escape(title)}&nbsp;&nbsp;&nbsp;&nbsp;</td>"
        for key, title in [*keys, *MOUSE.items()]
    ]
    half = (len(cells) + 1) // 2
    return "<table>" + "".join(f"<tr>{''.join(cells[row::half])}</tr>" for row in range(half)) + "</table>"

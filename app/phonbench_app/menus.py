"""The menu bar and toolbar, built from the declared actions and the tables of layers and methods."""

from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QLabel, QMenu

from phonbench.analysis.methods import BY_SUBJECT
from phonbench.study.marks import FREE_KINDS, MarkKind, Subject, title_of
from phonbench.study.offered import offered_methods
from phonbench.study.token_gestures import Snap
from phonbench_app.actions import KIND_KEYS, MENUS, MOUSE
from phonbench_app.bridge.state import LAYERS
from phonbench_app.errands.action import Action

if TYPE_CHECKING:
    from phonbench_app.window import Window

MOST_RECENT = 10
FOR_PLOTS = ("&Edit", "&Token", "&Mark", "&Go", "&View")
SUBJECTS: tuple[Subject, ...] = ("formants", "pulses", "landmarks")


class _KeepsItsKeys(QObject):
    """In an open menu the arrows, Enter and letters find an entry. They are not the plots' shortcuts."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
        return False


class Menus:
    def __init__(self, window: "Window") -> None:
        self._window, session = window, window.session
        self.actions: dict[str, QAction] = {}
        self.on_recording: list[QAction] = []
        self._entries: list[tuple[Action, QAction, bool]] = []
        menus = {title: self._menu(title, entries) for title, entries in MENUS.items()}

        self.recent = QMenu("Open recent", window)
        menus["&File"].insertMenu(self.actions["Open the demo"], self.recent)
        self.recent.aboutToShow.connect(self.list_recent)
        self.layers = {
            name: _switch(menus["&View"], title, name in session.chosen_layers) for name, (title, _) in LAYERS.items()
        }
        for name, action in self.layers.items():
            action.toggled.connect(partial(session.set_layer, name))
        _switch(menus["&Analyse"], "Retrack from my formant points", True).toggled.connect(session.set_retracking)
        self.methods = {subject: menus["&Analyse"].addMenu(f"Method for {subject}") for subject in SUBJECTS}
        for subject, menu in self.methods.items():
            menu.aboutToShow.connect(partial(self.list_methods, subject))
        _switch(menus["&Token"], "Play each token on arriving", False).toggled.connect(window.set_plays_tokens)
        snaps, group = menus["&Token"].addMenu("Snap clicks to"), QActionGroup(window)
        for snap in get_args(Snap):
            action = group.addAction(_switch(snaps, snap, snap == session.snap))
            action.triggered.connect(lambda _=False, snap=snap: setattr(session, "snap", snap))
        keeper = _KeepsItsKeys(window)
        for widget in (window.menuBar(), *window.findChildren(QMenu)):
            widget.installEventFilter(keeper)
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
            self._entries.append((entry, action, title in FOR_PLOTS))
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
        add("Previous token", "◀ Token")
        add("Next token", "Token ▶")
        add("Accept and go on", "Accept")
        add("Cannot be measured", "Cannot")
        for title in ("Flag", "Remove", "Undo"):
            add(title, title)
        toolbar.addSeparator()
        for title in ("Zoom in", "Zoom out", "Show all"):
            add(title, title)
        add("5 or 8 kHz", "5/8 kHz")

    def refresh(self) -> None:
        session = self._window.session
        self.toolbar.setVisible(
            plots_show := session.editor is not None and self._window.workspace_name == "Transcribe"
        )
        for entry, action, for_plots in self._entries:
            ready = not entry.needs_recording or (plots_show if for_plots else session.editor is not None)
            action.setEnabled(ready and not (entry.revealing and session.blind))
        for name, action in self.layers.items():
            action.setEnabled(name in session.allowed_layers)
        self.kinds[session.kind].setChecked(True)
        if study := session.study:
            for verb, edits in (("Undo", study.undoable), ("Redo", study.redoable)):
                self.actions[verb].setEnabled(bool(edits) and plots_show)
                self.actions[verb].setText(f"{verb} {edits[-1][0].title}" if edits else verb)

    def list_methods(self, subject: Subject) -> None:
        session, menu = self._window.session, self.methods[subject]
        menu.clear()
        for name, method in (offered_methods(session.study, subject) if session.study else BY_SUBJECT[subject]).items():
            action = _switch(
                menu, f"{name}: {method.title}".replace("&", "&&"), name == session.choices.method_of(subject)
            )
            action.triggered.connect(lambda _=False, name=name: session.choose_method(subject, name))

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
    """Every key and gesture under its menu's name, in three columns."""
    groups = {
        title.replace("&", ""): {
            e.keys.split()[0]: e.title for e in entries if e and e.keys and not e.title.startswith("Nudge")
        }
        for title, entries in MENUS.items()
    }
    groups["Edit"] |= {"Arrows": "Nudge by 0.5 ms or 10 Hz", "Shift+arrows": "Nudge ten times as far"}
    groups["Token"] |= {"0–9": "Type the value in hand"}
    groups["Mouse"], groups["File"] = MOUSE, groups["File"] | groups["Analyse"]

    def table(names: tuple[str, ...]) -> str:
        rows = []
        for name in names:
            rows.append(f"<tr><td colspan=2 style='padding-top:7px'><i>{name}</i></td></tr>")
            rows += [
                f"<tr><td><b>{escape(key)}</b>&nbsp;&nbsp;</td><td>{escape(text)}</td></tr>"
                for key, text in groups[name].items()
            ]
        return f"<td style='padding-right:24px'><table cellspacing=0>{''.join(rows)}</table></td>"

    columns = (("Token", "Study", "Mouse"), ("Mark", "Edit", "File"), ("Go", "View"))
    return f"<table><tr>{''.join(map(table, columns))}</tr></table>"

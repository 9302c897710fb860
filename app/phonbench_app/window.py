"""The main window."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QDialog,
    QFileDialog,
    QLabel,
    QMainWindow,
    QMessageBox,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from phonbench.report.colours import THEMES
from phonbench.study.demo import writable_demo
from phonbench.study.editor import Editor
from phonbench.study.exposure import note_compared
from phonbench.study.marks import MarkKind
from phonbench.study.study import Study
from phonbench.study.teamwork import rescue
from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.token_queue import TokenQueue
from phonbench_app.errands import labelling, studies
from phonbench_app.menus import Menus, keys_as_html
from phonbench_app.panels import dialogs
from phonbench_app.panels.status import StatusBar
from phonbench_app.panels.welcome import Welcome
from phonbench_app.views import theme
from phonbench_app.workspaces.transcribe import Transcribe

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor

WORKSPACES = ("Transcribe", "Record", "Compare")


class Window(QMainWindow):
    session: Session
    queue: TokenQueue
    transcribe: Transcribe

    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        theme.apply(str(session.settings.value("theme", "")) or theme.of_system())
        self.book, self.queue, self.menus = PairBook(session), TokenQueue(session), Menus(self)
        self.transcribe = Transcribe(session, self.queue, self.book, self.menus.layers)
        # Keys belong to the plots, so that Enter and Tab in a number box do what they do in any number box.
        for action in self.menus.on_recording:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self.transcribe.plots.addAction(action)
        self._pages = QStackedWidget()
        self._pages.addWidget(
            Welcome([a for title, a in self.menus.actions.items() if title.startswith(("Start", "Open", "Record"))])
        )
        self._pages.addWidget(self.transcribe)
        self.setCentralWidget(self._pages)
        self._workspaces: dict[str, QWidget] = {"Transcribe": self.transcribe}
        self.tabs = QTabBar(drawBase=False)
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for name in WORKSPACES:
            self.tabs.addTab(name)
        self.menuBar().setCornerWidget(self.tabs)
        self.tabs.currentChanged.connect(self._show_workspace)
        session.workspace_wanted.connect(self.switch_to)

        self.status = StatusBar(session)
        self.setStatusBar(self.status)

        session.ask_where_to_save = partial(dialogs.ask_where_to_save, self)
        session.problem.connect(partial(dialogs.warn, self))
        session.study_opened.connect(lambda: self.menus.remember(self.editor.study.opened))
        session.recording_opened.connect(self._show_recording)
        session.edited.connect(self._guard_blindness)
        session.edited.connect(self._note_comparing)
        self.transcribe.tables.currentChanged.connect(self._note_comparing)
        self.queue.doubts_wanted.connect(partial(studies.rank_tokens, self))
        self.transcribe.tier.label_wanted.connect(partial(labelling.write_label, self))
        self.setWindowTitle("Phonbench")
        self.setAcceptDrops(True)
        self.resize(1366, 768)

    @property
    def editor(self) -> Editor:
        assert self.session.editor
        return self.session.editor

    @property
    def workspace_name(self) -> str:
        return WORKSPACES[self.tabs.currentIndex()]

    def workspace(self, name: str) -> QWidget:
        """Made when it is first needed, so that the window is up sooner."""
        if name not in self._workspaces:
            self._workspaces[name] = getattr(import_module(f"phonbench_app.workspaces.{name.lower()}"), name)(self)
            self._pages.addWidget(self._workspaces[name])
        return self._workspaces[name]

    def switch_to(self, name: str) -> None:
        self.tabs.setCurrentIndex(WORKSPACES.index(name))

    def _show_workspace(self) -> None:
        name = self.workspace_name
        self._note_comparing()
        if name == "Record" or self.session.editor:
            self._pages.setCurrentWidget(page := self.workspace(name))
            (self.transcribe.plots if page is self.transcribe else page).setFocus()
        else:
            self._pages.setCurrentIndex(0)
        self.menus.refresh()
        self._show_title()
        self.status.show_hint("")
        self.session.redraw()

    def _note_comparing(self) -> None:
        """Whoever has seen how their marks differ from others can no longer revise them blind."""
        errors_show = self.transcribe.statistics.isVisible() and not self.session.blind
        if self.session.study and (errors_show or self.workspace_name == "Compare"):
            note_compared(self.session.study, self.session.judge)

    def _guard_blindness(self) -> None:
        index, blind = WORKSPACES.index("Compare"), self.session.blind
        if blind and self.tabs.currentIndex() == index:
            self.switch_to("Transcribe")
        self.tabs.setTabEnabled(index, not blind)
        self.tabs.setTabToolTip(index, "Leave blind mode to compare." if blind else "")

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.session.read_again()
        super().changeEvent(event)

    def _show_recording(self) -> None:
        self._show_title()
        if not self.transcribe.isVisible():
            self._show_workspace()

    def _show_title(self) -> None:
        subject = ""
        if (editor := self.session.editor) and self.workspace_name == "Transcribe":
            subject = f"{editor.recording} ({editor.audio.duration_s:.1f} s, {editor.audio.rate_hz / 1000:g} kHz) – "
        elif editor and self.workspace_name == "Compare":
            subject = f"{editor.study.opened.name} – "
        self.setWindowTitle(f"{subject}Phonbench")

    def choose_kind(self, kind: MarkKind) -> None:
        self.session.kind = kind
        self.menus.refresh()

    def set_plays_tokens(self, on: bool) -> None:
        self.transcribe.plays_tokens = on

    def ask_to_open(self, *, folder: bool) -> None:
        start = str(self.session.study.folder) if self.session.study else ""
        if folder:
            chosen = QFileDialog.getExistingDirectory(self, "Open a folder of recordings", start)
        else:
            chosen = QFileDialog.getOpenFileName(self, "Open a recording", start, dialogs.RECORDINGS)[0]
        if chosen:
            self.session.open(Path(chosen))

    def open_demo(self) -> None:
        self.session.open(writable_demo())

    def switch_spectrum(self) -> None:
        self.transcribe.spectra.setCurrentIndex(int(self.transcribe.spectra.currentIndex() != 1))

    def switch_theme(self) -> None:
        name = "dark" if theme.current() is THEMES["light"] else "light"
        self.session.settings.setValue("theme", name)
        theme.apply(name)

    def show_keys(self) -> None:
        dialog = QDialog(self)
        dialog.setWindowTitle("Keys")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        QVBoxLayout(dialog).addWidget(QLabel(keys_as_html()))
        dialog.show()

    def run_batch(
        self, title: str, work: Callable[["Monitor"], str], then: Callable[[], object] = lambda: None
    ) -> None:
        """Do the work on another thread, and `then` on this one."""

        def ended(outcome: str, needs_attention: bool) -> None:
            # Only now: deleting the dialog any sooner would take this undelivered call with it.
            dialog.worker.join()
            dialog.deleteLater()
            (self.session.problem if needs_attention else self.session.message).emit(outcome)
            with self.session.explaining():
                then()

        dialog = dialogs.BatchDialog(self, title, work)
        dialog.ended.connect(ended, Qt.ConnectionType.QueuedConnection)
        dialog.setValue(0)
        dialog.worker.start()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """Several files open the folder that holds them."""
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
        self.session.open(paths[0] if len(paths) == 1 else paths[0].parent)

    def _rescued_or_given_up(self, study: Study) -> bool:
        buttons = QMessageBox.StandardButton
        text = f"Your latest marks are not saved.\n\n{study.autosave.problem}\n\nSave them in another folder?"
        box = dialogs.message_box(self, text, buttons.Save | buttons.Discard | buttons.Cancel)
        box.setDefaultButton(buttons.Save)
        if (answer := box.exec()) != buttons.Save:
            return answer == buttons.Discard
        if not (folder := QFileDialog.getExistingDirectory(self, "Where to save the marks")):
            return False
        try:
            text = f"Saved in {rescue(study, Path(folder))}. Study ▸ Merge another copy brings them back."
        except OSError as error:
            dialogs.warn(self, f"{folder}: {error.strerror}")
            return False
        dialogs.message_box(self, text).exec()
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if (study := self.session.study) and not study.autosave.flush() and not self._rescued_or_given_up(study):
            event.ignore()
            return
        for batch in self.findChildren(dialogs.BatchDialog):
            batch.stop.set()
            batch.worker.join()
        for workspace in self._workspaces.values():
            workspace.close()
        self.session.close()

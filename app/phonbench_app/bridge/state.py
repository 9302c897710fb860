"""What the window shows and how, and the signals that tell its widgets to draw again."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from phonbench.analysis.methods import FORMANTS
from phonbench.errors import InputError
from phonbench.study.editor import Editor
from phonbench.study.exposure import note_on_screen
from phonbench.study.label_work import LabelWork
from phonbench.study.marks import MarkKind, Subject
from phonbench.study.places import settings_folder
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.results import Choices, Results
from phonbench.study.sheets import Sheets
from phonbench.study.slots import LANDMARK
from phonbench.study.study import Study
from phonbench.study.token_gestures import Snap
from phonbench.study.token_work import TokenWork
from phonbench_app.bridge.answers import Answers
from phonbench_app.bridge.workers import Workers
from phonbench_app.devices.playback import Player

# Each layer's title, and the subject whose proposals it shows.
LAYERS: dict[str, tuple[str, Subject | None]] = {
    "spectrogram": ("Spectrogram", None),
    "roots": ("LPC roots", "formants"),
    "bands": ("Bands", "formants"),
    "tracks": ("Tracks", "formants"),
    "pulses": ("Pulses", "pulses"),
    "f0": ("F0", "pulses"),
    "landmarks": ("Landmarks", "landmarks"),
    "judges": ("Other judges", None),
}


class State(QObject):
    study_opened = Signal()
    recording_opened = Signal()
    changed = Signal()  # the view, cursor, layers or results; sent at most once for each turn of the event loop
    edited = Signal()  # marks, tokens, the judge, blind mode or the methods
    workspace_wanted = Signal(str)
    message = Signal(str)
    hint = Signal(str)  # what can be done where the pointer is
    problem = Signal(str)  # something that must not go unnoticed

    # With a recording open:
    work: TokenWork
    labels: LabelWork
    sheets: Sheets

    def __init__(self) -> None:
        super().__init__()
        self.settings = QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat)
        self.study: Study | None = None
        self.editor: Editor | None = None
        self.judge = self.person = str(self.settings.value("judge", "")) or _user_name()  # they differ in adjudication
        self.chosen_layers = set(LAYERS) - set(str(self.settings.value("hidden_layers", "")).split())
        self.choices, self.top_hz, self.retracking, self.blind = Choices(), 5000.0, True, False
        self.kind: MarkKind = "stop_release"
        self.snap: Snap = "nothing"
        self.on_show: Callable[[], bool] = lambda: True  # whether the plots can be seen
        self.workers, self.player = Workers(), Player(self.message.emit)
        self.workers.failed.connect(self.message)
        self._results = Results()
        self._forget_answers()
        self._told: set[str] = set()
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._announce)
        self.edited.connect(self._catch_up)

    @property
    def settled(self) -> bool:
        return self.workers.idle and not self._redraw.isActive()

    @property
    def adjudicating(self) -> bool:
        return self.judge == ADJUDICATED

    @property
    def allowed_layers(self) -> set[str]:
        if not self.blind:
            return set(LAYERS)
        roots = {"roots"} if self.editor and self.editor.may_see_roots else set()
        return {"spectrogram", *roots, *(["judges"] if self.adjudicating else [])}

    @property
    def layers(self) -> set[str]:
        return self.chosen_layers & self.allowed_layers

    def subjects_shown(self) -> set[Subject]:
        return set() if self.blind else {"burst", *(subject for layer in self.layers if (subject := LAYERS[layer][1]))}

    def redraw(self) -> None:
        self._redraw.start()

    def _forget_answers(self) -> None:
        """So that no view shows its last answer while it waits for a new one."""
        self.answers = Answers(self._results, self.workers, self.take_answer)

    def take_answer(self, _answer: object = None) -> None:
        """One that was only made ready changes no picture, unless a view has come to wait for it."""
        if not self.answers.complete:
            self.redraw()

    def _announce(self) -> None:
        if editor := self.editor:
            if self.work.slot:
                self.labels.chosen = None
            if self.on_show():
                note_on_screen(self.work, self.person)
            editor.study.set_desk(self.judge, recording=editor.recording, token=self.work.token_id)
            self.changed.emit()

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Put a refusal in the status bar."""
        try:
            yield
        except InputError as error:
            self.message.emit(str(error))

    def tell_once(self, problem: str) -> None:
        if (cause := problem.partition("\n")[0]) not in self._told:
            self._told.add(cause)
            self.problem.emit(problem)

    def refresh(self) -> None:
        self.edited.emit()
        self.redraw()

    def _catch_up(self) -> None:
        """The first to hear of an edit."""
        if self.editor:
            self._set_up(self.editor)
            if not self.work.slot or self.work.slot not in self.work.slots:
                self.work.slot = None
            elif self.work.slot.name == LANDMARK and self.work.current().agreed_s is not None:
                self.work.advance()

    def _set_up(self, editor: Editor) -> None:
        editor.judge, editor.choices, editor.blind = self.judge, self.choices, self.blind
        editor.top_hz, editor.retracking = self.top_hz, self.retracking
        editor.forget_methods()
        try:
            editor.proposals  # noqa: B018
        except InputError as error:  # such as a method that only another study has
            self.choices = editor.choices = Choices()
            self.problem.emit(f"{error}\n\nThe default methods are used instead.")

    def set_choices(self, choices: Choices) -> None:
        self.choices = choices
        self.refresh()

    def choose_method(self, subject: Subject, name: str) -> None:
        """A formant method brings its own LPC order, unless the user has changed the settings."""
        chosen: dict[str, Any] = {subject: name}
        old, new = (FORMANTS.get(each, FORMANTS["learned"]).lpc for each in (self.choices.formants, name))
        if subject == "formants" and self.choices.lpc == old:
            chosen["lpc"] = new
        self.set_choices(replace(self.choices, **chosen))

    def set_retracking(self, on: bool) -> None:
        self.retracking = on
        self.refresh()

    def switch_range(self) -> None:
        self.top_hz = 8000.0 if self.top_hz == 5000 else 5000.0
        self.refresh()

    def set_layer(self, layer: str, shown: bool) -> None:
        self.chosen_layers = self.chosen_layers | {layer} if shown else self.chosen_layers - {layer}
        self.settings.setValue("hidden_layers", " ".join(sorted(set(LAYERS) - self.chosen_layers)))
        self.refresh()

    def close(self) -> None:
        self.player.stop()
        self.workers.close()
        self.settings.sync()


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "judge"

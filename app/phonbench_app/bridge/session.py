"""What the window has open, and the signals that tell its widgets to draw again."""

import getpass
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, QSettings, QTimer, Signal

from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.methods import FORMANTS
from phonbench.audio import open_recording
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.records import Span
from phonbench.study.editor import Editor
from phonbench.study.marks import MarkKind, Subject, subject_of
from phonbench.study.places import settings_folder
from phonbench.study.results import PINS_MATTER_WITHIN_S, Choices, Request, Results
from phonbench.study.study import Study
from phonbench_app.bridge.answers import Answers
from phonbench_app.bridge.workers import Job, Urgency, Workers
from phonbench_app.devices.playback import Player

if TYPE_CHECKING:
    from phonbench.analysis.formants.regions import Regions

# Each layer's title, and the subject whose proposals it gives away.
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
WIDEST_ANALYSIS_S = 30.0
Value = TypeVar("Value")


class Session(QObject):
    study_opened = Signal()
    recording_opened = Signal()
    changed = Signal()  # the view, cursor, layers or results; sent at most once for each turn of the event loop
    edited = Signal()  # marks, tokens, the judge or the methods
    workspace_wanted = Signal(str)
    message = Signal(str)
    hint = Signal(str)  # what can be done where the pointer is
    problem = Signal(str)  # something that must not go unnoticed

    def __init__(self) -> None:
        super().__init__()
        self.settings = QSettings(str(settings_folder() / "window.ini"), QSettings.Format.IniFormat)
        self.study: Study | None = None
        self.editor: Editor | None = None
        self.judge = str(self.settings.value("judge", "")) or _user_name()
        self.layers = set(LAYERS) - set(str(self.settings.value("hidden_layers", "")).split())
        self.choices, self.top_hz, self.retracking = Choices(), 5000.0, True
        self.blind = False
        self.kind: MarkKind = "stop_release"
        self.ask_where_to_save: Callable[[Path], Path | None] = lambda folder: None
        self.workers, self.player = Workers(), Player(self.message.emit)
        self.workers.failed.connect(self.message)
        self.answers = Answers(Results(), self.workers, self.redraw)
        self._opening: object = None
        self._asked_for = ""
        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self._announce)

    @property
    def settled(self) -> bool:
        return self.workers.idle and not self._redraw.isActive()

    def redraw(self) -> None:
        self._redraw.start()

    def _announce(self) -> None:
        if self.editor:
            subjects = self.subjects_shown()
            if "judges" in self.layers and len(subjects) < 3:
                marks = self.editor.study.marks(self.editor.recording)
                subjects |= {subject_of(m.kind) for judge, own in marks.items() if judge != self.judge for m in own}
            self.editor.note_seen(subjects)
            self.changed.emit()

    def subjects_shown(self) -> set[Subject]:
        return {subject for layer in self.layers if (subject := LAYERS[layer][1])}

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Put a refusal in the status bar."""
        try:
            yield
        except InputError as error:
            self.message.emit(str(error))

    def _in_background(self, work: Callable[[], Value], done: Callable[[Value], None]) -> None:
        """Open something, unless something else is asked for first. A failure leaves what was open as it was."""

        def attempt() -> Callable[[], None]:
            try:
                return partial(done, work())
            except InputError as error:
                return partial(self.problem.emit, str(error))

        def finish(outcome: Callable[[], None]) -> None:
            if self._opening is ticket:
                outcome()

        self._opening = ticket = object()
        self.workers.want("opening", [Job(ticket, attempt, finish, Urgency.PICTURE)])

    def open(self, path: Path) -> None:
        """A folder, or one recording. A folder opens at the first recording that can be read."""

        def work() -> tuple[Study, str, FileRecording]:
            study, errors = Study(path), []
            for recording in study.recordings:
                try:
                    audio = _audio_of(study, recording)
                except InputError as error:
                    errors.append(error)
                    continue
                for error_passed in errors[:1]:
                    self.problem.emit(f"{error_passed}\n\nOpening {recording} instead.")
                return study, recording, audio
            raise errors[0]

        if self.study and not self.study.autosave.flush():
            self.problem.emit(
                f"Some marks are not saved yet, so this study stays open.\n\n{self.study.autosave.problem}"
            )
        else:
            self._in_background(work, lambda opened: self._show(*opened))

    def open_recording(self, recording: str, time_s: float | None = None) -> None:
        self._asked_for, self._opening = recording, None
        if self.editor and self.editor.recording == recording:
            if time_s is not None:
                self.editor.select(None)
                self.editor.timeline.frame(time_s)
        elif self.study:
            show = partial(self._show, self.study, recording, time_s=time_s)
            self._in_background(partial(_audio_of, self.study, recording), show)

    def open_token(self, recording: str, time_s: float, token_id: str | None = None) -> None:
        """Show a token, or else a time, in Transcribe."""
        self.open_recording(recording, time_s)
        self.workspace_wanted.emit("Transcribe")

    def step_recording(self, step: int) -> None:
        """From the last one asked for, so that one that cannot be read does not bar the way."""
        assert self.study
        if 0 <= (index := self.study.recordings.index(self._asked_for) + step) < len(self.study.recordings):
            self.open_recording(self.study.recordings[index])

    def use_channel(self, channel: int) -> None:
        if self.editor and channel != self.editor.audio.channel:
            study, recording, view = self.editor.study, self.editor.recording, self.editor.timeline.view
            if study.can_save(recording):
                study.set_channel(recording, channel)
            work = partial(open_recording, study.path_of(recording), channel=channel)
            self._in_background(work, partial(self._show, study, recording, view=view))

    def _show(
        self, study: Study, recording: str, audio: FileRecording, time_s: float | None = None, view: Span | None = None
    ) -> None:
        self.player.stop()
        self._asked_for = recording
        self.editor = Editor(study, recording, audio, self.judge, changed=self.redraw, may_edit=self._may_edit)
        self.editor.choices, self.answers = self.choices, Answers(self.editor.results, self.workers, self.redraw)
        if opening := study is not self.study:
            self.study = study
            study.listeners.append(self._study_changed)
            self.study_opened.emit()
        if view:
            self.editor.timeline.show(view)
        elif time_s is not None:
            self.editor.timeline.frame(time_s)
        elif opening and (tokens := study.tokens(recording)):
            self.editor.timeline.frame(tokens[0].time_s or 0.0)
        self.recording_opened.emit()
        self._study_changed(recording)
        if audio.warning:
            self.message.emit(audio.warning)
        elif audio.channel_count > 1:
            self.message.emit(
                f"Showing channel {audio.channel} of {audio.channel_count}. Choose another at the lower left."
            )

    def _study_changed(self, recording: str) -> None:
        if self.editor and recording != self.editor.recording:
            self.open_recording(recording)  # an undo is never out of sight
        self.edited.emit()
        self.redraw()

    def _may_edit(self) -> bool:
        assert self.editor
        study, recording = self.editor.study, self.editor.recording
        if not study.can_save(recording) and (chosen := self.ask_where_to_save(study.store_for(recording).folder)):
            try:
                study.keep_elsewhere(recording, chosen)
            except OSError as error:
                self.problem.emit(f"{chosen}: the marks cannot be kept there: {error.strerror}")
        return study.can_save(recording)

    def set_judge(self, judge: str) -> None:
        self.judge = judge
        self.settings.setValue("judge", judge)
        self._settings_changed()

    def set_choices(self, choices: Choices) -> None:
        self.choices = choices
        self._settings_changed()

    def choose_method(self, subject: Subject, name: str) -> None:
        """A formant method brings its own LPC order, unless the user has changed the settings."""
        choices = self.choices
        if subject == "formants" and choices.lpc == FORMANTS[choices.formants].lpc:
            choices = replace(choices, lpc=FORMANTS[name].lpc)
        chosen: dict[str, Any] = {subject: name}
        self.set_choices(replace(choices, **chosen))

    def set_retracking(self, on: bool) -> None:
        self.retracking = on
        self.redraw()

    def switch_range(self) -> None:
        self.top_hz = 8000.0 if self.top_hz == 5000 else 5000.0
        self.redraw()

    def set_layer(self, layer: str, shown: bool) -> None:
        self.layers = self.layers | {layer} if shown else self.layers - {layer}
        self.settings.setValue("hidden_layers", " ".join(sorted(set(LAYERS) - self.layers)))
        self._settings_changed()

    def _settings_changed(self) -> None:
        if self.editor:
            self.editor.judge, self.editor.choices = self.judge, self.choices
        self.edited.emit()
        self.redraw()

    def blocks_in_view(self) -> list[Span]:
        """The blocks to analyse, from the middle of the view outward; none if the view is too wide."""
        if not self.editor or (view := self.editor.timeline.view).duration_s > WIDEST_ANALYSIS_S:
            return []
        return sorted(self.editor.proposals.blocks(view), key=lambda block: abs(sum(block) - sum(view)))

    def drawn_formants(self, block: Span) -> Request[tuple[FormantTrack, "Regions | None"]]:
        assert self.editor
        pins = self.editor.pins(block.widened(PINS_MATTER_WITHIN_S)) if self.retracking else []
        return self.editor.proposals.drawn_formants(block, pins)

    def close(self) -> None:
        self.player.stop()
        self.workers.close()
        self.settings.sync()


def _audio_of(study: Study, recording: str) -> FileRecording:
    return open_recording(study.path_of(recording), channel=study.channel(recording))


def _user_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        return "judge"

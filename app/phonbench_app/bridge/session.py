"""Opening studies and recordings in the background, and going from one place or judge to another."""

from collections.abc import Callable
from copy import copy
from functools import partial
from pathlib import Path
from typing import TypeVar

from phonbench.errors import InputError
from phonbench.study.documents import FORMAT, Desk
from phonbench.study.editor import Editor
from phonbench.study.exposure import note_compared, opens_blind
from phonbench.study.label_work import LabelWork
from phonbench.study.sheets import Sheets
from phonbench.study.study import Study
from phonbench.study.token_work import TokenWork
from phonbench.study.worklist import REVEALING_ORDERS, REVEALING_STATUSES
from phonbench_app.bridge.shelf import Opened, Shelf, opened
from phonbench_app.bridge.state import State
from phonbench_app.bridge.workers import Job, Urgency

MOST_NAMED = 5
Value = TypeVar("Value")


class Session(State):
    def __init__(self) -> None:
        super().__init__()
        self.ask_where_to_save: Callable[[Path], Path | None] = lambda folder: None
        self.shelf = Shelf()
        self._opening: object = None
        self._asked_for = self._mismatch = ""

    @property
    def has_arrived(self) -> bool:
        return self.editor is not None and self.editor.recording == self._asked_for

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

    def open(
        self,
        path: Path,
        recording: str | None = None,
        time_s: float | None = None,
        *,
        prepare: Callable[[Study], str] | None = None,
        then: Callable[[], object] = lambda: None,
    ) -> None:
        """A folder, or one recording: where asked, or else where the judge stopped, or else at the first that opens.

        `prepare` may set the study up before anything is shown, and names the judge.
        """

        def work() -> tuple[Study, Opened, str]:
            study, errors = Study(path), []
            study.notice = self.tell_once
            judge = prepare(study) if prepare else self.person
            study.protocol  # noqa: B018 - refuses a study from a newer version before anything is shown
            wanted = recording or study.desk(judge).recording
            for name in sorted(study.recordings, key=lambda name: name != wanted):
                try:
                    entry = opened(study, name)
                except InputError as error:
                    errors.append(error)
                    continue
                for error_passed in errors[:1]:
                    self.tell_once(f"{error_passed}\n\nOpening {name} instead.")
                return study, entry, judge
            raise errors[0]

        def show(outcome: tuple[Study, Opened, str]) -> None:
            self.study, entry, judge = outcome
            self._seat(judge)
            self.shelf, self.sheets = Shelf(), Sheets(self.study)
            self.study.listeners.append(lambda _recording: self.refresh())
            self.blind, desk = opens_blind(self.study, judge, self.blind), copy(self.study.desk(judge))
            self.study.set_desk(judge, blind=self.blind)
            self._show(entry, time_s, None if recording else desk.token, opening=True)
            if self.blind and not desk.blind:
                self.message.emit(
                    f"The judge {judge} is new to this study, so it opens blind. Choose a judge at the left."
                )
            self.workers.want(
                "missing", [Job((self.study, "missing"), self.study.missing, self._name_lost, Urgency.IDLE)]
            )
            with self.explaining():
                then()

        if self.study and not self.study.autosave.flush():
            self.problem.emit(
                f"Some marks are not saved yet, so this study stays open.\n\n{self.study.autosave.problem}"
            )
        else:
            self._told = set()
            self._in_background(work, show)

    def _name_lost(self, recordings: list[str]) -> None:
        if recordings:
            more = f" and {len(recordings) - MOST_NAMED} more" if len(recordings) > MOST_NAMED else ""
            self.problem.emit(
                f"These recordings of the study are missing: {', '.join(recordings[:MOST_NAMED])}{more}.\n\n"
                "Their marks are kept, and go in the final table. Put them back under the same names to see them."
            )

    def open_recording(self, recording: str, time_s: float | None = None, token_id: str | None = None) -> None:
        self._asked_for, self._opening = recording, None
        if self.editor and self.editor.recording == recording:
            self._go_to(time_s, token_id)
        elif recording in self.shelf:
            self._show(self.shelf[recording], time_s, token_id)
        elif self.study:
            self._in_background(
                partial(opened, self.study, recording), lambda entry: self._show(entry, time_s, token_id)
            )

    def open_token(self, recording: str, time_s: float, token_id: str | None = None) -> None:
        """Show a token, or else a time, in Transcribe."""
        if self.study and recording not in self.study.recordings:
            self.study.refresh()
            self.study_opened.emit()
        self.open_recording(recording, time_s, token_id)
        self.workspace_wanted.emit("Transcribe")

    def _go_to(self, time_s: float | None, token_id: str | None) -> None:
        assert self.editor
        self.labels.chosen = None
        if token := self.editor.sheet.by_id.get(token_id or ""):
            self.work.go_to(token)
        elif time_s is not None:
            self.editor.select(None)
            self.editor.timeline.frame(time_s)
            self.work.follow()

    def step_recording(self, step: int) -> None:
        """From the last one asked for, so that one that cannot be read does not bar the way."""
        assert self.study
        recordings = self.study.recordings
        index = recordings.index(self._asked_for) + step if self._asked_for in recordings else 0
        if 0 <= index < len(recordings):
            self.open_recording(recordings[index])

    def use_channel(self, channel: int) -> None:
        if (editor := self.editor) and channel != editor.audio.channel:
            if editor.study.can_save(editor.recording):
                editor.study.set_channel(editor.recording, channel)

            def show(entry: Opened) -> None:
                self._show(entry, None, self.work.token_id)
                assert self.editor
                self.editor.timeline.show(editor.timeline.view)

            self._in_background(partial(opened, editor.study, editor.recording, channel), show)

    def editor_for(self, entry: Opened, changed: Callable[[], None] = lambda: None) -> Editor:
        assert self.study
        editor = Editor(
            self.study, entry.recording, entry.audio, self.judge, changed=changed, check_may_edit=self.check_may_edit
        )
        editor.results, editor.sheets = self._results, self.sheets
        self._set_up(editor)
        return editor

    def _show(self, entry: Opened, time_s: float | None, token_id: str | None, *, opening: bool = False) -> None:
        self.player.stop()
        self.shelf.keep(entry)
        self._asked_for, self._mismatch = entry.recording, entry.mismatch or ""
        self.editor = editor = self.editor_for(entry, self.redraw)
        self.work, self.labels = TokenWork(editor), LabelWork(editor)
        self.labels.beside = entry.tiers
        self._forget_answers()
        if time_s is None and token_id not in editor.sheet.by_id and (opening or self.blind):
            token_id = next(iter(editor.sheet.by_id), None)
        self._go_to(time_s, token_id)
        if opening:
            self.study_opened.emit()
        self.recording_opened.emit()
        self.refresh()
        if entry.mismatch:
            self.tell_once(entry.mismatch)
        elif entry.warning:
            self.message.emit(entry.warning)

    def travel(self, *, back: bool) -> None:
        """Undo or redo, and show where."""
        assert self.editor
        step = self.editor.undo() if back else self.editor.redo()
        if len(step) != 1:
            return
        (edit,) = step
        token_id, slot = next(((mark.token, mark.slot) for mark in edit.marks() if mark.slot), (None, None))
        if edit.recording != self.editor.recording or token_id not in (None, self.work.token_id):
            self.open_recording(edit.recording, token_id=token_id)
        if slot and (self.work.slot or self.blind) and edit.recording == self.editor.recording:
            slots = [each for each in self.work.slots if each.name == slot] if back else self.work.open
            self.work.lead_to(next(iter(slots), None))

    def read_again(self) -> None:
        """Take in what another window has saved of this recording."""
        if self.editor:
            self.shelf.clear()
            with self.explaining():
                if self.editor.study.read_again(self.editor.recording):
                    self.refresh()
                    self.message.emit(
                        "Another window, or a copied file, has changed this recording's marks. They are shown now."
                    )

    def trust_sound(self) -> None:
        assert self.editor
        if not self._mismatch:
            raise InputError("This is the sound that the marks were made on.")
        self.editor.study.trust_sound(self.editor.recording, self.editor.audio)
        self._mismatch = ""
        self.shelf.clear()
        self.refresh()

    def check_may_edit(self) -> None:
        assert self.editor
        study, recording = self.editor.study, self.editor.recording
        if self._mismatch:
            raise InputError("This recording has been replaced since it was marked. See the Study menu.")
        if not study.can_save(recording) and (chosen := self.ask_where_to_save(study.store_for(recording).folder)):
            try:
                study.keep_elsewhere(recording, chosen)
            except OSError as error:
                self.problem.emit(f"{chosen}: the marks cannot be kept there: {error.strerror}")
        if not study.can_save(recording):
            raise InputError("Nothing was changed, because there is nowhere to save it.")

    def set_judge(self, judge: str) -> None:
        """Blind mode stays on, so that changing places gives nothing away. Adjudication starts with it on."""
        desk = copy(self.study.desk(judge)) if self.study else Desk(FORMAT)
        self._seat(judge)
        self.set_blind(self.blind or desk.blind or self.adjudicating)
        if self.study and desk.recording in self.study.recordings:
            self.open_recording(desk.recording or "", token_id=desk.token)

    def _seat(self, judge: str) -> None:
        self.judge = judge
        if not self.adjudicating:
            self.person = judge
            self.settings.setValue("judge", judge)
        elif self.study:
            note_compared(self.study, judge)

    def set_blind(self, blind: bool) -> None:
        self.blind = blind
        if self.editor:
            desk = self.editor.study.desk(self.judge)
            order = "shuffled" if blind and desk.order in REVEALING_ORDERS else desk.order
            status = "all" if blind and desk.status in REVEALING_STATUSES and not self.adjudicating else desk.status
            self.editor.study.set_desk(self.judge, blind=blind, order=order, status=status)
            self._forget_answers()
            self._set_up(self.editor)
            self._go_to(None, self.work.token_id)
        self.refresh()

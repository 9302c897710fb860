"""The speaker who is being recorded: the core's conductor and learner, joined to a microphone and to Qt."""

import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from phonbench.analysis.takes.faults import Fault, check_take
from phonbench.analysis.takes.inputs import Verdict
from phonbench.api.learner import Doubt, Learner, Progress
from phonbench.audio import ArrayRecording
from phonbench.errors import InputError
from phonbench.records import Span
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.log import Take
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench_app.bridge.microphone import Microphone
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency


class Booth(QObject):
    changed = Signal()
    _posted = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.microphone = session, Microphone(session.workers, self)
        self.conductor: Conductor | None = None
        self.learner: Learner | None = None
        self._trained_on: frozenset[int] | None = None  # the takes that were kept then
        self._training = False
        self._was_blind = False
        session.edited.connect(self._follow_blindness)
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self.microphone.changed.connect(self._follow_microphone)

    @property
    def settled(self) -> bool:
        return not self._training and not (self.conductor and self.conductor.clerk.busy)

    @property
    def seated(self) -> Conductor:
        assert self.conductor
        return self.conductor

    @property
    def progress(self) -> Progress:
        assert self.learner
        return self.learner.progress

    @property
    def blind(self) -> bool:
        """Whether the judge is marking these takes blind, so that nothing automatic may be shown of one."""
        if not self.conductor or not self.session.study or not self.session.blind:
            return False
        takes, study = self.conductor.speaker.folder, self.session.study.folder
        return takes.is_relative_to(study) or study.is_relative_to(takes)

    def _follow_blindness(self) -> None:
        if self._was_blind != self.blind:
            self._announce()

    def _run(self, call: Callable[[], None]) -> None:
        call()

    def seat(self, speaker: SpeakerFolder, *, on_silence: bool) -> None:
        self.learner = learner = Learner(speaker.folder)
        self.conductor = conductor = Conductor(
            speaker,
            None,
            on_silence=on_silence,
            recognise=learner.recognise,
            post=self._posted.emit,
            changed=self._announce,
        )
        self.microphone.listener, self._trained_on = conductor.hear, None
        conductor.clerk.do(speaker.recover, self._show_recovered)
        self._follow_microphone()

    def _show_recovered(self, takes: list[Take]) -> None:
        if self.conductor and (spoken := [take for take in takes if take.is_listed]):
            self.conductor.verdict = Verdict("The take that was under way has been recovered. It is shown below.")
            self.conductor.show(spoken[-1])

    def leave(self) -> None:
        if conductor := self.conductor:
            self.conductor = self.learner = None
            conductor.close()

    def _follow_microphone(self) -> None:
        if conductor := self.conductor:
            source = self.microphone.source if self.microphone.live else None
            if source != conductor.source:
                conductor.source = source
                conductor.stop()
        self._announce()

    def _announce(self) -> None:
        self._was_blind = self.blind
        if self.conductor and self.learner and not self._training and self._trained_on != self.conductor.speaker.kept:
            self._trained_on, self._training = self.conductor.speaker.kept, True
            job = Job(object(), partial(_updated, self.learner), self._trained, Urgency.IDLE)
            self.session.workers.want(self, [job])
        self.changed.emit()

    def note_shown(self, take: Take, whole: Span) -> None:
        """Whoever has seen a take's landmark and pulses cannot mark it blind."""
        speaker, study, person = self.seated.speaker, self.session.study, self.session.person
        path = speaker.folder / take.recording
        name = path.relative_to(study.folder).as_posix() if study and path.is_relative_to(study.folder) else ""
        if study and study.has_read(name):  # it would not notice a change on disk
            study.note_seen(name, person, whole)
        else:
            self.seated.clerk.do(partial(speaker.note_seen, take, person, whole))

    def _may_show_findings(self, take: Take) -> bool:
        return take.number in self.seated.speaker.kept and not self.blind

    def doubt(self, take: Take) -> Doubt | None:
        """If a kept take looks mislabelled."""
        return self.progress.doubts.get(take.recording) if self._may_show_findings(take) else None

    def marked_s(self, take: Take) -> list[float]:
        """Where a judge put a kept take's landmarks."""
        return self.progress.marked_s.get(take.recording, []) if self._may_show_findings(take) else []

    def standing(self, take: Take) -> str:
        if self.marked_s(take):
            return "kept, as corrected"
        return "kept" if take.number in self.seated.speaker.kept else "set aside" if take.turn else "practice"

    def faults(self, take: Take) -> list[Fault]:
        """A judge's mark has found the nasal that the detector missed."""
        return [fault for fault in take.faults or () if fault != "no nasal" or not self.marked_s(take)]

    def learn_again(self) -> None:
        """After marks or tokens may have been changed elsewhere."""
        self._trained_on = None
        self._announce()

    def _trained(self, progress: Progress) -> None:
        self._training = False
        if progress.problems:
            self.session.message.emit(progress.problems[0])
        self._announce()

    def warm_up(self) -> None:
        """The first check loads the networks and compiled code. No take should wait for that."""
        self.session.workers.want("warming", [Job("warming", _check_nothing, lambda _: None, Urgency.SOON)])


def _updated(learner: Learner) -> Progress:
    try:
        return learner.update()
    except Exception as error:  # whatever the cause, the recording must go on, and the next take tries again
        if not isinstance(error, InputError):
            sys.excepthook(type(error), error, error.__traceback__)
        return replace(learner.progress, problems=(str(error),))


def _check_nothing() -> None:
    check_take(ArrayRecording(np.zeros(8000), 16000), ["nasal_release"], trimmed=True)

"""The speaker who is being recorded: the core's conductor and learner, joined to a microphone and to Qt."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Qt, Signal

from phonbench.analysis.takes.faults import check_take
from phonbench.analysis.takes.inputs import Verdict
from phonbench.api.learner import Learner, Progress
from phonbench.audio import ArrayRecording
from phonbench.errors import InputError
from phonbench.study.sittings.adding import add_recording
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.log import Take
from phonbench.study.sittings.prompts import Prompt
from phonbench.study.sittings.speaker import SpeakerFolder
from phonbench_app.bridge.microphone import Microphone
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency

MOST_NAMED = 8


class Booth(QObject):
    changed = Signal()
    _posted = Signal(object)

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session, self.microphone = session, Microphone(session.workers, self)
        self.conductor: Conductor | None = None
        self.learner: Learner | None = None
        self._learnt: object = None
        self._learning = False
        self._posted.connect(self._run, Qt.ConnectionType.QueuedConnection)
        self.microphone.changed.connect(self._follow_microphone)

    @property
    def settled(self) -> bool:
        return not self._learning and not (self.conductor and self.conductor.busy)

    @property
    def seated(self) -> Conductor:
        assert self.conductor
        return self.conductor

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
        self.microphone.listener, self._learnt = conductor.hear, None
        conductor.do(speaker.recover, self._show_recovered)
        self._follow_microphone()

    def _show_recovered(self, takes: list[Take]) -> None:
        if self.conductor and (spoken := [take for take in takes if take.is_listed]):
            self.conductor.verdict = Verdict("The take that was under way has been recovered. It is shown below.", ())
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
        if self.conductor and self.learner and not self._learning and self._learnt != self.conductor.speaker.kept:
            self._learnt, self._learning = self.conductor.speaker.kept, True
            job = Job(object(), partial(_updated, self.learner), self._learned, Urgency.IDLE)
            self.session.workers.want(self, [job])
        self.changed.emit()

    def sounds_like(self, take: Take) -> str | None:
        """The other consonant, if a kept take looks mislabelled."""
        if not self.conductor or not self.learner or not (suspects := self.learner.progress.sounds_like):
            return None
        return suspects.get(take.recording) if take.number in self.conductor.speaker.kept else None

    def marked_s(self, take: Take) -> list[float]:
        """Where a judge put a kept take's landmarks."""
        kept = self.learner and take.number in self.seated.speaker.kept
        return self.learner.progress.marked_s.get(take.recording, []) if kept and self.learner else []

    def learn_again(self) -> None:
        """After marks or tokens may have been changed elsewhere."""
        self._learnt = None
        self._announce()

    def _learned(self, progress: Progress) -> None:
        self._learning = False
        if progress.problems:
            self.session.message.emit(progress.problems[0])
        self._announce()

    def add(self, paths: Sequence[Path], said: Prompt | None) -> None:
        """One bad file does not stop the rest."""
        conductor, added, problems = self.seated, list[Take](), list[str]()

        def add_one(path: Path) -> None:
            try:
                added.append(take := add_recording(conductor.speaker, path, said))
                if not take.usable:
                    problems.append(f"{path}: set aside ({', '.join(take.faults or ())})")
            except InputError as error:
                problems.append(str(error))

        def report(_: None) -> None:
            summary = f"Added {len(paths) - len(problems)} of {len(paths)} recordings."
            more = [f"… and {len(problems) - MOST_NAMED} more."] if len(problems) > MOST_NAMED else []
            conductor.verdict = Verdict(summary, ())
            if problems:
                self.session.problem.emit("\n\n".join([summary, *problems[:MOST_NAMED], *more]))
            if added:
                conductor.show(added[-1])

        conductor.go_to("takes")
        for path in paths:
            conductor.do(partial(add_one, path))
        conductor.do(lambda: None, report)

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

"""Every mark of the study beside its automatic value, kept up to date in the background."""

from bisect import bisect
from functools import partial

from PySide6.QtCore import QObject, Signal

from phonbench.errors import InputError
from phonbench.study.pairs import Pair, Pairer, Summary, automatic_pairs, summarise
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency


class PairBook(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.pairs: dict[str, list[Pair]] = {}
        self.summaries: list[Summary] = []
        self._basis: object = None
        self._summing: object = None
        self._pairer: Pairer | None = None
        self._edition: dict[str, object] = {}  # the newest request for each recording; other answers are stale
        session.edited.connect(self._update)

    @property
    def complete(self) -> bool:
        return not self._edition

    def all_pairs(self) -> list[Pair]:
        return [pair for _, pairs in sorted(self.pairs.copy().items()) for pair in pairs]

    def in_view(self) -> list[Pair]:
        """The pairs of the marks that are on show."""
        if not (editor := self._session.editor):
            return []
        pairs, view = self.pairs.get(editor.recording, []), editor.timeline.view
        first, stop = (bisect(pairs, edge_s, key=lambda pair: pair.mark.time_s) for edge_s in view.widened(1e-9))
        return [pair for pair in pairs[first:stop] if pair.judge == editor.judge or "judges" in self._session.layers]

    def _update(self) -> None:
        session, editor = self._session, self._session.editor
        if editor is None:
            return
        study, recording = editor.study, editor.recording
        if self._basis != (study, session.choices):
            self._basis, self.pairs, self._edition = (study, session.choices), {}, {}
            others = [name for name in study.recordings if name != recording]
            jobs = [
                self._job(name, partial(automatic_pairs, study, name, session.choices), Urgency.IDLE) for name in others
            ]
            session.workers.want((self, "study"), jobs)
        if self._pairer is None or self._pairer.proposals != editor.proposals:
            self._pairer = Pairer(recording, editor.proposals)
        work = partial(self._pairer.pairs, study.marks(recording))
        session.workers.want((self, recording), [self._job(recording, work, Urgency.SOON)])

    def _job(self, recording: str, work: partial[list[Pair]], urgency: Urgency) -> Job:
        self._edition[recording] = edition = object()

        def attempt() -> list[Pair]:
            try:
                return work()
            except InputError as error:
                self._session.message.emit(f"Left out of the statistics: {error}")
                return []

        def done(pairs: list[Pair]) -> None:
            if self._edition.get(recording) is edition:
                del self._edition[recording]
                self.pairs[recording] = pairs
                self.changed.emit()
                if pairs or urgency != Urgency.IDLE:
                    self._sum_up()

        return Job(edition, attempt, done, urgency)

    def _sum_up(self) -> None:
        self._summing = ticket = object()
        job = Job(ticket, lambda: summarise(self.all_pairs()), partial(self._summed, ticket), Urgency.SOON)
        self._session.workers.want((self, "sums"), [job])

    def _summed(self, ticket: object, summaries: list[Summary]) -> None:
        if ticket is self._summing:
            self.summaries = summaries
            self.changed.emit()

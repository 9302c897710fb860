"""The open recording's marks beside their automatic values, kept up to date in the background."""

from bisect import bisect
from functools import partial

from PySide6.QtCore import QObject, Signal

from phonbench.study.pairs import Pair, Pairer, Summary, summarise
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency


class PairBook(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.pairs: list[Pair] = []
        self.summaries: list[Summary] = []
        self._pairer: Pairer | None = None
        self._asked: object = None  # the newest request; the answer to any other is stale
        session.edited.connect(self._update)
        session.changed.connect(self._update)  # to catch up when Transcribe is shown again

    def in_view(self) -> list[Pair]:
        """The pairs of the marks that are on show."""
        if not (editor := self._session.editor):
            return []
        view = editor.timeline.view.widened(1e-9)
        first, stop = (bisect(self.pairs, edge_s, key=lambda pair: pair.mark.time_s) for edge_s in view)
        return [p for p in self.pairs[first:stop] if p.judge == editor.judge or "judges" in self._session.layers]

    def _update(self) -> None:
        if (editor := self._session.editor) is None or not self._session.on_show():
            return
        if self._pairer is None or self._pairer.proposals != editor.proposals:
            self._pairer, self.pairs, self.summaries = Pairer(editor.recording, editor.proposals), [], []
        pairer, marks, tokens = (
            self._pairer,
            editor.study.marks(editor.recording),
            editor.study.tokens(editor.recording),
        )
        if (asked := (pairer, marks, tokens)) == self._asked:
            return
        self._asked = asked

        def work() -> tuple[list[Pair], list[Summary]]:
            return (pairs := pairer.pairs(marks, tokens)), summarise(pairs)

        if marks:
            self._session.workers.want(self, [Job(object(), work, partial(self._answered, asked), Urgency.SOON)])
        else:
            self._answered(asked, ([], []))

    def _answered(self, asked: object, answer: tuple[list[Pair], list[Summary]]) -> None:
        if asked is self._asked:
            self.pairs, self.summaries = answer
            self.changed.emit()

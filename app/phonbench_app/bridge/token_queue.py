"""The study's tokens in the judge's order: going from one to the next, with the next made ready beforehand."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from copy import copy
from functools import partial
from typing import Any, Literal

from PySide6.QtCore import QObject, Signal

from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study.documents import Desk, Order
from phonbench.study.results import Request
from phonbench.study.token_work import TokenWork
from phonbench.study.worklist import REVEALING_ORDERS, Entry, ranking, worklist
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.shelf import Opened, opened
from phonbench_app.bridge.workers import Job, Urgency

MADE_READY = 2


class TokenQueue(QObject):
    """The list is made anew when its filter or the tokens change, but not when a token is done, so it holds still."""

    listed = Signal()
    counted = Signal()
    arrived = Signal()  # at a token, by a step or a click
    doubts_wanted = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.entries: list[Entry] = []
        self.done = 0
        self.needs: Callable[[TokenWork], Iterable[Request[Any]]] = lambda work: ()  # to draw a token
        self._rows: dict[tuple[str, str], int] = {}
        self._doubts: dict[Order, dict[str, float]] = {}
        self._basis: tuple[object, ...] = ()
        self._listing: object = None
        self._ahead_of: object = None
        self._start: Literal["top", "listed"] | None = None
        self._then: Callable[[], object] | None = None
        session.study_opened.connect(self._forget)
        session.edited.connect(self._update)
        session.changed.connect(self._look_ahead)
        session.changed.connect(self._finish_starting)

    @property
    def desk(self) -> Desk:
        assert self._session.study
        return self._session.study.desk(self._session.judge)

    @property
    def row(self) -> int | None:
        editor = self._session.editor
        token = editor and self._session.work.token
        return self._rows.get((editor.recording, token.id)) if editor and token else None

    def _forget(self) -> None:
        self.entries, self._rows, self._doubts, self._basis = [], {}, {}, ()
        self.listed.emit()

    def choose(self, **values: Any) -> None:
        """Set the filter or the order. Go to the top of a new order, or of a list that lacks the token in hand."""
        assert self._session.study
        self._session.study.set_desk(self._session.judge, **values)
        self.start_afresh(at_top="order" in values)

    def start_afresh(self, *, at_top: bool, then: Callable[[], object] | None = None) -> None:
        """`then` is called once there."""
        self._start, self._basis, self._then = "top" if at_top else "listed", (), then
        self._update()

    def set_doubts(self, order: Order, doubts: dict[str, float]) -> None:
        self._doubts[order] = doubts
        self.choose(order=order if doubts else "time")

    def _update(self) -> None:
        session, study = self._session, self._session.study
        if not study or not session.editor:
            return None
        desk, judge = copy(self.desk), session.judge
        basis = (study, judge, desk.order, desk.status, desk.words, study.token_edition, study.settings.audit)
        if basis == self._basis:
            return self._count()
        if desk.order in REVEALING_ORDERS and desk.order not in self._doubts:
            self._doubts[desk.order] = {}
            self.doubts_wanted.emit(desk.order)
        if self._basis[1:2] not in ((), (judge,)) and desk.recording is None:  # a new judge starts at the top
            self._start = "top"
        self._basis, self._listing = basis, object()

        def work() -> tuple[list[Entry], list[str]]:
            problems: list[str] = []
            return worklist(
                study, session.sheets, judge, desk, self._doubts.get(desk.order, {}), problems.append
            ), problems

        return session.workers.want(
            (self, "list"), [Job(self._listing, work, partial(self._show, self._listing), Urgency.PICTURE)]
        )

    def _show(self, ticket: object, outcome: tuple[list[Entry], list[str]]) -> None:
        if ticket is not self._listing:
            return
        self._listing, (self.entries, problems) = None, outcome
        self._rows = {(entry.recording, entry.token.id): row for row, entry in enumerate(self.entries)}
        for problem in problems[:1]:
            more = f", and those of {len(problems) - 1} more recordings," if problems[1:] else ""
            self._session.tell_once(f"{problem}\n\nThat recording's tokens{more} are left out of the list.")
        self.listed.emit()
        ranked = self.desk.order not in REVEALING_ORDERS or self._doubts.get(self.desk.order)
        if self.entries and ranked and (self._start == "top" or (self._start and self.row is None)):
            self.go_to(self.entries[0], announce=False)
        self._start = self._ahead_of = None
        self._finish_starting()
        self._count()
        self._session.redraw()

    def _finish_starting(self) -> None:
        if self._then and not self._listing and self._session.has_arrived:
            then, self._then = self._then, None
            then()

    def _count(self) -> None:
        sheets, judge, entries = self._session.sheets, self._session.judge, self.entries

        def work() -> int:
            done = {recording: sheets.of(recording, judge).done for recording in {entry.recording for entry in entries}}
            return sum(entry.token.id in done[entry.recording] for entry in entries)

        def show(done: int) -> None:
            self.done = done
            self.counted.emit()

        self._session.workers.want((self, "count"), [Job(object(), work, show, Urgency.IDLE)])

    def go_to(self, entry: Entry, *, announce: bool = True) -> None:
        self._session.open_recording(entry.recording, token_id=entry.token.id)
        if announce:
            self.arrived.emit()

    def _beside(self, direction: Literal[-1, 1]) -> int:
        """The row before or after the token in hand, whether or not that is in the list."""
        if (row := self.row) is not None:
            return row + direction
        editor, order = self._session.editor, self.desk.order
        assert editor
        if not (token := self._session.work.token) and order != "time":
            return 0
        rank = ranking(editor.study, self._session.judge, order, self._doubts.get(order, {}))
        here = rank(Entry(editor.recording, token or Token("", time_s=editor.timeline.view.start_s)))
        return (
            bisect_right(self.entries, here, key=rank)
            if direction > 0
            else bisect_left(self.entries, here, key=rank) - 1
        )

    def step(self, direction: Literal[-1, 1]) -> None:
        if not self.entries:
            raise InputError(
                "The list is still being made."
                if self._listing
                else "There are no tokens in the list. Ctrl+F chooses some."
            )
        if not 0 <= (row := self._beside(direction)) < len(self.entries):
            raise InputError(f"That was the {'last' if direction > 0 else 'first'} token of the list.")
        self.go_to(self.entries[row])

    def _look_ahead(self) -> None:
        session = self._session
        if not session.editor or not self.entries or (row := self.row) is None:
            return
        basis = (row, session.judge, session.choices, frozenset(session.layers), len(session.shelf))
        if basis == self._ahead_of:
            return
        self._ahead_of, coming = basis, self.entries[row + 1 : row + 1 + MADE_READY]
        session.workers.want((self, "ahead"), [job for entry in coming for job in self._readying(*entry)])

    def _readying(self, recording: str, token: Token) -> list[Job]:
        """First the recording is opened, and then what the token needs is worked out."""
        session, study = self._session, self._session.work.editor.study
        if (entry := session.shelf.get(recording)) is None:
            work = partial(opened, study, recording)
            return [Job((study, recording), work, partial(self._shelve, study), Urgency.SOON)]
        ahead = TokenWork(editor := session.editor_for(entry))
        if (fresh := editor.sheet.by_id.get(token.id)) is None:
            return []
        ahead.go_to(fresh)
        wanted = (request for request in self.needs(ahead) if editor.results.ready(request) is None)
        return [Job(each, partial(editor.results.get, each), session.take_answer, Urgency.SOON) for each in wanted]

    def _shelve(self, study: object, entry: Opened) -> None:
        if study is self._session.study:
            self._session.shelf.keep(self._session.shelf.get(entry.recording, entry))
            self._ahead_of = None
            self._look_ahead()

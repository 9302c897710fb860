"""The study's comparison as the user has set it up. While it is on show, it follows every edit."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, QTimer, Signal

from phonbench.api.batch import Monitor
from phonbench.api.comparer import Comparer
from phonbench.api.sides import AUTOMATIC, judges_with_marks, method_names, usual_reference
from phonbench.errors import Cancelled, InputError
from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.settings import CompareSettings
from phonbench.report import topics
from phonbench.report.error_sheets import measures_sheet
from phonbench.report.parts import Part, Sheet
from phonbench.report.wording import basis_of, lost_told
from phonbench.study.pooling import POOLED
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Job, Urgency


@dataclass(frozen=True)
class Setup:
    reference: str = ""  # empty for the study's usual one
    other: str = AUTOMATIC
    beside: tuple[str, ...] = ()
    settings: CompareSettings = field(default_factory=CompareSettings)
    measure: str = ""
    topic: str = next(iter(topics.TOPICS))


class Points(NamedTuple):
    comparer: Comparer
    comparison: Comparison
    measure: str
    parts: list[Part]  # the first of the topic's, as far as they need no fit


class Fits(NamedTuple):
    measures: Sheet
    basis: str
    parts: list[Part]
    labels: dict[str, list[str]]  # what each filter can choose from
    outlier_threshold: float


class Comparing(QObject):
    sides_listed = Signal(list)
    progressed = Signal(float)
    refused = Signal(str)
    points_ready = Signal(object)
    fits_ready = Signal(object)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.setup, self.showing = session, Setup(), False
        self.points: Points | None = None
        self._study = session.study
        self._kept: tuple[object, Comparer] | None = None
        self._making = threading.Lock()
        self._ticket: object = None
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._start)
        session.edited.connect(self._soon.start)
        session.study_opened.connect(self._reset)

    @classmethod
    def of(cls, session: Session) -> "Comparing":
        """The one that the workspace and the menus share."""
        return session.findChild(cls) or cls(session)

    @property
    def settled(self) -> bool:
        return not self._soon.isActive() and self._session.settled

    def _reset(self) -> None:
        if self._study is not self._session.study:
            self._study, self.setup = self._session.study, Setup(topic=self.setup.topic)
            self.points = self._kept = self._ticket = None

    def choose(self, **changes: Any) -> None:
        self.setup = replace(self.setup, **changes)
        self._soon.start()

    def set(self, **changes: Any) -> None:
        self.choose(settings=replace(self.setup.settings, **changes))

    def show(self, showing: bool) -> None:
        self.showing, self._ticket = showing, None
        self._start()

    def finisher(self) -> Callable[[Monitor], tuple[Comparer, Comparison]]:
        """What works out the comparison, as it is set up now, on any thread."""
        study, choices, setup = self._session.study, self._session.choices, self.setup
        assert study

        def finish(monitor: Monitor) -> tuple[Comparer, Comparison]:
            others = tuple(dict.fromkeys((setup.other, *setup.beside)))
            with self._making:
                sides = study, setup.reference or usual_reference(study), others, choices
                if (kept := self._kept) is None or kept[0] != sides:
                    kept = self._kept = sides, Comparer(*sides)
            kept[1].refresh(monitor)
            return kept[1], kept[1].comparison(setup.settings)

        return finish

    def _start(self) -> None:
        if not self.showing or not (study := self._session.study) or self._session.blind:
            return
        self._ticket, setup, finish = (ticket := object()), self.setup, self.finisher()
        monitor = Monitor(self.progressed.emit, self._session.message.emit, lambda: self._ticket is not ticket)

        def points() -> Points:
            comparer, comparison = finish(monitor)
            if not (measures := comparison.measures()):
                raise InputError(f"{comparison.reference} and {comparison.other} have no measure in common")
            measure = setup.measure if setup.measure in measures else measures[0]
            quick = topics.QUICK.get(setup.topic)
            return Points(comparer, comparison, measure, quick(comparison, measure) if quick else [])

        def sides() -> list[str]:
            judges = judges_with_marks(study)
            return [*judges, *[POOLED] * (len(judges) > 1), AUTOMATIC, *method_names(study)]

        self._ask("points", points, self._show_points, Urgency.ANALYSIS)
        self._ask("sides", sides, self.sides_listed.emit, Urgency.SOON)

    def _show_points(self, points: Points) -> None:
        self.points, (_, comparison, measure, _), topic = points, points, topics.TOPICS.get(self.setup.topic)
        self.points_ready.emit(points)

        def fits() -> Fits:
            sheet, figures = measures_sheet(comparison, comparison.measures()), comparison.figures(measure)
            parts = topic(comparison, measure) if topic else []
            basis = " ".join([basis_of(figures), *lost_told(comparison)])
            return Fits(sheet, basis, parts, comparison.labels(), figures.outlier_threshold)

        self._ask("fits", fits, self.fits_ready.emit, Urgency.IDLE)

    def _ask(self, stage: str, work: Callable[[], Any], done: Callable[[Any], object], urgency: Urgency) -> None:
        ticket = self._ticket

        def attempt() -> Callable[[], object] | None:
            try:
                return partial(done, work()) if self._ticket is ticket else None
            except Cancelled:
                return None
            except InputError as error:
                return partial(self._refuse, str(error))

        def deliver(outcome: Callable[[], object] | None) -> None:
            if outcome and self._ticket is ticket:
                outcome()

        self._session.workers.want((self, stage), [Job(object(), attempt, deliver, urgency)])

    def _refuse(self, reason: str) -> None:
        self.points = None
        self.refused.emit(reason)

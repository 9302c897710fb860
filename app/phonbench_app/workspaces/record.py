"""Taking a speaker's training nasals from prompts."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QCloseEvent, QHideEvent, QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QStackedWidget, QTabBar, QVBoxLayout, QWidget

from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.cues import STEPS
from phonbench.study.sittings.log import LOG_NAME
from phonbench.study.sittings.prompts import practice_prompts
from phonbench_app.bridge.booth import Booth
from phonbench_app.errands import speakers
from phonbench_app.panels.record.review import Review
from phonbench_app.panels.record.setup import Setup
from phonbench_app.panels.record.stage import Stage
from phonbench_app.panels.record.takes import TakeList
from phonbench_app.panels.record.widgets import Text, button, row
from phonbench_app.views.chart import ChartView

if TYPE_CHECKING:
    from phonbench_app.window import Window

STEP_TITLES = ("1  Room", "2  Practice", "3  Takes", "4  Try it")


class Record(QStackedWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._session = window.session
        self.booth = booth = Booth(window.session, self)
        self.setup, self.sitting = Setup(booth), QWidget()
        self.stage, self.takes = Stage(booth), TakeList(booth)
        self.review = Review(booth, partial(speakers.correct_take, window, booth))
        self.steps, self.round, self.who = QTabBar(drawBase=False, expanding=False), QProgressBar(), Text()
        self.curve, self.verdict, self.model = ChartView(lambda spot: None), Text(scale=1.15), Text(colour="faint")
        self.add = button("Add recordings…", lambda: speakers.add_recordings(window, booth.seated))
        self.methods = button("Compare methods…", lambda: speakers.compare_methods(window, booth.seated))
        self.change = button("Change speaker or input", self._leave)
        self._drawn_progress: object = None
        self._lay_out()
        self._bind_keys()
        self.addWidget(self.setup)
        self.addWidget(self.sitting)
        self.setup.seated.connect(lambda: self._turn_to(self.sitting))
        self.steps.tabBarClicked.connect(lambda index: booth.seated.go_to(STEPS[index]))
        booth.changed.connect(self._refresh)
        booth.warm_up()
        self._turn_to(self.setup)

    def _lay_out(self) -> None:
        for title in STEP_TITLES:
            self.steps.addTab(title)
        self.steps.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.steps.setUsesScrollButtons(False)
        self.round.setFixedWidth(260)
        self.curve.setFixedHeight(230)
        self.curve.getPlotItem().getAxis("bottom").setHeight(3 * self.fontMetrics().height() - 4)
        self.who.setWordWrap(False)
        left, right = QVBoxLayout(), QVBoxLayout(side := QWidget())
        left.addLayout(row(self.steps, None, self.round))
        left.addWidget(self.stage, 1)
        left.addWidget(self.review)
        side.setFixedWidth(350)
        right.setContentsMargins(0, 0, 0, 0)
        right.addLayout(row(self.who, self.change, stretched=0))
        for widget in (self.curve, self.verdict, self.model, self.takes):
            right.addWidget(widget)
        right.addLayout(row(self.add, self.methods))
        layout = QHBoxLayout(self.sitting)
        layout.setSpacing(10)
        layout.addLayout(left, 1)
        layout.addWidget(side)

    def _bind_keys(self) -> None:
        keys: dict[str, Callable[[], object]] = {
            "Space": self.stage.press,
            "Esc": self.stage.rest,
            "S": self.stage.skip.click,
            "Tab": self.review.listen.click,
            "R": self.review.retake.click,
            "K": self.review.keep.click,
            "T": self.review.correct.click,
            "Up": lambda: self.takes.step(-1),
            "Down": lambda: self.takes.step(1),
        }
        self.sitting.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for key, run in keys.items():
            shortcut = QShortcut(QKeySequence(key), self.sitting)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.setAutoRepeat(key in ("Up", "Down"))
            shortcut.activated.connect(run)

    def _turn_to(self, page: QWidget) -> None:
        self.setCurrentWidget(page)
        self.setFocusProxy(page)
        page.setFocus()

    def _leave(self) -> None:
        speakers.offer_takes(self._session, self.booth.seated.speaker)
        self.booth.leave()
        self.setup.describe_speaker()
        self._turn_to(self.setup)
        self.booth.microphone.rescan()

    def _refresh(self) -> None:
        conductor, learner = self.booth.conductor, self.booth.learner
        if not conductor or not learner:
            return
        speaker, progress = conductor.speaker, learner.progress
        self.who.say(f"{speaker.log.speaker}, sitting {len(speaker.log.sittings)}")
        self.steps.setCurrentIndex(STEPS.index(conductor.step))
        self._count(conductor)
        self.methods.setEnabled(progress.model is not None and not self.booth.blind)
        if progress is not self._drawn_progress:
            self._drawn_progress = progress
            self.curve.show_chart(progress.chart)
            self.verdict.say(progress.curve.verdict)
        saved = f" The model is saved as {learner.model_path.name}." if progress.saved else ""
        self.model.say(f"{len(speaker.kept)} kept.{saved}")

    def _count(self, conductor: Conductor) -> None:
        prompts, turns = conductor.speaker.sitting.prompts, conductor.speaker.turns
        practising = conductor.step == "practice"
        self.round.setVisible(practising or conductor.step == "takes")
        self.round.setRange(0, len(practice_prompts(prompts) if practising else prompts))
        self.round.setValue(len(conductor.practised) if practising else turns.done_in_round)
        self.round.setFormat(f"{'Practice' if practising else f'Round {turns.next.round}'}: %v of %m")

    def showEvent(self, event: QShowEvent) -> None:
        if event.spontaneous():
            return
        study = self._session.study
        if not self.setup.code.text() and study and (study.folder / LOG_NAME).exists():
            self.setup.home.setText(str(study.folder.parent))
            self.setup.code.setText(study.folder.name)
        self.booth.microphone.set_awake(True)
        if not self.booth.microphone.source:
            self.booth.microphone.rescan()
        if study:
            study.autosave.flush()
        self.booth.learn_again()

    def hideEvent(self, event: QHideEvent) -> None:
        """The microphone is open only while this workspace is chosen."""
        if not event.spontaneous():
            self.booth.microphone.set_awake(False)
            if self.booth.conductor:
                speakers.offer_takes(self._session, self.booth.conductor.speaker)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange and "booth" in vars(self):
            self.booth.changed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.booth.leave()
        self.booth.microphone.close()

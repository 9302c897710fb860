"""What the speaker looks at: the prompt in large type, the light, and one line on what to do."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QPalette
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QVBoxLayout

from phonbench.api.learner import Progress
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.prompts import practice_prompts
from phonbench.study.sittings.turns import PLANNED_ROUNDS
from phonbench_app.bridge.booth import Booth
from phonbench_app.panels.record.widgets import Text, button, row
from phonbench_app.views.gauges import LevelMeter, TrafficLight

HEADING, SYLLABLE = 3.2, 10.0  # times the usual size of text


class Words(NamedTuple):
    large: str
    below: str
    go: str  # what the one key does
    scale: float = HEADING


def _while_prompting(conductor: Conductor) -> Words | None:
    if conductor.light == "red":
        return None
    if conductor.step == "room":
        return Words("Stay quiet", "Listening to the room for two seconds.", "")
    if not conductor.cue:
        return None
    prompt = conductor.cue.prompt
    scale = max(min(SYLLABLE, 75 / len(prompt.text)), 2.0)
    return Words(prompt.text, prompt.hint, "" if conductor.on_silence else "Next", scale)


def _while_trying(conductor: Conductor, progress: Progress) -> Words:
    if not progress.model:
        return Words("No model yet", "Record a round of takes first.", "")
    if not conductor.running:
        return Words("Try the model", "Say a syllable, and see which nasal it hears.", "Start listening")
    if not (heard := conductor.heard) or heard.take:
        return Words("Say a syllable", "Such as “mah” or “een”.", "")
    if not heard.consonant:
        return Words("?", "No nasal was found. Try again.", "", SYLLABLE)
    return Words(heard.consonant, f"{min(heard.confidence, 0.99):.0%} sure. Say another.", "", SYLLABLE)


def _at_rest(conductor: Conductor, progress: Progress) -> Words:
    warned = bool(conductor.verdict.warnings)
    if conductor.step_done:
        subject, go = "room" if conductor.step == "room" else "microphone", "Go on anyway" if warned else "Go on"
        return Words(f"The {subject} {'needs attention' if warned else 'is fine'}", conductor.verdict.summary, go)
    if conductor.step == "room":
        below = "Sit a hand's width from the microphone, then stay quiet for two seconds."
        return Words("First, the room", conductor.verdict.summary or below, "Check the room")
    below = conductor.verdict.summary or "Say each prompt once, in your usual voice, when the light turns green."
    if conductor.step == "practice":
        count = len(practice_prompts(conductor.speaker.sitting.prompts)) - len(conductor.practised)
        return Words(f"{count} practice take{'s' * (count > 1)}", below, "Start")
    if conductor.cue and not progress.curve.enough:
        return Words("Paused", below, "Go on")
    if progress.curve.enough:
        return Words("That is enough", "The model is saved. Try it, or record more.", "Record more")
    number = conductor.speaker.turns.next.round
    if number > PLANNED_ROUNDS and progress.saved:
        return Words("The model is saved", "Try it, or record more to make it surer.", "Record more")
    return Words(f"Round {number}", below, "Go on" if conductor.speaker.kept else "Start")


class Stage(QFrame):
    def __init__(self, booth: Booth) -> None:
        super().__init__(frameShape=QFrame.Shape.StyledPanel)
        self._booth = booth
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.large, self.below = Text(centred=True), Text(scale=1.45, colour="faint", centred=True)
        self.warning = Text(scale=1.25, colour="cursor", centred=True)
        self.large.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.large.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom)
        self.go, self.pause = button("", self.press), button("Pause  (Esc)", self.rest)
        self.skip = button("Skip  (S)", lambda: booth.seated.skip())
        self.try_it = button("Try it", lambda: booth.seated.go_to("try"))
        self.again = button("Check again", lambda: booth.seated.go_to(booth.seated.step))
        for each in (self.go, self.pause, self.skip, self.try_it, self.again):
            each.setMinimumSize(170 if each is self.go else 110, 36)
        self.light = TrafficLight(lambda: booth.conductor.light if booth.conductor else "red")
        meter = LevelMeter(lambda: booth.microphone.peak_db)
        self.below.setMinimumHeight(self.below.fontMetrics().lineSpacing())  # so that the prompt stays put

        words = QVBoxLayout()
        words.addWidget(self.large, 3)
        words.addWidget(self.below)
        words.addWidget(self.warning, 1)
        middle = QHBoxLayout()
        middle.addWidget(self.light)
        middle.addLayout(words, 1)
        middle.addSpacing(self.light.width())
        layout = QVBoxLayout(self)
        layout.setContentsMargins(20, 12, 20, 12)
        layout.addLayout(middle, 1)
        layout.addLayout(row(meter, None, self.skip, self.pause, self.try_it, self.again, self.go))
        booth.changed.connect(self._refresh)

    def press(self) -> None:
        if self.go.isVisible() and self.go.isEnabled():
            self._booth.session.player.stop()
            self._booth.seated.press()

    def rest(self) -> None:
        self._booth.session.player.stop()
        self._booth.seated.pause()

    def _refresh(self) -> None:
        if not (conductor := self._booth.conductor):
            return
        progress, microphone, prompting = self._booth.progress, self._booth.microphone, None
        if microphone.problem and not microphone.source:
            below = "Add recordings, or plug one in and choose “Change speaker or input”."
            words = Words("No microphone", conductor.verdict.summary or below, "")
        elif conductor.step == "try":
            words = _while_trying(conductor, progress)
        else:
            words = (prompting := _while_prompting(conductor)) or _at_rest(conductor, progress)
        self.large.say(words.large, scale=words.scale)
        self.below.say(words.below)
        lost = microphone.problem and microphone.problem + (" The takes are safe." if microphone.source else "")
        self.warning.say(lost or "\n".join(conductor.verdict.warnings))
        self.go.setText(f"{words.go}  (Space)")
        self.go.setVisible(bool(words.go))
        self.go.setEnabled(conductor.source is not None)
        self.pause.setVisible(conductor.running or prompting is not None)
        self.again.setVisible(conductor.step_done and bool(conductor.verdict.warnings))
        self.skip.setVisible(conductor.running and conductor.step == "takes")
        self.try_it.setVisible(
            bool(conductor.step == "takes" and not prompting and progress.model and conductor.source)
        )

"""The latest or the chosen take: what its check found, and what can be done with it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from phonbench.analysis.takes.faults import ADVICE
from phonbench.study.sittings.conductor import Conductor
from phonbench.study.sittings.cues import Heard
from phonbench.study.sittings.log import Take
from phonbench_app.bridge.booth import Booth
from phonbench_app.panels.record.widgets import Text, button, row
from phonbench_app.views.take import TakeView


class Review(QWidget):
    def __init__(self, booth: Booth, transcribe: Callable[[Take], None]) -> None:
        super().__init__()
        self._booth, self._transcribe = booth, transcribe
        self.whole, self.near, self.verdict = TakeView(close=False), TakeView(close=True), Text()
        self.verdict.setWordWrap(False)
        self.verdict.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.listen, self.retake = button("Listen  (Tab)", self._listen), button("Retake  (R)", self._retake)
        self.keep, self.correct = button("", self._keep), button("Correct in Transcribe  (T)", self._correct)
        plots = QHBoxLayout()
        plots.addWidget(self.whole, 3)
        plots.addWidget(self.near, 2)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.verdict)
        layout.addLayout(plots, 1)
        layout.addLayout(row(self.listen, self.retake, self.keep, self.correct, None))
        self.setFixedHeight(226)
        self._drawn: tuple[list[float], bool] | None = None
        booth.changed.connect(self._refresh)

    def _shown(self) -> tuple[Conductor, Heard]:
        conductor = self._booth.seated
        assert conductor.heard
        return conductor, conductor.heard

    def _listen(self) -> None:
        (conductor, heard), player = self._shown(), self._booth.session.player
        if player.playing:
            player.stop()
        else:
            conductor.stop()  # or the microphone would take it for the speaker
            player.play(heard.audio, heard.audio.span)

    def _retake(self) -> None:
        conductor, heard = self._shown()
        assert heard.take
        self._booth.session.player.stop()
        conductor.retake(heard.take)

    def _keep(self) -> None:
        conductor, heard = self._shown()
        assert heard.take
        speaker = conductor.speaker
        conductor.stop()
        conductor.do(partial(speaker.set_aside if heard.take.number in speaker.kept else speaker.keep, heard.take))

    def _correct(self) -> None:
        """Only what is in the study can be marked, so the take is kept first."""
        conductor, heard = self._shown()
        take = heard.take
        assert take
        conductor.stop()
        conductor.do(partial(conductor.speaker.keep, take), lambda _: self._transcribe(take))

    def _refresh(self) -> None:
        if not (conductor := self._booth.conductor):
            return
        heard, session = conductor.heard, self._booth.session
        take = heard.take if heard else None
        blind = bool(session.blind and session.study and session.study.folder == conductor.speaker.folder)
        marked_s = self._booth.marked_s(take) if take else []
        if self.whole.heard is not heard or self._drawn != (marked_s, blind):
            self._drawn = marked_s, blind
            for view in (self.whole, self.near):
                view.show_take(heard, marked_s, proposals=not blind)
        kept, prompted = bool(take and take.number in conductor.speaker.kept), bool(take and take.turn)
        self.listen.setEnabled(heard is not None)
        self.retake.setEnabled(bool(take and take.turn and take.prompt.consonant and conductor.source))
        self.keep.setText("Set aside  (K)" if kept else "Keep  (K)")
        self.keep.setEnabled(prompted)
        self.correct.setEnabled(prompted)
        advice = [ADVICE[fault] for fault in (take.faults if take else heard.check.faults if heard else ()) or ()]
        if take and (other := self._booth.sounds_like(take)):
            advice.insert(0, f"This sounds like {other}. Listen, and retake it if it was misread.")
        name = f"Take {take.number}, {take.prompt.text}: " if take else "Your try: " if heard else ""
        advice = [line for line in advice if not marked_s or line != ADVICE["no nasal"]]
        state = (
            "kept, as corrected. "
            if marked_s
            else "kept. "
            if kept
            else "set aside. "
            if prompted
            else "practice. "
            if take
            else ""
        )
        self.verdict.say(name and name + state + (" ".join(advice) or "Good."), colour="cursor" if advice else "ink")

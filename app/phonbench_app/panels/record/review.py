"""The latest or the chosen take: what its check found, and what can be done with it."""

from collections.abc import Callable

from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from phonbench.analysis.takes.faults import ADVICE
from phonbench.study.sittings.cues import Heard
from phonbench.study.sittings.log import Take
from phonbench_app.bridge.booth import Booth
from phonbench_app.panels.record.widgets import Text, button, row
from phonbench_app.views.take import TakeView

LONGEST_TITLE = 30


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

    @property
    def _heard(self) -> Heard:
        assert self._booth.seated.heard
        return self._booth.seated.heard

    @property
    def _take(self) -> Take:
        assert self._booth.seated.chosen
        return self._booth.seated.chosen

    def _listen(self) -> None:
        if (player := self._booth.session.player).playing:
            player.stop()
        else:
            self._booth.seated.stop()  # or the microphone would take it for the speaker
            self._booth.seated.clerk.after(lambda: player.play(self._heard.audio, self._heard.audio.span))

    def _retake(self) -> None:
        self._booth.session.player.stop()
        self._booth.seated.retake(self._take)

    def _keep(self) -> None:
        conductor = self._booth.seated
        (conductor.set_aside if self._take.number in conductor.speaker.kept else conductor.keep)(self._take)

    def _correct(self) -> None:
        """Only what is in the study can be marked, so the take is kept first."""
        take = self._take
        self._booth.seated.keep(take, then=lambda: self._transcribe(take))

    def _refresh(self) -> None:
        if not (conductor := self._booth.conductor):
            return
        heard, blind = conductor.heard, self._booth.blind
        marked_s = self._booth.marked_s(heard.take) if heard and heard.take else []
        if self.whole.heard is not heard or self._drawn != (marked_s, blind):
            self._drawn = marked_s, blind
            for view in (self.whole, self.near):
                view.show_take(heard, marked_s, blind=blind)
            if heard and heard.take and heard.take.turn and not blind:
                self._booth.note_shown(heard.take, heard.audio.span)
        take = conductor.chosen
        prompted = bool(take and take.turn)
        self.listen.setEnabled(heard is not None)
        self.retake.setEnabled(bool(prompted and take and take.prompt.consonant and conductor.source))
        self.keep.setText("Set aside  (K)" if take and take.number in conductor.speaker.kept else "Keep  (K)")
        self.keep.setEnabled(prompted)
        self.correct.setEnabled(prompted and heard is not None)
        if heard:
            self._describe(heard)
        else:
            self.verdict.say("")

    def _describe(self, heard: Heard) -> None:
        booth, take = self._booth, heard.take
        advice = [ADVICE[fault] for fault in (booth.faults(take) if take else heard.check.faults)]
        if take and (doubt := booth.doubt(take)):
            if take.prompt.consonant:
                advice.insert(0, f"This sounds like {doubt.sounds_like}. Listen, and retake it if it was misread.")
            else:
                where = f"The {doubt.token.consonant} at {doubt.token.time_s:.2f} s"
                advice.insert(0, f"{where} sounds like {doubt.sounds_like}. Press T to look at it.")
        praise = "Its labels give its tokens." if take and not take.prompt.consonant else "Good."
        name = f"Take {take.number} ({_title_of(take)}): {booth.standing(take)}." if take else "Your try."
        self.verdict.say(f"{name} {' '.join(advice) or praise}", colour="cursor" if advice else "ink")


def _title_of(take: Take) -> str:
    """A sentence is shortened, to leave room for the advice. A file's name need not say what it was taken for."""
    prompt = take.prompt
    text = prompt.text if len(prompt.text) <= LONGEST_TITLE else f"{prompt.text[: LONGEST_TITLE - 1]}…"
    return f"{text}, {prompt.position} {prompt.consonant}" if take.added_from and prompt.consonant else text

"""The course of a sitting: the room, the practice, the takes, and trying the model."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from phonbench.analysis.takes.faults import ADVICE, Check
from phonbench.analysis.takes.inputs import Verdict, check_room
from phonbench.audio import Recording
from phonbench.errors import InputError
from phonbench.records import Floats
from phonbench.study.sittings.clerk import Clerk, Post
from phonbench.study.sittings.cues import TRYING, Cue, Heard, Step, judge_input, next_cue, timing_of
from phonbench.study.sittings.live_take import Light, LiveTake, Timing
from phonbench.study.sittings.log import Input, Take
from phonbench.study.sittings.prompts import practice_prompts
from phonbench.study.sittings.speaker import SpeakerFolder


class Conductor:
    """Belongs to one thread, on which `post` must run what it is given. Only `hear` is called from another."""

    def __init__(
        self,
        speaker: SpeakerFolder,
        source: Input | None,
        *,
        on_silence: bool,
        recognise: Callable[[Recording], Heard],
        post: Post,
        changed: Callable[[], None],
    ) -> None:
        self.speaker, self.source, self.on_silence = speaker, source, on_silence
        self._recognise, self._post, self._changed = recognise, post, changed
        self.step: Step = "room"
        self.running = self.step_done = False
        self.cue: Cue | None = None
        self.heard: Heard | None = None
        self.verdict = Verdict()  # what to tell the speaker now
        self.practised: list[Heard] = []
        self._live: tuple[LiveTake, Take | None] | None = None
        self._on_its_way: Take | None = None  # to be shown, once it has been read
        self._retake: Cue | None = None
        self._round = 1  # that the sitting was in when this take began
        self.clerk = Clerk(post, self.stop, self._proceed)  # if its work fails, the sitting pauses and says why

    @property
    def chosen(self) -> Take | None:
        """The take that a key acts on, which does not wait for its picture."""
        return self._on_its_way or (self.heard.take if self.heard else None)

    @property
    def light(self) -> Light:
        if self._live and not self._live[0].ended:
            return self._live[0].light
        return "amber" if self.running or self._retake else "red"

    def hear(self, samples: Floats, after_gap: bool = False) -> None:
        if (current := self._live) and current[0].feed(samples, after_gap=after_gap):
            self._post(partial(self._ended, *current))

    def press(self) -> None:
        """The one key: start, go on, or end the take."""
        if self._live:
            self._live[0].finish()
        elif self.step_done:
            self.go_to("takes" if self.step == "practice" or self._has_practised() else "practice")
        elif self.source and not self.running:
            self.running, self.verdict = True, Verdict()
            self._proceed()

    def pause(self) -> None:
        """After the take that is under way."""
        self.running = False
        if self._live:
            self._live[0].finish()
        self._changed()

    def stop(self, warning: str = "") -> None:
        """At once. What had been recorded of a take stays on the disk."""
        self.running, self._retake = False, None
        if warning:
            self.verdict = Verdict("", (warning,))
        if self._live:
            self._live[0].interrupt()
            self._ended(*self._live)
        self._changed()

    def go_to(self, step: Step) -> None:
        self.stop()
        self.step, self.step_done, self.cue, self.verdict, self.practised = step, False, None, Verdict(), []
        self._changed()

    def retake(self, take: Take) -> None:
        """A run of prompts goes on afterwards, and a pause does too."""
        if take.turn and take.prompt.consonant and self.source:
            running = self.running and self.step == "takes"
            self.go_to("takes")
            self._retake, self.running = Cue("prompt", take.prompt, take.turn), running
            self._proceed()

    def skip(self) -> None:
        if self.running and self.cue and (turn := self.cue.turn):
            self.stop()
            self.running = True
            self.clerk.do(partial(self.speaker.skip, turn))

    def keep(self, take: Take, then: Callable[[], object] = lambda: None) -> None:
        self.stop()
        self.clerk.do(partial(self.speaker.keep, take), lambda _: then())

    def set_aside(self, take: Take) -> None:
        self.stop()
        self.clerk.do(partial(self.speaker.set_aside, take))

    def show(self, take: Take) -> None:
        self._on_its_way = take
        self.clerk.do(lambda: Heard(*self.speaker.check(take), take), partial(setattr, self, "heard"))
        self._changed()

    def close(self) -> None:
        self.stop()
        self.clerk.close()
        self.speaker.close()

    def _has_practised(self) -> bool:
        sitting = len(self.speaker.log.sittings)
        return any(take.sitting == sitting and take.input == self.source for take in self.speaker.kept_takes)

    def _proceed(self) -> None:
        if not self.clerk.busy:
            self._on_its_way = None
        if (self.running or self._retake) and self.source and not self._live and not self.clerk.busy:
            if self.step == "try":
                self._live = LiveTake(None, self.source.rate_hz, TRYING), None
            else:
                self.cue = self._retake or next_cue(self.speaker, self.step, len(self.practised))
                self._round = self.speaker.turns.next.round
                timing = timing_of(self.cue, on_silence=self.on_silence, after_advice=bool(self.verdict.warnings))
                self.clerk.do(partial(self._begin, self.cue, self.source, timing), self._begun)
        self._changed()

    def _begin(self, cue: Cue, source: Input, timing: Timing) -> tuple[LiveTake, Take]:
        self.speaker.recover()
        take = self.speaker.begin(*cue, source)
        with self.speaker.writing():
            return LiveTake(self.speaker.path_of(take), source.rate_hz, timing), take

    def _begun(self, begun: tuple[LiveTake, Take]) -> None:
        live, take = self._live = begun
        wanted = self._retake or (self.cue if self.running else None)
        if wanted != Cue(take.purpose, take.prompt, take.turn) or take.input != self.source:
            live.interrupt()
            self._ended(live, take)
        else:
            self._retake = None

    def _ended(self, live: LiveTake, take: Take | None) -> None:
        if self._live and self._live[0] is live:
            self._live = None
            if live.problem:
                self.stop(f"{live.problem}. Everything up to here is kept. Make room, then go on.")
            if "interrupted" in live.faults:
                self.clerk.do(self._recover)
            elif take is None:
                self.clerk.do(lambda: self._recognise(live.audio), self._tried)
            elif take.purpose == "room":
                self.clerk.do(partial(self._check_room, live, take), partial(self._conclude, "room"))
            else:
                self.clerk.do(partial(self.speaker.finish, take, sorted(live.faults)), partial(self._checked, live))
            self._changed()

    def _recover(self) -> None:
        with suppress(InputError):  # on a full disk, which has been reported; it is tried again before the next take
            self.speaker.recover()

    def _check_room(self, live: LiveTake, take: Take) -> Verdict:
        self.speaker.note_room(take)
        return check_room(live.audio)

    def _conclude(self, step: Step, verdict: Verdict) -> None:
        if step == self.step:
            self.running, self.step_done, self.cue, self.verdict = False, True, None, verdict

    def _tried(self, heard: Heard) -> None:
        if heard.check.loudness.speech:
            self.heard = heard

    def _checked(self, live: LiveTake, checked: tuple[Take, Check]) -> None:
        take, check = checked
        if "no speech" in check.faults:
            if self.running:
                self.stop(ADVICE["no speech"])
            return
        self.heard = Heard(live.audio, check, take)
        self.verdict = Verdict("", () if take.usable else tuple(ADVICE[fault] for fault in take.faults or ())[:2])
        if take.purpose == self.step == "practice":
            # Even a faulty take tells about the input, and a bad input may be why it is faulty.
            self.practised.append(self.heard)
            if len(self.practised) == len(practice_prompts(self.speaker.sitting.prompts)):
                self.clerk.do(partial(judge_input, self.practised), partial(self._conclude, "practice"))
        elif take.turn and not self._retake and self.speaker.turns.next.round > self._round:
            self.running, self.cue, self.verdict = False, None, Verdict(f"Round {self._round} is done.")

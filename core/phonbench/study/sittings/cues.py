"""The steps of a sitting, and what each asks of the speaker next."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from phonbench.analysis.takes.faults import Check
from phonbench.analysis.takes.inputs import Verdict, check_input
from phonbench.audio import Recording
from phonbench.study.sittings.live_take import Timing
from phonbench.study.sittings.log import Purpose, Take, Turn
from phonbench.study.sittings.prompts import Prompt, practice_prompts
from phonbench.study.sittings.speaker import SpeakerFolder

Step = Literal["room", "practice", "takes", "try"]
STEPS: tuple[Step, ...] = ("room", "practice", "takes", "try")
ROOM = Timing(pre_roll_s=2.0, on_silence=False, longest_s=2.0)
TRYING = Timing(pre_roll_s=0.0, patience_s=20.0)
AFTER_SENTENCE_S, TO_READ_ADVICE_S = 0.7, 1.5


class Cue(NamedTuple):
    purpose: Purpose
    prompt: Prompt
    turn: Turn | None = None


@dataclass(frozen=True)
class Heard:
    """A take to look at, or else a try with the model's answer."""

    audio: Recording
    check: Check
    take: Take | None = None
    consonant: str = ""
    confidence: float = 0.0


def next_cue(speaker: SpeakerFolder, step: Step, practised: int) -> Cue:
    if step == "room":
        return Cue("room", Prompt("room"))
    if step == "practice":
        return Cue("practice", practice_prompts(speaker.sitting.prompts)[practised])
    turn = speaker.turns.next
    return Cue("prompt", speaker.sitting.prompts[turn.row], turn)


def timing_of(cue: Cue, *, on_silence: bool, after_advice: bool) -> Timing:
    if cue.purpose == "room":
        return ROOM
    timing = Timing(on_silence=on_silence)
    if cue.prompt.is_sentence and on_silence:  # a stop's closure is not the end
        timing = timing._replace(post_roll_s=AFTER_SENTENCE_S)
    if after_advice:
        timing = timing._replace(pre_roll_s=TO_READ_ADVICE_S)
    return timing


def judge_input(practised: list[Heard]) -> Verdict:
    return check_input([one.audio for one in practised], [fault for one in practised for fault in one.check.faults])

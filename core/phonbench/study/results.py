"""Automatic results for interactive work: made a block at a time, remembered for a while, and never stored."""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np

from phonbench.analysis import methods
from phonbench.analysis.formants.track import STEP_S, FormantTrack
from phonbench.analysis.settings import LpcSettings
from phonbench.audio import Recording
from phonbench.records import Floats, Landmark, Pin, Span
from phonbench.study.marks import MarkKind, Subject
from phonbench.study.offered import method_for
from phonbench.study.study import Study

if TYPE_CHECKING:
    from phonbench.analysis.formants.lpc import Roots
    from phonbench.analysis.formants.regions import Regions

BLOCK_S = 2.0
PINS_MATTER_WITHIN_S = 0.7
Value = TypeVar("Value", covariant=True)


@dataclass(frozen=True)
class Request(Generic[Value]):
    """A call that can be compared with another, and so remembered, queued once, or dropped when stale."""

    function: Callable[..., Value]
    arguments: tuple[Hashable, ...]

    def __call__(self) -> Value:
        return self.function(*self.arguments)


class Results:
    """The latest answers. Safe to use from several threads."""

    def __init__(self, remembered: float = 300) -> None:
        self._remembered = remembered
        self._answers: OrderedDict[Request[Any], Any] = OrderedDict()
        self._guard = threading.Lock()

    def ready(self, request: Request[Value]) -> Value | None:
        with self._guard:
            if request in self._answers:
                self._answers.move_to_end(request)
            return self._answers.get(request)

    def get(self, request: Request[Value]) -> Value:
        answer = self.ready(request)
        if answer is None:
            answer = request()
            with self._guard:
                self._answers[request] = answer
                if len(self._answers) > self._remembered:
                    self._answers.popitem(last=False)
        return answer


@dataclass(frozen=True)
class Choices:
    """The methods in use, by name."""

    formants: str = methods.DEFAULT
    pulses: str = methods.DEFAULT
    landmarks: str = methods.DEFAULT
    lpc: LpcSettings = field(default_factory=LpcSettings)

    def method_of(self, subject: Subject) -> str:
        return "rules" if subject == "burst" else str(getattr(self, subject))


@dataclass(frozen=True)
class Proposals:
    """Requests for one recording's automatic results. Blocks are anchored at time 0, so no value depends on a view."""

    audio: Recording
    lpc: LpcSettings
    formant_method: methods.Method
    pulse_method: methods.Method
    landmark_method: methods.Method

    @classmethod
    def of(cls, study: Study, recording: str, audio: Recording, choices: Choices) -> "Proposals":
        formants, pulses, landmarks = (
            method_for(study, recording, subject, getattr(choices, subject)) for subject in methods.BY_SUBJECT
        )
        return cls(
            audio, choices.lpc, formants.with_lpc(choices.lpc if formants.takes_lpc else None), pulses, landmarks
        )

    def blocks(self, span: Span) -> list[Span]:
        last_s = min(span.end_s, self.audio.duration_s - 1e-9)
        numbers = range(max(math.floor(span.start_s / BLOCK_S), 0), math.floor(last_s / BLOCK_S) + 1)
        return [Span(number * BLOCK_S, (number + 1) * BLOCK_S) for number in numbers]

    def formants(self, block: Span, pins: Sequence[Pin] = ()) -> Request[FormantTrack]:
        method, reach = self.formant_method, block.widened(PINS_MATTER_WITHIN_S)
        near = tuple(pin for pin in pins if method.takes_pins and reach.start_s <= pin.time_s < reach.end_s)
        return Request(_track, (method, self.audio, block, near))

    def drawn_formants(self, block: Span, pins: Sequence[Pin]) -> Request[tuple[FormantTrack, "Regions | None"]]:
        return Request(_with_regions, (self.formants(block, pins),))

    def roots(self, block: Span) -> Request["Roots"]:
        return Request(_roots, (self.audio, block, self.lpc))

    def pulses(self, block: Span) -> Request[Floats]:
        return Request(self.pulse_method, (self.audio, block))

    def landmarks(self, block: Span) -> Request[list[Landmark]]:
        return Request(self.landmark_method, (self.audio, block))

    def events_s(self, results: Results, kind: MarkKind, blocks: Sequence[Span]) -> Floats:
        """Times of the pulses, or of one kind of landmark, worked out now if need be."""
        if kind == "pulse":
            return np.concatenate([[], *(results.get(self.pulses(block)) for block in blocks)])
        return np.array([m.time_s for block in blocks for m in results.get(self.landmarks(block)) if m.kind == kind])


def _track(method: methods.Method, audio: Recording, block: Span, pins: tuple[Pin, ...]) -> FormantTrack:
    """With the next block's first frame too, so that every time in the block lies between two frames."""
    track: FormantTrack = method(audio, Span(block.start_s, block.end_s + STEP_S), pins=pins)
    return track


def _with_regions(request: Request[FormantTrack]) -> tuple[FormantTrack, "Regions | None"]:
    from phonbench.analysis.formants.regions import Regions

    track = request()
    return replace(track, posteriors=None), Regions.of(track.posteriors) if track.posteriors else None


def _roots(audio: Recording, block: Span, settings: LpcSettings) -> "Roots":
    from phonbench.analysis.formants.lpc import roots

    return roots(audio, block, settings)

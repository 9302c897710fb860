"""Each manual mark beside the automatic value for the same thing, and the statistics of the difference."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from phonbench.audio import open_recording
from phonbench.evaluate.errors import Errors, errors_of
from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, PULSE_TOLERANCE_S, match_events
from phonbench.records import Span
from phonbench.study.marks import FORMANT_KINDS, MARK_KINDS, Mark, MarkKind, Origin
from phonbench.study.results import BLOCK_S, Choices, Proposals, Results
from phonbench.study.study import Study

SAME_FRAME_S = 0.0025


class Pair(NamedTuple):
    """Values are in hertz for a formant and in seconds for all else. NaN is no value."""

    recording: str
    judge: str
    mark: Mark
    other: float
    low: float = math.nan
    high: float = math.nan

    @property
    def manual(self) -> float:
        return value_of(self.mark)


class Summary(NamedTuple):
    judge: str
    origin: Origin
    kind: MarkKind
    errors: Errors


def value_of(mark: Mark) -> float:
    return mark.value


def measure_name(kind: MarkKind) -> str:
    return f"{kind}_hz" if kind in FORMANT_KINDS else f"{kind}_s"


def _tolerance_s(kind: MarkKind) -> float:
    return SAME_FRAME_S if kind in FORMANT_KINDS else PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S


def _by_kind(marks: Sequence[Mark]) -> Iterator[tuple[MarkKind, list[Mark]]]:
    for kind in MARK_KINDS:
        if of_kind := [mark for mark in marks if mark.kind == kind]:
            yield kind, of_kind


class Pairer:
    """Pairs one recording's marks with its proposals. It remembers the values, so an edit costs no new analysis.

    The automatic side never sees a pin, so that what follows from a judge's points is not scored as automatic.
    """

    def __init__(self, recording: str, proposals: Proposals) -> None:
        self.recording, self.proposals = recording, proposals
        self._events, self._formant_at = Results(math.inf), cache(partial(proposals.formant_at, Results(4)))

    def pairs(self, marks: Mapping[str, Sequence[Mark]]) -> list[Pair]:
        pairs = []
        for judge, own in marks.items():
            points = [mark for mark in own if mark.kind in FORMANT_KINDS]
            pairs += [Pair(self.recording, judge, mark, *self._formant_at(mark.kind, mark.time_s)) for mark in points]
            for kind, group in _by_kind([mark for mark in own if mark.kind not in FORMANT_KINDS]):
                times_s, tolerance_s = np.array([mark.time_s for mark in group]), _tolerance_s(kind)
                starts_s = np.unique(np.r_[times_s - tolerance_s, times_s + tolerance_s] // BLOCK_S) * BLOCK_S
                blocks = [
                    block for start_s in starts_s.tolist() for block in self.proposals.blocks(Span(start_s, start_s))
                ]
                found_s = self.proposals.events_s(self._events, kind, blocks)
                others_s = np.append(found_s, np.nan)[match_events(times_s, found_s, tolerance_s)].tolist()
                pairs += [Pair(self.recording, judge, *paired) for paired in zip(group, others_s, strict=True)]
        return sorted(pairs, key=lambda pair: (pair.mark.time_s, MARK_KINDS.index(pair.mark.kind)))


def automatic_pairs(study: Study, recording: str, choices: Choices, judge: str | None = None) -> list[Pair]:
    """For one judge or all of them, opening the recording only if it has marks."""
    marks = {name: own for name, own in study.marks(recording).items() if judge in (None, name)}
    if not marks:
        return []
    audio = open_recording(study.path_of(recording), channel=study.channel(recording))
    return Pairer(recording, Proposals.of(study, recording, audio, choices)).pairs(marks)


def judge_pairs(study: Study, recording: str, reference: str, other: str) -> list[Pair]:
    """The reference judge's marks, each with the other judge's value for the same thing."""
    marks, pairs = study.marks(recording), []
    others = dict(_by_kind(marks.get(other, [])))
    for kind, group in _by_kind(marks.get(reference, [])):
        theirs = others.get(kind, [])
        ours_s, theirs_s = (np.array([mark.time_s for mark in side]) for side in (group, theirs))
        partners = match_events(ours_s, theirs_s, _tolerance_s(kind))
        values = np.array([*map(value_of, theirs), math.nan])[partners].tolist()
        pairs += [Pair(recording, reference, mark, value) for mark, value in zip(group, values, strict=True)]
    return pairs


def summarise(pairs: Iterable[Pair]) -> list[Summary]:
    """Origins are kept apart, since all but blind marks agree with the program partly by construction."""
    groups: dict[tuple[str, Origin, MarkKind], list[tuple[float, float]]] = defaultdict(list)
    for pair in (pair for pair in pairs if pair.mark.measurable):
        groups[pair.judge, pair.mark.origin, pair.mark.kind].append((pair.manual, pair.other))
    ordered = sorted(groups, key=lambda key: (key[0], key[1] != "blind", key[1], MARK_KINDS.index(key[2])))
    return [Summary(*key, errors_of(*np.array(groups[key]).T)) for key in ordered]

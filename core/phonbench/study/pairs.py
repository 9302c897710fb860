"""Each manual mark beside the automatic value for the same thing, and the statistics of the difference."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from phonbench.audio import open_recording
from phonbench.evaluate.errors import Errors, errors_of
from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, PULSE_TOLERANCE_S, match_events
from phonbench.records import Span
from phonbench.study.marks import FORMANT_KINDS, MARK_KINDS, Mark, MarkKind, Origin
from phonbench.study.results import Choices, Proposals, Results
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
    return (mark.frequency_hz or mark.time_s) if mark.measurable else math.nan


def measure_name(kind: MarkKind) -> str:
    return f"{kind}_hz" if kind in FORMANT_KINDS else f"{kind}_s"


def _tolerance_s(kind: MarkKind) -> float:
    return SAME_FRAME_S if kind in FORMANT_KINDS else PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S


def _by_kind(marks: Sequence[Mark]) -> Iterator[tuple[MarkKind, list[Mark]]]:
    for kind in MARK_KINDS:
        if of_kind := [mark for mark in marks if mark.kind == kind]:
            yield kind, of_kind


def pair_with_proposals(
    recording: str, marks: Mapping[str, Sequence[Mark]], proposals: Proposals, results: Results
) -> list[Pair]:
    """The automatic side never sees a pin, so that what follows from a judge's points is not scored as automatic."""
    pairs = []
    for judge, own in marks.items():
        for kind, group in _by_kind(own):
            if kind in FORMANT_KINDS:
                pairs += [Pair(recording, judge, m, *proposals.formant_at(results, kind, m.time_s)) for m in group]
                continue
            reaches = (Span(mark.time_s, mark.time_s).widened(_tolerance_s(kind)) for mark in group)
            found_s = proposals.events_s(results, kind, sorted({b for near in reaches for b in proposals.blocks(near)}))
            partners = match_events(np.array([mark.time_s for mark in group]), found_s, _tolerance_s(kind))
            others_s = np.append(found_s, np.nan)[partners].tolist()
            pairs += [Pair(recording, judge, mark, other_s) for mark, other_s in zip(group, others_s, strict=True)]
    return sorted(pairs, key=lambda pair: (pair.mark.time_s, MARK_KINDS.index(pair.mark.kind)))


def automatic_pairs(study: Study, recording: str, choices: Choices, judge: str | None = None) -> list[Pair]:
    """For one judge or all of them, opening the recording only if it has marks."""
    marks = {name: own for name, own in study.marks(recording).items() if judge in (None, name)}
    if not marks:
        return []
    audio = open_recording(study.path_of(recording), channel=study.channel(recording))
    return pair_with_proposals(recording, marks, Proposals(audio, choices), Results())


def judge_pairs(study: Study, recording: str, reference: str, other: str) -> list[Pair]:
    """The reference judge's marks, each with the other judge's value for the same thing."""
    marks, pairs = study.marks(recording), []
    others = dict(_by_kind(marks.get(other, [])))
    for kind, group in _by_kind(marks.get(reference, [])):
        theirs = others.get(kind, [])
        times_s = (np.array([mark.time_s for mark in side]) for side in (group, theirs))
        partners = match_events(next(times_s), next(times_s), _tolerance_s(kind))
        values = np.array([*map(value_of, theirs), math.nan])[partners].tolist()
        pairs += [Pair(recording, reference, mark, value) for mark, value in zip(group, values, strict=True)]
    return pairs


def summarise(pairs: Iterable[Pair]) -> list[Summary]:
    """Origins are kept apart, since all but blind marks agree with the program partly by construction."""
    groups: dict[tuple[str, Origin, MarkKind], list[tuple[float, float]]] = defaultdict(list)
    for pair in pairs:
        groups[pair.judge, pair.mark.origin, pair.mark.kind].append((pair.manual, pair.other))
    ordered = sorted(groups, key=lambda key: (key[0], key[1] != "blind", key[1], MARK_KINDS.index(key[2])))
    return [Summary(*key, errors_of(*np.array(groups[key]).T)) for key in ordered]

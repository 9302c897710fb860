"""One reference from several judges (Hasegawa-Johnson 1996, §3.4.2), and where they disagree.

The reference is worked out whenever it is needed. No judge's marks are changed.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, get_args

import numpy as np
from msgspec.structs import replace

from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, PULSE_TOLERANCE_S, match_events
from phonbench.study.edits import in_order
from phonbench.study.marks import FORMANT_KINDS, FREE_KINDS, NOT_JUDGED, Mark, MarkKind, Origin, first_sitting
from phonbench.study.slots import LANDMARK, anchor_of, by_token, is_stale
from phonbench.study.study import Study

POOLED, ADJUDICATED = "pooled reference", "adjudicated"
SAME_FRAME_S = 0.0025
# Three times the SD between judges who had agreed on the peak (table 3.1). The times are the usual tolerances.
DISAGREEMENT: dict[MarkKind, float] = {
    "f1": 108,
    "f2": 141,
    "f3": 165,
    "front_cavity": 150,
    "low_amplitude": 9.6,
    "high_amplitude": 9.3,
    "diffuseness": 1.5,
    "stop_release": 0.002,
    "pulse": 0.001,
    "voice_onset": 0.01,
    "nasal_release": 0.01,
    "nasal_closure": 0.01,
}
Votes = dict[str, Mark]  # each judge's mark for one thing


class Pool:
    """With `adjudicated`, the judges' latest marks and what was settled; without, their first blind ones."""

    def __init__(self, study: Study, *, adjudicated: bool = True) -> None:
        self._study, self._adjudicated = study, adjudicated

    def _voters(self, recording: str) -> dict[str, list[Mark]]:
        """People, each once. Another tool's values and a synthesiser's are nobody's judgement."""
        voters = {}
        for judge, marks in sorted(self._study.marks(recording).items()):
            if judge != ADJUDICATED and judge == first_sitting(judge):
                own = [mark for mark in marks if mark.origin not in NOT_JUDGED]
                voters[judge] = (
                    own if self._adjudicated else [*map(_first, own), *self._study.withdrawn(recording, judge)]
                )
        return voters

    def votes(self, recording: str) -> dict[tuple[str, str], Votes]:
        """By token and slot, as the judges gave them."""
        votes: dict[tuple[str, str], Votes] = defaultdict(dict)
        for judge, marks in self._voters(recording).items():
            for token, filled in by_token(marks).items():
                for slot, mark in filled.items():
                    votes[token, slot][judge] = mark
        return dict(votes)

    @cached_property
    def shifts_db(self) -> dict[tuple[str, MarkKind], float]:
        """What brings each judge's amplitudes to the mean of the first judge's, on the tokens that both measured."""
        levels = [
            v for name in self._study.recordings for (_, slot), v in self.votes(name).items() if slot.endswith("_db")
        ]
        first = min((judge for votes in levels for judge in votes), default="")
        differences: dict[tuple[str, MarkKind], list[float]] = defaultdict(list)
        for votes in (votes for votes in levels if first in votes and votes[first].measurable):
            for judge, mark in votes.items():
                differences[judge, mark.kind] += [votes[first].value - mark.value] if mark.measurable else []
        return {key: fmean(values) for key, values in differences.items() if values}

    def _aligned(self, judge: str, mark: Mark) -> Mark:
        if mark.level_db is None:
            return mark
        return replace(mark, level_db=mark.level_db + self.shifts_db.get((judge, mark.kind), 0.0))

    def mean(self, votes: Votes) -> Mark:
        """Of those who could measure it. It is only as blind as the least blind of them."""
        marks = [self._aligned(judge, mark) for judge, mark in votes.items()]
        counted = [mark for mark in marks if mark.measurable] or marks
        means: dict[str, Any] = {
            name: round(fmean(values), 6)
            for name in ("time_s", "frequency_hz", "level_db", "rating", "anchor_s")
            if (values := [value for mark in counted if (value := getattr(mark, name)) is not None])
        }
        origin = least_blind(marks)
        blind = {judge: _first(mark) for judge, mark in votes.items() if _first(mark).origin == "blind"}
        first_blind = self.mean(blind) if blind and origin != "blind" else None
        return replace(counted[0], id=f"pooled-{counted[0].id}", origin=origin, first_blind=first_blind, **means)

    def marks(self, recording: str) -> list[Mark]:
        settled = self._study.marks(recording).get(ADJUDICATED, []) if self._adjudicated else []
        pooled = {key: self.mean(votes) for key, votes in self.votes(recording).items()}
        for token, filled in by_token(settled).items():
            for slot, mark in filled.items():
                before = pooled.get((token, slot))
                blind = before and _first(before)
                pooled[token, slot] = replace(mark, first_blind=blind if blind and blind.origin == "blind" else None)
        self._anchor(recording, pooled)
        free = _matched({**self._voters(recording), ADJUDICATED: settled})
        return in_order([*pooled.values(), *(votes.get(ADJUDICATED) or self.mean(votes) for votes in free)])

    def _anchor(self, recording: str, pooled: dict[tuple[str, str], Mark]) -> None:
        """Each judge counts from their own landmark, so a pooled value is stale only if one of its sources is."""
        answers = [by_token(marks) for marks in self._voters(recording).values()]
        for token in self._study.tokens(recording):
            own = [(filled, anchor_of(token, filled)) for each in answers if (filled := each.get(token.id))]
            stale = {slot for filled, anchor_s in own for slot, mark in filled.items() if is_stale(mark, anchor_s)}
            landmark = pooled.get((token.id, LANDMARK))
            anchor_s = anchor_of(token, {LANDMARK: landmark} if landmark else {})
            for slot in {slot for filled, _ in own for slot in filled} - stale:
                if (mark := pooled[token.id, slot]).anchor_s is not None and anchor_s is not None:
                    pooled[token.id, slot] = replace(mark, anchor_s=anchor_s)

    def disagreements(self, recording: str) -> dict[str, set[str]]:
        """Each token's slots in which the judges are too far apart, or only some could measure."""
        found = defaultdict(set)
        for (token, slot), votes in self.votes(recording).items():
            if len(votes) > 1:
                values = [self._aligned(judge, mark).value for judge, mark in votes.items() if mark.measurable]
                limit = DISAGREEMENT[next(iter(votes.values())).kind]
                if values and (len(values) < len(votes) or max(values) - min(values) > limit):
                    found[token].add(slot)
        return dict(found)


def least_blind(marks: Iterable[Mark]) -> Origin:
    return max((mark.origin for mark in marks), key=get_args(Origin).index)


def marks_of(study: Study, recording: str, judge: str, pool: Pool) -> list[Mark]:
    return pool.marks(recording) if judge == POOLED else study.marks(recording).get(judge, [])


def _first(mark: Mark) -> Mark:
    return replace(mark.first_blind, token=mark.token, slot=mark.slot) if mark.first_blind else mark


def _matched(marks: Mapping[str, Sequence[Mark]]) -> Iterator[Votes]:
    """Marks that answer no slot go together, one to one, when they are of one kind and close in time."""
    free = {judge: [mark for mark in own if not (mark.token and mark.slot)] for judge, own in marks.items()}
    for kind in FREE_KINDS:
        groups: list[Votes] = []
        for judge, own in free.items():
            if of_kind := [mark for mark in own if mark.kind == kind]:
                known_s = np.array([next(iter(votes.values())).time_s for votes in groups])
                partners = match_events(np.array([mark.time_s for mark in of_kind]), known_s, tolerance_s(kind))
                for mark, partner in zip(of_kind, partners.tolist(), strict=True):
                    groups.append({judge: mark}) if partner < 0 else groups[partner].update({judge: mark})
        yield from groups


def tolerance_s(kind: MarkKind) -> float:
    """How close in time two marks of a kind must be to stand for the same thing."""
    return SAME_FRAME_S if kind in FORMANT_KINDS else PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S

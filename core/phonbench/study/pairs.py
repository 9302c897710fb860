"""Each mark of the open recording beside its automatic value, for Transcribe."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from phonbench.analysis import methods
from phonbench.evaluate.errors import Errors, errors_of
from phonbench.records import Token
from phonbench.study.entries import NO_READING, Entry, automatic_answer
from phonbench.study.marks import FORMANT_KINDS, MARK_KINDS, Mark, MarkKind, Origin
from phonbench.study.readings import Reader, Reading, analysed
from phonbench.study.results import Proposals


class Pair(NamedTuple):
    """Values are in the unit of the mark's own. NaN is no value."""

    recording: str
    judge: str
    mark: Mark
    other: float
    low: float = math.nan
    high: float = math.nan

    @property
    def manual(self) -> float:
        return self.mark.value


class Summary(NamedTuple):
    judge: str
    origin: Origin
    kind: MarkKind
    errors: Errors


class Pairer:
    """Pairs one recording's marks with its proposals. It remembers the values, so an edit costs little analysis."""

    def __init__(self, recording: str, proposals: Proposals) -> None:
        self.recording, self.proposals, self._reader = recording, proposals, Reader(partial(analysed, proposals))
        self._points: dict[tuple[str, int], Pair] = {}

    def pairs(self, marks: Mapping[str, Sequence[Mark]], tokens: Iterable[Token] = ()) -> list[Pair]:
        pairs, by_id = list[Pair](), {token.id: token for token in tokens}
        locates = self.proposals.landmark_method == methods.LANDMARKS[methods.DEFAULT]
        for judge, own in marks.items():
            # A formant's pair depends on nothing but its own mark, so it is made once.
            kept = [self._points.get((judge, id(mark))) for mark in own]
            new = [mark for mark, pair in zip(own, kept, strict=True) if pair is None]
            entries = [Entry(m.kind, now := Reading(m.value, m.time_s), now, m.token, m.slot) for m in new]
            partners = automatic_answer(entries, by_id, self._reader, locates=locates).partners
            pairs += filter(None, kept)
            for mark, partner in zip(new, partners, strict=True):
                reading = partner.first if partner else NO_READING
                pairs.append(Pair(self.recording, judge, mark, reading.value, reading.low, reading.high))
                if mark.kind in FORMANT_KINDS:
                    self._points[judge, id(mark)] = pairs[-1]
        return sorted(pairs, key=lambda pair: (pair.mark.time_s, pair.mark.kind))


def summarise(pairs: Iterable[Pair]) -> list[Summary]:
    """Origins are kept apart, since all but blind marks agree with the program partly by construction."""
    groups: dict[tuple[str, Origin, MarkKind], list[tuple[float, float]]] = defaultdict(list)
    for pair in (pair for pair in pairs if pair.mark.measurable):
        groups[pair.judge, pair.mark.origin, pair.mark.kind].append((pair.manual, pair.other))
    ordered = sorted(groups, key=lambda key: (key[0], key[1] != "blind", key[1], MARK_KINDS.index(key[2])))
    return [Summary(*key, errors_of(*np.array(groups[key]).T)) for key in ordered]

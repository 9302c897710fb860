"""What one side of a comparison holds for one recording, and which of another side's values go with it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from phonbench.analysis.pulses.periods import LONGEST_PERIOD_S
from phonbench.evaluate.matching import match_events
from phonbench.evaluate.settings import REVISED, SETTLED, WITHDRAWN
from phonbench.records import LANDMARK_KINDS, LONGEST_VOT_S, Floats, Span, Token
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS, Mark, MarkKind, Origin
from phonbench.study.pooling import tolerance_s
from phonbench.study.readings import Query, Reader, Reading
from phonbench.study.results import BLOCK_S
from phonbench.study.slots import LANDMARK

NO_READING = Reading()


class Entry(NamedTuple):
    """One value: as it was first marked, and as it now stands. Only a mark has an origin."""

    kind: MarkKind
    first: Reading
    latest: Reading
    token: str | None = None
    slot: str | None = None
    origin: Origin | None = None
    since: str | None = None

    @property
    def is_event(self) -> bool:
        """Paired by nearness in time. Pulses always are, since two sides may start counting a period apart."""
        return self.kind == "pulse" or (self.kind in LANDMARK_KINDS and not (self.token and self.slot))


class Answer(NamedTuple):
    partners: list[Entry | None]  # one for each entry that was asked about
    spare: list[Entry]  # those of the answering side that went with none


def entries_of(marks: Sequence[Mark], withdrawn: Sequence[Mark], tokens: Mapping[str, Token]) -> list[Entry]:
    """One judge's. Of two marks in one slot the later stands, but a withdrawn blind mark is still the first."""
    slotted: dict[object, Entry] = {}
    gone = {_place(mark): mark for mark in withdrawn}
    for mark in sorted(marks, key=lambda mark: mark.made_at):
        now = Reading(mark.value, mark.time_s, mark.anchor_s or math.nan)
        place = _place(mark)
        first = gone.get(place) or mark.first_blind
        since = SETTLED if mark.origin == "adjudicated" else REVISED
        then = Reading(first.value, first.time_s, first.anchor_s or math.nan) if first else now
        slotted[place] = Entry(
            mark.kind, then, now, mark.token, mark.slot, (first or mark).origin, since if first else None
        )
    for place, mark in gone.items():
        then = Reading(mark.value, mark.time_s, mark.anchor_s or math.nan)
        slotted.setdefault(place, Entry(mark.kind, then, NO_READING, mark.token, mark.slot, mark.origin, WITHDRAWN))
    return with_releases(list(slotted.values()), tokens)


def _place(mark: Mark) -> object:
    return (mark.token, mark.slot) if mark.token and mark.slot else mark.id


def with_releases(entries: list[Entry], tokens: Mapping[str, Token]) -> list[Entry]:
    """Each voice onset with the time of its release: its token's, or else the nearest."""
    releases = [entry for entry in entries if entry.kind == "stop_release"]
    own = {entry.token: entry for entry in releases if entry.slot == LANDMARK}
    free = [index for index, entry in enumerate(entries) if entry.kind == "voice_onset" and entry.is_event]
    partners = match_events(times_of(entries[index] for index in free), times_of(releases), LONGEST_VOT_S)
    nearest = {index: releases[partner] for index, partner in zip(free, partners.tolist(), strict=True) if partner >= 0}
    for index, entry in enumerate(entries):
        if entry.kind == "voice_onset":
            token, release = tokens.get(entry.token or ""), own.get(entry.token) or nearest.get(index)
            agreed_s = token.agreed_s if token and entry.origin else None
            first_s = release.first.value if release else agreed_s or entry.first.release_s
            latest_s = agreed_s or (release.latest.value if release else entry.latest.release_s)
            first, latest = entry.first._replace(release_s=first_s), entry.latest._replace(release_s=latest_s)
            entries[index] = entry._replace(first=first, latest=latest)
    return entries


def times_of(entries: Iterable[Entry]) -> Floats:
    return np.array([entry.first.time_s for entry in entries], float)


def matched(ours: Sequence[Entry], theirs: Sequence[Entry], within_s: float | None = None) -> Answer:
    """By token and slot where both sides have them, and otherwise one to one by time."""

    def place(entry: Entry) -> object:
        return (entry.token, entry.slot) if entry.token and entry.slot and entry.kind != "pulse" else None

    by_place = {place(entry): index for index, entry in enumerate(theirs) if place(entry)}
    partners = [by_place.get(place(entry), -1) for entry in ours]
    taken, waiting = set(partners), defaultdict[MarkKind, tuple[list[int], list[int]]](lambda: ([], []))
    for index, entry in enumerate(ours):
        waiting[entry.kind][0].extend([index] if partners[index] < 0 else [])
    for index, entry in enumerate(theirs):
        waiting[entry.kind][1].extend([] if index in taken else [index])
    for kind, (asked, offered) in waiting.items():
        reach_s = within_s if within_s and (kind == "pulse" or kind in LANDMARK_KINDS) else tolerance_s(kind)
        found = match_events(times_of(ours[i] for i in asked), times_of(theirs[i] for i in offered), reach_s)
        for index, partner in zip(asked, found.tolist(), strict=True):
            if partner >= 0 and not (place(ours[index]) and place(theirs[offered[partner]])):
                partners[index] = offered[partner]
    taken = set(partners)
    spare = [entry for index, entry in enumerate(theirs) if index not in taken]
    return Answer([theirs[index] if index >= 0 else None for index in partners], spare)


def covered(entries: Sequence[Entry]) -> dict[MarkKind, list[Span]]:
    """Where a judge can be taken to have marked every event of a kind, so that one more is a false alarm.

    That is within each run of pulses, and from the first to the last landmark that was marked freely.
    """
    pulses_s = np.sort(times_of(entry for entry in entries if entry.kind == "pulse"))
    runs = np.split(pulses_s, np.flatnonzero(np.diff(pulses_s) > LONGEST_PERIOD_S) + 1)
    spans: dict[MarkKind, list[Span]] = {"pulse": [Span(float(run[0]), float(run[-1])) for run in runs if len(run)]}
    landmarks = [entry for entry in entries if entry.kind != "pulse" and entry.is_event]
    times_s = times_of(landmarks).tolist()
    return spans | {kind: [Span(min(times_s), max(times_s))] for kind in {entry.kind for entry in landmarks}}


def automatic_answer(
    entries: Sequence[Entry],
    tokens: Mapping[str, Token],
    reader: Reader,
    *,
    locates: bool,
    within_s: float | None = None,
) -> Answer:
    """If the landmark method `locates`, a token's landmark is found as `measure` finds it, however far off that is."""

    def query(entry: Entry, reading: Reading) -> Query | None:
        if math.isnan(reading.time_s):
            return None
        if entry.kind in FORMANT_KINDS:
            return Query(entry.kind, reading.time_s, None if math.isnan(reading.value) else reading.value)
        token = tokens.get(entry.token or "")
        if entry.kind in BURST_KINDS:
            return Query(entry.kind, reading.time_s, token=token or Token(""))
        return Query(entry.kind, 0.0, token=token) if token and locates and not entry.is_event else None

    firsts = [query(entry, entry.first) for entry in entries]
    latests = [
        query(entry, entry.latest) if entry.since else first for entry, first in zip(entries, firsts, strict=True)
    ]
    events = [entry for entry, first in zip(entries, firsts, strict=True) if first is None]
    blocks = _blocks(events, within_s)
    reader.learn(filter(None, (*firsts, *latests, *blocks)))
    found = [Entry(block.kind, reading, reading) for block in blocks for reading in reader.known[block]]
    near, spare = matched(events, with_releases(found, {}), within_s)

    def read(asked: Query | None) -> Reading:
        return readings[0] if asked and (readings := reader.known[asked]) else NO_READING

    each_event = iter(near)
    partners = [
        Entry(entry.kind, read(first), read(latest)) if first else next(each_event)
        for entry, first, latest in zip(entries, firsts, latests, strict=True)
    ]
    return Answer(partners, spare)


def _blocks(events: Sequence[Entry], within_s: float | None) -> list[Query]:
    wanted = [(kind, span) for kind, spans in covered(events).items() for span in spans]
    for entry in events:
        wanted.append((entry.kind, Span(entry.first.time_s, entry.first.time_s)))
        if entry.kind == "voice_onset":
            wanted.append(("stop_release", wanted[-1][1].widened(LONGEST_VOT_S)))
    blocks = set()
    for kind, span in wanted:
        start_s, end_s = span.widened(within_s or tolerance_s(kind))
        blocks |= {(kind, number) for number in range(max(int(start_s // BLOCK_S), 0), int(end_s // BLOCK_S) + 1)}
    return [Query(kind, number * BLOCK_S) for kind, number in sorted(blocks)]

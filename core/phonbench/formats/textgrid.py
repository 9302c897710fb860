"""Praat's TextGrid, in its long, short, chronological and binary forms."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from phonbench.formats.praat import CHRONOLOGICAL, Source, number, quoted, read_object, time_from, write_object
from phonbench.records import Interval, Span


@dataclass
class Tier:
    """A point is an interval that ends where it starts."""

    name: str
    holds_points: bool = False
    intervals: list[Interval] = field(default_factory=list)


def read_textgrid(path: Path) -> list[Tier]:
    return read_textgrid_and_span(path)[0]


def read_textgrid_and_span(path: Path) -> tuple[list[Tier], Span]:
    return read_object(path, ("TextGrid", CHRONOLOGICAL), _grid)


def _grid(source: Source) -> tuple[list[Tier], Span]:
    span, tiers = Span(time_from(source), time_from(source)), []
    if source.kind == CHRONOLOGICAL:
        tiers = [_tier(source) for _ in range(source.count())]
        while source.has_more():
            if not 1 <= (position := source.count()) <= len(tiers):
                raise ValueError(f"there is no tier {position}")
            _add_interval(source, tiers[position - 1])
    elif source.exists():
        for _ in range(source.count()):
            tiers.append(_tier(source))
            for _ in range(source.count()):
                _add_interval(source, tiers[-1])
    return tiers, span


def _tier(source: Source) -> Tier:
    kind = source.class_name()
    if kind not in ("IntervalTier", "TextTier"):
        raise ValueError(f"{kind[:30]!r} is not a kind of tier")
    tier = Tier(source.string(), holds_points=kind == "TextTier")
    source.number(), source.number()
    return tier


def _add_interval(source: Source, tier: Tier) -> None:
    start_s = time_from(source)
    end_s = start_s if tier.holds_points else time_from(source)
    tier.intervals.append(Interval(start_s, end_s, source.string()))


def write_textgrid(tiers: Sequence[Tier], path: Path, span: Span | None = None) -> None:
    """The grid covers `span`, or else starts at 0, and grows to hold every label."""
    edges_s = [edge_s for tier in tiers for item in tier.intervals for edge_s in (item.start_s, item.end_s)]
    start_s, end_s = min(edges_s := [*edges_s, *(span or [0.0])]), max(edges_s)
    whole = Span(start_s, end_s if end_s > start_s else start_s + 1)
    parts = [part for tier in tiers or [Tier("labels")] for part in _as_praat_holds(tier, whole)]
    write_object(path, "TextGrid", _lines(parts, whole))


def _as_praat_holds(tier: Tier, whole: Span) -> Iterator[Tier]:
    """A tier of Praat's has no overlaps, no two points at one time, and no interval without length.

    Praat would drop such labels as it reads, so they go to further tiers of the same name.
    """
    items = sorted(tier.intervals, key=lambda item: item.start_s)
    if not tier.holds_points:
        for row in _apart([item for item in items if item.end_s > item.start_s]) or [[]]:
            yield Tier(tier.name, False, list(_without_gaps(row, whole)))
        items = [item for item in items if item.end_s <= item.start_s and item.label]
    for row in _apart(items) or [[]] * tier.holds_points:
        yield Tier(tier.name, True, row)


def _apart(items: list[Interval]) -> list[list[Interval]]:
    """Items in time order, each put in the first row that has room."""
    rows: list[list[Interval]] = []
    taken: list[tuple[float, bool, int]] = []  # until when, whether by a point, and which row
    free: list[int] = []
    for item in items:
        while taken and taken[0][:2] <= (item.start_s, False):
            heapq.heappush(free, heapq.heappop(taken)[2])
        if not free:
            free.append(len(rows))
            rows.append([])
        rows[row := heapq.heappop(free)].append(item)
        heapq.heappush(taken, (max(item.start_s, item.end_s), item.end_s <= item.start_s, row))
    return rows


def _without_gaps(items: list[Interval], whole: Span) -> Iterator[Interval]:
    reached_s = whole.start_s
    for item in items:
        if item.start_s > reached_s:
            yield Interval(reached_s, item.start_s, "")
        yield item
        reached_s = item.end_s
    if reached_s < whole.end_s:
        yield Interval(reached_s, whole.end_s, "")


def _lines(tiers: list[Tier], whole: Span) -> Iterator[str]:
    edges = [f"xmin = {number(whole.start_s)}", f"xmax = {number(whole.end_s)}"]
    yield from (*edges, "tiers? <exists>", f"size = {len(tiers)}", "item []:")
    for position, tier in enumerate(tiers, 1):
        kind, items = ("TextTier", "points") if tier.holds_points else ("IntervalTier", "intervals")
        yield f"    item [{position}]:"
        for line in (f'class = "{kind}"', f"name = {quoted(tier.name)}", *edges):
            yield f"        {line}"
        yield f"        {items}: size = {len(tier.intervals)}"
        for index, item in enumerate(tier.intervals, 1):
            start, end, label = number(item.start_s), number(item.end_s), quoted(item.label)
            fields = [f"xmin = {start}", f"xmax = {end}", f"text = {label}"]
            yield f"        {items} [{index}]:"
            for line in [f"number = {start}", f"mark = {label}"] if tier.holds_points else fields:
                yield f"            {line}"

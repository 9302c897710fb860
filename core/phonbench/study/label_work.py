"""A judge's label tiers in one recording. A tier from a file beside it is copied at its first edit."""

from bisect import bisect
from collections.abc import Sequence

from phonbench.errors import InputError
from phonbench.formats.labels import merged_tiers
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval, Span
from phonbench.study.editor import Editor
from phonbench.study.edits import Item, Label, LabelTier
from phonbench.study.marks import new_id

SAME_EDGE_S, SHORTEST_S = 1e-6, 0.001


class LabelWork:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.beside: Sequence[Tier] = ()
        self.chosen: str | None = None  # the tier that keys act on
        self._shown: tuple[list[object], dict[str, Tier]] = [], {}

    @property
    def tiers(self) -> dict[str, Tier]:
        """A blind judge sees no file's tiers, since an aligner or another judge placed their boundaries."""
        editor = self._editor
        file, beside = editor.study.marks_file(editor.recording, editor.judge), () if editor.blind else self.beside
        basis: list[object] = [beside, editor.blind, file.tiers, file.labels]
        if list(map(id, basis)) != list(map(id, self._shown[0])):
            self._shown = (
                basis,
                merged_tiers(beside, editor.study.tiers(editor.recording, editor.judge, blind=editor.blind)),
            )
        return self._shown[1]

    def _tier(self) -> Tier:
        if self.chosen not in self.tiers:
            raise InputError("Click a tier first, or add one from the Edit menu.")
        return self.tiers[self.chosen or ""]

    def add_tier(self, name: str, *, holds_points: bool) -> None:
        if not name or name in self.tiers or self._own(Tier(name)):
            raise InputError("A new tier needs a name of its own.")
        self._editor.change("add a tier", [], [LabelTier(name, holds_points)])
        self.chosen = name

    def remove_tier(self) -> None:
        if not (own := self._own(self._tier())):
            raise InputError("That tier is from a file beside the recording, which Phonbench never changes.")
        self._editor.change("remove the tier", own, [])

    def _own(self, tier: Tier) -> list[Item]:
        file = self._editor.study.marks_file(self._editor.recording, self._editor.judge)
        return [
            *(head for head in file.tiers if head.id == tier.name),
            *(i for i in file.labels if i.tier == tier.name),
        ]

    def _replace(self, title: str, old: Sequence[Interval], new: Sequence[Interval]) -> None:
        tier, own = self._tier(), self._own(self._tier())
        head = [] if own else [LabelTier(tier.name, tier.holds_points, copied=True)]
        new = new if own else [*(interval for interval in tier.intervals if interval not in old), *new]
        removed = [i for i in own if isinstance(i, Label) and Interval(i.time_s, i.end_s, i.text) in old]
        labels = [Label(new_id(), tier.name, round(i.start_s, 6), round(i.end_s, 6), i.label) for i in new]
        self._editor.change(title, removed, [*head, *labels])

    def at(self, time_s: float) -> Interval:
        """The interval there, which in a gap is the gap; on a tier of points, the point there or a new one."""
        tier = self._tier()
        intervals, index = tier.intervals, bisect(tier.intervals, time_s + SAME_EDGE_S, key=lambda i: i.start_s)
        if index and time_s < intervals[index - 1].end_s + tier.holds_points * SAME_EDGE_S:
            return intervals[index - 1]
        if tier.holds_points:
            return Interval(time_s, time_s, "")
        end_s = intervals[index].start_s if index < len(intervals) else self._editor.audio.duration_s
        return Interval(intervals[index - 1].end_s if index else 0.0, end_s, "")

    def in_hand(self) -> Interval:
        """The selection, or else what is at the cursor."""
        timeline = self._editor.timeline
        there = self.at(timeline.cursor_s)
        if not timeline.selection or self._tier().holds_points or timeline.selection == (there.start_s, there.end_s):
            return there
        return Interval(*timeline.selection, "")

    def set_text(self, text: str) -> None:
        """Whatever the new label covers gives way to it."""
        span, there = self.in_hand(), self.at(self._editor.timeline.cursor_s)
        old = [i for i in self._tier().intervals if i == there or (i.start_s < span.end_s and span.start_s < i.end_s)]
        before = [Interval(i.start_s, span.start_s, i.label) for i in old if i.start_s < span.start_s - SAME_EDGE_S]
        after = [Interval(span.end_s, i.end_s, i.label) for i in old if i.end_s > span.end_s + SAME_EDGE_S]
        self._replace("label", old, [*before, Interval(span.start_s, span.end_s, text), *after])

    def add_boundary(self) -> None:
        """At the cursor, or at both ends of the selection. As in Praat, the text stays on the left."""
        timeline = self._editor.timeline
        there, time_s = self.at(timeline.cursor_s), timeline.cursor_s
        if self._tier().holds_points or timeline.selection:
            return self.set_text(self.in_hand().label)
        if min(time_s - there.start_s, there.end_s - time_s) < SHORTEST_S:
            raise InputError("There is a boundary here already.")
        halves = [Interval(there.start_s, time_s, there.label), Interval(time_s, there.end_s, "")]
        return self._replace("add a boundary", [there], halves)

    def _meeting(self, edge_s: float) -> list[Interval]:
        return [i for i in self._tier().intervals if min(abs(i.start_s - edge_s), abs(i.end_s - edge_s)) <= SAME_EDGE_S]

    def room_for(self, edge_s: float) -> Span:
        """A boundary cannot pass its neighbours."""
        edges_s = [s for i in self._tier().intervals for s in (i.start_s, i.end_s) if abs(s - edge_s) > SAME_EDGE_S]
        before_s = max((s + SHORTEST_S for s in edges_s if s < edge_s), default=0.0)
        after_s = min((s - SHORTEST_S for s in edges_s if s > edge_s), default=self._editor.audio.duration_s)
        return Span(min(before_s, edge_s), max(after_s, edge_s))

    def move_boundary(self, edge_s: float, to_s: float) -> None:
        room, old = self.room_for(edge_s), self._meeting(edge_s)
        to_s = min(max(to_s, room.start_s), room.end_s)

        def moved(time_s: float) -> float:
            return to_s if abs(time_s - edge_s) <= SAME_EDGE_S else time_s

        self._replace("move a boundary", old, [Interval(moved(i.start_s), moved(i.end_s), i.label) for i in old])
        self._editor.timeline.place_cursor(to_s)

    def remove(self) -> None:
        """The boundary at the cursor, which joins the texts on either side, or else the label there."""
        timeline = self._editor.timeline
        old = [] if timeline.selection else self._meeting(timeline.cursor_s)
        if len(old) == 2:
            return self._replace(
                "remove a boundary", old, [Interval(old[0].start_s, old[1].end_s, old[0].label + old[1].label)]
            )
        if not (old := old or [i for i in [self.at(timeline.cursor_s)] if i in self._tier().intervals]):
            raise InputError("Click a boundary or a label to remove.")
        return self._replace("remove a label", old, [])

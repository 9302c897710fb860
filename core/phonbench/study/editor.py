"""One judge at work on one recording: gestures in, edits out."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from msgspec.structs import replace

from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.pulses.periods import filled_in, snapped_s
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, PULSE_TOLERANCE_S, match_events
from phonbench.records import Pin, Span
from phonbench.study.edits import MERGE, Edit, Item
from phonbench.study.marking import TOKEN_REACH_S, Marking
from phonbench.study.marks import (
    BURST_KINDS,
    FORMANT_KINDS,
    TAKEN_AS_OFFERED,
    Mark,
    MarkKind,
    Origin,
    between,
    new_id,
    subject_of,
    title_of,
)
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.results import PINS_MATTER_WITHIN_S, Choices, Proposals, Request, Results
from phonbench.study.sheets import Sheet, Sheets
from phonbench.study.spectra import described_settings
from phonbench.study.study import Step, Study
from phonbench.study.timeline import Timeline

if TYPE_CHECKING:
    from phonbench.analysis.formants.regions import Regions

LOWEST_FORMANT_HZ = 50.0
PINS_WITHIN_S, WIDEST_ANALYSIS_S = 3.0, 30.0
ACCEPTED_STEP_S = 0.01


class Editor:
    def __init__(
        self,
        study: Study,
        recording: str,
        audio: FileRecording,
        judge: str,
        *,
        changed: Callable[[], None] = lambda: None,
        check_may_edit: Callable[[], None] = lambda: None,
    ) -> None:
        self.study, self.recording, self.audio, self.judge = study, recording, audio, judge
        self.timeline, self.results, self.choices = Timeline(audio.duration_s, changed), Results(), Choices()
        self.selected_id: str | None = None
        self.dragged: Mark | None = None  # drawn and pinned like a mark, but not one until it is dropped
        self._proposals: tuple[Choices, Proposals] | None = None
        self.sheets = Sheets(study)
        self.blind, self.retracking, self.top_hz = False, True, 5000.0
        self.changed, self._check_may_edit = changed, check_may_edit

    @property
    def proposals(self) -> Proposals:
        if self._proposals is None or self._proposals[0] is not self.choices:
            self._proposals = self.choices, Proposals.of(self.study, self.recording, self.audio, self.choices)
        return self._proposals[1]

    def forget_methods(self) -> None:
        """A method may have been imported or fitted anew."""
        self._proposals = None

    def blocks_in_view(self) -> list[Span]:
        """The blocks to analyse, from the middle of the view outward; none if the view is too wide."""
        if (view := self.timeline.view).duration_s > WIDEST_ANALYSIS_S:
            return []
        return sorted(self.proposals.blocks(view), key=lambda block: abs(sum(block) - sum(view)))

    def drawn_formants(self, block: Span) -> Request[tuple[FormantTrack, "Regions | None"]]:
        return self.proposals.drawn_formants(block, self.pins(block.widened(PINS_MATTER_WITHIN_S)))

    @property
    def sheet(self) -> Sheet:
        return self.sheets.of(self.recording, self.judge)

    @property
    def may_see_roots(self) -> bool:
        return not self.blind or self.study.protocol.roots_when_blind

    @property
    def marks(self) -> list[Mark]:
        return self.study.marks_file(self.recording, self.judge).marks

    @property
    def selected(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.id == self.selected_id), None) if self.selected_id else None

    def marks_in(self, span: Span) -> list[Mark]:
        """The judge's marks as they are to be drawn, with any that is being dragged in its new place."""
        marks = between(self.marks, span)
        return [mark for mark in marks if mark.id != self.dragged.id] + [self.dragged] if self.dragged else marks

    def pinning(self, span: Span) -> list[Mark]:
        """The formant points that the judge put somewhere, as opposed to those only accepted."""
        points = (mark for mark in self.marks_in(span) if mark.kind in FORMANT_KINDS and mark.measurable)
        return [mark for mark in points if self.retracking and mark.origin not in TAKEN_AS_OFFERED]

    def pins(self, span: Span) -> list[Pin]:
        marks = sorted(self.pinning(span), key=lambda mark: mark.time_s)
        return [Pin(FORMANT_KINDS.index(mark.kind) + 1, mark.time_s, mark.value) for mark in marks]

    def select(self, mark: Mark | None) -> None:
        self.selected_id = mark.id if mark else None
        if mark:
            self.timeline.place_cursor(mark.time_s, mark.frequency_hz)
        self.changed()

    def select_next(self, direction: Literal[-1, 1]) -> None:
        marks, cursor_s = (
            [m for m in self.marks if m.kind not in BURST_KINDS or m is self.selected][::direction],
            self.timeline.cursor_s,
        )
        if (selected := self.selected) is not None:
            onward = marks[marks.index(selected) + 1 :]
        else:
            onward = [mark for mark in marks if direction * (mark.time_s - cursor_s) >= 0]
        if onward:
            self.select(onward[0])

    def _origin(self, given: Origin | None = None) -> Origin:
        return "adjudicated" if self.judge == ADJUDICATED else given or ("blind" if self.blind else "assisted")

    def new_mark(
        self,
        kind: MarkKind,
        time_s: float,
        frequency_hz: float | None = None,
        origin: Origin | None = None,
        **values: Any,
    ) -> Mark:
        """It is blind only for now: putting it where the judge has seen results makes it assisted."""
        origin = self._origin(origin)
        if subject_of(kind) not in ("formants", "burst"):
            frequency_hz = None
        return Mark(
            new_id(),
            kind,
            round(self.timeline.inside(time_s), 6),
            origin,
            None if frequency_hz is None else round(max(frequency_hz, LOWEST_FORMANT_HZ), 1),
            method=None if self.blind else self.choices.method_of(subject_of(kind)),
            settings=described_settings(kind, self.top_hz, self.choices.lpc if self.may_see_roots else None),
            **values,
        )

    def moved(self, mark: Mark, time_s: float, frequency_hz: float | None = None) -> Mark:
        """A formant that answers a slot stays at the slot's time."""
        from_proposal = mark.origin in ("adjusted", "snapped", "retracked", "accepted")
        time_s = mark.time_s if mark.slot and mark.frequency_hz else time_s
        fresh = self.new_mark(
            mark.kind, time_s, frequency_hz or mark.frequency_hz, "adjusted" if from_proposal else None
        )
        return replace(fresh, id=mark.id, token=mark.token, slot=mark.slot, anchor_s=mark.anchor_s)

    def nudge(self, later_s: float, higher_hz: float) -> None:
        """Move the selected mark or, if it cannot move that way, the cursor."""
        mark, timeline = self.selected, self.timeline
        free = mark and mark.kind not in BURST_KINDS and mark.measurable
        if mark and free and (mark.frequency_hz if higher_hz else not (mark.slot and mark.frequency_hz)):
            return self.put(
                self.moved(mark, mark.time_s + later_s, mark.frequency_hz and mark.frequency_hz + higher_hz)
            )
        frequency_hz = timeline.cursor_hz if not higher_hz else max((timeline.cursor_hz or 1000) + higher_hz, 0)
        return timeline.place_cursor(timeline.cursor_s + later_s, frequency_hz)

    def drag(self, mark: Mark | None) -> None:
        self.dragged = mark
        self.changed()

    def put(self, mark: Mark) -> None:
        """Add a mark, or put it in place of the one with its id or its position."""
        self.dragged = None
        verb = "move" if any(old.id == mark.id for old in self.marks) else "add"
        self.select(self.commit(f"{verb} {title_of(mark.kind)}", [mark])[0])

    def undo(self) -> Step:
        """Both give the step that they took, if any."""
        step = self._own(self.study.undoable)
        self.study.undo()
        return step

    def redo(self) -> Step:
        step = self._own(self.study.redoable)
        self.study.redo()
        return step

    def _own(self, history: Sequence[Step]) -> Step:
        step = history[-1] if history else ()
        if step and step[0].judge != self.judge and not step[0].title.startswith((MERGE, "import")):
            raise InputError(f"That edit was {step[0].judge}'s. Only that judge can undo or redo it.")
        return step

    def add_at_cursor(self, kind: MarkKind) -> None:
        if kind in FORMANT_KINDS and self.timeline.cursor_hz is None:
            raise InputError(f"First click the spectrogram or the spectrum where {title_of(kind)} is.")
        self.put(self.new_mark(kind, self.timeline.cursor_s, self.timeline.cursor_hz))

    def delete(self, kinds: Sequence[MarkKind]) -> None:
        """The marks of these kinds in the selection, or else the selected mark."""
        selection, selected = self.timeline.selection, self.selected
        doomed = [mark for mark in between(self.marks, selection) if mark.kind in kinds] if selection else []
        if not (doomed := doomed or ([selected] if selected and not selection else [])):
            raise InputError("Select a mark to remove, or a stretch with marks of the kind chosen in the toolbar.")
        self.commit(f"remove {title_of(doomed[0].kind)}", [], doomed)

    def toggle_measurable(self) -> None:
        if (mark := self.selected) is None:
            raise InputError("Select the mark that cannot be measured.")
        if mark.slot and not mark.measurable:
            raise InputError("Set a value in its place, or remove it.")
        self.put(replace(mark, measurable=not mark.measurable, origin=self._origin()))

    def snap(self, to: Literal["peak", "zero crossing"]) -> None:
        """Move the selected pulse or landmark, or else the selection's edges or the cursor, on the waveform."""
        mark, timeline = self.selected, self.timeline
        if timeline.selection:
            timeline.select(*(snapped_s(self.audio, edge_s, to) for edge_s in timeline.selection))
        elif mark and mark.kind not in FORMANT_KINDS:
            self.put(self.moved(mark, snapped_s(self.audio, mark.time_s, to)))
        else:
            timeline.place_cursor(snapped_s(self.audio, timeline.cursor_s, to))

    def accept(self, kinds: Sequence[MarkKind]) -> None:
        """Take the proposals in the selection, or else the one nearest the cursor, where the judge has no mark yet."""
        self._check_sighted()
        selection, cursor_s = self.timeline.selection, self.timeline.cursor_s
        span = selection or Span(cursor_s, cursor_s).widened(TOKEN_REACH_S)
        if span.duration_s > WIDEST_ANALYSIS_S:
            raise InputError(
                f"Proposals can be accepted {WIDEST_ANALYSIS_S:.0f} s at a time, which is as much as can be seen."
            )
        accepted = []
        for kind in kinds:
            if kind in FORMANT_KINDS:
                times_s, tolerance_s = np.array(self.audio.frames_in(span, ACCEPTED_STEP_S)) * ACCEPTED_STEP_S, 0.005
            else:
                times_s = self.proposals.events_s(self.results, kind, self.proposals.blocks(span))
                tolerance_s = PULSE_TOLERANCE_S if kind == "pulse" else LANDMARK_TOLERANCE_S
            if not selection:
                nearest_s = sorted(times_s, key=lambda time_s: abs(time_s - cursor_s))[:1]
                times_s = np.array([cursor_s] if kind in FORMANT_KINDS else nearest_s)
            own_s = np.array([mark.time_s for mark in between(self.marks, span.widened(0.05)) if mark.kind == kind])
            free_s = times_s[span.holds(times_s) & (match_events(times_s, own_s, tolerance_s) < 0)]
            accepted += [mark for time_s in free_s.tolist() if (mark := self.accepted(kind, time_s))]
        if not accepted:
            raise InputError("There are no proposals of that kind left to accept here.")
        self.commit("accept proposals", accepted)

    def accepted(self, kind: MarkKind, time_s: float) -> Mark | None:
        if kind not in FORMANT_KINDS:
            return self.new_mark(kind, time_s, origin="accepted")
        at, column = Span(time_s, time_s), FORMANT_KINDS.index(kind)

        def drawn_hz(pins: Sequence[Pin]) -> float:
            for block in self.proposals.blocks(at):
                track = self.results.get(self.proposals.drawn_formants(block, pins))[0]
                return float(np.interp(time_s, track.times_s, track.values_hz[:, column]))
            return math.nan

        plain_hz, value_hz = drawn_hz(()), drawn_hz(self.pins(at.widened(PINS_WITHIN_S)))
        origin: Origin = "retracked" if abs(value_hz - plain_hz) >= 1 else "accepted"
        return None if math.isnan(value_hz) else self.new_mark(kind, time_s, value_hz, origin)

    def fill_in_pulses(self) -> None:
        """Between the judge's pulses on either side of the cursor, or the selected pulse and the one before it."""
        self._check_sighted()
        times_s = np.array([mark.time_s for mark in self.marks if mark.kind == "pulse"])
        after = int(np.searchsorted(times_s, self.timeline.cursor_s - 1e-6))
        if not 0 < after < len(times_s) or times_s[after] - times_s[after - 1] > 2:
            raise InputError("Place two pulses, at most 2 s apart, and put the cursor between them.")
        gap = Span(float(times_s[after - 1]), float(times_s[after]))
        automatic_s = self.proposals.events_s(self.results, "pulse", self.proposals.blocks(gap.widened(0.05)))
        if not len(between_s := filled_in(gap.start_s, gap.end_s, automatic_s)):
            raise InputError("No voiced period is missing between those two pulses.")
        self.commit("fill in pulses", [self.new_mark("pulse", t, origin="adjusted") for t in between_s.tolist()])

    def _check_sighted(self) -> None:
        if self.blind:
            raise InputError("That rests on automatic results, which blind mode hides.")

    def commit(self, title: str, added: Sequence[Mark], removed: Sequence[Mark] = ()) -> list[Mark]:
        """Add and remove marks as one step. Gives the added ones as they are kept."""
        marking = Marking(self.study, self.recording, self.judge, self.sheet)
        marking.remove(removed)
        kept = [marking.add(mark) for mark in added]
        self._do(marking.edit(title))
        return kept

    def change(self, title: str, removed: Iterable[Item], added: Iterable[Item]) -> None:
        self._do(Edit(title, self.recording, self.judge, tuple(removed), tuple(added)))

    def _do(self, edit: Edit) -> None:
        if edit.removed or edit.added:
            self._check_may_edit()
            self.study.do(edit)

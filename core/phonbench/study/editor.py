"""One judge at work on one recording: gestures in, edits out."""

import math
import uuid
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace as replace_field
from datetime import UTC, datetime
from typing import Literal

import numpy as np
from msgspec.structs import replace

from phonbench.analysis.pulses.periods import filled_in, snapped_s
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.evaluate.matching import LANDMARK_TOLERANCE_S, PULSE_TOLERANCE_S, match_events
from phonbench.records import SAME_TOKEN_S, TOKEN_KINDS, Pin, Span, Token, token_id
from phonbench.study.marks import FORMANT_KINDS, Edit, Mark, MarkKind, Origin, Subject, between, subject_of, title_of
from phonbench.study.results import Choices, Proposals, Results
from phonbench.study.study import Study
from phonbench.study.timeline import Timeline

# A new mark this close to one of its kind replaces it.
SAME_MARK_S: dict[Subject, float] = {"formants": 0.0025, "pulses": 0.0005, "landmarks": 0.01}
TOKEN_REACH_S = 0.15
LOWEST_FORMANT_HZ = 50.0
ACCEPTED_STEP_S, LONGEST_ACCEPTED_S = 0.01, 30.0


class Editor:
    def __init__(
        self,
        study: Study,
        recording: str,
        audio: FileRecording,
        judge: str,
        *,
        changed: Callable[[], None] = lambda: None,
        may_edit: Callable[[], bool] = lambda: True,
    ) -> None:
        self.study, self.recording, self.audio, self.judge = study, recording, audio, judge
        self.timeline, self.results, self.choices = Timeline(audio.duration_s, changed), Results(), Choices()
        self.selected_id: str | None = None
        self.dragged: Mark | None = None  # drawn and pinned like a mark, but not one until it is dropped
        self._changed, self._may_edit = changed, may_edit

    @property
    def proposals(self) -> Proposals:
        return Proposals.of(self.study, self.recording, self.audio, self.choices)

    @property
    def marks(self) -> list[Mark]:
        return self.study.marks(self.recording).get(self.judge, [])

    @property
    def selected(self) -> Mark | None:
        return next((mark for mark in self.marks if mark.id == self.selected_id), None) if self.selected_id else None

    def marks_in(self, span: Span) -> list[Mark]:
        """The judge's marks as they are to be drawn, with any that is being dragged in its new place."""
        marks = between(self.marks, span)
        return [mark for mark in marks if mark.id != self.dragged.id] + [self.dragged] if self.dragged else marks

    def pins(self, span: Span) -> list[Pin]:
        """The formant points that the judge put somewhere, as opposed to those only accepted."""
        return [
            Pin(FORMANT_KINDS.index(mark.kind) + 1, mark.time_s, mark.frequency_hz)
            for mark in sorted(self.marks_in(span), key=lambda mark: mark.time_s)
            if mark.frequency_hz and mark.measurable and mark.origin not in ("accepted", "retracked")
        ]

    def note_seen(self, subjects: Iterable[Subject]) -> None:
        self.study.note_seen(self.recording, self.judge, subjects)

    def select(self, mark: Mark | None) -> None:
        self.selected_id = mark.id if mark else None
        if mark:
            self.timeline.place_cursor(mark.time_s, mark.frequency_hz)
        self._changed()

    def select_next(self, direction: Literal[-1, 1]) -> None:
        marks, cursor_s = self.marks[::direction], self.timeline.cursor_s
        if (selected := self.selected) is not None:
            onward = marks[marks.index(selected) + 1 :]
        else:
            onward = [mark for mark in marks if direction * (mark.time_s - cursor_s) >= 0]
        if onward:
            self.select(onward[0])

    def token_at_cursor(self) -> Token | None:
        return self._token_near(self.timeline.cursor_s, TOKEN_REACH_S)

    def go_to_token(self, direction: Literal[-1, 1]) -> None:
        times_s = [token.time_s or 0.0 for token in self.study.tokens(self.recording)[::direction]]
        if not (onward_s := [t for t in times_s if direction * (t - self.timeline.cursor_s) > 1e-4]):
            raise InputError(
                "There are no more tokens that way." if times_s else "Ctrl+F finds this recording's tokens."
            )
        self.select(None)
        self.timeline.frame(onward_s[0])

    def new_mark(
        self, kind: MarkKind, time_s: float, frequency_hz: float | None = None, origin: Origin | None = None
    ) -> Mark:
        subject = subject_of(kind)
        origin = origin or ("assisted" if subject in self.study.seen(self.recording, self.judge) else "blind")
        return Mark(
            uuid.uuid4().hex[:12],
            kind,
            round(self.timeline.inside(time_s), 6),
            origin,
            round(max(frequency_hz or 0, LOWEST_FORMANT_HZ), 1) if subject == "formants" else None,
            method=None if origin == "blind" else self.choices.method_of(subject),
            made_at=datetime.now(UTC).isoformat(timespec="seconds"),
        )

    def moved(self, mark: Mark, time_s: float, frequency_hz: float | None = None) -> Mark:
        from_proposal = mark.origin in ("adjusted", "snapped", "retracked", "accepted")
        fresh = self.new_mark(
            mark.kind, time_s, frequency_hz or mark.frequency_hz, "adjusted" if from_proposal else None
        )
        return replace(fresh, id=mark.id)

    def drag(self, mark: Mark | None) -> None:
        self.dragged = mark
        self._changed()

    def put(self, mark: Mark) -> None:
        """Add a mark, or put it in place of the one with its id or its position."""
        self.dragged = None
        nearby = between(self.marks, Span(mark.time_s, mark.time_s).widened(SAME_MARK_S[subject_of(mark.kind)]))
        same_id = [old for old in self.marks if old.id == mark.id]
        replaced = same_id + [old for old in nearby if old.kind == mark.kind and old.id != mark.id]
        for old in replaced[:1]:
            mark = replace(mark, first_blind=old.first_blind or (old if old.origin == "blind" else None))
        self._edit(f"{'move' if same_id else 'add'} {title_of(mark.kind)}", replaced, [mark])
        self.select(mark)

    def undo(self) -> None:
        self._check_own(self.study.undoable)
        self.study.undo()

    def redo(self) -> None:
        self._check_own(self.study.redoable)
        self.study.redo()

    def _check_own(self, history: Sequence[Edit]) -> None:
        if history and history[-1].judge != self.judge:
            raise InputError(f"That edit was {history[-1].judge}'s. Only that judge can undo or redo it.")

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
        self._edit(f"remove {title_of(doomed[0].kind)}", doomed, [])

    def toggle_measurable(self) -> None:
        if (mark := self.selected) is None:
            raise InputError("Select the mark that cannot be measured.")
        self.put(replace(mark, measurable=not mark.measurable))

    def snap(self, to: Literal["peak", "zero crossing"]) -> None:
        """Move the selected pulse or landmark, or else the selection's edges or the cursor, on the waveform."""
        mark, timeline = self.selected, self.timeline
        if timeline.selection:
            timeline.select(*(snapped_s(self.audio, edge_s, to) for edge_s in timeline.selection))
        elif mark and mark.kind not in FORMANT_KINDS:
            self.put(self.moved(mark, snapped_s(self.audio, mark.time_s, to)))
        else:
            timeline.place_cursor(snapped_s(self.audio, timeline.cursor_s, to))

    def accept(self, kinds: Sequence[MarkKind], *, pinned: bool = True) -> None:
        """Take the proposals in the selection, or else the one nearest the cursor, where the judge has no mark yet."""
        selection, cursor_s = self.timeline.selection, self.timeline.cursor_s
        span = selection or Span(cursor_s, cursor_s).widened(TOKEN_REACH_S)
        if span.duration_s > LONGEST_ACCEPTED_S:
            raise InputError(
                f"Proposals can be accepted {LONGEST_ACCEPTED_S:.0f} s at a time, which is as much as can be seen."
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
            pins = self.pins(span.widened(3)) if pinned and kind in FORMANT_KINDS else []
            accepted += [mark for time_s in free_s.tolist() if (mark := self._accepted(kind, time_s, pins))]
        if not accepted:
            raise InputError("There are no proposals of that kind left to accept here.")
        self._edit("accept proposals", [], accepted)

    def _accepted(self, kind: MarkKind, time_s: float, pins: Sequence[Pin]) -> Mark | None:
        if kind not in FORMANT_KINDS:
            return self.new_mark(kind, time_s, origin="accepted")
        plain_hz, value_hz = (self.proposals.formant_at(self.results, kind, time_s, used)[0] for used in ((), pins))
        origin: Origin = "retracked" if abs(value_hz - plain_hz) >= 1 else "accepted"
        return None if math.isnan(value_hz) else self.new_mark(kind, time_s, value_hz, origin)

    def fill_in_pulses(self) -> None:
        """Between the judge's pulses on either side of the cursor, or the selected pulse and the one before it."""
        times_s = np.array([mark.time_s for mark in self.marks if mark.kind == "pulse"])
        after = int(np.searchsorted(times_s, self.timeline.cursor_s - 1e-6))
        if not 0 < after < len(times_s) or times_s[after] - times_s[after - 1] > 2:
            raise InputError("Place two pulses, at most 2 s apart, and put the cursor between them.")
        gap = Span(float(times_s[after - 1]), float(times_s[after]))
        automatic_s = self.proposals.events_s(self.results, "pulse", self.proposals.blocks(gap.widened(0.05)))
        if not len(between_s := filled_in(gap.start_s, gap.end_s, automatic_s)):
            raise InputError("No voiced period is missing between those two pulses.")
        self._edit("fill in pulses", [], [self.new_mark("pulse", t, origin="adjusted") for t in between_s.tolist()])

    def add_tokens(self, tokens: Iterable[Token]) -> None:
        """Add those that the recording does not have yet."""
        known = self.study.tokens(self.recording)

        def is_known(token: Token) -> bool:
            return any(map(token.covers, between(known, Span(token.time_s or 0, token.time_s or 0).widened(0.5))))

        if fresh := [token for token in tokens if not is_known(token)]:
            self._do(Edit("add tokens", self.recording, self.judge, added=tuple(fresh)))

    def _token_near(self, time_s: float, reach_s: float, kind: str | None = None) -> Token | None:
        near = between(self.study.tokens(self.recording), Span(time_s, time_s).widened(reach_s))
        fitting = [token for token in near if kind in (None, token.kind)]
        return min(fitting, key=lambda token: abs((token.time_s or 0.0) - time_s), default=None)

    def _edit(self, title: str, removed: Sequence[Mark], added: Sequence[Mark]) -> None:
        """A release or closure is a token, so marking one where there is none adds it, and it goes with its mark."""
        tokens = {token.id: token for token in self.study.tokens(self.recording)}
        going = {mark.id for mark in removed}
        made = [tokens[m.token] for m in removed if m.token in tokens and tokens[m.token].marked_by == self.judge]
        if made:
            in_use = {m.token for own in self.study.marks(self.recording).values() for m in own if m.id not in going}
            made = [token for token in made if token.id not in in_use]
        items: list[Mark | Token] = []
        for mark in added:
            is_token = mark.kind in TOKEN_KINDS
            reach_s, kind = (SAME_TOKEN_S, mark.kind) if is_token else (TOKEN_REACH_S, None)
            token = self._token_near(mark.time_s, reach_s, kind)
            if token in made:
                made.remove(token)
            elif token is None and mark.kind in TOKEN_KINDS:
                token = Token(token_id(self.recording, mark.time_s, mark.kind), mark.kind, mark.time_s)
                items.append(replace_field(token, marked_by=self.judge))
            items.append(replace(mark, token=token.id if token else None))
        self._do(Edit(title, self.recording, self.judge, (*removed, *made), tuple(items)))

    def _do(self, edit: Edit) -> None:
        if not self._may_edit():
            raise InputError("Nothing was changed, because there is nowhere to save it.")
        self.study.do(edit)

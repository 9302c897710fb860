"""A judge's way through one token: the protocol leads from value to value."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

from msgspec.structs import replace

from phonbench.errors import InputError
from phonbench.records import Span, Token
from phonbench.study import spectra
from phonbench.study.editor import Editor
from phonbench.study.marking import LOCKED, token_near
from phonbench.study.marks import Mark, Origin, value_field
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.slots import LANDMARK, VOICE_ONSET, Filled, Slot, is_stale, slots_of
from phonbench.study.token_proposals import TokenProposals
from phonbench.study.worklist import lot

AROUND_RELEASE, AROUND_VOWEL_S = Span(-0.07, 0.19), 0.05
BLIND_SHIFT_S, INTO_VOWEL_S = 0.03, 0.03
FARTHEST_S = 0.4  # from its token, for a landmark, voice onset or pulse
NEUTRAL_HZ = {"f1": 500, "f2": 1500, "f3": 2500, "front_cavity": 3000, "low_amplitude": 2000, "high_amplitude": 4500}
LIMITS = {"frequency_hz": (50, 24_000), "level_db": (-200, 50), "rating": (1, 5)}


class TokenWork:
    """`slot` is the value that the next gesture sets. With none, clicks only place the cursor."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.slot: Slot | None = None
        self.token_id: str | None = None

    @property
    def token(self) -> Token | None:
        return self.editor.sheet.by_id.get(self.token_id or "")

    def current(self) -> Token:
        if (token := self.token) is None:
            raise InputError("There is no token here. Go to one with Ctrl+Right, or add one with K.")
        return token

    @property
    def slots(self) -> Sequence[Slot]:
        return slots_of(self.editor.sheet.protocol, token) if (token := self.token) else ()

    @property
    def filled(self) -> Filled:
        return self.editor.sheet.filled(token) if (token := self.token) else {}

    @property
    def open(self) -> list[Slot]:
        return self.editor.sheet.open(token) if (token := self.token) else []

    @property
    def proposals(self) -> TokenProposals | None:
        token = self.token
        return TokenProposals(self.editor, token) if token and not self.editor.blind else None

    def anchor_s(self, *, wait: bool = True) -> float | None:
        """A person's landmark or, failing that and unless blind, the automatic one."""
        token, proposals = self.token, self.proposals
        anchor_s = self.editor.sheet.anchor_s(token) if token else None
        return proposals.landmark_s(wait=wait) if anchor_s is None and proposals else anchor_s

    def time_of(self, slot: Slot, *, wait: bool = True) -> float | None:
        anchor_s = self.anchor_s(wait=wait) if slot.follows_landmark else None
        return None if anchor_s is None else anchor_s + slot.offset_s

    def formant_times_s(self) -> list[float]:
        anchor_s = self.anchor_s(wait=False)
        return [] if anchor_s is None else [anchor_s + slot.offset_s for slot in self.slots if slot.kind == "f1"]

    def go_to(self, token: Token) -> None:
        editor, self.token_id = self.editor, token.id
        if (time_s := editor.sheet.anchor_s(token)) is None:
            # The token's own time may be the detector's or another judge's, so a blind view is set off from it.
            shift = 2 * lot("view", editor.judge, token.id) - 1
            time_s = (token.time_s or 0.0) + editor.blind * shift * BLIND_SHIFT_S
        before_s, after_s = (
            AROUND_RELEASE if token.kind != "nasal_closure" else (-AROUND_RELEASE[1], -AROUND_RELEASE[0])
        )
        view = Span(time_s + before_s, time_s + after_s)
        if token.kind == "vowel" and token.end_s is not None:
            view, time_s = Span(time_s, token.end_s).widened(AROUND_VOWEL_S), token.time_s or time_s
        elif not editor.blind:  # where the spectrum shows formants, and the cursor is not taken for a landmark
            time_s += math.copysign(INTO_VOWEL_S, before_s + after_s)
        editor.select(None)
        editor.timeline.show(view)
        editor.timeline.place_cursor(time_s)
        self.lead_to(next(iter(self.open), None) if editor.blind or editor.judge == ADJUDICATED else None)

    def follow(self, mark: Mark | None = None) -> None:
        """Take up the token of a mark, or else the one at the cursor, without moving the view."""
        near = token_near(self.editor.sheet.tokens, self.editor.timeline.cursor_s)
        if (token_id := (mark and mark.token) or (near and near.id)) and token_id != self.token_id:
            self.token_id, self.slot = token_id, None

    def lead_to(self, slot: Slot | None) -> None:
        self.slot, editor = slot, self.editor
        mark = self.filled.get(slot.name) if slot else None
        editor.selected_id = mark.id if mark else None
        if slot:
            time_s = self.time_of(slot, wait=False) or (mark.time_s if mark else editor.timeline.cursor_s)
            editor.timeline.place_cursor(time_s, (mark and mark.frequency_hz) or self._likely_hz(slot))
        editor.changed()

    def _likely_hz(self, slot: Slot) -> float | None:
        """Where the frequency cursor starts: at the judge's own nearest value, and never at an automatic one."""
        own = [(abs(s.offset_s - slot.offset_s), self.filled.get(s.name)) for s in self.slots if s.kind == slot.kind]
        known = [(apart_s, mark.frequency_hz) for apart_s, mark in own if mark and mark.frequency_hz]
        return min(known)[1] if known else NEUTRAL_HZ.get(slot.kind)

    def step(self, direction: Literal[-1, 1]) -> None:
        """With no value in hand, forward is to the first that is open."""
        token = self.current()
        slots = self.editor.sheet.asked(token) or list(self.slots)
        if self.slot in slots:
            self.lead_to(slots[min(max(slots.index(self.slot) + direction, 0), len(slots) - 1)])
        elif slots:
            self.lead_to([*self.open, *slots][0] if direction > 0 else slots[-1])

    def advance(self) -> None:
        waiting, slots = self.open, self.slots
        later = [slot for slot in waiting if self.slot in slots and slots.index(slot) > slots.index(self.slot)]
        self.lead_to(next(iter(later or waiting), None))

    def in_hand(self) -> Slot:
        self.current()
        if self.slot is None:
            raise InputError("Choose a value first: click its row, or press the full stop for the next one.")
        return self.slot

    def anchor_for(self, slot: Slot) -> float:
        if (anchor_s := self.anchor_s()) is None:
            raise InputError(f"Mark the {self.slots[0].title} first: the {slot.title} is taken from its time.")
        return anchor_s

    def answer(self, slot: Slot, value: float, origin: Origin | None = None, **more: Any) -> Mark:
        """A mark that gives a slot a value, or says with NaN that it cannot be measured."""
        token, field = self.current(), value_field(slot.kind)
        anchor_s = self.anchor_for(slot) if slot.follows_landmark else None
        if slot.name == LANDMARK and token.agreed_s is not None:
            raise InputError(LOCKED)
        centre_s = self.editor.timeline.cursor_s if anchor_s is None else anchor_s
        low, high = LIMITS.get(field) or Span(token.time_s or 0, token.time_s or 0).widened(FARTHEST_S)
        if not (math.isnan(value) or low <= value <= high):
            raise InputError(
                "That time is too far from this token."
                if slot.is_time
                else f"The {slot.title} must be from {low} to {high}."
            )
        time_s = value if slot.is_time and not math.isnan(value) else centre_s + slot.offset_s
        values: dict[str, Any] = (
            {"measurable": False} if math.isnan(value) else {} if slot.is_time else {field: round(value, 1)}
        )
        mark = self.editor.new_mark(slot.kind, time_s, origin=origin, **values, **more)
        return replace(mark, token=token.id, slot=slot.name, anchor_s=anchor_s)

    def set_value(self, value: float, origin: Origin | None = None, **more: Any) -> None:
        slot = self.in_hand()
        pulses_s = [
            value if s == slot else self.filled[s.name].value
            for s in self.slots
            if s.kind == "pulse" and (s == slot or s.name in self.filled)
        ]
        if slot.kind == "pulse" and any(later_s <= earlier_s for earlier_s, later_s in pairwise(pulses_s)):
            raise InputError("Each pulse must come after the one before it.")
        self.editor.commit(f"set {slot.title}", [self.answer(slot, value, origin, **more)])
        self.advance()

    def take_up(self, mark: Mark | None) -> None:
        """After a mark was picked or dragged. If the protocol is leading, it goes on from there."""
        leading = self.slot is not None or self.editor.blind
        self.follow(mark)
        if leading and mark and mark.slot:
            self.slot = next((slot for slot in self.slots if slot.name == mark.slot), None)
            if mark.slot == LANDMARK and self.stale_slots():
                self.advance()

    def burst_view(self) -> "spectra.BurstRequest":
        """Of this token's release, with the judge's own voice onset if there is one."""
        editor, onset = self.editor, self.filled.get(VOICE_ONSET)
        onset_s = onset.time_s if onset and onset.measurable else None
        method = None if editor.blind else editor.proposals.formant_method
        return spectra.burst_request(editor.audio, self.anchor_s(wait=False) or 0.0, onset_s, method)

    def cannot_measure(self, *, rest: bool = False) -> None:
        """The value in hand, or all that are open."""
        self.current()
        slots = self.open if rest else [self.in_hand()]
        slots = slots[:1] if slots and slots[0].name == LANDMARK else slots  # nothing follows from no landmark
        self.editor.commit("cannot be measured", [self.answer(slot, math.nan) for slot in slots])
        self.advance()

    def accept(self) -> bool:
        """Take the proposals for all that is open. False if something has none, which is then in hand."""
        if proposals := self.proposals:
            offers = proposals.offers(self.anchor_s())
            marks = [replace(self.answer(slot, value, origin), method=method) for slot, value, origin, method in offers]
            self.editor.commit("accept proposals", marks)
            self.lead_to(next(iter(self.open), None))
        return not (proposals and self.open)

    def stale_slots(self) -> set[str]:
        anchor_s = self.editor.sheet.anchor_s(token) if (token := self.token) else None
        return {name for name, mark in self.filled.items() if is_stale(mark, anchor_s)}

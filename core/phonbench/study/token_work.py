"""A judge's way through one token: the protocol leads from value to value."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from phonbench.analysis.pulses.periods import snapped_s
from phonbench.errors import InputError
from phonbench.records import Span, Token
from phonbench.study import spectra
from phonbench.study.editor import Editor
from phonbench.study.edits import Note
from phonbench.study.marking import LOCKED, token_near
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS, Mark, Origin, value_field
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.slots import LANDMARK, VOICE_ONSET, Filled, Slot, is_stale, slots_of
from phonbench.study.token_proposals import TokenProposals
from phonbench.study.worklist import lot

Snap = Literal["nothing", "peak", "LPC root"]
AROUND_RELEASE, AROUND_VOWEL_S = Span(-0.07, 0.19), 0.05
BLIND_SHIFT_S = 0.03
FARTHEST_S = 0.4  # from its token, for a landmark, voice onset or pulse
CLICK_REACH_S, STROKE_REACH_S, FREE_STROKE_STEP_S = 0.02, 0.004, 0.01
NEUTRAL_HZ = {"f1": 500, "f2": 1500, "f3": 2500, "front_cavity": 3000, "low_amplitude": 2000, "high_amplitude": 4500}
FORMANTS_APART_HZ = 100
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

    def _advance(self) -> None:
        waiting, slots = self.open, self.slots
        later = [slot for slot in waiting if self.slot in slots and slots.index(slot) > slots.index(self.slot)]
        self.lead_to(next(iter(later or waiting), None))

    def _in_hand(self) -> Slot:
        if self.current() and self.slot is None:
            raise InputError("Choose a value first: click its row, or press the full stop for the next one.")
        assert self.slot
        return self.slot

    def answer(self, slot: Slot, value: float, origin: Origin | None = None, **more: Any) -> Mark:
        """A mark that gives a slot a value, or says with NaN that it cannot be measured."""
        token, field, anchor_s = self.current(), value_field(slot.kind), self.anchor_s()
        if slot.name == LANDMARK and token.agreed_s is not None:
            raise InputError(LOCKED)
        if slot.follows_landmark and anchor_s is None:
            raise InputError(f"Mark the {self.slots[0].title} first: this value is taken from its time.")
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
        return replace(mark, token=token.id, slot=slot.name, anchor_s=anchor_s if slot.follows_landmark else None)

    def set_value(self, value: float, origin: Origin | None = None, **more: Any) -> None:
        slot = self._in_hand()
        self.editor.commit(f"set {slot.title}", [self.answer(slot, value, origin, **more)])
        self._advance()

    def type_value(self, text: str) -> None:
        try:
            value = float(text.strip().replace(",", ".").replace("−", "-"))
        except ValueError:
            value = math.nan
        if math.isnan(value):
            raise InputError(f"{text!r} is not a number.")
        self.set_value(value)

    def set_at_cursor(self, snap: Snap = "nothing") -> None:
        """An amplitude is always read from a peak."""
        slot, timeline = self._in_hand(), self.editor.timeline
        if slot.is_time:
            if snap == "LPC root":
                raise InputError("Only a formant can be snapped to an LPC root.")
            return self.set_value(
                snapped_s(self.editor.audio, timeline.cursor_s, "peak") if snap == "peak" else timeline.cursor_s
            )
        if slot.kind == "diffuseness" or timeline.cursor_hz is None:
            raise InputError(
                "Press a digit from 1, for compact, to 5, for diffuse."
                if slot.kind == "diffuseness"
                else "Click where it is."
            )
        time_s = self.answer(slot, timeline.cursor_hz).time_s
        if slot.kind in BURST_KINDS and (snap != "nothing" or slot.kind != "front_cavity"):
            peak = spectra.peak_near(self.burst_view()().spectrum, timeline.cursor_hz)
            if slot.kind == "front_cavity":
                return self.set_value(peak.frequency_hz)
            return self.set_value(peak.level_db, frequency_hz=peak.frequency_hz)
        if snap == "nothing":
            return self.set_value(timeline.cursor_hz)
        if snap == "LPC root" and not self.editor.may_see_roots:
            raise InputError("This protocol does not allow LPC roots in blind mode.")
        lower = [
            self.filled.get(s.name)
            for s in self.slots
            if s.offset_s == slot.offset_s and s.kind in FORMANT_KINDS and s.kind < slot.kind
        ]
        above_hz = max((mark.frequency_hz or 0 for mark in lower if mark), default=0) + FORMANTS_APART_HZ
        lpc = self.editor.choices.lpc if snap == "LPC root" else None
        found_hz = spectra.resonance_near(self.editor.audio, time_s, timeline.cursor_hz, above_hz, lpc)
        return self.set_value(found_hz, "snapped" if lpc else None)

    def is_near(self, time_s: float) -> bool:
        """Whether a click at this time is meant for the value in hand."""
        if self.slot is None or self.slot.kind in BURST_KINDS:
            return False
        if self.slot.is_time:
            return abs(time_s - (self.current().time_s or 0)) < FARTHEST_S
        times_s = [t for slot in self.slots if slot.kind in FORMANT_KINDS and (t := self.time_of(slot, wait=False))]
        return not times_s or min(times_s) - CLICK_REACH_S <= time_s <= max(times_s) + CLICK_REACH_S

    def click(self, time_s: float | None, frequency_hz: float | None, snap: Snap) -> None:
        """Set the value in hand. A formant's time is the protocol's, wherever near it the click falls."""
        slot, timeline = self._in_hand(), self.editor.timeline
        timeline.place_cursor(time_s if slot.is_time and time_s is not None else timeline.cursor_s, frequency_hz)
        self.set_at_cursor("nothing" if slot.is_time else snap)

    def take_up(self, mark: Mark | None) -> None:
        """After a mark was picked or dragged. If the protocol is leading, it goes on from there."""
        leading = self.slot is not None or self.editor.blind
        self.follow(mark)
        if leading and mark and mark.slot:
            self.slot = next((slot for slot in self.slots if slot.name == mark.slot), None)
            if mark.slot == LANDMARK and self.stale_slots():
                self._advance()

    def burst_view(self) -> "spectra.BurstRequest":
        """Of this token's release, with the judge's own voice onset if there is one."""
        editor, onset = self.editor, self.filled.get(VOICE_ONSET)
        onset_s = onset.time_s if onset and onset.measurable else None
        method = None if editor.blind else editor.proposals.formant_method
        return spectra.burst_request(editor.audio, self.anchor_s(wait=False) or 0.0, onset_s, method)

    def cannot_measure(self, *, rest: bool = False) -> None:
        """The value in hand, or all that are open."""
        self.current()
        slots = self.open if rest else [self._in_hand()]
        slots = slots[:1] if slots and slots[0].name == LANDMARK else slots  # nothing follows from no landmark
        self.editor.commit("cannot be measured", [self.answer(slot, math.nan) for slot in slots])
        self._advance()

    def draw(self, kind: str, times_s: Sequence[float], frequencies_hz: Sequence[float]) -> None:
        """A freehand stroke sets the token's values that it crosses or, if it crosses none, a point every 10 ms."""
        editor, order = self.editor, np.argsort(times_s)
        reach = Span(min(times_s), max(times_s)).widened(STROKE_REACH_S)

        def drawn_hz(time_s: float) -> float:
            return max(float(np.interp(time_s, np.take(times_s, order), np.take(frequencies_hz, order))), 50)

        formant = next(formant for formant in FORMANT_KINDS if formant == kind)
        crossed = {s: t for s in self.slots if s.kind == kind and (t := self.time_of(s)) and reach[0] <= t <= reach[1]}
        marks = [self.answer(slot, drawn_hz(time_s)) for slot, time_s in crossed.items()]
        free_s = (
            [] if marks else [frame * FREE_STROKE_STEP_S for frame in editor.audio.frames_in(reach, FREE_STROKE_STEP_S)]
        )
        editor.commit(f"draw {kind.upper()}", marks + [editor.new_mark(formant, t, drawn_hz(t)) for t in free_s])
        if self.slot in crossed:
            self._advance()

    def accept(self) -> bool:
        """Take the proposals, or when adjudicating the judges' mean, for all that is open. True if that was all."""
        token, editor = self.current(), self.editor
        if editor.judge == ADJUDICATED:
            pooled = editor.sheet.pooled.get(token.id, {})
            marks = [self._settled(pooled[slot.name]) for slot in self.open]
        elif proposals := self.proposals:
            offered = proposals.offers(self.anchor_s())
            marks = [
                replace(self.answer(slot, value, origin), method=method) for slot, value, origin, method in offered
            ]
        else:
            return True
        editor.commit("accept proposals", marks)
        self.lead_to(next(iter(self.open), None))
        return self.slot is None

    def votes(self, slot: Slot) -> dict[str, Mark]:
        return self.editor.sheet.votes.get((self.token_id or "", slot.name), {})

    def voters(self) -> list[str]:
        return sorted({judge for slot in self.slots for judge in self.votes(slot)})

    def take_vote(self, number: int) -> None:
        """Settle the value in hand in favour of the first, second or third judge."""
        slot, voters = self._in_hand(), self.voters()
        if self.editor.judge != ADJUDICATED or number > len(voters) or voters[number - 1] not in self.votes(slot):
            raise InputError("While you adjudicate, this takes the value in that judge's column.")
        vote = self.editor.sheets.pool.mean({voters[number - 1]: self.votes(slot)[voters[number - 1]]})
        self.editor.commit(f"settle {slot.title}", [self._settled(vote)])
        self._advance()

    def _settled(self, mark: Mark) -> Mark:
        fresh = self.editor.new_mark("pulse", 0)
        return replace(mark, id=fresh.id, origin="adjudicated", made_at=fresh.made_at, first_blind=None, anchor_s=None)

    def stale_slots(self) -> set[str]:
        anchor_s = self.editor.sheet.anchor_s(token) if (token := self.token) else None
        return {name for name, mark in self.filled.items() if is_stale(mark, anchor_s)}

    def set_note(self, **values: Any) -> None:
        old = self.editor.sheet.notes.get(self.current().id)
        new = replace(old or Note(self.current().id), **values)
        self.editor.change(
            "note" if "text" in values else "flag", [old] if old else [], [new] if new.flagged or new.text else []
        )

    def add_token(self, token: Token) -> None:
        self.editor.change("add a token", [], [dataclasses.replace(token, marked_by=self.editor.judge)])
        self.go_to(self.editor.sheet.by_id[token.id])

    def relabel(self, *, consonant: str, context: str, speaker: str, sex: str) -> None:
        """A speaker who is named for the first time is taken to be the whole recording's."""
        token = self.current()
        others = [
            t for t in self.editor.sheet.tokens if t is not token and not t.speaker and speaker and not token.speaker
        ]
        new = [dataclasses.replace(other, speaker=speaker, sex=sex) for other in others]
        new.append(dataclasses.replace(token, consonant=consonant, context=context, speaker=speaker, sex=sex))
        self.editor.change("label the token", [*others, token], new)

    def remove_token(self) -> None:
        token, editor = self.current(), self.editor
        for judge, file in editor.study.dossier(editor.recording).judges.items():
            if judge != editor.judge and token.id in file.token_ids():
                raise InputError(f"{judge} has marked this token, so it stays. You can flag it with G.")
        note, marks = editor.sheet.notes.get(token.id), [mark for mark in editor.marks if mark.token == token.id]
        editor.change("remove the token", [token, *marks, *([note] if note else [])], [])
        self.lead_to(None)

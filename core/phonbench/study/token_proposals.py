"""The automatic values of one token, as a judge is offered them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from phonbench.analysis import methods
from phonbench.analysis.measures.protocol import Protocol
from phonbench.audio import Recording
from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study.editor import Editor
from phonbench.study.marks import FORMANT_KINDS, NEVER, TAKEN_AS_OFFERED, Origin, subject_of
from phonbench.study.place_guess import Guess, guesses
from phonbench.study.results import Choices, Request
from phonbench.study.slots import LANDMARK, VOICE_ONSET, Slot, extent_of

if TYPE_CHECKING:
    from phonbench.analysis.measures.rows import Row


class Offer(NamedTuple):
    slot: Slot
    value: float
    origin: Origin
    method: str


def proposed_value(row: "Row", slot: Slot) -> float:
    """NaN if there is none. As in the thesis, the count of peaks stands for diffuseness."""
    if slot.name == "diffuseness":
        return min(max(float(row["peak_count"]), 1), 5) if "peak_count" in row else math.nan
    name = "prevoicing_onset_s" if slot.name == VOICE_ONSET and "prevoicing_onset_s" in row else slot.name
    return float(row.get(name, math.nan))


@dataclass
class TokenProposals:
    editor: Editor
    token: Token

    def request(self, anchor_s: float | None = None) -> Request["Row"]:
        """The row that `measure` gives or, with an anchor, would give had it put the landmark there."""
        editor, anchor_s = self.editor, None if self.token.kind == "vowel" else anchor_s
        return Request(
            _row, (editor.audio, self.token, editor.sheet.protocol, editor.proposals.formant_method, anchor_s)
        )

    def guess_request(self) -> Request[list[Guess | None]]:
        return Request(guesses, (self.editor.audio, (self.token,)))

    def landmark_s(self, *, wait: bool) -> float | None:
        row = self.editor.results.get(self.request()) if wait else self.editor.results.ready(self.request())
        return round(float(row[LANDMARK]), 6) if row and LANDMARK in row else None

    def offers(self, anchor_s: float | None) -> Iterator[Offer]:
        """For the open slots, and for accepted formants that a later pin has moved."""
        editor, sheet = self.editor, self.editor.sheet
        filled, waiting = sheet.filled(self.token), sheet.open(self.token)
        if anchor_s is None:
            if waiting:
                raise InputError(f"No {waiting[0].title} was found here. Mark it, or press Shift+X if there is none.")
            return
        row = editor.results.get(self.request(sheet.anchor_s(self.token)))
        extent = extent_of(sheet.protocol, self.token)
        pinned_at = max((mark.made_at for mark in editor.pinning(extent.widened(0.1))), default=NEVER)
        for slot in sheet.asked(self.token):
            old, value = filled.get(slot.name), proposed_value(row, slot)
            outdated = old and old.origin in TAKEN_AS_OFFERED and old.made_at < pinned_at
            if math.isnan(value) or not (slot in waiting or (outdated and slot.kind in FORMANT_KINDS)):
                continue
            if slot.kind not in FORMANT_KINDS:
                yield Offer(slot, value, "accepted", Choices().method_of(subject_of(slot.kind)))  # as `measure` does
            elif mark := editor.accepted(slot.kind, anchor_s + slot.offset_s):
                yield Offer(slot, mark.value, mark.origin, editor.choices.formants)


def _row(audio: Recording, token: Token, protocol: Protocol, method: methods.Method, anchor_s: float | None) -> "Row":
    from phonbench.analysis.measures.rows import measure_tokens

    return measure_tokens(audio, [token], protocol, method, {} if anchor_s is None else {token.id: anchor_s})[0]

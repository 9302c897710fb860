"""The values that a protocol asks a judge for on one token, and the marks that answer them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from phonbench.analysis.measures.protocol import Protocol
from phonbench.formats.phones import is_labial
from phonbench.records import Span, Token, TokenKind
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS, Mark, MarkKind, title_of

LANDMARK, VOICE_ONSET = "landmark_s", "voice_onset_s"
SAME_ANCHOR_S = 0.00005
Filled = Mapping[str, Mark]  # by slot


class Slot(NamedTuple):
    name: str  # the column of the table
    kind: MarkKind
    title: str
    offset_s: float = 0.0  # from the token's anchor

    @property
    def is_time(self) -> bool:
        return self.name.endswith("_s")

    @property
    def follows_landmark(self) -> bool:
        return self.kind in FORMANT_KINDS or self.kind in BURST_KINDS


def slots_of(protocol: Protocol, token: Token) -> tuple[Slot, ...]:
    """In the order in which the judge is led through them."""
    duration_s = (token.end_s or 0) - (token.start_s or 0) if token.kind == "vowel" else 0.0
    return _slots(protocol, token.kind or protocol.kinds[0], is_labial(token.consonant), duration_s)


@lru_cache(maxsize=1024)
def _slots(protocol: Protocol, kind: TokenKind, labial: bool, duration_s: float) -> tuple[Slot, ...]:
    slots, wanted = [] if kind == "vowel" else [Slot(LANDMARK, kind, title_of(kind))], protocol.measures
    if kind == "stop_release" and "voicing" in wanted:
        slots.append(Slot(VOICE_ONSET, "voice_onset", "voice onset"))
    if kind == "stop_release":
        if "front_cavity" in wanted and not labial:
            slots.append(Slot("front_cavity_hz", "front_cavity", "front cavity"))
        if "amplitudes" in wanted:
            slots.append(Slot("low_amplitude_db", "low_amplitude", "low amplitude"))
            slots.append(Slot("high_amplitude_db", "high_amplitude", "high amplitude"))
        if "peak_count" in wanted:
            slots.append(Slot("diffuseness", "diffuseness", "diffuseness"))
    if kind.startswith("nasal") and "periods" in wanted:
        side = protocol.periods_each_side
        slots += [
            Slot(f"pulse{n + side + 1}_s", "pulse", f"pulse {n:+}" if n else "pulse 0") for n in range(-side, side + 2)
        ]
    sign = -1 if kind == "nasal_closure" else 1
    places = [(f"{ms}ms", f"{sign * ms} ms", sign * ms / 1000) for ms in protocol.formant_offsets_ms]
    if kind == "vowel":
        places = [place for place in places if place[2] <= duration_s]
        places += [(f"{100 * f:g}pct", f"{100 * f:g}%", f * duration_s) for f in protocol.formant_fractions]
    for name, title, offset_s in places if "formants" in wanted else ():
        slots += [Slot(f"{f}_{name}_hz", f, f"{title_of(f)} at {title}", offset_s) for f in FORMANT_KINDS]
    return tuple(slots)


def by_token(marks: Iterable[Mark]) -> dict[str, dict[str, Mark]]:
    """One judge's marks by token and slot. If two windows answered one slot, the later answer stands."""
    tokens: dict[str, dict[str, Mark]] = defaultdict(dict)
    for mark in marks:
        if mark.token and mark.slot:
            filled = tokens[mark.token]
            if mark.slot not in filled or filled[mark.slot].made_at <= mark.made_at:
                filled[mark.slot] = mark
    return dict(tokens)


def anchor_of(token: Token, filled: Filled) -> float | None:
    """The time that a person has fixed for the slots to be counted from."""
    if token.kind == "vowel":
        return token.start_s
    if token.agreed_s is not None:
        return token.agreed_s
    return filled[LANDMARK].time_s if LANDMARK in filled and filled[LANDMARK].measurable else None


def is_stale(mark: Mark, anchor_s: float | None) -> bool:
    """Whether the landmark has moved since this value was taken."""
    return anchor_s is not None and mark.anchor_s is not None and abs(mark.anchor_s - anchor_s) > SAME_ANCHOR_S


def is_given_up(token: Token, filled: Filled) -> bool:
    """With no landmark there is nothing to measure from."""
    return token.agreed_s is None and LANDMARK in filled and not filled[LANDMARK].measurable


def open_slots(slots: Iterable[Slot], token: Token, filled: Filled) -> list[Slot]:
    """Those that the judge has still to answer, or to answer again."""
    if is_given_up(token, filled):
        return []
    anchor_s = anchor_of(token, filled)
    asked = (slot for slot in slots if slot.name != LANDMARK or token.agreed_s is None)
    return [slot for slot in asked if slot.name not in filled or is_stale(filled[slot.name], anchor_s)]


def extent_of(protocol: Protocol, token: Token) -> Span:
    """Where results would give this token's values away."""
    if token.kind == "vowel" and token.start_s is not None and token.end_s is not None:
        return Span(token.start_s, token.end_s)
    offsets_s = [-0.01, 0.01, *(slot.offset_s for slot in slots_of(protocol, token))]
    return Span((token.time_s or 0.0) + min(offsets_s), (token.time_s or 0.0) + max(offsets_s))


def column_values(token: Token, filled: Filled, landmark_s: float | None = None) -> dict[str, float]:
    """A judge's values under the names that `measure` gives them. NaN is "cannot be measured".

    `landmark_s` is what VOT is counted from if no person has fixed the landmark.
    """
    values = {name: mark.value for name, mark in filled.items()}
    if token.agreed_s is not None:
        values[LANDMARK] = token.agreed_s
    if VOICE_ONSET in values and (landmark_s := values.get(LANDMARK, landmark_s)) is not None:
        values["vot_ms"] = 1000 * (values[VOICE_ONSET] - landmark_s)
        if values["vot_ms"] < 0:
            values["prevoicing_onset_s"] = values.pop(VOICE_ONSET)
        elif math.isnan(values[VOICE_ONSET]):
            values["prevoicing_onset_s"] = math.nan
    return values

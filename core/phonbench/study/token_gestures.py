"""The ways of giving the value in hand: a click, the cursor, a snap, typing, or a stroke."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from phonbench.analysis.pulses.periods import snapped_s
from phonbench.errors import InputError
from phonbench.records import Span
from phonbench.study import spectra
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS
from phonbench.study.token_work import FARTHEST_S, TokenWork

Snap = Literal["nothing", "peak", "LPC root"]
CLICK_REACH_S, STROKE_REACH_S, FREE_STROKE_STEP_S = 0.02, 0.004, 0.01
FORMANTS_APART_HZ = 100


def is_near(work: TokenWork, time_s: float) -> bool:
    """Whether a click at this time is meant for the value in hand."""
    if work.slot is None or work.slot.kind in BURST_KINDS:
        return False
    if work.slot.is_time:
        return abs(time_s - (work.current().time_s or 0)) < FARTHEST_S
    times_s = work.formant_times_s()
    return not times_s or min(times_s) - CLICK_REACH_S <= time_s <= max(times_s) + CLICK_REACH_S


def click(work: TokenWork, time_s: float | None, frequency_hz: float | None, snap: Snap) -> None:
    """Set the value in hand. A formant's time is the protocol's, wherever near it the click falls."""
    slot, timeline = work.in_hand(), work.editor.timeline
    timeline.place_cursor(time_s if slot.is_time and time_s is not None else timeline.cursor_s, frequency_hz)
    set_at_cursor(work, "nothing" if slot.is_time else snap)


def type_value(work: TokenWork, text: str) -> None:
    try:
        value = float(text.strip().replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if math.isnan(value):
        raise InputError(f"{text!r} is not a number.")
    work.set_value(value)


def set_at_cursor(work: TokenWork, snap: Snap = "nothing") -> None:
    """An amplitude is always read from a peak."""
    slot, timeline = work.in_hand(), work.editor.timeline
    if slot.is_time:
        if snap == "LPC root":
            raise InputError("Only a formant can be snapped to an LPC root.")
        return work.set_value(
            snapped_s(work.editor.audio, timeline.cursor_s, "peak") if snap == "peak" else timeline.cursor_s
        )
    if slot.kind == "diffuseness" or timeline.cursor_hz is None:
        raise InputError(
            "Press a digit from 1, for compact, to 5, for diffuse."
            if slot.kind == "diffuseness"
            else "Click where it is."
        )
    time_s = work.anchor_for(slot) + slot.offset_s
    if slot.kind in BURST_KINDS and (snap != "nothing" or slot.kind != "front_cavity"):
        peak = spectra.peak_near(work.burst_view()().spectrum, timeline.cursor_hz)
        if slot.kind == "front_cavity":
            return work.set_value(peak.frequency_hz)
        return work.set_value(peak.level_db, frequency_hz=peak.frequency_hz)
    if snap == "nothing":
        return work.set_value(timeline.cursor_hz)
    if snap == "LPC root" and not work.editor.may_see_roots:
        raise InputError("This protocol does not allow LPC roots in blind mode.")
    lower = [
        work.filled.get(s.name)
        for s in work.slots
        if s.offset_s == slot.offset_s and s.kind in FORMANT_KINDS and s.kind < slot.kind
    ]
    above_hz = max((mark.frequency_hz or 0 for mark in lower if mark), default=0) + FORMANTS_APART_HZ
    lpc = work.editor.choices.lpc if snap == "LPC root" else None
    found_hz = spectra.resonance_near(work.editor.audio, time_s, timeline.cursor_hz, above_hz, lpc)
    return work.set_value(found_hz, "snapped" if lpc else None)


def draw(work: TokenWork, kind: str, times_s: Sequence[float], frequencies_hz: Sequence[float]) -> None:
    """A freehand stroke sets the token's values that it crosses or, if it crosses none, a point every 10 ms."""
    editor, order = work.editor, np.argsort(times_s)
    reach = Span(min(times_s), max(times_s)).widened(STROKE_REACH_S)

    def drawn_hz(time_s: float) -> float:
        return max(float(np.interp(time_s, np.take(times_s, order), np.take(frequencies_hz, order))), 50)

    formant = next(formant for formant in FORMANT_KINDS if formant == kind)
    crossed = {s: t for s in work.slots if s.kind == kind and (t := work.time_of(s)) and reach[0] <= t <= reach[1]}
    marks = [work.answer(slot, drawn_hz(time_s)) for slot, time_s in crossed.items()]
    free_s = (
        [] if marks else [frame * FREE_STROKE_STEP_S for frame in editor.audio.frames_in(reach, FREE_STROKE_STEP_S)]
    )
    editor.commit(f"draw {kind.upper()}", marks + [editor.new_mark(formant, t, drawn_hz(t)) for t in free_s])
    if work.slot in crossed:
        work.advance()

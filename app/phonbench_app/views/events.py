"""Pulses and landmarks as vertical lines: the judge's are solid, and automatic ones dashed with a hollow handle."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF

from phonbench.records import LANDMARK_KINDS, Landmark, Span
from phonbench.report.colours import SHORT_NAMES
from phonbench.study.marks import Mark, MarkKind, between
from phonbench_app.views.plot import Canvas
from phonbench_app.views.theme import translucent
from phonbench_app.views.time_plot import LANE_PX, Grip, TimePlot

APART_PX, NAMED_WITHIN_S = 7, 2.5


def own_grips(plot: TimePlot, position: QPointF, near: Span, kinds: Sequence[MarkKind]) -> Iterator[Grip]:
    for mark in plot.editor.marks_in(near):
        if mark.kind in kinds:
            yield Grip(abs(plot.x_px(mark.time_s) - position.x()), mark, proposed=False)


def proposal_grips(plot: TimePlot, position: QPointF, events: Iterable[tuple[MarkKind, float]]) -> Iterator[Grip]:
    """Proposals are taken by their handles, so that a selection can start anywhere below those."""
    if position.y() <= plot.area.top() + LANE_PX:
        for kind, time_s in events:
            mark = plot.editor.new_mark(kind, time_s, origin="adjusted")
            yield Grip(abs(plot.x_px(time_s) - position.x()), mark, proposed=True)


def are_apart(canvas: Canvas, times_s: ArrayLike) -> bool:
    gaps_px = np.diff(np.sort(canvas.x(np.asarray(times_s, float))))
    return len(gaps_px) < 3 or bool(np.median(gaps_px) >= APART_PX)


def draw_own(canvas: Canvas, plot: TimePlot, marks: Sequence[Mark], colour: str) -> None:
    times_s = [mark.time_s for mark in marks if mark.measurable]
    # Lines that are packed close would hide the waveform, so they shrink to a row of ticks.
    lane = (canvas.rect.top() + LANE_PX - 4, canvas.rect.top() + LANE_PX + 6)
    canvas.uprights(times_s, colour, None if are_apart(canvas, times_s) else lane, bold=True)
    canvas.uprights([mark.time_s for mark in marks if not mark.measurable], canvas.theme.faint, bold=True)
    hovered = (
        [plot.hovered.mark] if plot.hovered and plot.hovered.proposed and not plot.hovered.mark.frequency_hz else []
    )
    for mark in plot.active(marks) + hovered:
        pixel_s = plot.editor.timeline.view.duration_s / canvas.rect.width()
        glow = translucent(canvas.theme.colour_of(mark.kind), 0.3)
        canvas.shade(mark.time_s - 4 * pixel_s, mark.time_s + 4 * pixel_s, glow)


def draw_landmarks(canvas: Canvas, plot: TimePlot, proposed: Sequence[Landmark], *, named: bool) -> None:
    colour, view, top = canvas.theme.landmark, plot.editor.timeline.view, canvas.rect.top()
    own = [mark for mark in plot.editor.marks_in(view) if mark.kind in LANDMARK_KINDS]
    others = [mark.time_s for mark in plot.others_marks() if mark.kind in LANDMARK_KINDS]
    canvas.uprights(others, canvas.theme.faint, (canvas.rect.bottom() - 14, canvas.rect.bottom()), bold=True)
    canvas.uprights([landmark.time_s for landmark in proposed], colour, dashed=True)
    agreed = [token for token in between(plot.editor.sheet.tokens, view.widened(0.5)) if token.agreed_s is not None]
    canvas.uprights([token.agreed_s or 0 for token in agreed], canvas.theme.ink, bold=True)
    draw_own(canvas, plot, own, colour)
    if not named or view.duration_s > NAMED_WITHIN_S:
        return
    rows: list[Sequence[Landmark | Mark]] = [proposed, own]
    for row, events in enumerate(rows):
        free_from_px = 0.0
        for event in events:
            name = SHORT_NAMES[event.kind] + ("?" if isinstance(event, Mark) and not event.measurable else "")
            if isinstance(event, Landmark):
                canvas.disc(event.time_s, plot.data_at(QPointF(0, top + 8))[1], 4, colour, None)
                name += f" {event.confidence:.0%}" if view.duration_s < 1 and event.confidence else ""
            # A name stands to the left of a release, in the closure, so that the voice onset's has room.
            left_px = canvas.x(event.time_s) + (-canvas.text_width(name) - 14 if event.kind == "stop_release" else 6)
            if left_px >= free_from_px and view.start_s <= event.time_s <= view.end_s:
                free_from_px = canvas.tag(left_px, top + 1 + row * LANE_PX, name, colour, solid=bool(row)).right()

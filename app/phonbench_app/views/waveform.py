"""The waveform with its pulses, the overview of the whole recording, and F0."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent

from phonbench.analysis.methods import DEFAULT
from phonbench.analysis.pulses.periods import f0_contour
from phonbench.analysis.tiles import Tile, tiles_over, waveform_tile
from phonbench.records import LANDMARK_KINDS, Floats, Landmark, Span
from phonbench.study import token_gestures
from phonbench.study.editor import Editor
from phonbench.study.results import Request
from phonbench.study.token_work import TokenWork
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Urgency
from phonbench_app.views.events import are_apart, draw_landmarks, draw_own, own_grips, proposal_grips
from phonbench_app.views.plot import Canvas, Colour
from phonbench_app.views.theme import translucent
from phonbench_app.views.tiled import Tiled
from phonbench_app.views.time_plot import LANE_PX, Grip, TimePlot
from phonbench_app.views.token_guides import token_landmarks

HEADROOM = 1.3  # keeps the waveform out of the lane of handles


class Trace(Tiled[Floats]):
    def refresh(self, plot: TimePlot, span: Span) -> float:
        """Fetch the tiles, and give the largest excursion in the span."""
        self.fetch(plot.session, _tiles(plot, plot.editor, span), partial(_request, plot.editor))
        peaks = [np.abs(columns[span.holds(_times_s(tile))]).max(initial=0) for tile, columns in self.pieces]
        return float(max([*peaks, 1e-6]))

    def draw(self, canvas: Canvas, colour: Colour) -> None:
        for tiles, parts in self.runs():
            times_s, columns = np.concatenate([_times_s(tile) for tile in tiles]), np.concatenate(parts)
            if tiles[0].step <= 2:
                canvas.curve(times_s, columns.mean(axis=1), colour)
            else:
                # Each column reaches to the one before it, so that a steep slope has no gaps.
                before = np.vstack([columns[:1], columns[:-1]])
                low, high = np.minimum(columns[:, 0], before[:, 1]), np.maximum(columns[:, 1], before[:, 0])
                canvas.uprights(times_s, colour, (canvas.y(high) - 0.4, canvas.y(low) + 0.4))


def _tiles(plot: TimePlot, editor: Editor, span: Span) -> list[Tile]:
    return tiles_over(span, plot.area.width() * plot.devicePixelRatioF(), editor.audio.rate_hz)


def _request(editor: Editor, tile: Tile) -> Request[Floats]:
    return Request(waveform_tile, (editor.audio, tile))


def _times_s(tile: Tile) -> Floats:
    return (np.arange(tile.columns.start, tile.columns.stop) * tile.step + (tile.step - 1) / 2) / tile.rate_hz


def fetch_pulses(plot: TimePlot, layer: str) -> Floats:
    blocks = plot.fetch_blocks("pulses", plot.editor.proposals.pulses, bool({"pulses", "f0"} & plot.session.layers))
    return np.concatenate([[], *blocks.values()]) if layer in plot.session.layers else np.empty(0)


def fetch_landmarks(plot: TimePlot) -> list[Landmark]:
    blocks = plot.fetch_blocks("landmarks", plot.editor.proposals.landmarks, "landmarks" in plot.session.layers)
    view = plot.editor.timeline.view
    found = [mark for block in blocks.values() for mark in block if view.start_s <= mark.time_s <= view.end_s]
    for own in token_landmarks(plot.session) if blocks and plot.editor.choices.landmarks == DEFAULT else ():
        if not any(mark.kind == own.kind and abs(mark.time_s - own.time_s) < 0.001 for mark in found):
            found.append(own)
    return sorted(found, key=lambda mark: mark.time_s)


class Waveform(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Waveform")
        self.hide_left_values()
        self._trace, self._landmarks = Trace(session), list[Landmark]()
        self._pulses_s: Floats = np.empty(0)

    def needs(self, work: TokenWork) -> Iterator[Request[Any]]:
        """What it would take to draw another token."""
        editor, layers = work.editor, self.session.layers
        yield from (_request(editor, tile) for tile in _tiles(self, editor, editor.timeline.view))
        for block in editor.blocks_in_view():
            yield from [editor.proposals.pulses(block)] if {"pulses", "f0"} & layers else []
            yield from [editor.proposals.landmarks(block)] if "landmarks" in layers else []

    def sets_value(self, position: QPointF) -> bool:
        work = self.session.work
        return bool(work.slot and work.slot.is_time and token_gestures.is_near(work, self.data_at(position)[0]))

    def refresh(self) -> tuple[float, float]:
        view = self.editor.timeline.view
        pulses_s, self._landmarks = fetch_pulses(self, "pulses"), fetch_landmarks(self)
        self._pulses_s, peak = pulses_s[view.holds(pulses_s)], self._trace.refresh(self, view)
        return -1.05 * peak, HEADROOM * peak

    def draw_content(self, canvas: Canvas) -> None:
        colours, top, bottom = canvas.theme, canvas.rect.top(), canvas.rect.bottom()
        view = self.editor.timeline.view
        roomy = are_apart(canvas, self._pulses_s)
        if roomy:
            canvas.uprights(self._pulses_s, translucent(colours.pulse, 0.45), (top + 12, bottom), dashed=True)
            handle = self.data_at(QPointF(0, top + 8))[1]
            for time_s in self._pulses_s:
                canvas.disc(time_s, handle, 2.8, colours.pulse, None)
        else:
            canvas.uprights(self._pulses_s, translucent(colours.pulse, 0.6), (top + 3, top + LANE_PX - 5))
        self._trace.draw(canvas, colours.ink)
        others = [mark.time_s for mark in self.others_marks() if mark.kind == "pulse"]
        canvas.uprights(others, colours.faint, (bottom - 7, bottom), bold=roomy)
        draw_own(canvas, self, [mark for mark in self.editor.marks_in(view) if mark.kind == "pulse"], colours.pulse)
        draw_landmarks(canvas, self, self._landmarks, named=False)

    def grips(self, position: QPointF, near: Span) -> Iterator[Grip]:
        yield from own_grips(self, position, near, ("pulse", *LANDMARK_KINDS))
        yield from proposal_grips(
            self, position, (("pulse", t) for t in self._pulses_s[near.holds(self._pulses_s)].tolist())
        )


class PitchStrip(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "F0 (Hz)")
        self._automatic = self._own = f0_contour(np.empty(0))

    def refresh(self) -> tuple[float, float]:
        view = self.editor.timeline.view
        own_s = np.unique(
            [m.time_s for m in self.editor.marks_in(view.widened(0.03)) if m.kind == "pulse" and m.measurable]
        )
        self._automatic, self._own = f0_contour(fetch_pulses(self, "f0")), f0_contour(own_s)
        shown_hz = np.concatenate(
            [f0[view.holds(times_s) & ~np.isnan(f0)] for times_s, f0 in (self._automatic, self._own)]
        )
        if not len(shown_hz):
            return self.y_range if self.y_range[1] > 1 else (50.0, 250.0)
        low_hz, high_hz = np.percentile(shown_hz, [2, 98])
        self.getPlotItem().getAxis("left").setTickSpacing(levels=[(50 if high_hz - low_hz < 90 else 100, 0)])
        return float(50 * (low_hz // 50) - 25), float(50 * (high_hz // 50) + 75)

    def draw_content(self, canvas: Canvas) -> None:
        canvas.curve(*self._automatic, canvas.theme.pulse, dashed=self.editor.timeline.view.duration_s < 2, bold=True)
        canvas.dots(*self._own, canvas.theme.pulse, 4)
        cursor_s = self.editor.timeline.cursor_s
        if len(self._automatic[0]) and (f0_hz := np.interp(cursor_s, *self._automatic, left=0, right=0)) > 0:
            canvas.tag(canvas.x(cursor_s) + 3, canvas.rect.top() + 1, f"{f0_hz:.0f} Hz", canvas.theme.pulse)


class Overview(TimePlot):
    """The whole recording. A click or a drag moves the view."""

    def __init__(self, session: Session) -> None:
        super().__init__(session, "")
        self.hide_left_values()
        self._trace = Trace(session, Urgency.SOON)
        self._basis: object = None
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def needs(self, work: TokenWork) -> Iterator[Request[Any]]:
        return (_request(work.editor, tile) for tile in _tiles(self, work.editor, work.editor.audio.span))

    def _refresh(self) -> None:
        if self.session.editor:
            peak = self._trace.refresh(self, self.editor.audio.span)
            basis = (
                self.editor.timeline.view,
                self.editor.study.tokens(self.editor.recording),
                [tile for tile, _ in self._trace.pieces],
                peak,
                self.session.blind,
            )
            if basis != self._basis:
                self._basis = basis
                self.show_ranges(self.editor.audio.span, (-peak, peak))

    def draw(self, canvas: Canvas) -> None:
        if self.session.editor:
            view, accent = self.editor.timeline.view, canvas.theme.accent
            self._trace.draw(canvas, canvas.theme.faint)
            canvas.shade(*view, translucent(accent, 0.2))
            canvas.uprights(view, accent, bold=True)
            # A token's time may be the detector's.
            tokens_s = [] if self.session.blind else [token.time_s or 0 for token in self.editor.sheet.tokens]
            canvas.uprights(tokens_s, canvas.theme.landmark, (canvas.rect.top(), canvas.rect.top() + 6), bold=True)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.session.editor and event.buttons() & Qt.MouseButton.LeftButton:
            self.editor.timeline.centre_on(self.data_at(event.position())[0])

    mousePressEvent = mouseDoubleClickEvent = mouseMoveEvent

    def leaveEvent(self, event: object) -> None:
        pass

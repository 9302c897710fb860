"""The spectrogram, with LPC roots, posterior bands, formant tracks and formant points."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter

from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.spectra import RATE_HZ
from phonbench.analysis.tiles import Tile, spectrogram_tile, spectrogram_tiles_over
from phonbench.records import LANDMARK_KINDS, Landmark, Span
from phonbench.report.colours import FORMANT_COLOURS, FORMANT_RGB, LPC_COLOUR, ROOTS_WITHIN_DB, ink_of_levels
from phonbench.study import token_gestures
from phonbench.study.editor import WIDEST_ANALYSIS_S, Editor
from phonbench.study.marks import FORMANT_KINDS, MarkKind
from phonbench.study.results import Request
from phonbench.study.spectra import WIDEST_ROOT_HZ
from phonbench.study.token_work import TokenWork
from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import Session
from phonbench_app.views.events import draw_landmarks, own_grips, proposal_grips
from phonbench_app.views.plot import Canvas
from phonbench_app.views.theme import translucent
from phonbench_app.views.tiled import Tiled
from phonbench_app.views.time_plot import DRAG_FROM_PX, Grip, TimePlot
from phonbench_app.views.token_guides import draw_guides
from phonbench_app.views.waveform import fetch_landmarks

if TYPE_CHECKING:
    from phonbench.analysis.formants.lpc import Roots
    from phonbench.analysis.formants.regions import Regions

MOST_DISCS = 150


class Spectrogram(TimePlot):
    def __init__(self, session: Session, book: PairBook) -> None:
        super().__init__(session, "Frequency (Hz)")
        self._book, self._picture = book, Tiled[NDArray[np.uint8]](session)
        self._formants: dict[Span, tuple[FormantTrack, Regions | None]] = {}
        self._roots: dict[Span, Roots] = {}
        self._landmarks: list[Landmark] = []
        self._stroke: tuple[MarkKind, list[tuple[float, float]]] | None = None
        book.changed.connect(session.redraw)

    def _tiles(self, editor: Editor) -> list[Tile]:
        wanted = "spectrogram" in self.session.layers and editor.blocks_in_view()
        return spectrogram_tiles_over(editor.timeline.view, self.area.width() / 1.4) if wanted else []

    def needs(self, work: TokenWork) -> Iterator[Request[Any]]:
        editor, layers = work.editor, self.session.layers
        yield from (Request(spectrogram_tile, (editor.audio, tile)) for tile in self._tiles(editor))
        for block in editor.blocks_in_view():
            yield from [editor.drawn_formants(block)] if {"bands", "tracks"} & layers else []
            yield from [editor.proposals.roots(block)] if "roots" in layers else []

    def refresh(self) -> tuple[float, float]:
        session, editor, layers = self.session, self.editor, self.session.layers
        self._picture.fetch(session, self._tiles(editor), lambda tile: Request(spectrogram_tile, (editor.audio, tile)))
        self._formants = self.fetch_blocks("formants", editor.drawn_formants, bool({"bands", "tracks"} & layers))
        self._roots = self.fetch_blocks("roots", editor.proposals.roots, "roots" in layers)
        self._landmarks = fetch_landmarks(self)
        return 0.0, session.top_hz

    def frequency_at(self, position: QPointF) -> float:
        return self.data_at(position)[1]

    def draw_content(self, canvas: Canvas) -> None:
        timeline, layers = self.editor.timeline, self.session.layers
        if timeline.view.duration_s > WIDEST_ANALYSIS_S:
            canvas.notice(
                f"Zoom in to {WIDEST_ANALYSIS_S:.0f} s or less (Ctrl+I) to see the spectrogram and the analyses."
            )
        self._draw_picture(canvas)
        if "bands" in layers:
            self._draw_bands(canvas)
        self._draw_roots(canvas)
        if "tracks" in layers:
            self._draw_tracks(canvas)
        draw_landmarks(canvas, self, self._landmarks, named=True)
        draw_guides(canvas, self.session.work)
        self._draw_points(canvas)
        if self._stroke:
            times_s, frequencies_hz = np.array(self._stroke[1]).T
            canvas.curve(times_s, frequencies_hz, canvas.theme.colour_of(self._stroke[0]), bold=True)
        if timeline.cursor_hz is not None and timeline.cursor_hz < self.session.top_hz:
            level = np.full(2, timeline.cursor_hz)
            canvas.curve(np.array(timeline.view), level, translucent(canvas.theme.cursor, 0.55))
            canvas.tag(
                canvas.rect.right(),
                canvas.y(timeline.cursor_hz) + 1,
                f"{timeline.cursor_hz:.0f} Hz",
                canvas.theme.cursor,
            )

    def _draw_picture(self, canvas: Canvas) -> None:
        view, runs = self.editor.timeline.view, []
        for tiles, parts in self._picture.runs():
            levels, step_s = np.hstack(parts), tiles[0].step / RATE_HZ
            bin_hz = RATE_HZ / 2 / (len(levels) - 1)
            rows = min(math.ceil(self.session.top_hz / bin_hz) + 1, len(levels))
            first, last = (max(math.floor((time_s - tiles[0].span.start_s) / step_s), 0) for time_s in view)
            levels, start_s = levels[-rows:, first : last + 2], tiles[0].span.start_s + (first - 0.5) * step_s
            corner = QPointF(canvas.x(start_s + levels.shape[1] * step_s), canvas.y(-bin_hz / 2))
            if levels.size:
                runs.append((levels, QRectF(QPointF(canvas.x(start_s), canvas.y((rows - 0.5) * bin_hz)), corner)))
        loudest = max((int(levels.max()) for levels, _ in runs), default=0)
        ink = ink_of_levels(loudest)
        paper, full = (QColor(colour).lightness() for colour in (canvas.theme.paper, canvas.theme.ink))
        ink *= 0.9 if paper > full else 0.7  # full white would wash out the colours drawn over it
        greys = 0xFF000000 + 0x010101 * np.round(paper + ink * (full - paper)).astype(np.uint32)
        canvas.painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for levels, rect in runs:
            _draw_pixels(canvas, rect, greys.take(levels), QImage.Format.Format_RGB32)

    def _draw_bands(self, canvas: Canvas) -> None:
        pixels = np.zeros((round(canvas.rect.height()), round(canvas.rect.width())), np.uint32)
        for block, (_, regions) in self._formants.items():
            if regions:
                regions.paint(pixels, self.editor.timeline.view, block, self.session.top_hz, FORMANT_RGB)
        _draw_pixels(canvas, QRectF(canvas.rect.toRect()), pixels, QImage.Format.Format_ARGB32_Premultiplied)

    def _stride(self, canvas: Canvas, apart_px: float) -> int:
        """Every so many 5 ms frames, so that those drawn are this far apart."""
        return 1 << max(
            round(math.log2(apart_px * self.editor.timeline.view.duration_s / 0.005 / canvas.rect.width())), 0
        )

    def _draw_roots(self, canvas: Canvas) -> None:
        view, stride = self.editor.timeline.view, self._stride(canvas, 4)
        loudest_db = max((roots.levels_db.max() for roots in self._roots.values()), default=0)
        for roots in self._roots.values():
            times_s, frequencies_hz, bandwidths_hz, levels_db = (part[::stride] for part in roots)
            frames = view.holds(times_s) & (levels_db > loudest_db - ROOTS_WITHIN_DB)
            shown_hz = np.where(bandwidths_hz[frames] < WIDEST_ROOT_HZ, frequencies_hz[frames], np.nan)
            size = 3 if view.duration_s < 0.6 else 2
            canvas.dots(np.repeat(times_s[frames], shown_hz.shape[1]), shown_hz.ravel(), LPC_COLOUR, size)

    def _draw_tracks(self, canvas: Canvas) -> None:
        view, stride, parts = self.editor.timeline.view, self._stride(canvas, 2), []
        for block, (track, _) in self._formants.items():
            frames = np.flatnonzero(view.widened(0.01 * stride).holds(track.times_s))
            frames = frames[frames % stride == 0]
            voiced = np.ones(len(frames)) if track.voiced is None else np.where(track.voiced[frames], 1, np.nan)
            parts.append(np.column_stack([track.times_s[frames], voiced, track.values_hz[frames]]))
            if Span(block.end_s, block.end_s + block.duration_s) not in self._formants:
                parts.append(np.array([[block.end_s, *[np.nan] * 4]]))
        times_s, voiced, *formants_hz = np.concatenate([np.empty((0, 5)), *parts]).T
        for values_hz, colour in zip(formants_hz, FORMANT_COLOURS, strict=True):
            canvas.curve(times_s, values_hz, translucent(colour, 0.8), dashed=True)
            canvas.curve(times_s, values_hz * voiced, colour, dashed=True, bold=True)

    def _draw_points(self, canvas: Canvas) -> None:
        view, colours = self.editor.timeline.view, canvas.theme
        own = [mark for mark in self.editor.marks_in(view) if mark.frequency_hz and mark.kind in FORMANT_KINDS]
        others = [mark for mark in self.others_marks() if mark.frequency_hz and mark.kind in FORMANT_KINDS]
        for marks, sizes in ((others, (6, 4)), (own if len(own) > MOST_DISCS else [], (7, 5))):
            for kind in FORMANT_KINDS:
                points = np.array([(m.time_s, m.frequency_hz) for m in marks if m.kind == kind]).reshape(-1, 2)
                canvas.dots(points[:, 0], points[:, 1], colours.ink, sizes[0])
                canvas.dots(
                    points[:, 0], points[:, 1], colours.paper if marks is others else colours.colour_of(kind), sizes[1]
                )
        active, work = self.active(own), self.session.work
        stale = {work.filled[name].id for name in work.stale_slots()}
        paired = self._book.in_view() if own and "formants" in self.session.subjects_shown() else []
        automatic_hz = {pair.mark.id: pair.other for pair in paired}
        for mark in active if len(own) > MOST_DISCS else own:
            colour, frequency_hz = colours.colour_of(mark.kind), mark.frequency_hz or 0
            if not math.isnan(automatic_hz.get(mark.id, math.nan)) and mark is not self.editor.dragged:
                canvas.disc(mark.time_s, automatic_hz[mark.id], 4, colour, None)
            fill = colour if mark.measurable and mark.id not in stale else colours.faint
            canvas.disc(mark.time_s, frequency_hz, 6.5 if mark in active else 4.5, colours.paper, fill)
        if self.hovered and self.hovered.proposed and (mark := self.hovered.mark).frequency_hz:
            canvas.disc(mark.time_s, mark.frequency_hz, 6, colours.colour_of(mark.kind), None)

    def grips(self, position: QPointF, near: Span) -> Iterator[Grip]:
        points = [
            Grip(math.hypot(self.x_px(m.time_s) - position.x(), self.y_px(m.frequency_hz) - position.y()) - 2, m, False)
            for m in self.editor.marks_in(near)
            if m.frequency_hz and m.kind in FORMANT_KINDS
        ]
        # A point on a landmark's line is the smaller target, so it wins.
        yield from (grip._replace(distance_px=grip.distance_px - 100) for grip in points if grip.distance_px < 7)
        yield from own_grips(self, position, near, LANDMARK_KINDS)
        close = [(mark.kind, mark.time_s) for mark in self._landmarks if near.start_s <= mark.time_s <= near.end_s]
        yield from proposal_grips(self, position, close)
        time_s = sum(near) / 2
        for block, (track, _) in self._formants.items():
            if "tracks" in self.session.layers and block.start_s <= time_s < block.end_s:
                for kind, value_hz in zip(
                    FORMANT_KINDS, track.at(np.array([time_s]), track.values_hz)[0].tolist(), strict=True
                ):
                    if not math.isnan(value_hz):
                        mark = self.editor.new_mark(kind, time_s, value_hz, "adjusted")
                        yield Grip(abs(self.y_px(value_hz) - position.y()), mark, proposed=True)

    def sets_value(self, position: QPointF) -> bool:
        return token_gestures.is_near(self.session.work, self.data_at(position)[0])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        super().mousePressEvent(event)
        if self.session.editor and event.button() == Qt.MouseButton.RightButton and not self.pressed_at:
            slot, time_s, frequency_hz = self.session.work.slot, *self.data_at(event.position())
            kinds = (slot and slot.kind, self._formant_near(time_s, frequency_hz), self.session.kind)
            if kind := next((kind for kind in kinds if kind in FORMANT_KINDS), None):
                self._stroke = kind, [(time_s, frequency_hz)]
            else:
                self.session.message.emit("To draw a formant, choose F1, F2 or F3 in the toolbar first.")

    def _formant_near(self, time_s: float, frequency_hz: float) -> MarkKind | None:
        """With no formant chosen, a stroke is for the track that it starts nearest to."""
        for block, (track, _) in self._formants.items():
            if self.session.kind not in FORMANT_KINDS and block.start_s <= time_s < block.end_s:
                apart_hz = np.abs(track.at(np.array([time_s]), track.values_hz)[0] - frequency_hz)
                return FORMANT_KINDS[int(np.nan_to_num(apart_hz, nan=np.inf).argmin())]
        return None

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """With a formant in hand, a drag draws it."""
        start, slot = self.pressed_at, self.session.editor and self.session.work.slot
        if start and slot and slot.kind in FORMANT_KINDS and not self.holds_a_mark:
            if self._stroke is None and abs(event.position().x() - start.x()) >= 2 * DRAG_FROM_PX:
                self._stroke = slot.kind, [self.data_at(start)]
        elif not self._stroke:
            super().mouseMoveEvent(event)
        if self._stroke:
            self._stroke[1].append(self.data_at(event.position()))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._stroke is None:
            return super().mouseReleaseEvent(event)
        (kind, points), self._stroke, self._pressed = self._stroke, None, None
        with self.session.explaining():
            if len(points) > 1:
                token_gestures.draw(self.session.work, kind, *zip(*points, strict=True))
        return self.session.redraw()


def _draw_pixels(canvas: Canvas, rect: QRectF, pixels: NDArray[np.uint32], form: QImage.Format) -> None:
    canvas.painter.drawImage(rect, QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form))

"""The spectrogram, with LPC roots, posterior bands, formant tracks and formant points."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.spectra import RATE_HZ
from phonbench.analysis.tiles import LEVEL_STEPS_PER_DB, spectrogram_tile, spectrogram_tiles_over
from phonbench.records import LANDMARK_KINDS, Landmark, Span
from phonbench.study.marks import FORMANT_KINDS
from phonbench.study.results import Request
from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import WIDEST_ANALYSIS_S, Session
from phonbench_app.views.events import draw_landmarks, own_grips, proposal_grips
from phonbench_app.views.plot import Canvas
from phonbench_app.views.theme import FORMANT_COLOURS, LPC_COLOUR, translucent
from phonbench_app.views.tiled import Tiled
from phonbench_app.views.time_plot import Grip, TimePlot
from phonbench_app.views.waveform import fetch_landmarks

if TYPE_CHECKING:
    from phonbench.analysis.formants.lpc import Roots
    from phonbench.analysis.formants.regions import Regions

RANGE_DB = 70
ROOTS_WITHIN_DB, WIDEST_ROOT_HZ = 45, 700  # in silence, or when wider than this, a root is only noise
MOST_DISCS = 150
_RGB = np.array([[QColor(c).red(), QColor(c).green(), QColor(c).blue()] for c in FORMANT_COLOURS], float)


class Spectrogram(TimePlot):
    def __init__(self, session: Session, book: PairBook) -> None:
        super().__init__(session, "Frequency (Hz)")
        self._book, self._picture = book, Tiled[NDArray[np.uint8]](session)
        self._formants: dict[Span, tuple[FormantTrack, Regions | None]] = {}
        self._roots: dict[Span, Roots] = {}
        self._landmarks: list[Landmark] = []
        book.changed.connect(session.redraw)

    def refresh(self) -> tuple[float, float]:
        session, editor, layers = self.session, self.editor, self.session.layers
        wanted = "spectrogram" in layers and session.blocks_in_view()
        tiles = spectrogram_tiles_over(editor.timeline.view, self.area.width() / 1.4) if wanted else []
        self._picture.fetch(session, tiles, lambda tile: Request(spectrogram_tile, (editor.audio, tile)))
        self._formants = self.fetch_blocks("formants", session.drawn_formants, bool({"bands", "tracks"} & layers))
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
        self._draw_points(canvas)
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
        # Squaring keeps the quiet half of the range pale, so that bands and marks stand out on it.
        ink = np.clip(1 + (np.arange(256) - max(loudest, 60)) / (RANGE_DB * LEVEL_STEPS_PER_DB), 0, 1) ** 1.7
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
                regions.paint(pixels, self.editor.timeline.view, block, self.session.top_hz, _RGB)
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
        own = [mark for mark in self.editor.marks_in(view) if mark.frequency_hz]
        others = [mark for mark in self.others_marks() if mark.frequency_hz]
        for marks, sizes in ((others, (6, 4)), (own if len(own) > MOST_DISCS else [], (7, 5))):
            for kind in FORMANT_KINDS:
                points = np.array([(m.time_s, m.frequency_hz) for m in marks if m.kind == kind]).reshape(-1, 2)
                canvas.dots(points[:, 0], points[:, 1], colours.ink, sizes[0])
                canvas.dots(
                    points[:, 0], points[:, 1], colours.paper if marks is others else colours.colour_of(kind), sizes[1]
                )
        active = self.active(own)
        paired = self._book.in_view() if own and "formants" in self.session.subjects_shown() else []
        automatic_hz = {pair.mark.id: pair.other for pair in paired}
        for mark in active if len(own) > MOST_DISCS else own:
            colour, frequency_hz = colours.colour_of(mark.kind), mark.frequency_hz or 0
            if not math.isnan(automatic_hz.get(mark.id, math.nan)) and mark is not self.editor.dragged:
                canvas.disc(mark.time_s, automatic_hz[mark.id], 4, colour, None)
            fill = colour if mark.measurable else colours.faint
            canvas.disc(mark.time_s, frequency_hz, 6.5 if mark in active else 4.5, colours.paper, fill)
        if self.hovered and self.hovered.proposed and (mark := self.hovered.mark).frequency_hz:
            canvas.disc(mark.time_s, mark.frequency_hz, 6, colours.colour_of(mark.kind), None)

    def grips(self, position: QPointF, near: Span) -> Iterator[Grip]:
        points = [
            Grip(math.hypot(self.x_px(m.time_s) - position.x(), self.y_px(m.frequency_hz) - position.y()) - 2, m, False)
            for m in self.editor.marks_in(near)
            if m.frequency_hz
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


def _draw_pixels(canvas: Canvas, rect: QRectF, pixels: NDArray[np.uint32], form: QImage.Format) -> None:
    canvas.painter.drawImage(rect, QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], form))

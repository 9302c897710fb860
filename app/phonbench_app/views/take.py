"""A take's waveform with its landmark and pulses."""

from collections.abc import Sequence

import numpy as np

from phonbench.records import Floats, Span
from phonbench.study.marks import title_of
from phonbench.study.sittings.cues import Heard
from phonbench_app.views.events import are_apart
from phonbench_app.views.plot import Canvas, Plot
from phonbench_app.views.theme import translucent

CLOSE_S, AROUND_SPEECH_S, LONGEST_S = 0.06, 0.4, 6.0
COLUMNS = 900


class TakeView(Plot):
    """All its speech or, if `close`, the periods on either side of the landmark."""

    def __init__(self, *, close: bool) -> None:
        super().__init__("", "Time (s)")
        self.getPlotItem().hideAxis("left")
        self._close = close
        self.heard: Heard | None = None
        self._times_s: Floats = np.empty(0)
        self._values: Floats = np.empty(0)
        self.show_take(None)

    def show_take(self, heard: Heard | None, marked_s: Sequence[float] = (), *, blind: bool = False) -> None:
        self.heard, self._marked_s, self._blind = heard, marked_s, blind
        span = self._span(heard) if heard else None
        self.getPlotItem().getAxis("bottom").setTicks(None if span else [[]])
        self._times_s = self._values = np.empty(0)
        if heard and span:
            samples = heard.audio.excerpt(span)
            step = max(len(samples) // COLUMNS, 1)
            columns = samples[: len(samples) // step * step].reshape(-1, step)
            self._values = np.c_[columns.min(axis=1), columns.max(axis=1)].ravel()
            self._times_s = span.start_s + np.repeat(np.arange(len(columns)) + 0.5, 2) * step / heard.audio.rate_hz
        peak = float(np.abs(self._values).max(initial=1e-4))
        self.show_ranges(span or (0.0, 1.0), (-1.1 * peak, 1.45 * peak))

    def _span(self, heard: Heard) -> Span | None:
        if self._close:
            times_s = [*self._marked_s, *([heard.check.landmark.time_s] if heard.check.landmark else [])]
            return Span(times_s[0], times_s[0]).widened(CLOSE_S) if times_s and not self._blind else None
        start_s, end_s = (heard.check.loudness.speech or heard.audio.span).widened(AROUND_SPEECH_S)
        return Span(start_s := max(start_s, 0), min(end_s, heard.audio.duration_s, start_s + LONGEST_S))

    def draw(self, canvas: Canvas) -> None:
        if not self.heard or not len(self._values):
            if not self.heard and not self._close:
                canvas.notice("Each take appears here, with its landmark and glottal pulses.")
            elif self.heard and self._close:
                canvas.notice("Hidden in blind mode." if self._blind else "No nasal was found.")
            return
        colours, top, check = canvas.theme, canvas.rect.top(), self.heard.check
        canvas.curve(self._times_s, self._values, colours.ink)
        if not self._blind:
            ends = (top + 20, canvas.rect.bottom() if self._close and are_apart(canvas, check.pulses_s) else top + 27)
            canvas.uprights(check.pulses_s, translucent(colours.pulse, 0.7), ends, dashed=self._close)
            canvas.uprights(self._marked_s, colours.landmark, bold=True)
            if landmark := check.landmark:
                canvas.uprights([landmark.time_s], colours.landmark, dashed=True, bold=True)
                canvas.tag(canvas.x(landmark.time_s) + 4, top + 1, title_of(landmark.kind), colours.landmark)

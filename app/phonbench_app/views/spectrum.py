"""The spectrum at the cursor, and the burst spectrum of the nearest stop."""

import math

import numpy as np
from PySide6.QtGui import QMouseEvent

from phonbench.analysis.burst import rules, tubes
from phonbench.analysis.formants.states import HMM_STEP_S, STATES_HZ
from phonbench.analysis.spectra import LEVEL_REFERENCE, Spectrum
from phonbench.records import SAME_TOKEN_S, Floats, Span
from phonbench.study.results import Request
from phonbench.study.spectra import BurstView, CursorSpectra, burst_view, cursor_spectra
from phonbench_app.bridge.session import Session
from phonbench_app.views.plot import Canvas, Colour, Plot
from phonbench_app.views.theme import FORMANT_COLOURS, LPC_COLOUR, translucent

RANGE_DB = 80
BURST_WITHIN_S = 0.2


class _SpectrumPlot(Plot):
    def __init__(self, session: Session) -> None:
        super().__init__(LEVEL_REFERENCE, "Frequency (Hz)")
        self.session = session
        self._basis: object = None

    def show_spectrum(self, basis: object, top_hz: float, spectrum: Spectrum | None, range_db: float) -> None:
        """Scrolling changes nothing here, so the plot is drawn again only if what it rests on has changed."""
        if basis != self._basis:
            top_db = 10 * math.ceil(max(spectrum.levels_db.max(), -120) / 10) + 10 if spectrum else self.y_range[1]
            self._basis = basis
            self.show_ranges((0, top_hz), (top_db - range_db, top_db))

    def legend(self, canvas: Canvas, entries: dict[str, Colour]) -> None:
        right_px = canvas.rect.right()
        for text, colour in reversed(entries.items()):
            right_px = canvas.tag(right_px - canvas.text_width(text) - 9, canvas.rect.top() + 1, text, colour).left()


class CursorSpectrum(_SpectrumPlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._spectra: CursorSpectra | None = None
        self._densities: Floats | None = None
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, editor = self.session, self.session.editor
        if not editor:
            return
        time_s = editor.timeline.cursor_s
        self._spectra = session.answers.fetch(
            "spectra", {0: Request(cursor_spectra, (editor.audio, time_s, session.choices.lpc))}
        ).get(0)
        blocks = editor.proposals.blocks(Span(time_s, time_s)) if "bands" in session.layers else []
        found = session.answers.fetch("posteriors", {block: session.drawn_formants(block) for block in blocks})
        regions, self._densities = next((regions for _, regions in found.values()), None), None
        if regions:
            self._densities = regions.densities[
                min(round((time_s - regions.first_s) / HMM_STEP_S), len(regions.densities) - 1)
            ]
        basis = (
            id(self._spectra),
            id(regions),
            time_s,
            editor.timeline.cursor_hz,
            session.top_hz,
            frozenset(session.layers),
        )
        self.show_spectrum(basis, session.top_hz, self._spectra and self._spectra.dft, RANGE_DB)

    def draw(self, canvas: Canvas) -> None:
        if not self._spectra or not self.session.editor:
            return
        colours, floor_db = canvas.theme, self.y_range[0]
        curves: dict[str, tuple[Spectrum, Colour]] = {
            "DFT": (self._spectra.dft, translucent(colours.faint, 0.75)),
            "averaged": (self._spectra.averaged, colours.ink),
        }
        if "roots" in self.session.layers:
            curves["LPC"] = self._spectra.envelope, LPC_COLOUR
        for spectrum, colour in curves.values():
            canvas.curve(spectrum.frequencies_hz, spectrum.levels_db, colour)
        for density, colour in zip([] if self._densities is None else self._densities, FORMANT_COLOURS, strict=False):
            heights_db = floor_db + 0.25 * RANGE_DB * density / density.max()
            canvas.between(STATES_HZ, np.full(len(STATES_HZ), floor_db), heights_db, translucent(colour, 0.65))
        if (cursor_hz := self.session.editor.timeline.cursor_hz) is not None:
            canvas.uprights([cursor_hz], colours.cursor)
        self.legend(canvas, {name: colour for name, (_, colour) in curves.items()})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if editor := self.session.editor:
            editor.select(None)
            frequency_hz = min(max(self.data_at(event.position())[0], 0), self.session.top_hz)
            editor.timeline.place_cursor(editor.timeline.cursor_s, frequency_hz)


class BurstSpectrum(_SpectrumPlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view: BurstView | None = None
        self.front_cm, self.tract_cm = 4.0, 16.0

    def refresh(self) -> None:
        """Show the judge's release nearest the cursor or, if there is none, the nearest automatic one."""
        session, editor = self.session, self.session.editor
        if not editor:
            return
        cursor_s = editor.timeline.cursor_s
        near = Span(cursor_s, cursor_s).widened(BURST_WITHIN_S)
        blocks = editor.proposals.blocks(near) if "landmarks" in session.layers else []
        found = session.answers.fetch("releases", {block: editor.proposals.landmarks(block) for block in blocks})
        own_s = [mark.time_s for mark in editor.marks_in(near) if mark.kind == "stop_release"]
        proposed_s = [mark.time_s for block in found.values() for mark in block if mark.kind == "stop_release"]
        times_s = own_s + [
            t for t in proposed_s if near.start_s < t < near.end_s and all(abs(t - own) > SAME_TOKEN_S for own in own_s)
        ]
        nearest = sorted(times_s, key=lambda time_s: abs(time_s - cursor_s))[:1]
        requests = dict(enumerate(Request(burst_view, (editor.audio, t, session.choices.formants)) for t in nearest))
        self.view = session.answers.fetch("burst", requests).get(0)
        self.show_spectrum(
            (id(self.view), self.front_cm, self.tract_cm), 8000, self.view and self.view.burst.spectrum, 70
        )

    def draw(self, canvas: Canvas) -> None:
        if not self.view:
            canvas.notice("Put the cursor near a stop release, or mark one with R.")
            return
        burst, colours, bottom = self.view.burst, canvas.theme, canvas.rect.bottom()
        canvas.shade(*burst.front_band_hz, translucent(colours.accent, 0.08))
        spectrum, ends = burst.spectrum, (canvas.rect.top(), bottom - 29)
        canvas.between(spectrum.frequencies_hz, *self.view.limits_db, translucent(colours.faint, 0.25))
        canvas.uprights(
            tubes.back_cavity_resonances_hz(self.tract_cm - self.front_cm - 1), colours.faint, ends, dashed=True
        )
        canvas.uprights(tubes.front_cavity_resonances_hz(self.front_cm), colours.cursor, ends, bold=True)
        canvas.curve(spectrum.frequencies_hz, spectrum.levels_db, colours.ink)
        for row, (name, band_hz) in enumerate((("low", rules.LOW_BAND_HZ), ("high", rules.HIGH_BAND_HZ))):
            ends = (bottom - 14 * (2 - row), bottom - 14 * (1 - row) - 1)
            rect = canvas.shade(*band_hz, colours.rule, ends)
            canvas.write(rect, f"{name} {burst.amplitude_db(band_hz):.0f} dB", colours.ink)
        for peak in burst.counted_peaks():
            chosen = peak == burst.front_cavity_resonance()
            canvas.disc(peak.frequency_hz, peak.level_db, 5.5 if chosen else 3, colours.accent, None)
        self.legend(canvas, {"○ counted": colours.accent, "│ front tube": colours.cursor, "┆ back tube": colours.faint})

"""The spectrum at the cursor, and the burst spectrum of the nearest stop."""

import math

import numpy as np
from PySide6.QtGui import QMouseEvent

from phonbench.analysis.burst import rules, tubes
from phonbench.analysis.formants.states import HMM_STEP_S, STATES_HZ
from phonbench.analysis.spectra import LEVEL_REFERENCE, Spectrum
from phonbench.records import SAME_TOKEN_S, Floats, Span
from phonbench.report.colours import FORMANT_COLOURS, LPC_COLOUR
from phonbench.study import token_gestures
from phonbench.study.editor import Editor
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS, MarkKind
from phonbench.study.results import Request
from phonbench.study.spectra import BurstRequest, BurstView, CursorSpectra, burst_request, cursor_spectra
from phonbench_app.bridge.session import Session
from phonbench_app.views.plot import Canvas, Colour, Plot
from phonbench_app.views.theme import translucent

RANGE_DB = 80
BURST_WITHIN_S = 0.2


def cursor_request(editor: Editor) -> Request[CursorSpectra]:
    return Request(cursor_spectra, (editor.audio, editor.timeline.cursor_s, editor.choices.lpc))


class _SpectrumPlot(Plot):
    sets: tuple[MarkKind, ...]  # the values that a click on it can set
    foot_px = 0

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

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if editor := self.session.editor:
            work, frequency_hz = self.session.work, min(max(self.data_at(event.position())[0], 0), self.x_range[1])
            if work.slot and work.slot.kind in self.sets:
                with self.session.explaining():
                    token_gestures.click(work, None, frequency_hz, self.session.snap)
            else:
                editor.select(None)
                editor.timeline.place_cursor(editor.timeline.cursor_s, frequency_hz)

    mouseDoubleClickEvent = mousePressEvent  # two amplitudes may well be read from one peak

    def draw_own(self, canvas: Canvas, time_s: float, spectrum: Spectrum) -> None:
        """The judge's values at this time, and the frequency cursor."""
        assert self.session.editor
        for mark in self.session.editor.marks_in(Span(time_s, time_s).widened(0.001)):
            if mark.kind in self.sets and mark.frequency_hz and mark.measurable:
                level_db = float(np.interp(mark.frequency_hz, spectrum.frequencies_hz, spectrum.levels_db))
                canvas.disc(mark.frequency_hz, level_db, 4.5, canvas.theme.paper, canvas.theme.colour_of(mark.kind))
        if (cursor_hz := self.session.editor.timeline.cursor_hz) is not None:
            canvas.uprights([cursor_hz], canvas.theme.cursor, (canvas.rect.top(), canvas.rect.bottom() - self.foot_px))

    def legend(self, canvas: Canvas, entries: dict[str, Colour]) -> None:
        right_px = canvas.rect.right()
        for text, colour in reversed(entries.items()):
            right_px = canvas.tag(right_px - canvas.text_width(text) - 9, canvas.rect.top() + 1, text, colour).left()


class CursorSpectrum(_SpectrumPlot):
    sets = FORMANT_KINDS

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
        self._spectra = session.answers.fetch("spectra", {0: cursor_request(editor)}).get(0)
        blocks = editor.proposals.blocks(Span(time_s, time_s)) if "bands" in session.layers else []
        found = session.answers.fetch("posteriors", {block: editor.drawn_formants(block) for block in blocks})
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
            id(editor.marks),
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
        self.draw_own(canvas, self.session.editor.timeline.cursor_s, self._spectra.averaged)
        self.legend(canvas, {name: colour for name, (_, colour) in curves.items()})


class BurstSpectrum(_SpectrumPlot):
    sets, foot_px = BURST_KINDS[:3], 29

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.view: BurstView | None = None
        self.front_cm, self.tract_cm = 4.0, 16.0

    def _request(self, editor: Editor) -> BurstRequest | None:
        """Of the token in hand, or else the judge's release nearest the cursor, or else the nearest automatic one."""
        session, work, cursor_s = self.session, self.session.work, editor.timeline.cursor_s
        near, anchor_s = Span(cursor_s, cursor_s).widened(BURST_WITHIN_S), work.anchor_s(wait=False)
        if work.token and work.token.kind == "stop_release" and anchor_s and near.start_s < anchor_s < near.end_s:
            return work.burst_view()
        blocks = editor.proposals.blocks(near) if "landmarks" in session.layers else []
        found = session.answers.fetch("releases", {block: editor.proposals.landmarks(block) for block in blocks})
        own_s = [mark.time_s for mark in editor.marks_in(near) if mark.kind == "stop_release"]
        proposed_s = [mark.time_s for block in found.values() for mark in block if mark.kind == "stop_release"]
        times_s = own_s + [
            t for t in proposed_s if near.start_s < t < near.end_s and all(abs(t - own) > SAME_TOKEN_S for own in own_s)
        ]
        method = None if session.blind else editor.proposals.formant_method
        return (
            burst_request(editor.audio, min(times_s, key=lambda t: abs(t - cursor_s)), None, method)
            if times_s
            else None
        )

    def refresh(self) -> None:
        if editor := self.session.editor:
            request = self._request(editor)
            self.view = self.session.answers.fetch("burst", {0: request} if request else {}).get(0)
            basis = (id(self.view), id(editor.marks), editor.timeline.cursor_hz, self.front_cm, self.tract_cm)
            # Down to the weakest part of the bands, with room under it for their bars.
            levels_db = (
                self.view.spectrum.levels_db[self.view.spectrum.frequencies_hz < rules.HIGH_BAND_HZ[1]]
                if self.view
                else [0]
            )
            range_db = 10 * math.ceil(min(np.ptp(levels_db) + 40, 120) / 10)
            self.show_spectrum(basis, 8000, self.view and self.view.spectrum, max(range_db, 70))

    def draw(self, canvas: Canvas) -> None:
        if not self.view:
            canvas.notice("Put the cursor near a stop release, or mark one with R.")
            return
        spectrum, burst, colours, bottom = self.view.spectrum, self.view.burst, canvas.theme, canvas.rect.bottom()
        ends = (canvas.rect.top(), bottom - self.foot_px)
        canvas.between(spectrum.frequencies_hz, *self.view.limits_db, translucent(colours.faint, 0.25))
        canvas.uprights(
            tubes.back_cavity_resonances_hz(self.tract_cm - self.front_cm - 1), colours.faint, ends, dashed=True
        )
        canvas.uprights(tubes.front_cavity_resonances_hz(self.front_cm), colours.accent, ends, bold=True)
        canvas.curve(spectrum.frequencies_hz, spectrum.levels_db, colours.ink)
        for row, (name, band_hz) in enumerate((("low", rules.LOW_BAND_HZ), ("high", rules.HIGH_BAND_HZ))):
            rect = canvas.shade(*band_hz, colours.rule, (bottom - 14 * (2 - row), bottom - 14 * (1 - row) - 1))
            canvas.write(rect, f"{name} {burst.amplitude_db(band_hz):.0f} dB" if burst else name, colours.ink)
        if burst:
            canvas.shade(*burst.front_band_hz, translucent(colours.accent, 0.08))
            for peak in burst.counted_peaks():
                canvas.disc(
                    peak.frequency_hz,
                    peak.level_db,
                    5.5 if peak == burst.front_cavity_resonance() else 3,
                    colours.accent,
                    None,
                )
        self.draw_own(canvas, self.view.release_s, spectrum)
        counted = {"○ counted": colours.accent} if burst else {}
        self.legend(canvas, {**counted, "│ front tube": colours.accent, "┆ back tube": colours.faint})

"""What the spectrum panel shows, and the peaks that a value can be snapped to."""

from typing import NamedTuple

import numpy as np

from phonbench.analysis.burst.rules import Burst, burst_spectrum
from phonbench.analysis.formants.track import STEP_S
from phonbench.analysis.methods import Method
from phonbench.analysis.settings import LpcSettings
from phonbench.analysis.spectra import Peak, Spectrum, dft_spectrum, time_averaged_spectrum
from phonbench.audio import Recording
from phonbench.errors import InputError
from phonbench.records import Floats, Landmark, Span, Token
from phonbench.study.marks import BURST_KINDS, FORMANT_KINDS, MarkKind
from phonbench.study.results import Request

AVERAGED_WINDOWS = 10
PEAK_REACH_HZ = 150
WIDEST_ROOT_HZ = 700  # a wider root is only noise


class CursorSpectra(NamedTuple):
    dft: Spectrum
    averaged: Spectrum
    envelope: Spectrum


class BurstView(NamedTuple):
    release_s: float
    spectrum: Spectrum
    limits_db: tuple[Floats, Floats]
    burst: Burst | None  # what the rules make of it; not for a blind judge


BurstRequest = Request[BurstView]


def described_settings(kind: MarkKind, top_hz: float, lpc: LpcSettings | None) -> str:
    """What a judge had before them, in the words that a mark records."""
    if kind in BURST_KINDS:
        return "burst 7×6 ms"
    text = f"spectrogram 5 ms to {top_hz:.0f} Hz"
    if kind in FORMANT_KINDS:
        text += f"; DFT 25 ms; averaged {AVERAGED_WINDOWS}×6 ms"
        text += f"; LPC {lpc.order}, {lpc.ceiling_hz} Hz, {1000 * lpc.window_s:g} ms" if lpc else ""
    return text


def cursor_spectra(audio: Recording, time_s: float, lpc: LpcSettings) -> CursorSpectra:
    from phonbench.analysis.formants.lpc import envelope

    averaged = time_averaged_spectrum(audio, time_s, windows=AVERAGED_WINDOWS)
    return CursorSpectra(dft_spectrum(audio, time_s), averaged, envelope(audio, time_s, lpc))


def burst_request(audio: Recording, release_s: float, onset_s: float | None, method: Method | None) -> BurstRequest:
    """With a formant method, the burst as `measure` would take it, had it put the release here.

    With none, nothing in it is automatic: its windows are placed by the judge's own voice onset.
    """
    return Request(_burst_view, (audio, release_s, None if method else onset_s, method))


def _burst_view(audio: Recording, release_s: float, onset_s: float | None, method: Method | None) -> BurstView:
    if method is None:
        spectrum = burst_spectrum(audio, release_s, onset_s if onset_s and onset_s >= release_s else None)
        return BurstView(release_s, spectrum, spectrum.confidence_limits_db(), None)
    from phonbench.analysis.measures.located import Located, Surroundings

    at = Span(release_s, release_s)
    burst = Located(
        Token(""), "stop_release", at, Landmark(release_s, "stop_release"), Surroundings(audio, at, method)
    ).burst
    return BurstView(release_s, burst.spectrum, burst.spectrum.confidence_limits_db(), burst)


def peak_near(spectrum: Spectrum, near_hz: float, above_hz: float = 0.0) -> Peak:
    """The highest peak within a click's reach or, if there is none, the nearest."""
    if not (peaks := spectrum.peaks(low_hz=max(above_hz, 50), high_hz=np.inf)):
        raise InputError("There is no spectral peak to snap to here.")
    return min(peaks, key=lambda peak: (max(abs(peak.frequency_hz - near_hz), PEAK_REACH_HZ), -peak.level_db))


def resonance_near(audio: Recording, time_s: float, near_hz: float, above_hz: float, lpc: LpcSettings | None) -> float:
    """The nearest LPC root or, with no settings for those, peak of the time-averaged spectrum."""
    if lpc is None:
        return peak_near(
            time_averaged_spectrum(audio, time_s, windows=AVERAGED_WINDOWS), near_hz, above_hz
        ).frequency_hz
    from phonbench.analysis.formants.lpc import roots

    found = roots(audio, Span(time_s, time_s).widened(STEP_S * 0.51), lpc)
    roots_hz = found.frequencies_hz[:1][
        (found.bandwidths_hz[:1] < WIDEST_ROOT_HZ) & (found.frequencies_hz[:1] > above_hz)
    ]
    if not len(roots_hz):
        raise InputError("There is no LPC root to snap to here.")
    return float(roots_hz[np.abs(roots_hz - near_hz).argmin()])

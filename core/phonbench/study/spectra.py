"""What the spectrum panel shows."""

from typing import NamedTuple

from phonbench.analysis import methods
from phonbench.analysis.burst.rules import Burst
from phonbench.analysis.settings import LpcSettings
from phonbench.analysis.spectra import Spectrum, dft_spectrum, time_averaged_spectrum
from phonbench.audio import Recording
from phonbench.records import Floats, Landmark, Span, Token


class CursorSpectra(NamedTuple):
    dft: Spectrum
    averaged: Spectrum
    envelope: Spectrum


class BurstView(NamedTuple):
    release_s: float
    burst: Burst
    limits_db: tuple[Floats, Floats]


def cursor_spectra(audio: Recording, time_s: float, lpc: LpcSettings) -> CursorSpectra:
    from phonbench.analysis.formants.lpc import envelope

    return CursorSpectra(
        dft_spectrum(audio, time_s), time_averaged_spectrum(audio, time_s, windows=10), envelope(audio, time_s, lpc)
    )


def burst_view(audio: Recording, release_s: float, formant_method: str) -> BurstView:
    """The burst just as `measure` would take it, had it put the release here."""
    from phonbench.analysis.measures.located import Located, Surroundings

    at = Span(release_s, release_s)
    around = Surroundings(audio, at, methods.FORMANTS[formant_method])
    burst = Located(Token(""), "stop_release", at, Landmark(release_s, "stop_release"), around).burst
    return BurstView(release_s, burst, burst.spectrum.confidence_limits_db())

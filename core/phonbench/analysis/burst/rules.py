"""The burst spectrum and the rules that measure it (Hasegawa-Johnson 1996, §3.1.2, §3.2.1 and §3.3.3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phonbench.analysis.spectra import Peak, Spectrum, time_averaged_spectrum
from phonbench.audio import Recording
from phonbench.records import Flags, Floats

WINDOWS, WINDOW_STEP_S = 7, 0.001
BEFORE_VOICING_S = 0.002
F2_AFTER_S, F2_MARGIN_HZ, CEILING_HZ = 0.020, 200.0, 6300.0
TIE_DB, SIGNIFICANT_DB, NO_PEAK_DB = 1.0, 10.0, 15.0
LOW_BAND_HZ, HIGH_BAND_HZ = (1000.0, 3400.0), (2700.0, 7400.0)
POSTERIOR_RANGE_DB = 40.0  # the thesis leaves the floor of eq. 3.1 open; here it is this far under the largest peak


def burst_spectrum(audio: Recording, release_s: float, voice_onset_s: float | None) -> Spectrum:
    """Seven windows, as late as they can be with the first at or before the release and the last before voicing."""
    reach_s = (WINDOWS - 1) * WINDOW_STEP_S
    first_s = release_s if voice_onset_s is None else min(release_s, voice_onset_s - BEFORE_VOICING_S - reach_s)
    return time_averaged_spectrum(audio, first_s + reach_s / 2, windows=WINDOWS)


class Peaks(NamedTuple):
    """The peaks of one burst or of many, along the last axis and padded with NaN, and the rules that measure them."""

    frequencies_hz: Floats
    levels_db: Floats
    top_db: Floats  # of each whole spectrum

    def _inside_db(self, low_hz: float | Floats, high_hz: float) -> Floats:
        inside = (np.asarray(low_hz)[..., None] <= self.frequencies_hz) & (self.frequencies_hz <= high_hz)
        return np.where(inside, self.levels_db, -np.inf)

    def near_largest(self, low_hz: float | Floats, high_hz: float, margin_db: float) -> Flags:
        levels_db = self._inside_db(low_hz, high_hz)
        largest_db = levels_db.max(-1, keepdims=True, initial=-np.inf)
        return np.asarray(np.isfinite(levels_db) & (levels_db >= largest_db - margin_db))

    def resonance_hz(self, low_hz: float | Floats, high_hz: float) -> Floats:
        """The largest peak of the band, or the highest in frequency of those within 1 dB of it."""
        tied_hz = np.where(self.near_largest(low_hz, high_hz, TIE_DB), self.frequencies_hz, np.nan)
        return np.asarray(np.fmax.reduce(tied_hz, axis=-1, initial=np.nan))

    def amplitude_db(self, low_hz: float, high_hz: float) -> Floats:
        """The band's largest peak or, if it has none, 15 dB under the top of the whole spectrum."""
        largest_db = self._inside_db(low_hz, high_hz).max(-1, initial=-np.inf)
        return np.where(np.isfinite(largest_db), largest_db, self.top_db - NO_PEAK_DB)


@dataclass(frozen=True)
class Burst:
    """A burst spectrum, with F2 as it is 20 ms after the release."""

    spectrum: Spectrum
    f2_hz: float

    @property
    def front_band_hz(self) -> tuple[float, float]:
        return self.f2_hz - F2_MARGIN_HZ, CEILING_HZ

    def candidates(self) -> list[Peak]:
        low_hz, high_hz = self.front_band_hz
        return self.spectrum.peaks(low_hz=low_hz, high_hz=high_hz)

    @cached_property
    def peaks(self) -> Peaks:
        found = np.reshape(self.spectrum.peaks(low_hz=0, high_hz=np.inf), (-1, 2))
        return Peaks(found[:, 0], found[:, 1], np.asarray(self.spectrum.levels_db.max(), float))

    def front_cavity_resonance(self) -> Peak | None:
        resonance_hz = self.peaks.resonance_hz(*self.front_band_hz)
        return next((peak for peak in self.candidates() if peak.frequency_hz == resonance_hz), None)

    def front_cavity_posterior(self) -> dict[Peak, float]:
        """Each peak's chance of being the resonance, in proportion to its level above a floor (eq. 3.2)."""
        peaks = self.candidates()
        floor_db = max((peak.level_db for peak in peaks), default=0.0) - POSTERIOR_RANGE_DB
        heights_db = {peak: max(peak.level_db - floor_db, 0.0) for peak in peaks}
        return {peak: height_db / sum(heights_db.values()) for peak, height_db in heights_db.items()}

    def counted_peaks(self) -> list[Peak]:
        """Those no more than 10 dB under the largest. A compact burst has few."""
        counted = self.peaks.near_largest(*self.front_band_hz, SIGNIFICANT_DB)
        return list(map(Peak, self.peaks.frequencies_hz[counted].tolist(), self.peaks.levels_db[counted].tolist()))

    def amplitude_db(self, band_hz: tuple[float, float]) -> float:
        return float(self.peaks.amplitude_db(*band_hz))

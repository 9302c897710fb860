"""What a figure of a stretch of speech shows, worked out as the window works it out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from phonbench.analysis.spectra import RATE_HZ
from phonbench.analysis.tiles import spectrogram_tile, spectrogram_tiles_over, tiles_over, waveform_tile
from phonbench.formats.textgrid import Tier
from phonbench.records import Floats, Landmark, Pin, Span
from phonbench.report.colours import FORMANT_RGB, ROOTS_WITHIN_DB, ink_of_levels
from phonbench.study.marks import Mark
from phonbench.study.results import Proposals
from phonbench.study.spectra import WIDEST_ROOT_HZ

BAND_ROWS = 900


@dataclass(frozen=True)
class Scene:
    """Layers that are not wanted are never worked out."""

    proposals: Proposals
    view: Span
    top_hz: float
    layers: Collection[str]
    marks: Sequence[Mark] = ()
    others_marks: Sequence[Mark] = ()
    tiers: Sequence[Tier] = ()
    pins: Sequence[Pin] = ()

    @property
    def _blocks(self) -> list[Span]:
        return self.proposals.blocks(self.view)

    @property
    def made_how(self) -> str:
        """What the key calls the marks. Another tool's, or a synthesiser's, must not pass for a person's."""
        origins = {mark.origin for mark in self.marks}
        return next((origin for origin in ("imported", "synthetic") if origin in origins), "manual")

    def waveform(self, columns: int) -> tuple[Floats, Floats]:
        """Times and samples of a line that passes through the lowest and highest sample of each column."""
        audio = self.proposals.audio
        tiles = tiles_over(self.view, columns, audio.rate_hz)
        step, extremes = tiles[0].step, np.concatenate([waveform_tile(audio, tile) for tile in tiles])
        times_s = ((tiles[0].columns.start + np.arange(len(extremes))) * step + (step - 1) / 2) / audio.rate_hz
        inside = self.view.widened(step / audio.rate_hz).holds(times_s)
        if step <= 2:
            return times_s[inside], extremes[inside].mean(axis=1)
        return np.repeat(times_s[inside], 2), extremes[inside].ravel()

    def spectrogram(self, columns: int) -> tuple[Floats, tuple[float, float, float, float]]:
        """Darkness from 0 to 1, highest frequency first, and its left, right, lower and upper edges."""
        tiles = spectrogram_tiles_over(self.view, columns)
        levels, step_s = np.hstack([spectrogram_tile(self.proposals.audio, t) for t in tiles]), tiles[0].step / RATE_HZ
        times_s = tiles[0].span.start_s + step_s * np.arange(levels.shape[1])
        inside, bin_hz = self.view.widened(step_s).holds(times_s), RATE_HZ / 2 / (len(levels) - 1)
        levels = levels[-int(np.ceil(self.top_hz / bin_hz)) - 1 :, inside]
        edges_s = times_s[inside][0] - step_s / 2, times_s[inside][-1] + step_s / 2
        return ink_of_levels(int(levels.max()))[levels], (*edges_s, -bin_hz / 2, (len(levels) - 0.5) * bin_hz)

    def formants(self, columns: int) -> tuple[Floats, Floats, Floats, NDArray[np.uint8] | None]:
        """Times, F1–F3, 1 where voiced and NaN elsewhere, and the bands as an RGBA picture of the whole view."""
        pixels, parts = np.zeros((BAND_ROWS, columns), np.uint32), []
        for block in self._blocks:
            track, regions = self.proposals.drawn_formants(block, self.pins)()
            voiced = np.ones(len(track.times_s)) if track.voiced is None else np.where(track.voiced, 1, np.nan)
            parts.append(np.column_stack([track.times_s, voiced, track.values_hz])[block.holds(track.times_s)])
            if regions and "bands" in self.layers:
                regions.paint(pixels, self.view, block, self.top_hz, FORMANT_RGB)
        rows = np.concatenate(parts)
        rows = rows[self.view.widened(0.01).holds(rows[:, 0])]
        return rows[:, 0], rows[:, 2:], rows[:, 1], _unmultiplied(pixels) if pixels.any() else None

    def roots(self) -> tuple[Floats, Floats]:
        blocks = [self.proposals.roots(block)() for block in self._blocks]
        times_s, frequencies_hz, bandwidths_hz, levels_db = map(np.concatenate, zip(*blocks, strict=True))
        frames = self.view.holds(times_s) & (levels_db > levels_db.max() - ROOTS_WITHIN_DB)
        shown = frames[:, None] & (bandwidths_hz < WIDEST_ROOT_HZ)
        return np.broadcast_to(times_s[:, None], shown.shape)[shown], frequencies_hz[shown]

    def pulses_s(self) -> Floats:
        return np.concatenate([self.proposals.pulses(block)() for block in self._blocks])

    def landmarks(self) -> list[Landmark]:
        found = (landmark for block in self._blocks for landmark in self.proposals.landmarks(block)())
        return [landmark for landmark in found if self.view.start_s <= landmark.time_s <= self.view.end_s]


def _unmultiplied(argb: NDArray[np.uint32]) -> NDArray[np.uint8]:
    alpha = argb >> 24
    channels = [np.minimum((argb >> shift & 255) * 255 // np.maximum(alpha, 1), 255) for shift in (16, 8, 0)]
    return np.dstack([*channels, alpha]).astype(np.uint8)

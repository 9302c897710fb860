"""Pictures of a recording in tiles, anchored at sample 0, at every power of two of zoom."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonbench.analysis.spectra import RATE_HZ, spectrogram
from phonbench.audio import Recording
from phonbench.records import Floats, Span

COLUMNS = 256
MOST_SAMPLES_A_COLUMN = 2048  # a wider column is drawn from this many, so an hour draws as fast as a minute
FINEST_SPECTROGRAM_STEP = 4
LEVEL_STEPS_PER_DB, TOP_DB = 1.5, -20.0  # a level is stored in one byte, counted down from the top


class Tile(NamedTuple):
    step: int  # samples a column
    number: int
    rate_hz: int

    @property
    def columns(self) -> range:
        return range(self.number * COLUMNS, (self.number + 1) * COLUMNS)

    @property
    def span(self) -> Span:
        return Span(self.columns.start * self.step / self.rate_hz, self.columns.stop * self.step / self.rate_hz)


def tiles_over(span: Span, pixels: float, rate_hz: int, finest_step: int = 1) -> list[Tile]:
    """The tiles that cover a span with at least one column a pixel."""
    step = max(2 ** math.floor(math.log2(max(span.duration_s * rate_hz / max(pixels, 1), 1))), finest_step)
    first, last = (math.floor(time_s * rate_hz / step / COLUMNS) for time_s in span)
    return [Tile(step, number, rate_hz) for number in range(first, last + 1)]


def waveform_tile(audio: Recording, tile: Tile) -> Floats:
    """The lowest and highest sample of each column: shape (COLUMNS, 2)."""
    if tile.step <= MOST_SAMPLES_A_COLUMN:
        columns = audio.read(tile.columns.start * tile.step, COLUMNS * tile.step).reshape(COLUMNS, -1)
    else:
        columns = np.array([audio.read(column * tile.step, MOST_SAMPLES_A_COLUMN) for column in tile.columns])
    return np.stack([columns.min(axis=1), columns.max(axis=1)], axis=1)


def spectrogram_tiles_over(span: Span, pixels: float) -> list[Tile]:
    return tiles_over(span, pixels, RATE_HZ, FINEST_SPECTROGRAM_STEP)


def spectrogram_tile(audio: Recording, tile: Tile) -> NDArray[np.uint8]:
    """Shape (257, COLUMNS), from 8 kHz in the first row to 0 Hz in the last. 255 stands for TOP_DB."""
    levels_db = spectrogram(audio, tile.columns, tile.step).T[::-1]
    return np.ascontiguousarray(np.clip(255 + (levels_db - TOP_DB) * LEVEL_STEPS_PER_DB, 0, 255).astype(np.uint8))

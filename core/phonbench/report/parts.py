"""Plots, tables and paragraphs as plain data. The report and the window each draw them, and compute nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from phonbench.records import Floats

# A colour is a hex code, or one of these two, which follow the theme.
INK, FAINT = "ink", "faint"
SERIES_COLOURS = ("#2B8CCB", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", FAINT)  # after Okabe and Ito
PALE = 0.4  # opacity
Range = tuple[float, float]
_FORMULA = re.compile(r"^(?![-+][\d.]+$)(?=[=+\-@].)")


class Spot(NamedTuple):
    """Where in a study a dot comes from."""

    recording: str
    time_s: float
    token: str | None
    description: str
    slot: str | None = None  # which of the token's values it is


@dataclass(frozen=True)
class Dots:
    xs: Floats
    ys: Floats
    colour: str = INK
    label: str = ""
    hollow: bool = False
    spots: Sequence[Spot] | None = None  # one for each dot, if a click is to open its token


@dataclass(frozen=True)
class Line:
    """NaN breaks the line."""

    xs: Floats
    ys: Floats
    colour: str = INK
    label: str = ""
    dashed: bool = False
    pale: bool = False  # for the many that must not hide the dots


@dataclass(frozen=True)
class Band:
    xs: Floats
    lows: Floats
    highs: Floats
    colour: str = INK
    label: str = ""


@dataclass(frozen=True)
class Chart:
    """A range that runs from high to low turns its axis round. Ticks replace an axis's numbers."""

    title: str
    x_label: str = ""
    y_label: str = ""
    layers: Sequence[Dots | Line | Band] = ()
    x_range: Range = (0.0, 1.0)
    y_range: Range = (0.0, 1.0)
    x_ticks: Mapping[float, str] | None = None
    y_ticks: Mapping[float, str] | None = None
    instead: str = ""  # why there is nothing to draw
    large: bool = False
    legend_low: bool = False  # at the lower left, instead of the upper right


@dataclass(frozen=True)
class Sheet:
    """A table of text. The first `labels` columns are set to the left, and the figures to the right."""

    title: str
    headers: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    labels: int = 1
    beside: bool = False  # narrow enough to share a row with its like

    def as_columns(self) -> str:
        rows = [self.headers, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        sides = "<" * self.labels + ">" * (len(widths) - self.labels)
        lines = (
            "  ".join(f"{cell:{side}{width}}" for cell, side, width in zip(row, sides, widths, strict=True))
            for row in rows
        )
        return "\n".join(filter(None, [self.title, *lines, self.note]))

    def as_text(self) -> str:
        """With tabs between the cells, and with nothing that a spreadsheet would run as a formula."""
        rows = [self.headers, *self.rows]
        return "\n".join("\t".join(_FORMULA.sub("'", " ".join(cell.split())) for cell in row) for row in rows)


Part = str | Chart | Sheet


class Section(NamedTuple):
    title: str
    parts: Sequence[Part]


def range_of(*values: Floats | Sequence[float]) -> Range:
    """With a margin, and never empty."""
    joined = np.concatenate([np.asarray(part, float) for part in values])
    if not len(known := joined[np.isfinite(joined)]):
        return 0.0, 1.0
    low, high = float(known.min()), float(known.max())
    margin = 0.05 * (high - low) if high - low > 1e-9 * max(abs(high), 1) else max(0.05 * abs(high), 1)
    return low - margin, high + margin


def strokes(xs: Floats, ys: Floats, to_xs: Floats, to_ys: Floats, colour: str = FAINT, label: str = "") -> Line:
    """Separate straight lines, each from one point to another."""
    gaps = np.full(len(xs), np.nan)
    return Line(np.c_[xs, to_xs, gaps].ravel(), np.c_[ys, to_ys, gaps].ravel(), colour, label)


def bars(edges: Floats, heights: Floats, colour: str, label: str = "", floor: float = 0.0) -> Band:
    return Band(np.repeat(edges, 2)[1:-1], np.full(2 * len(heights), floor), np.repeat(heights, 2), colour, label)

"""A chart as SVG."""

import io
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phonbench.report.colours import THEMES
from phonbench.report.parts import FAINT, INK, PALE, Band, Chart, Dots, Line

SMALL_IN, LARGE_IN = (3.6, 2.8), (7.2, 5.0)
MOST_VECTOR_POINTS = 1500  # more than this become a picture inside the drawing, which keeps the page small
_COLOURS = {INK: THEMES["light"].ink, FAINT: THEMES["light"].faint}
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "phonbench",
    "text.parse_math": False,
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "agg.path.chunksize": 10_000,
}


def svg_of(chart: Chart) -> bytes:
    width_in, height_in = LARGE_IN if chart.large else SMALL_IN
    # Fixed margins, because matplotlib's automatic layout takes longer than all the drawing.
    left_in = max(0.62, 0.2 + 0.065 * max(map(len, (chart.y_ticks or {}).values()), default=0))
    with matplotlib.rc_context(_STYLE):
        figure = Figure((width_in, height_in))
        axes = figure.add_axes(
            (left_in / width_in, 0.45 / height_in, 1 - (left_in + 0.15) / width_in, 1 - 0.72 / height_in)
        )
        axes.set(title=chart.title, xlabel=chart.x_label, ylabel=chart.y_label, xlim=chart.x_range, ylim=chart.y_range)
        axes.locator_params(nbins=5)
        for axis, ticks in ((axes.xaxis, chart.x_ticks), (axes.yaxis, chart.y_ticks)):
            if ticks is not None:
                axis.set_ticks(list(ticks), list(ticks.values()))
        axes.set(xlim=chart.x_range, ylim=chart.y_range)
        for layer in chart.layers:
            _draw(axes, layer)
        if named := [(line, layer.label) for line, layer in zip(axes.lines, chart.layers, strict=True) if layer.label]:
            axes.legend(
                *zip(*named, strict=True),
                loc="lower left" if chart.legend_low else "upper right",
                fontsize=7,
                framealpha=0.7,
                edgecolor="none",
            )
        figure.savefig(drawing := io.BytesIO(), format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return drawing.getvalue()


def _draw(axes: Axes, layer: Dots | Line | Band) -> None:
    """Each layer adds one line to the axes, which stands for it in the legend."""
    colour, many = _COLOURS.get(layer.colour, layer.colour), len(layer.xs) > MOST_VECTOR_POINTS
    if isinstance(layer, Band):
        axes.fill(np.r_[layer.xs, layer.xs[::-1]], np.r_[layer.lows, layer.highs[::-1]], color=colour, alpha=0.35, lw=0)
        axes.plot([], [], color=colour, alpha=0.35, lw=5)
    elif isinstance(layer, Line):
        style = "--" if layer.dashed else "-"
        axes.plot(
            layer.xs,
            layer.ys,
            style,
            color=colour,
            lw=0.3 if many else 0.9,
            alpha=PALE if layer.pale else 1,
            rasterized=many,
        )
    else:
        face, size = "none" if layer.hollow else colour, 1.8 if many else 3.2
        edge = 0.6 if layer.hollow else 0
        axes.plot(layer.xs, layer.ys, "o", color=colour, mfc=face, ms=size, mew=edge, alpha=0.8, rasterized=many)

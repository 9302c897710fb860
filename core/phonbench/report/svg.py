"""A chart as SVG. It is written directly, since a report has a hundred and matplotlib takes 50 ms over each."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from phonbench.records import Floats
from phonbench.report.colours import THEMES
from phonbench.report.parts import FAINT, INK, PALE, Band, Chart, Dots, Line, Range

# All lengths are in points.
SMALL, LARGE = (259, 202), (518, 360)
TOP, RIGHT, BOTTOM, LEAST_LEFT, TICK = 19, 11, 33, 45, 3.5
FONT, TITLE_FONT, LEGEND_FONT, LETTER_WIDTH = 8, 9, 7, 0.6  # the last as a share of the font's size
MANY_POINTS, CROWDED = 1500, 0.8  # many dots are drawn smaller, and only one in each square of this side
_COLOURS = {INK: THEMES["light"].ink, FAINT: THEMES["light"].faint}
_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
Layer = Dots | Line | Band


class _Axis(NamedTuple):
    span: Range
    ends: Range  # on the page

    def placed(self, values: Floats | Sequence[float]) -> Floats:
        (low, high), (first, last) = self.span, self.ends
        return np.asarray(first + (np.asarray(values, float) - low) * ((last - first) / (high - low or 1)))

    def ticks(self, named: Mapping[float, str]) -> list[tuple[float, str]]:
        places = zip(self.placed(list(named)).tolist(), named.values(), strict=True)
        return [(at, name) for at, name in places if min(self.ends) - 0.01 <= at <= max(self.ends) + 0.01]


def round_ticks(span: Range) -> dict[float, str]:
    """At most six round numbers, all with as many decimals as their step needs."""
    low, high = sorted(span)
    if not 0 < high - low < math.inf:
        return {}
    power = math.floor(math.log10((high - low) / 5))
    factor = next((factor for factor in (1, 2, 2.5, 5) if factor * 10.0**power >= (high - low) / 5), 10)
    step, decimals = factor * 10.0**power, max(0, (factor == 2.5) - (factor == 10) - power)
    values = (step * count for count in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1))
    form = f".{decimals}f" if abs(power) < 7 else "g"
    return {value: format(value, form).replace("-", "\N{MINUS SIGN}") for value in values}


def svg_of(chart: Chart) -> bytes:
    width, height = LARGE if chart.large else SMALL
    x_ticks = round_ticks(chart.x_range) if chart.x_ticks is None else chart.x_ticks
    y_ticks = round_ticks(chart.y_range) if chart.y_ticks is None else chart.y_ticks
    numbers_width = 2 * TICK + FONT * LETTER_WIDTH * max(map(len, y_ticks.values()), default=0)
    left, right, bottom = max(LEAST_LEFT, numbers_width + 14), width - RIGHT, height - BOTTOM
    x, y = _Axis(chart.x_range, (left, right)), _Axis(chart.y_range, (bottom, TOP))
    page = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    page.attrib |= {"width": f"{width}pt", "height": f"{height}pt", "font-family": "DejaVu Sans, Arial, sans-serif"}
    _add(page, "rect", width=width, height=height, fill="white")
    _add(_add(page, "clipPath", id="plot"), "rect", x=left, y=TOP, width=right - left, height=bottom - TOP)
    plot = _add(page, "g", clip_path="url(#plot)")
    for number, layer in enumerate(chart.layers):
        xs, ys = _outline(layer) if isinstance(layer, Band) else (layer.xs, layer.ys)
        _draw(plot, layer, f"layer{number}", np.c_[x.placed(xs), y.placed(ys)])
    frame = f"M{left:g} {TOP}V{bottom}H{right}"
    for at, name in x.ticks(x_ticks):
        frame += f"M{at:.1f} {bottom}v{TICK}"
        _text(page, name, at, bottom + 13)
    for at, name in y.ticks(y_ticks):
        frame += f"M{left:g} {at:.1f}h-{TICK}"
        _text(page, name, left - 2 * TICK, at + 3, "end")
    _add(page, "path", d=frame, fill="none", stroke="black", stroke_width=0.8)
    _text(page, chart.title, left, TOP - 6, "start", TITLE_FONT)
    _text(page, chart.x_label, (left + right) / 2, bottom + 25)
    _text(_add(page, "g", transform="rotate(-90)"), chart.y_label, -(TOP + bottom) / 2, left - numbers_width - 6)
    if named := [layer for layer in chart.layers if layer.label]:
        _legend(page, named, x, y, is_low=chart.legend_low)
    return bytes(tostring(page, "utf-8"))


def _add(parent: Element, tag: str, **attributes: str | float) -> Element:
    written = (value if isinstance(value, str) else f"{value:g}" for value in attributes.values())
    return SubElement(parent, tag, dict(zip((name.replace("_", "-") for name in attributes), written, strict=True)))


def _text(parent: Element, text: str, x: float, y: float, anchor: str = "middle", size: float = FONT) -> None:
    _add(parent, "text", x=x, y=y, text_anchor=anchor, font_size=size).text = _NOT_XML.sub(" ", text)


def _outline(band: Band) -> tuple[Floats, Floats]:
    return np.r_[band.xs, band.xs[::-1]], np.r_[band.lows, band.highs[::-1]]


def _path(points: Floats) -> str:
    """NaN lifts the pen."""
    known = np.isfinite(points[:, 0] + points[:, 1])
    pens = np.where(np.r_[False, known[:-1]], " ", "M")[: len(known)][known]
    return "".join(f"{pen}{x:.1f} {y:.1f}" for pen, (x, y) in zip(pens.tolist(), points[known].tolist(), strict=True))


def _draw(parent: Element, layer: Layer, name: str, points: Floats) -> None:
    """The points, of shape (n, 2), are on the page. The layer gives the style."""
    colour, many = _COLOURS.get(layer.colour, layer.colour), len(points) > MANY_POINTS
    if isinstance(layer, Band):
        _add(parent, "path", d=_path(points), fill=colour, opacity=0.35)
    elif isinstance(layer, Line):
        dashes, width, opacity = "3.3 1.4" if layer.dashed else "none", 0.3 if many else 0.9, PALE if layer.pale else 1
        pen = {"stroke": colour, "stroke_dasharray": dashes, "stroke_linejoin": "round"}
        _add(parent, "path", d=_path(points), fill="none", stroke_width=width, opacity=opacity, **pen)
    else:
        points = points[np.isfinite(points).all(axis=1)]
        if many:
            points = points[np.unique(np.floor(points / CROWDED) @ [1, 1j], return_index=True)[1]]
        fill, edge = ("none", colour) if layer.hollow else (colour, "none")
        marker, link = _add(parent, "marker", id=name, overflow="visible"), f"url(#{name})"
        ink = {"fill_opacity": 0.8, "stroke_opacity": 0.8, "stroke_width": 0.6}
        _add(marker, "circle", r=0.9 if many else 1.6, fill=fill, stroke=edge, **ink)
        _add(parent, "path", d=_path(points), fill="none", marker_start=link, marker_mid=link, marker_end=link)


def _legend(page: Element, layers: Sequence[Layer], x: _Axis, y: _Axis, *, is_low: bool) -> None:
    row = 1.5 * LEGEND_FONT
    width, height = 25 + LEGEND_FONT * LETTER_WIDTH * max(len(layer.label) for layer in layers), row * len(layers) + 2
    left, top = (x.ends[0] + TICK, y.ends[0] - TICK - height) if is_low else (x.ends[1] - TICK - width, TOP + TICK)
    _add(page, "rect", x=left, y=top, width=width, height=height, rx=1.5, fill="white", opacity=0.7)
    samples = {Dots: [(10, 0)], Line: [(3, 0), (17, 0)], Band: [(3, -2.5), (17, -2.5), (17, 2.5), (3, 2.5)]}
    for number, layer in enumerate(layers):
        middle = top + 1 + row * (number + 0.5)
        _draw(page, layer, f"legend{number}", np.array(samples[type(layer)]) + np.array([left, middle]))
        _text(page, layer.label, left + 22, middle + 2.5, "start", LEGEND_FONT)

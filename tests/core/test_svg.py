import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from phonbench.report.parts import Band, Chart, Dots, Line
from phonbench.report.svg import round_ticks, svg_of


def drawn(*layers, **more):
    return ElementTree.fromstring(svg_of(Chart("title", layers=layers, **more)))


def outlines(page):
    return [path.get("d") for path in page.find("{*}g").findall("{*}path")]


@pytest.mark.parametrize(
    ("span", "names"),
    [((0, 102), "0 25 50 75 100"), ((0.33, -0.1), "−0.1 0.0 0.1 0.2 0.3"), ((0, 1.1), "0.00 0.25 0.50 0.75 1.00")],
)
def test_ticks_are_round(span, names):
    assert " ".join(round_ticks(span).values()) == names


@given(st.floats(-1e4, 1e4), st.floats(1e-4, 1e5))
def test_every_tick_is_named_by_its_own_value(low, width):
    ticks = round_ticks((low, low + width))
    assert 2 <= len(ticks) <= 6
    assert [float(name.replace("−", "-")) for name in ticks.values()] == pytest.approx(list(ticks), abs=1e-6 * width)


def test_a_dot_lies_at_the_ticks_of_its_values_even_on_a_turned_axis():
    page = drawn(Dots(np.array([2000.0]), np.array([6.0])), x_range=(2500, 500), y_range=(0, 10))
    texts, (x, y) = {text.text: text for text in page.iterfind("{*}text")}, outlines(page)[0][1:].split()
    assert float(x) == pytest.approx(float(texts["2000"].get("x")), abs=0.1)
    assert float(y) == pytest.approx(float(texts["6"].get("y")) - 3, abs=0.1)
    assert float(texts["2000"].get("x")) < float(texts["1000"].get("x"))
    assert float(texts["6"].get("y")) < float(texts["2"].get("y"))


def test_a_gap_breaks_a_line_and_empty_layers_draw_nothing():
    xs, none = np.array([0, 0.2, np.nan, 0.6, 1]), np.empty(0)
    line, *empty = outlines(drawn(Line(xs, xs), Dots(none, none), Line(none, none), Band(none, none, none)))
    assert [len(stroke.split()) for stroke in line.split("M")[1:]] == [4, 4]
    assert empty == ["", "", ""]


def test_a_crowd_is_thinned_but_keeps_its_outlier():
    xs, ys = np.c_[np.random.default_rng(0).normal(0.3, 0.03, (2, 200_000)), [1, 1]]
    (crowd,), (outlier,) = (outlines(drawn(Dots(xs[first:], ys[first:]))) for first in (0, -1))
    assert outlier[1:] in crowd
    assert 1000 < len(re.findall(r"[\d.]+ [\d.]+", crowd)) < 5000


def test_labels_stay_text():
    assert "<b>& $x$" in drawn(Line(np.zeros(2), np.ones(2), label="<b>&\x01$x$")).itertext()

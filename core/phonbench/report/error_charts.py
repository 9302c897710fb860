"""The plots of one measure's errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from phonbench.evaluate.figures import Figures
from phonbench.evaluate.gaussian import normal_quantiles
from phonbench.evaluate.measures import FORMANTS, is_instant, name_of, unit_of, with_unit
from phonbench.evaluate.paired import LABELS
from phonbench.records import Floats
from phonbench.report.colours import FORMANT_COLOURS
from phonbench.report.parts import (
    FAINT,
    INK,
    SERIES_COLOURS,
    Band,
    Chart,
    Dots,
    Line,
    Range,
    Spot,
    bars,
    range_of,
    strokes,
)
from phonbench.report.wording import amount

HISTOGRAM_BINS, LONGEST_NAME = 41, 24
SECOND_COLOUR = SERIES_COLOURS[1]
NO_PAIRS = "no value is on both sides"


class Spots(Sequence[Spot]):
    """Put into words only when one is pointed at."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        row = self._rows.row(index, named=True)
        labels, measure = " ".join(row[name] for name in LABELS if row[name]), row["measure"]
        off = amount(row["other"] - row["reference"], measure)
        error = f"{name_of(row['slot'] or measure)}: {off} {unit_of(measure).shown} off"
        lines = [
            f"{row['file']} at {row['time_s'] or 0:.3f} s",
            labels,
            error,
            row["since"] and f"since {row['since']}",
        ]
        return Spot(row["file"] or "", row["time_s"] or 0.0, row["id"], "\n".join(filter(None, lines)), row["slot"])


def colour_of(measure: str) -> str:
    return FORMANT_COLOURS[FORMANTS.index(measure)] if measure in FORMANTS else SERIES_COLOURS[0]


def short(name: str, most: int = LONGEST_NAME) -> str:
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def across(span: Range, height: float, colour: str, label: str = "", *, dashed: bool = False) -> Line:
    return Line(np.array(span), np.full(2, height), colour, label, dashed)


def _dots(figures: Figures, x: pl.Expr, y: pl.Expr) -> list[Dots | Line]:
    """A dot for each pair, and a ring where a later revision has taken it."""
    first = figures.pairs.select(x=x, y=y)
    layers: list[Dots | Line] = [
        Dots(first["x"].to_numpy(), first["y"].to_numpy(), colour_of(figures.measure), spots=Spots(figures.pairs))
    ]
    moved = figures.pairs.filter(pl.col("since").is_not_null() & (figures.settings.marks == "first"))
    if len(moved := moved.drop_nulls(["latest_reference", "latest_other"])):
        latest = moved.with_columns(reference="latest_reference", other="latest_other")
        (xs, ys), (to_xs, to_ys) = (rows.select(x=x, y=y).to_numpy().T for rows in (moved, latest))
        layers += [strokes(xs, ys, to_xs, to_ys), Dots(to_xs, to_ys, INK, "revised", True, Spots(latest))]
    return layers


def against(figures: Figures, reference: str, other: str) -> Chart:
    title, measure = "Value against value", figures.measure
    if not figures.n:
        return Chart(title, instead=NO_PAIRS)
    layers = _dots(figures, pl.col("reference"), pl.col("other"))
    span = range_of(*(part for layer in layers for part in (layer.xs, layer.ys)))
    labels = (
        f"{short(name)} (s)" if measure.endswith("_s") else with_unit(short(name), measure)
        for name in (reference, other)
    )
    x_label, y_label = labels
    return Chart(title, x_label, y_label, [Line(np.array(span), np.array(span), FAINT), *layers], span, span)


def bland_altman(figures: Figures, difference: str = "error") -> Chart:
    title, measure, scale = "Bland-Altman", figures.measure, unit_of(figures.measure).scale
    if figures.mean is None:
        return Chart(title, instead=NO_PAIRS)
    reference, other = pl.col("reference"), pl.col("other")
    layers = _dots(figures, (reference + other) / 2, scale * (other - reference))
    span = range_of(*(layer.xs for layer in layers))
    layers.append(across(span, scale * figures.mean.value, INK))
    for limit in filter(None, (figures.lower_agreement, figures.upper_agreement)):
        layers.append(across(span, scale * limit.value, FAINT, dashed=True))
    x_label = "time (s)" if is_instant(measure) else with_unit("mean of the two", measure)
    return Chart(
        title, x_label, with_unit(difference, measure), layers, span, range_of(*(layer.ys for layer in layers))
    )


def quantiles(figures: Figures, difference: str = "error") -> Chart:
    if figures.r_q is None:
        return Chart("Q-Q", instead=figures.reasons["r_q"])
    order, normal = np.argsort(figures.errors), normal_quantiles(figures.n)
    errors, span = unit_of(figures.measure).scale * figures.errors[order], range_of(normal)
    line = Line(np.array(span), errors.mean() + errors.std(ddof=1) * np.array(span), FAINT)
    dots = Dots(normal, errors, colour_of(figures.measure), spots=Spots(figures.pairs[order]))
    title, y_label = f"Q-Q (r = {figures.r_q:.3f})", with_unit(difference, figures.measure)
    return Chart(title, "Gaussian quantile", y_label, [line, dots], span, range_of(errors))


def histogram(figures: Figures) -> Chart:
    """On a logarithmic scale, as in figure 3-10, since the outliers are too few to see on any other."""
    title, scale = "Histogram and mixtures", unit_of(figures.measure).scale
    if figures.r_q is None:
        return Chart(title, instead=figures.reasons["r_q"])
    span = range_of(np.quantile(figures.errors, [0.001, 0.999]))
    counts, edges = np.histogram(figures.errors, min(HISTOGRAM_BINS, 5 + figures.n // 3), span)
    floor, top, xs = -0.5, float(np.log10(max(counts.max(), 1))) + 0.6, np.linspace(*span, 300)
    layers: list[Band | Line] = [bars(scale * edges, _log(counts, floor), colour_of(figures.measure), floor=floor)]
    for mixture, colour, label in (
        (figures.mixture, INK, "concentric"),
        (figures.free_mixture, SECOND_COLOUR, "free"),
    ):
        if mixture:
            expected = figures.n * (edges[1] - edges[0]) * mixture.density(xs)
            layers.append(Line(scale * xs, _log(expected, 2 * floor), colour, label, dashed=label == "free"))
    ticks = {float(power): f"{10**power:,}" for power in range(int(top) + 1)}
    x_label, x_range = with_unit("error", figures.measure), (scale * span[0], scale * span[1])
    return Chart(title, x_label, "count", layers, x_range, (floor, top), y_ticks=ticks)


def _log(values: Any, floor: float) -> Floats:
    return np.asarray(np.log10(np.maximum(values, 10**floor)))


def exceedance(sides: Mapping[str, Figures], judges: Mapping[str, Figures]) -> Chart:
    """Figure 3-9. A single side has its limits shaded, and the thesis's exact ones dashed."""
    curves = {name: curve for name, figures in {**sides, **judges}.items() if (curve := figures.exceedance)}
    first, layers = next(iter(sides.values())), list[Band | Line]()
    title = f"Exceedance of {name_of(first.measure)}"
    if not curves:
        return Chart(title, instead=NO_PAIRS)
    sizes = unit_of(first.measure).scale * first.curve_sizes
    floor = -float(np.ceil(np.log10(max(10, *(figures.n for figures in sides.values())))))
    for index, (name, curve) in enumerate(curves.items()):
        shares, lows, highs, *exact = np.array([(*p.share, p.exact_low, p.exact_high) for p in curve], float).T
        colour = SERIES_COLOURS[index % len(SERIES_COLOURS)]
        if len(sides) == 1 and name in sides:
            colour = colour_of(first.measure)
            layers += [] if np.isnan(lows).any() else [Band(sizes, _log(lows, floor), _log(highs, floor), colour)]
            named = zip(exact, ("thesis's limits", ""), strict=True)
            layers += [Line(sizes, _log(limit, floor - 1), FAINT, label, dashed=True) for limit, label in named]
            colour = INK
        label = short(name) if len(curves) > 1 else ""
        layers.append(Line(sizes, _log(shares, floor - 1), colour, label, dashed=name in judges))
    ticks = {float(power): f"{100 * 10.0**power:g}" for power in range(int(floor), 1)}
    x_label = with_unit("distance from the bias" if first.centre else "size of error", first.measure)
    return Chart(
        title, x_label, "larger (%)", layers, (0, float(sizes[-1])), (floor, 0.1), y_ticks=ticks, legend_low=True
    )


def calibration(figures: Figures) -> Chart:
    title, colour = "Calibration of the bands", colour_of(figures.measure)
    points = [(each.nominal, *each.share) for each in figures.coverage or ()]
    if not (points := points or ([(0.9, *figures.band_coverage)] if figures.band_coverage else [])):
        return Chart(title, instead=figures.reasons["band_coverage"])
    nominal, share, lows, highs = 100 * np.array(points, float).T
    diagonal, span = np.array([0.0, 100.0]), (0.0, 102.0)
    layers: list[Dots | Line] = [Line(diagonal, diagonal, FAINT), strokes(nominal, lows, nominal, highs, colour)]
    return Chart(title, "nominal (%)", "covered (%)", [*layers, Dots(nominal, share, colour)], span, span)


def cumulative_histogram(figures: Figures) -> Chart:
    """Figure 4-9: flat if the posterior is true, high at the ends if it is too sure."""
    title = f"The reference in the posterior of {name_of(figures.measure)}"
    if (test := figures.uniformity) is None:
        return Chart(title, instead=figures.reasons["uniformity"])
    counts = np.array(test.counts, float)
    layers = [bars(np.linspace(0, 1, len(counts) + 1), counts, colour_of(figures.measure))]
    even = across((0, 1), counts.mean(), INK, dashed=True)
    return Chart(title, "cumulative probability", "count", [*layers, even], (0, 1), (0, 1.08 * counts.max()))

"""Plots of errors by group, and of tokens in the plane of F1 and F2."""

from dataclasses import replace

import numpy as np
import polars as pl

from phonbench.evaluate.figures import Figures
from phonbench.evaluate.groups import GROUPINGS, Group, with_groupings
from phonbench.evaluate.measures import unit_of, with_unit
from phonbench.records import Floats
from phonbench.report.error_charts import SECOND_COLOUR, Spots, colour_of, short
from phonbench.report.parts import FAINT, INK, SERIES_COLOURS, Chart, Dots, Line, range_of, strokes

MOST_GROUPS, MOST_BOLD, MOST_CROSSES = 12, 40, 2000


def worst_groups(groups: list[Group], most: int) -> list[Group]:
    """In their own order."""
    worst = {group.name for group in sorted(groups, key=lambda group: -group.mae)[:most]}
    return [group for group in groups if group.name in worst]


def by_group(figures: Figures, grouping: str, groups: list[Group]) -> Chart:
    """Every error, in a row for its group, with the group's bias and its limits."""
    shown, scale = worst_groups(groups, MOST_GROUPS), unit_of(figures.measure).scale
    heights = {group.name: -float(index) for index, group in enumerate(shown)}
    rows = with_groupings(figures.measure, figures.pairs).filter(pl.col(grouping).is_in(list(heights)))
    errors = scale * (rows["other"] - rows["reference"]).to_numpy()
    spread = np.random.default_rng(0).uniform(-0.28, 0.28, len(rows))
    dots = Dots(
        errors,
        rows[grouping].replace_strict(heights).to_numpy() + spread,
        colour_of(figures.measure),
        spots=Spots(rows),
    )
    (means, lows, highs), ys = scale * np.array([group.mean for group in shown], float).T, np.array([*heights.values()])
    y_range = (0.4 - len(shown), 0.6)
    marks = [strokes(lows, ys, highs, ys, INK), strokes(means, ys - 0.35, means, ys + 0.35, INK)]
    return Chart(
        f"By {GROUPINGS[grouping]}" + (f" (the worst {len(shown)} of {len(groups)})" if shown != groups else ""),
        with_unit("error", figures.measure),
        layers=[Line(np.zeros(2), np.array(y_range), FAINT, dashed=True), dots, *marks],
        x_range=range_of(errors, [0]),
        y_range=y_range,
        y_ticks={height: short(name, 18) for name, height in heights.items()},
    )


def vowel_chart(f1: Figures, f2: Figures, reference: str, other: str) -> Chart:
    """One frame of each token: the last after a release, where it is most like its vowel, or else the middle one."""
    title, keys = "F1 × F2, one frame of each token", ["file", "id", "offset_ms", "place"]
    # The two formants of one frame are seldom clicked at the very same time.
    place = pl.coalesce(pl.col("slot").str.slice(2), (pl.col("time_s") / 0.005).round().cast(pl.String))
    first, second = (
        figures.pairs.with_columns(place=place).unique(keys, keep="first", maintain_order=True) for figures in (f1, f2)
    )
    frames = second.join(first, keys, suffix="_f1", nulls_equal=True, maintain_order="left")
    if not len(frames):
        return Chart(title, instead="no frame has both F1 and F2 on both sides", large=True)
    middle = (pl.int_range(pl.len()) - (pl.len() - 1) / 2).abs().over("token_number")
    frames = frames.sort(-pl.col("offset_ms").abs(), middle, nulls_last=True, maintain_order=True)
    frames = frames.unique("token_number", keep="first", maintain_order=True)
    (x, y, marked_x, marked_y), spots = (
        _columns(frames, "other", "other_f1", "reference", "reference_f1"),
        Spots(frames),
    )
    lines, colour = frames.gather_every(1 + len(frames) // MOST_CROSSES), SERIES_COLOURS[0]

    def joining(*ends: str, colour: str = FAINT, label: str = "") -> Line:
        from_x, from_y, to_x, to_y = _columns(lines, *ends)
        return replace(strokes(from_x, from_y, to_x, to_y, colour, label), pale=len(lines) > MOST_BOLD)

    layers: list[Dots | Line] = [joining("reference", "reference_f1", "other", "other_f1")]
    if frames["band_low"].count():
        layers.append(joining("band_low", "other_f1", "band_high", "other_f1", colour=colour, label="90% bands"))
        layers.append(joining("other", "band_low_f1", "other", "band_high_f1", colour=colour))
    layers += [
        Dots(x, y, colour, short(other), True, spots),
        Dots(marked_x, marked_y, INK, short(reference), spots=spots),
    ]
    moved = frames.filter(pl.any_horizontal(pl.col("since", "since_f1").is_not_null()) & (f1.settings.marks == "first"))
    if len(moved):
        now = moved.select(pl.coalesce(f"latest_reference{end}", f"reference{end}") for end in ("", "_f1")).to_numpy().T
        from_x, from_y = _columns(moved, "reference", "reference_f1")
        layers += [
            strokes(from_x, from_y, now[0], now[1], SECOND_COLOUR),
            Dots(now[0], now[1], SECOND_COLOUR, "revised", True, Spots(moved)),
        ]
    dots = [layer for layer in layers if isinstance(layer, Dots)]
    (left, right), (top, bottom) = range_of(*(each.xs for each in dots)), range_of(*(each.ys for each in dots))
    return Chart(title, "F2 (Hz)", "F1 (Hz)", layers, (right, left), (bottom, top), large=True, legend_low=True)


def _columns(rows: pl.DataFrame, *names: str) -> list[Floats]:
    return [rows[name].to_numpy() for name in names]

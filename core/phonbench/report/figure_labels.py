"""The text of a figure: tiers of labels, their fonts, and which of them there is room for."""

import math
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D
from matplotlib.text import Text

from phonbench.formats.textgrid import Tier
from phonbench.records import Span
from phonbench.report.colours import IPA_FONTS, THEMES

COLOURS = THEMES["light"]
MOST_LABELS = 400


def fonts(*first: str) -> list[str]:
    """Those installed. A sign that one lacks is taken from the next."""
    installed = sorted(get_font_names())
    return [*(name for name in first if name in installed), "DejaVu Sans", *[n for n in installed if "CJK" in n][:1]]


def draw_tier(axes: Axes, tier: Tier, view: Span) -> list[tuple[Text, float]]:
    """Gives each label with the time that it has room in."""
    (start_s, end_s), labels, families = view, [], fonts(*IPA_FONTS)
    items = [item for item in tier.intervals if item.end_s >= start_s and item.start_s <= end_s]
    edges_s = sorted({edge_s for item in items for edge_s in (item.start_s, item.end_s)})
    for lane in [(0, 0.16), (0.84, 1)] if tier.holds_points else [(0, 1)]:
        uprights(axes, edges_s, lane, COLOURS.ink, "solid", 0.5)
    for item in items if len(items) <= MOST_LABELS else []:
        left_s, right_s = max(item.start_s, start_s), min(item.end_s, end_s)
        text = axes.text((left_s + right_s) / 2, 0.33, _one_line(item.label), ha="center", fontsize=10, clip_on=True)
        text.set(in_layout=False, fontfamily=families)
        labels.append((text, np.inf if tier.holds_points else right_s - left_s))
    axes.set(ylim=(0, 1), yticks=[])
    axes.set_ylabel(_one_line(tier.name, 14), rotation=0, ha="right", va="center", fontsize=7)
    return labels


def _one_line(text: str, longest: int = 200) -> str:
    line = " ".join("".join(sign for sign in text if sign.isprintable() or sign.isspace()).split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def uprights(axes: Axes, times_s: Any, lane: tuple[float, float], colour: str, style: Any, width: float) -> Artist:
    """Gives the lines' entry for the key."""
    axes.vlines(times_s, *lane, colour, style, linewidth=width, transform=axes.get_xaxis_transform())
    return Line2D([], [], color=colour, linestyle=style, linewidth=max(width, 0.7))


def add_key(figure: Figure, key: dict[str, Artist]) -> None:
    """In as few rows as the width allows."""
    spacing: dict[str, Any] = {"handlelength": 1.5, "handletextpad": 0.5, "columnspacing": 1.2, "borderpad": 0.1}
    for rows in range(1, len(key) + 1):
        across = math.ceil(len(key) / rows)
        legend = figure.legend(
            key.values(), key, loc="outside lower center", ncols=across, frameon=False, fontsize=7, **spacing
        )
        if across == 1 or legend.get_window_extent().width <= figure.bbox.width:
            return
        legend.remove()


def hide_collisions(labels: list[tuple[Text, float]]) -> None:
    """A label that is too wide for its interval shrinks. One that still is, or that would cover another, goes."""
    taken: list[Any] = []
    for text, room_s in labels:
        assert text.axes
        room_px = room_s * text.axes.bbox.width / np.ptp(text.axes.get_xlim())
        if (width_px := text.get_window_extent().width) > 0.92 * room_px:
            text.set_fontsize(float(text.get_fontsize()) * 0.92 * room_px / width_px or 1)
        box = text.get_window_extent()
        text.set_visible(float(text.get_fontsize()) >= 5 and not any(map(box.fully_overlaps, taken)))
        taken += [box.padded(1)] * text.get_visible()

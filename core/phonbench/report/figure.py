"""A stretch of speech drawn for a paper. As in the window, manual marks are solid and automatic ones dashed."""

import io
import logging
from collections.abc import Sequence
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke
from matplotlib.text import Text

from phonbench.analysis.pulses.periods import f0_contour
from phonbench.records import LANDMARK_KINDS, Floats, Landmark
from phonbench.report.colours import FORMANT_COLOURS, LPC_COLOUR, SHORT_NAMES
from phonbench.report.figure_labels import COLOURS, MOST_LABELS, add_key, draw_tier, fonts, hide_collisions, uprights
from phonbench.report.figure_scene import Scene
from phonbench.study.marks import Mark

CREATOR = "Phonbench figure"
CM = 1 / 2.54
HEIGHTS_CM = {"waveform": 2.0, "spectrogram": 5.5, "f0": 1.6, "tier": 0.65, "margins": 1.8}
ON_FREQUENCY_AXIS = {"spectrogram", "bands", "tracks", "roots"}
DASHES = (0, (3, 1.6))
_STYLE = {
    "font.size": 8,
    "text.parse_math": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.hashsalt": CREATOR,
    "axes.formatter.useoffset": False,
} | dict.fromkeys(("axes.linewidth", "xtick.major.width", "ytick.major.width"), 0.6)


def rendered(scene: Scene, form: str, width_cm: float, height_cm: float | None, dpi: int) -> bytes:
    """`form` is png, svg or pdf. Only the spectrogram and the bands are pixels in the last two."""
    logging.getLogger("fontTools").setLevel(logging.ERROR)  # it would report each table of Charis that a PDF omits
    with matplotlib.style.context(["default", _STYLE | {"font.family": fonts()}]):
        figure, file = draw(scene, width_cm, height_cm, dpi), io.BytesIO()
        figure.savefig(file, format=form, dpi=dpi, metadata={"Software" if form == "png" else "Creator": CREATOR})
    return file.getvalue()


def draw(scene: Scene, width_cm: float, height_cm: float | None, dpi: int) -> Figure:
    layers = {*scene.layers, *(["spectrogram"] if ON_FREQUENCY_AXIS & {*scene.layers} else [])}
    panels = [name for name in ("waveform", "spectrogram", "f0") if name in layers] or ["waveform"]
    heights = [HEIGHTS_CM[name] for name in (*panels, *["tier"] * len(scene.tiers))]
    size = (width_cm * CM, (height_cm or sum(heights) + HEIGHTS_CM["margins"]) * CM)
    FigureCanvasAgg(figure := Figure(size, dpi=dpi, layout="constrained"))
    figure.get_layout_engine().set(h_pad=0.02, hspace=0)  # type: ignore[union-attr, call-arg]
    stack: list[Axes] = list(figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)[:, 0])
    axes, columns = dict(zip(panels, stack, strict=False)), round(width_cm * CM * dpi)
    key: dict[str, Artist] = {}
    pulses_s = scene.pulses_s() if {"pulses", "f0"} & layers else np.empty(0)
    if "waveform" in axes:
        _waveform(axes["waveform"], scene, columns, pulses_s if "pulses" in layers else np.empty(0), key)
    if "spectrogram" in axes:
        _spectrogram(axes["spectrogram"], scene, columns, key)
    if "f0" in axes:
        _f0(axes["f0"], scene, pulses_s)
    names = _landmarks(stack[: len(panels)], scene, key)
    labels = [draw_tier(each, tier, scene.view) for each, tier in zip(stack[len(panels) :], scene.tiers, strict=True)]
    for each in stack[:-1]:
        each.tick_params(bottom=False)
    stack[-1].set(xlim=scene.view, xlabel="Time (s)")
    figure.align_ylabels(stack[: len(panels)])
    if key:
        add_key(figure, key)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for row in (names, *labels):
        hide_collisions(row)
    return figure


def _waveform(axes: Axes, scene: Scene, columns: int, pulses_s: Floats, key: dict[str, Artist]) -> None:
    times_s, samples = scene.waveform(columns)
    peak = max(np.abs(samples).max(), 1e-6)
    axes.plot(times_s, samples, color=COLOURS.ink, linewidth=0.4)
    axes.set(ylim=(-1.1 * peak, 1.35 * peak), yticks=[], ylabel="Amplitude")
    own_s = [mark.time_s for mark in scene.marks if mark.kind == "pulse" and mark.measurable]
    others_s = [mark.time_s for mark in scene.others_marks if mark.kind == "pulse" and mark.measurable]
    uprights(axes, others_s, (0.07, 0.14), COLOURS.faint, "solid", 0.6)
    for title, found_s, lane, style in (
        ("pulse (automatic)", pulses_s[scene.view.holds(pulses_s)], (0, 1), DASHES),
        (f"pulse ({scene.made_how})", np.array(own_s), (0.88, 1), "solid"),
    ):
        if len(found_s):
            # Lines that are packed close would hide the waveform, so they shrink to a row of ticks.
            crowded = len(found_s) > 2 and np.median(np.diff(found_s)) < scene.view.duration_s / 90
            heights = (0, 0.07) if crowded and style == DASHES else lane
            key[title] = uprights(axes, found_s, heights, COLOURS.pulse, style, 0.45 if style == DASHES else 0.8)


def _spectrogram(axes: Axes, scene: Scene, columns: int, key: dict[str, Artist]) -> None:
    if "spectrogram" in scene.layers:
        darkness, edges = scene.spectrogram(columns // 2)
        axes.imshow(darkness, "gray_r", vmin=0, vmax=1.15, extent=edges, aspect="auto", interpolation="bilinear")
    if "roots" in scene.layers:
        (key["LPC root"],) = axes.plot(*scene.roots(), ".", color=LPC_COLOUR, markersize=2.2, markeredgewidth=0)
    if {"bands", "tracks"} & {*scene.layers}:
        times_s, values_hz, voiced, bands = scene.formants(columns)
        if bands is not None:
            axes.imshow(bands, extent=(*scene.view, 0, scene.top_hz), aspect="auto", interpolation="bilinear")
        for number, (track_hz, colour) in enumerate(zip(values_hz.T, FORMANT_COLOURS, strict=True), 1):
            if "tracks" in scene.layers:
                axes.plot(times_s, track_hz, color=colour, linestyle=DASHES, linewidth=0.4, alpha=0.8)
                (key[f"F{number}"],) = axes.plot(times_s, track_hz * voiced, color=colour, linestyle=DASHES, lw=1.1)
                key[f"F{number}"].set_path_effects([withStroke(linewidth=1.8, foreground=COLOURS.paper, alpha=0.7)])
            elif bands is not None:
                key[f"F{number}"] = Patch(color=colour, alpha=0.5, linewidth=0)
        if bands is not None:
            key["50%, 90% bands"] = Patch(facecolor="0.6", edgecolor="0.83", linewidth=2.5)
    for title, marks, shape in (("other judges", scene.others_marks, "s"), (scene.made_how, scene.marks, "o")):
        if points := [mark for mark in marks if mark.frequency_hz and mark.measurable]:
            fills = [COLOURS.colour_of(mark.kind) if shape == "o" else COLOURS.paper for mark in points]
            times, values = [mark.time_s for mark in points], [mark.value for mark in points]
            area = 14 if shape == "o" and scene.view.duration_s < 1.5 else 6
            axes.scatter(times, values, area, fills, marker=shape, edgecolors=COLOURS.ink, linewidths=0.4, zorder=4)
            fill = COLOURS.faint if shape == "o" else COLOURS.paper
            key[title] = Line2D([], [], ls="", marker=shape, ms=3.7, mfc=fill, mec=COLOURS.ink, mew=0.4)
    axes.set(ylim=(0, scene.top_hz), ylabel="Frequency (Hz)")


def _f0(axes: Axes, scene: Scene, pulses_s: Floats) -> None:
    near_s = pulses_s[scene.view.widened(0.03).holds(pulses_s)]
    own_s = np.unique([mark.time_s for mark in scene.marks if mark.kind == "pulse" and mark.measurable])
    axes.plot(*f0_contour(near_s), color=COLOURS.pulse, linestyle=DASHES, linewidth=1)
    axes.plot(*f0_contour(own_s), ".", color=COLOURS.pulse, markersize=2.5)
    low_hz, high_hz = axes.get_ylim() if axes.get_ylim()[0] > 1 else (100, 200)
    axes.set_ylim(25 * (low_hz // 25) - 15, 25 * (high_hz // 25) + 40)
    axes.locator_params("y", nbins=3)
    axes.set_ylabel("F0 (Hz)")


def _landmarks(panels: Sequence[Axes], scene: Scene, key: dict[str, Artist]) -> list[tuple[Text, float]]:
    own = [mark for mark in scene.marks if mark.kind in LANDMARK_KINDS and mark.measurable]
    others_s = [mark.time_s for mark in scene.others_marks if mark.kind in LANDMARK_KINDS and mark.measurable]
    proposed = scene.landmarks() if "landmarks" in scene.layers else []
    rows: list[tuple[str, Sequence[Mark | Landmark], Any]] = [
        ("automatic", proposed, DASHES),
        (scene.made_how, own, "solid"),
    ]
    for axes in panels:
        uprights(axes, others_s, (0, 0.1), COLOURS.faint, "solid", 0.8)
        for title, events, style in (row for row in rows if row[1]):
            times_s = [event.time_s for event in events]
            key[f"landmark ({title})"] = uprights(axes, times_s, (0, 1), COLOURS.landmark, style, 0.7)
    names: list[tuple[Text, float]] = []
    for event in [*rows[1][1], *rows[0][1]][:MOST_LABELS]:
        # A name ends at a release, over the closure, so that the voice onset's has room.
        side = {"stop_release": "right", "voice_onset": "left"}.get(event.kind, "center")
        place: dict[str, Any] = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points", "ha": side}
        style = {"color": COLOURS.landmark, "fontsize": 7, "va": "bottom"}
        names.append((panels[0].annotate(SHORT_NAMES[event.kind], (event.time_s, 1), (0, 1), **place, **style), np.inf))
    return names

"""A figure of a stretch of one recording."""

import math
import warnings
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from phonbench.analysis import methods
from phonbench.analysis.spectra import RATE_HZ
from phonbench.api.outputs import check_output
from phonbench.audio import open_recording
from phonbench.errors import InputError, InputWarning
from phonbench.formats.files import read_bytes, written
from phonbench.records import Span
from phonbench.report.figure_layers import AUTOMATIC_LAYERS, DEFAULT_LAYERS, LAYERS
from phonbench.report.figure_scene import Scene
from phonbench.study.exported import label_tiers
from phonbench.study.marks import between
from phonbench.study.offered import method_for
from phonbench.study.pooling import Pool, marks_of
from phonbench.study.results import Choices, Proposals
from phonbench.study.study import Study
from phonbench.study.values import check_judge

SUFFIXES = (".png", ".svg", ".pdf")
SHORTEST_S, LONGEST_ANALYSED_S = 0.002, 30.0
MOST_TIERS = 12
MOST_PIXELS_ACROSS = 12_000


def figure(
    path: Path | str,
    output: Path | str,
    *,
    start_s: float = 0.0,
    end_s: float | None = None,
    top_hz: float = 5000.0,
    layers: Collection[str] = DEFAULT_LAYERS,
    tiers: Collection[str] = (),
    judge: str | None = None,
    method: str = methods.DEFAULT,
    channel: int | None = None,
    width_cm: float = 16.0,
    height_cm: float | None = None,
    dpi: int = 300,
    overwrite: bool = False,
) -> None:
    """Draw a recording as PNG, SVG or PDF.

    `tiers` names those to show, if not all. `judge` is needed only where several have marked the recording. `method`
    is the formants'. A file that is not one of our own figures is replaced only with `overwrite`.
    """
    from phonbench.report.figure import CREATOR

    path, output = Path(path), Path(output)
    ours = output.suffix.lower() in SUFFIXES and output.is_file() and CREATOR.encode() in read_bytes(output)
    check_output(output, SUFFIXES, [path], overwrite=overwrite or ours)
    if unknown := sorted({*layers} - {*LAYERS}):
        raise InputError(f"there is no layer {unknown[0]!r}; choose from {', '.join(LAYERS)}")
    study = Study(path)
    if len(study.recordings) > 1:
        raise InputError(f"{path}: a figure shows one recording; name one, such as {study.recordings[0]}")
    recording = study.recordings[0]
    audio = open_recording(study.path_of(recording), channel=channel) if channel else study.open_audio(recording)
    view = Span(max(start_s, 0.0), min(math.inf if end_s is None else end_s, audio.duration_s))
    if not view.duration_s >= SHORTEST_S:
        raise InputError(f"{path}: choose at least {SHORTEST_S} s between 0 and {audio.duration_s:.3f} s")
    judges = sorted(every := study.marks(recording), key=lambda name: (every[name][0].origin == "imported", name))
    if judge is not None:
        check_judge(study, judge)
    elif len(judges) > 1 and "marks" in layers:
        _warn(f"{path}: showing the marks of {judges[0]}; --judge can also be {', '.join(judges[1:])}")
    if audio.warning:
        _warn(audio.warning)
    judge = judge or next(iter(judges or study.judges()), None)
    marks = marks_of(study, recording, judge, Pool(study)) if judge else []
    others = [m for name in judges if name != judge for m in between(every[name], view)]
    shown = label_tiers(study, recording, judge, audio.rate_hz) if "tiers" in layers else []
    if unknown := sorted({*tiers} - {tier.name for tier in shown}):
        raise InputError(f"{path}: there is no tier {unknown[0]!r}; it has {[tier.name for tier in shown]}")
    proposals = Proposals.of(study, recording, audio, Choices(formants=method))
    scene = Scene(
        replace(proposals, formant_method=method_for(study, recording, "formants", method)),
        view,
        top_hz,
        layers,
        between(marks, view) if "marks" in layers else [],
        others if "judges" in layers else [],
        [tier for tier in shown if tier.name in tiers or not tiers],
    )
    for notice in save_figure(scene, output, width_cm=width_cm, height_cm=height_cm, dpi=dpi):
        _warn(notice)


def save_figure(
    scene: Scene, output: Path, *, width_cm: float = 16.0, height_cm: float | None = None, dpi: int = 300
) -> list[str]:
    """Gives a notice for each thing that had to be left out."""
    from phonbench.report.figure import CM, rendered

    sizes_cm, notices = (width_cm, width_cm if height_cm is None else height_cm), []
    if not all(5 <= size_cm <= 100 and 30 <= dpi <= MOST_PIXELS_ACROSS / size_cm / CM for size_cm in sizes_cm):
        raise InputError(
            f"a figure's sides must be 5 to 100 cm, at 30 dpi or more and {MOST_PIXELS_ACROSS} dots at most"
        )
    if not 500 <= scene.top_hz <= RATE_HZ / 2:
        raise InputError(f"the top frequency must be 500 to {RATE_HZ // 2} Hz")
    if scene.view.duration_s > LONGEST_ANALYSED_S and {*scene.layers} & {*AUTOMATIC_LAYERS}:
        scene = replace(scene, layers={*scene.layers} - {*AUTOMATIC_LAYERS})
        notices.append(f"{output}: automatic results are drawn only on stretches of up to {LONGEST_ANALYSED_S:.0f} s")
    if len(scene.tiers) > MOST_TIERS:
        scene = replace(scene, tiers=scene.tiers[:MOST_TIERS])
        notices.append(f"{output}: only the first {MOST_TIERS} tiers are drawn")
    content = rendered(scene, output.suffix.lower()[1:], width_cm, height_cm, dpi)
    with written(output) as file:
        file.write(content)
    return notices


def _warn(message: str) -> None:
    warnings.warn(message, InputWarning, stacklevel=3)

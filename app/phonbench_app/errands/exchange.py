"""Other tools' files, in and out, and figures for papers."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from phonbench.study.edits import Edit
from phonbench.study.marks import between
from phonbench.study.results import PINS_MATTER_WITHIN_S
from phonbench_app.errands.action import Action
from phonbench_app.errands.batches import formant_options
from phonbench_app.panels.exchange import ExportForm, FigureForm, ImportForm, ask_for_file, may_replace

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench_app.window import Window


def import_results(window: "Window") -> None:
    session, study, recording = window.session, window.editor.study, window.editor.recording
    session.check_may_edit()
    if not (form := ImportForm(window, study.folder)).ask():
        return
    source, name = study.folder / Path(form.source.text()).expanduser(), form.name.text().strip()
    as_method, tier, kind = form.role.currentData() == "method", form.tier.text() or None, form.kind.currentData()
    edits: list[Edit] = []
    subjects: list[str] = []

    def work(monitor: "Monitor") -> str:
        from phonbench.api import importing

        importing.check_name(name, as_method=as_method)
        gathered = importing.gather(study, source, monitor, tier=tier, kind=kind, otherwise=recording)
        if as_method:
            importing.keep_as_method(study, gathered, name)
            subjects.extend(importing.recordings_by_subject(gathered))
        else:
            edits.extend(importing.edits_as_judge(study, gathered, name))
        where = "chosen in the Analyse menu" if as_method else "one of the other judges"
        return f"{importing.summary(importing.recordings_by_subject(gathered))} {name} is now {where}."

    def show() -> None:
        study.do(*edits)  # one step, so one Undo takes it all back
        if session.study is study:
            session.set_choices(replace(session.choices, **dict.fromkeys(subjects, name)))  # type: ignore[arg-type]

    window.run_batch("Importing…", work, show)


def export_for_praat(window: "Window") -> None:
    session, editor = window.session, window.editor
    study, judge, choices, blind = editor.study, editor.judge, session.choices, session.blind
    contents: dict[str, object] = {
        f"my marks, {'' if blind else 'tokens '}and label tiers, as TextGrid": ("TextGrid", None),
        "my pulses, as PointProcess": ("PointProcess", None),
        "my formant points, as Formant": ("Formant", None),
    }
    if not blind:
        for subject, kind in {"landmarks": "TextGrid", "pulses": "PointProcess", "formants": "Formant"}.items():
            contents[f"automatic {subject} ({getattr(choices, subject)}), as {kind}"] = kind, getattr(choices, subject)
    if not (form := ExportForm(window, contents, len(study.recordings))).ask():
        return
    from phonbench.api import exporting

    kind, method = form.content.currentData()
    if form.whole.currentData():
        folder = QFileDialog.getExistingDirectory(window, "Export into a folder", str(study.folder))
        targets = exporting.targets_in(Path(folder), study.recordings, kind) if folder else {}
    else:
        suggested = editor.audio.path.with_name(f"{editor.audio.path.stem}-{'automatic' if method else 'marks'}.{kind}")
        file = ask_for_file(window, "Export for Praat", suggested)
        targets = {editor.recording: file} if file else {}
    existing = [target for target in targets.values() if os.path.lexists(target)]
    if not (targets and may_replace(window, existing)):
        return
    lpc = formant_options(window)["lpc"] if kind == "Formant" else None
    content = (
        exporting.of_method(study, method, kind, lpc) if method else exporting.of_judge(study, judge, kind, blind=blind)
    )

    def work(monitor: "Monitor") -> str:
        files = exporting.write_all(targets, content, monitor, overwrite=bool(existing))
        return f"Saved {files[0]}" + f" and {len(files) - 1} more" * (len(files) > 1)

    window.run_batch("Exporting…", work)


def save_figure(window: "Window") -> None:
    session, editor = window.session, window.editor
    if not (form := FigureForm(window)).ask():
        return
    suggested = editor.audio.path.with_suffix(form.suffix.currentData())
    output = ask_for_file(window, "Save the figure", suggested)
    if not (output and may_replace(window, [output] * os.path.lexists(output))):
        return
    study, recording, judge, view = editor.study, editor.recording, editor.judge, editor.timeline.view
    layers = {"waveform", *session.layers}
    marks = study.marks(recording) if "judges" in layers else {}
    others = [mark for name, own in marks.items() if name != judge for mark in between(own, view)]
    pins = editor.pins(view.widened(2 + PINS_MATTER_WITHIN_S))
    proposals, top_hz, own = editor.proposals, session.top_hz, editor.marks_in(view)
    tiers = list(session.labels.tiers.values())
    width_cm, height_cm, dpi = form.width_cm.value(), form.height_wanted_cm(), form.dpi.value()

    def work(monitor: "Monitor") -> str:
        from phonbench.api import drawing
        from phonbench.report.figure_scene import Scene

        scene = Scene(proposals, view, top_hz, layers, own, others, tiers, pins)
        for notice in drawing.save_figure(scene, output, width_cm=width_cm, height_cm=height_cm, dpi=dpi):
            monitor.notice(notice)
        return f"Saved {output}"

    window.run_batch("Drawing the figure…", work)


ACTIONS = [
    Action("Import another tool's results…", "", import_results, revealing=True),
    Action("Export for Praat…", "", export_for_praat),
    Action("Save the view as a figure…", "", save_figure),
]

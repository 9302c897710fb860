"""Saving the comparison that Compare is set up for, and recalibrating the bands from it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog

from phonbench.study import recalibration
from phonbench.study.exposure import note_compared
from phonbench_app.errands.action import Action
from phonbench_app.errands.batches import export_table

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench.api.comparing import Compared
    from phonbench_app.window import Window

Errand = Callable[["Window"], None]


def _comparing(window: "Window") -> Callable[["Monitor"], "Compared"]:
    """What works out the comparison on a batch's thread."""
    from phonbench.api.comparing import Compared
    from phonbench_app.bridge.comparing import Comparing

    finish, study, judge = Comparing.of(window.session).finisher(), window.editor.study, window.session.judge

    def compared(monitor: "Monitor") -> Compared:
        comparer, comparison = finish(monitor)
        note_compared(study, judge)  # from here on, a change to a mark is a revision
        return Compared(comparison, comparer, comparer.inputs)

    return compared


def _save(window: "Window", path: Path | None) -> None:
    if path:
        compared = _comparing(window)

        def work(monitor: "Monitor") -> str:
            compared(monitor).write(path, monitor=monitor)
            return f"Saved {path}"

        window.run_batch("Comparing…", work)


def _ask(window: "Window", title: str, name: str, kinds: dict[str, str]) -> Path | None:
    filters = {f"{kind} (*.{suffix})": suffix for suffix, kind in kinds.items()}
    dialog = QFileDialog(window, title, str(window.editor.study.folder / name), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    return Path(dialog.selectedFiles()[0]) if dialog.exec() else None


def save_report(window: "Window") -> None:
    _save(window, _ask(window, "Save a report", "report", {"html": "Web pages"}))


def export_statistics(window: "Window") -> None:
    kinds = {"csv": "CSV tables", "json": "JSON, with every figure and pair"}
    _save(window, _ask(window, "Export error statistics", "errors", kinds))


def export_pairs(window: "Window") -> None:
    compared, title = _comparing(window), "Export marks beside automatic values"
    export_table(window, title, "pairs", "Comparing…", lambda path, monitor: compared(monitor).write_pairs(path))


def recalibrate(window: "Window") -> None:
    from phonbench.report.wording import recalibration_told

    compared, refresh = _comparing(window), window.session.refresh
    window.run_batch(
        "Recalibrating…", lambda monitor: recalibration_told(compared(monitor).recalibrate()), then=refresh
    )


def use_original_bands(window: "Window") -> None:
    from phonbench_app.bridge.comparing import Comparing

    session = window.session
    if (points := Comparing.of(session).points) and points.comparer.formant_method:
        recalibration.keep(points.comparer.study, points.comparer.formant_method, None)
        session.refresh()


ACTIONS = [
    Action("Save a report of the errors…", "", save_report),
    Action("Export error statistics…", "Ctrl+Shift+E", export_statistics),
    Action("Export marks beside automatic values…", "", export_pairs),
]

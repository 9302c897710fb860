"""Analysing a whole study or recording."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import phonbench
from phonbench_app.panels.dialogs import ask_for_table

if TYPE_CHECKING:
    from phonbench.api.batch import Batch, Monitor
    from phonbench_app.window import Window


def export_table(window: "Window", title: str, name: str, doing: str, write: Callable[[Path, "Monitor"], None]) -> None:
    """Ask where a table goes, then write it in the background."""
    if path := ask_for_table(window, title, window.editor.study.folder / f"{name}.csv"):

        def work(monitor: "Monitor") -> str:
            write(path, monitor)
            return f"Saved {path}"

        window.run_batch(doing, work)


def _save(window: "Window", name: str, make: Callable[[Path], "Batch"]) -> None:
    study = window.editor.study

    def write(path: Path, monitor: "Monitor") -> None:
        study.autosave.flush_or_raise("Some marks are not saved yet: ")
        make(study.opened).write(path, monitor)

    export_table(window, f"Save the {name}", name, f"Working out the {name}…", write)


def measure_tokens(window: "Window") -> None:
    options = formant_options(window)
    options["protocol"] = window.editor.study.protocol
    _save(window, "measures", lambda opened: phonbench.measure(opened, **options))


def save_analysis(subject: str, window: "Window") -> None:
    options = formant_options(window) if subject == "formants" else {"method": getattr(window.session.choices, subject)}
    _save(window, subject, lambda opened: getattr(phonbench, subject)(opened, **options))


def formant_options(window: "Window") -> dict[str, Any]:
    choices = window.session.choices
    return {
        "method": choices.formants,
        "lpc": choices.lpc if window.editor.proposals.formant_method.takes_lpc else None,
    }

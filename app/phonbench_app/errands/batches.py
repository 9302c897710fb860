"""Analysing a whole study or recording."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QFileDialog, QInputDialog

import phonbench
from phonbench.analysis import methods
from phonbench.analysis.measures.protocol import read_protocol, shipped_protocols
from phonbench.errors import InputError
from phonbench.formats.labels import labels_beside
from phonbench.records import Token
from phonbench_app.panels.dialogs import ask_for_table

if TYPE_CHECKING:
    from phonbench.api.batch import Batch, Monitor
    from phonbench.api.tokens import TokenSource
    from phonbench_app.window import Window

OTHER_PROTOCOL = "A protocol file of my own…"


def export_table(window: "Window", title: str, name: str, doing: str, write: Callable[[Path, "Monitor"], None]) -> None:
    """Ask where a table goes, then write it in the background."""
    if path := ask_for_table(window, title, window.editor.study.folder / f"{name}.csv"):

        def work(monitor: "Monitor") -> str:
            write(path, monitor)
            return f"Saved {path}"

        window.run_batch(doing, work)


def _ask_for_protocol(window: "Window") -> str | None:
    titles = {read_protocol(name).title: name for name in shipped_protocols()}
    title, chosen = QInputDialog.getItem(
        window, "Protocol", "What to measure:", [*titles, OTHER_PROTOCOL], editable=False
    )
    if chosen and title == OTHER_PROTOCOL:
        return QFileDialog.getOpenFileName(window, "Choose a protocol", "", "Protocols (*.toml)")[0] or None
    return titles[title] if chosen else None


def find_tokens_here(window: "Window") -> None:
    """From the labels beside the recording or, if it has none, from the detector."""
    if not (protocol := _ask_for_protocol(window)):
        return
    editor, kinds, labels = window.editor, read_protocol(protocol).kinds, labels_beside(window.editor.audio.path)
    found: list[Token] = []

    def work(monitor: "Monitor") -> str:
        from phonbench.api.tokens import find_tokens

        source: TokenSource = "labels" if labels else "detector"
        found.extend(find_tokens(editor.study, editor.recording, editor.audio, kinds, source, monitor))
        return f"Tokens in {labels.name if labels else 'the sound'}: {len(found)}. Ctrl+Right goes to the next."

    window.run_batch("Finding tokens…", work, then=lambda: editor.add_tokens(found))


def _save(window: "Window", name: str, make: Callable[[Path], "Batch"]) -> None:
    study = window.editor.study

    def write(path: Path, monitor: "Monitor") -> None:
        if not study.autosave.flush():
            raise InputError(f"Some marks are not saved yet: {study.autosave.problem}")
        make(study.opened).write_csv(path, monitor)

    export_table(window, f"Save the {name}", name, f"Working out the {name}…", write)


def measure_tokens(window: "Window") -> None:
    if protocol := _ask_for_protocol(window):
        options = _formant_options(window)
        _save(window, "measures", lambda opened: phonbench.measure(opened, protocol=protocol, **options))


def save_analysis(subject: str, window: "Window") -> None:
    options = (
        _formant_options(window) if subject == "formants" else {"method": getattr(window.session.choices, subject)}
    )
    _save(window, subject, lambda opened: getattr(phonbench, subject)(opened, **options))


def _formant_options(window: "Window") -> dict[str, Any]:
    choices = window.session.choices
    return {"method": choices.formants, "lpc": choices.lpc if methods.FORMANTS[choices.formants].takes_lpc else None}

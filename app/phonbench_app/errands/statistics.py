"""Saving marks beside automatic values, and the statistics of the difference."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from phonbench.errors import Cancelled
from phonbench.study.pairs import Pair
from phonbench_app.errands.action import Action
from phonbench_app.errands.batches import export_table

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench_app.window import Window

PAIRING = "Pairing marks with automatic values…"


def _finished_pairs(window: "Window", monitor: "Monitor") -> list[Pair]:
    while not window.book.complete:
        if monitor.cancelled():
            raise Cancelled
        time.sleep(0.02)
    return window.book.all_pairs()


def export_pairs(window: "Window") -> None:
    study, choices = window.editor.study, window.session.choices

    def write(path: Path, monitor: "Monitor") -> None:
        from phonbench.api.comparing import write_pairs

        write_pairs(study, _finished_pairs(window, monitor), choices, path)

    export_table(window, "Export marks beside automatic values", "marks", PAIRING, write)


def export_statistics(window: "Window") -> None:
    def write(path: Path, monitor: "Monitor") -> None:
        from phonbench.api.comparing import statistics_table, write_statistics

        write_statistics(statistics_table(_finished_pairs(window, monitor)), path)

    export_table(window, "Export error statistics", "errors", PAIRING, write)


ACTIONS = [
    Action("Export marks beside automatic values…", "", export_pairs),
    Action("Export error statistics…", "Ctrl+Shift+E", export_statistics),
]

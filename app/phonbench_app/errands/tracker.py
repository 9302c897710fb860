"""Fitting the thesis's formant tracker to a study."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QInputDialog

from phonbench_app.errands.action import Action

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench_app.window import Window


def fit_tracker(window: "Window") -> None:
    """And then use it."""
    from phonbench.study.pooling import POOLED

    study, judge, fitted = window.editor.study, None, list[str]()
    if len(judges := study.judges()) > 1:
        question = "Whose formant marks should it learn from?"
        judge, chosen = QInputDialog.getItem(window, "Fit the tracker", question, [POOLED, *judges], editable=False)
        if not chosen:
            return

    def work(monitor: "Monitor") -> str:
        from phonbench.api import tracker

        fitted.append(tracker.fit_tracker(study, judge=judge, monitor=monitor))
        return fitted[0]

    def use() -> None:
        if fitted:
            window.session.choose_method("formants", "phoneme")
            window.session.refresh()

    window.run_batch("Fitting the tracker…", work, use)


ACTIONS = [Action("Fit the phoneme-dependent tracker…", "", fit_tracker)]

"""Fitting the thesis's formant tracker to a study."""

from typing import TYPE_CHECKING

from phonbench_app.errands.action import Action

if TYPE_CHECKING:
    from phonbench.api.batch import Monitor
    from phonbench_app.window import Window


def fit_tracker(window: "Window") -> None:
    """To the judges' pooled marks, and then use it."""
    study, fitted = window.editor.study, list[str]()

    def work(monitor: "Monitor") -> str:
        from phonbench.api import tracker

        fitted.append(tracker.fit_tracker(study, monitor=monitor))
        return fitted[0]

    def use() -> None:
        if fitted:
            window.session.choose_method("formants", "phoneme")
            window.session.refresh()

    window.run_batch("Fitting the tracker…", work, use)


ACTIONS = [Action("Fit the phoneme-dependent tracker", "", fit_tracker)]

"""Which of a study's tokens most deserve a look."""

from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Monitor
from phonbench.api.final_table import automatic_rows
from phonbench.study.study import Study


def value_doubts(study: Study, monitor: Monitor, *, method: str, lpc: LpcSettings | None) -> dict[str, float]:
    """By token id, the chance that the landmark, the voice onset or the most doubtful formant is wrong."""
    return dict(automatic_rows(study, method, lpc).collect(monitor).select("id", "doubt").iter_rows())

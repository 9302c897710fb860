"""Fitting the phoneme-dependent formant tracker to a study."""

from pathlib import Path

from phonbench.analysis.formants.transcribed import Transcribed
from phonbench.api.batch import Monitor
from phonbench.api.sides import usual_reference
from phonbench.errors import InputError
from phonbench.study.pooling import Pool, marks_of
from phonbench.study.study import Study
from phonbench.study.tracker import save_tracker, transcribed
from phonbench.study.values import check_judge


def fit_tracker(study: Study | Path | str, *, judge: str | None = None, monitor: Monitor | None = None) -> str:
    """Fit the formant method "phoneme" to a judge's marks, keep it with the study, and say what it rests on.

    The judge is by default the only one, or else all of them pooled.
    """
    study, monitor = study if isinstance(study, Study) else Study(study), monitor or Monitor()
    if study.store_for().folder != study.opened:
        raise InputError(f"{study.opened}: the tracker serves a whole study, so open {study.store_for().folder}")
    judge = judge or usual_reference(study)
    check_judge(study, judge)
    pool, releases = Pool(study), list[Transcribed]()
    for done, recording in enumerate(study.recordings, 1):
        monitor.stop_if_cancelled()
        try:
            releases += transcribed(study, recording, marks_of(study, recording, judge, pool))
        except InputError as error:
            monitor.fail(error)
        monitor.progress(done / len(study.recordings))
    try:
        save_tracker(study.store_for(), judge, releases)
    except InputError as error:
        raise InputError(f"{study.opened} ({judge}): {error}") from error
    return f"The method phoneme is fitted to {len(releases)} releases ({judge}). No token's own marks help to track it."

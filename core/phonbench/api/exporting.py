"""A judge's marks or a method's results, as the files that Praat reads."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from phonbench.analysis.settings import LpcSettings
from phonbench.api import tracking
from phonbench.api.batch import Monitor
from phonbench.api.outputs import check_output
from phonbench.audio import open_recording
from phonbench.errors import Cancelled, InputError
from phonbench.formats.annotations import Annotations, write_annotations
from phonbench.study import exported
from phonbench.study.pooling import Pool, marks_of
from phonbench.study.study import Study
from phonbench.study.values import check_judge

SUBJECTS = {"TextGrid": "landmarks", "PointProcess": "pulses", "Formant": "formants"}
Content = Callable[[str, Monitor], Annotations | None]  # of a recording; None if it has nothing to write


def export(
    path: Path | str,
    output: Path | str,
    *,
    to: str | None = None,
    judge: str | None = None,
    method: str | None = None,
    overwrite: bool = False,
    monitor: Monitor | None = None,
) -> list[Path]:
    """Write what a `judge` marked or a `method` finds, and give the files written.

    `output` is a file for one recording, or a folder for any number. `to` is TextGrid, PointProcess or Formant; it
    goes by a file's suffix, and is otherwise TextGrid.
    """
    if (method is None) == (judge is None):
        raise InputError("name either the judge or the method whose results are to be exported")
    study, output = Study(path), Path(output)
    by_suffix = None if output.is_dir() else {f".{form.lower()}": form for form in SUBJECTS}.get(output.suffix.lower())
    if (form := to or by_suffix or "TextGrid") not in SUBJECTS or by_suffix not in (None, form):
        raise InputError(f"{output}: the format must be one of {', '.join(SUBJECTS)}, and agree with the file's suffix")
    if by_suffix and len(study.recordings) > 1:
        raise InputError(f"{output}: {path} has {len(study.recordings)} recordings, so name a folder for the output")
    if not by_suffix and not output.is_dir() and (output.suffix or output.exists()):
        raise InputError(f"{output}: name a folder, or a file that ends in .{' or .'.join(SUBJECTS)}")
    if judge is not None:
        check_judge(study, judge)
    content = of_method(study, method, form) if method else of_judge(study, judge or "", form)
    targets = {study.recordings[0]: output} if by_suffix else targets_in(output, study.recordings, form)
    return write_all(targets, content, monitor or Monitor(), overwrite=overwrite)


def targets_in(folder: Path, recordings: list[str], form: str) -> dict[str, Path]:
    """Laid out as the recordings are. Where a.wav lies beside a.flac, the second keeps its suffix in its name."""
    taken: dict[Path, str] = {}
    for recording in recordings:
        target = (folder / recording).with_suffix(f".{form}")
        taken[folder / f"{recording}.{form}" if target in taken else target] = recording
    return {recording: target for target, recording in taken.items()}


def write_all(targets: dict[str, Path], content: Content, monitor: Monitor, *, overwrite: bool) -> list[Path]:
    """If any file is in the way, none is written."""
    for target in targets.values():
        check_output(target, (target.suffix,), [], overwrite=overwrite)
    files: list[Path] = []

    def write(recording: str, target: Path, step: Monitor) -> None:
        if found := content(recording, step):
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"{target.parent}: cannot be made: {error.strerror}") from error
            write_annotations(found, target)
            files.append(target)

    def progress(done: int, share: float) -> None:
        monitor.progress((done + share) / len(targets))

    for done, (recording, target) in enumerate(targets.items()):
        if monitor.cancelled():
            if not files:
                raise Cancelled
            break
        monitor.attempt(partial(write, recording, target, replace(monitor, progress=partial(progress, done))))
        progress(done, 1)
    if not files:
        raise InputError("nothing could be exported" if monitor.failures else "there are no such marks to export")
    return files


def of_judge(study: Study, judge: str, form: str, *, blind: bool = False) -> Content:
    """A TextGrid takes label tiers, tokens and all marks; the other forms take the marks of their subject.

    A `blind` judge gets only their own work.
    """
    pool = Pool(study)

    def content(recording: str, monitor: Monitor) -> Annotations | None:
        audio, marks = study.open_audio(recording), marks_of(study, recording, judge, pool)
        if form != "TextGrid":
            table = exported.mark_findings(marks).get(SUBJECTS[form])
            return None if table is None else Annotations(audio.path, [], {SUBJECTS[form]: table}, audio.span)
        tokens = [exported.token_tier(study.tokens(recording))] if study.tokens(recording) and not blind else []
        made = tokens + exported.mark_tiers(marks)
        # An earlier export may lie beside the recording.
        stale = {tier.name for tier in made}
        labels = (
            study.tiers(recording, judge, blind=True)
            if blind
            else exported.label_tiers(study, recording, judge, audio.rate_hz)
        )
        tiers = [tier for tier in labels if not (tier.holds_points and tier.name in stale)] + made
        return Annotations(audio.path, tiers, {}, audio.span) if tiers else None

    return content


def of_method(study: Study, method: str, form: str, lpc: LpcSettings | None = None) -> Content:
    """A TextGrid takes landmarks, a PointProcess pulses, and a Formant the tracks."""
    options = {"lpc": lpc} if lpc else {}

    def content(recording: str, monitor: Monitor) -> Annotations | None:
        path, subject, own = study.path_of(recording), SUBJECTS[form], replace(monitor, failures=[])
        try:
            table = getattr(tracking, subject)(path, method=method, **options).collect(own)
        except InputError:
            if not own.failures:
                raise
        monitor.failures += own.failures
        return None if own.failures else Annotations(path, [], {subject: table}, open_recording(path).span)

    return content

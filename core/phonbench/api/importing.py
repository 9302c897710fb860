"""Bringing another tool's points and tracks into a study, as a method or as a judge."""

import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from phonbench.analysis import methods
from phonbench.api.batch import Monitor
from phonbench.errors import InputError
from phonbench.formats.annotations import read_annotations
from phonbench.formats.findings import Findings
from phonbench.formats.imported import write_imported
from phonbench.study.edits import Edit
from phonbench.study.imported_marks import edit_importing
from phonbench.study.marks import FREE_KINDS
from phonbench.study.namesakes import Likeness, Namesakes
from phonbench.study.offered import BESIDE, imported_path
from phonbench.study.places import STORE_NAME, has_study
from phonbench.study.pooling import ADJUDICATED, POOLED
from phonbench.study.study import Study

SUFFIXES_IN_FOLDERS = (".formant", ".pointprocess", ".textgrid", ".csv", ".tsv")
LONGEST_NAME = 40
MOST_NAMED = 5


class Found(NamedTuple):
    source: Path
    likeness: Likeness
    table: pl.DataFrame


Gathered = dict[str, dict[str, Found]]  # by recording, then by subject


def import_results(
    source: Path | str,
    study: Path | str,
    *,
    method: str | None = None,
    judge: str | None = None,
    tier: str | None = None,
    kind: str | None = None,
    monitor: Monitor | None = None,
) -> dict[str, list[str]]:
    """Import a file, or a folder of them, under the name of a `method` or a `judge`. Gives the recordings by subject.

    `study` is a folder, or one recording. `tier` keeps one point tier, and `kind` says what the points are, where
    their names do not. Importing again under the same name replaces what was imported for those recordings.
    """
    if (method is None) == (judge is None):
        raise InputError("name either a method or a judge for the results")
    opened, monitor = Study(study), monitor or Monitor()
    check_name(method or judge or "", as_method=method is not None)
    only = None if opened.opened.is_dir() else opened.recordings[0]
    gathered = gather(opened, Path(source), monitor, tier=tier, kind=kind, otherwise=only)
    if method:
        keep_as_method(opened, gathered, method)
    else:
        opened.do(*edits_as_judge(opened, gathered, judge or ""))
    opened.autosave.flush_or_raise()
    return recordings_by_subject(gathered)


def check_name(name: str, *, as_method: bool) -> None:
    if not 0 < len(name.encode(errors="replace")) <= 2 * LONGEST_NAME or name != name.strip() or not name.isprintable():
        raise InputError(f"{name[:LONGEST_NAME]!r} will not do as a name; give a short one, with no space at its ends")
    ours = {BESIDE, *(known for table in methods.BY_SUBJECT.values() for known in table)}
    if name.lower() in {"automatic", "pooled", POOLED, ADJUDICATED, *(ours if as_method else ())}:
        raise InputError(f"Phonbench uses the name {name!r} itself; choose another")


def recordings_by_subject(gathered: Gathered) -> dict[str, list[str]]:
    listed = {subject: [name for name in gathered if subject in gathered[name]] for subject in methods.BY_SUBJECT}
    return {subject: recordings for subject, recordings in listed.items() if recordings}


def summary(recordings: dict[str, list[str]]) -> str:
    whose = {subject: f"{len(names)} recordings" if names[1:] else names[0] for subject, names in recordings.items()}
    return f"Imported {' and '.join(f'{subject} of {names}' for subject, names in whose.items())}."


def gather(
    study: Study,
    source: Path,
    monitor: Monitor,
    *,
    tier: str | None = None,
    kind: str | None = None,
    otherwise: str | None = None,
) -> Gathered:
    """What a file or folder holds for each recording. A lone file that names none of them is for `otherwise`."""
    if kind not in (None, *FREE_KINDS):
        raise InputError(f"{kind!r} is not a kind of point; use one of {', '.join(FREE_KINDS)}")
    namesakes, strays, alone = Namesakes(study), list[str](), not source.is_dir()
    gathered: Gathered = {}

    def take(file: Path) -> None:
        if not alone and not namesakes.of_file(file):
            strays.append(file.name)
            return
        for content in read_annotations(file):
            if not alone and tier and all(tier != each.name for each in content.tiers):
                continue
            match = namesakes.of_name(file.parent, content.recording) if content.recording else namesakes.of_file(file)
            if not match and otherwise and alone and not content.recording:
                match = otherwise, (0, False, False)
            if match:
                _add(gathered, *match, file, content.only(tier).all_findings(kind))
            else:
                strays.append(content.recording or file.name)

    files = [source] if alone else list(_files_under(source))
    for done, file in enumerate(files):
        monitor.stop_if_cancelled()
        take(file) if alone else monitor.attempt(partial(take, file))
        monitor.progress((done + 1) / len(files))
    unmatched = f"no recording is named like {', '.join(strays[:MOST_NAMED])}{', …' * (len(strays) > MOST_NAMED)}"
    if not gathered:
        unknown = "found no formants, pulses or landmarks; a point tier needs a name such as pulses, release or F1"
        raise InputError(f"{source}: {unmatched if strays else f'{unknown}, or else --tier and --kind'}")
    if strays:
        monitor.notice(f"{source}: passed over {len(strays)}, since {unmatched}")
    return gathered


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != STORE_NAME and not name.startswith("."))
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in files if file.suffix.lower() in SUFFIXES_IN_FOLDERS)


def _add(gathered: Gathered, recording: str, likeness: Likeness, file: Path, findings: Findings) -> None:
    """Of two files for one recording, the one whose folders are named more like the recording's is meant for it."""
    for subject, table in findings.items():
        earlier = gathered.setdefault(recording, {}).get(subject)
        if earlier and earlier.likeness == likeness:
            raise InputError(f"{file}: passed over, since {earlier.source} also has {subject} for {recording}")
        if not earlier or earlier.likeness < likeness:
            gathered[recording][subject] = Found(file, likeness, table)


def keep_as_method(study: Study, gathered: Gathered, name: str) -> None:
    for recording, by_subject in gathered.items():
        store = study.store_for(recording)
        for subject, found in by_subject.items():
            path = imported_path(study, recording, subject, name)
            try:
                if not has_study(store.folder):
                    store.change(*store.settings(), lambda settings: None)
                path.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"{store.path}: cannot be written: {error.strerror}") from error
            write_imported(found.table, found.source.name, path)


def edits_as_judge(study: Study, gathered: Gathered, judge: str) -> list[Edit]:
    """All are made before any is done, so that a refusal leaves the study as it was."""
    for recording in gathered:
        study.note_sound(recording)  # here, where the window does not wait for it
    return [
        edit_importing(study, recording, judge, {subject: found.table for subject, found in by_subject.items()})
        for recording, by_subject in gathered.items()
    ]

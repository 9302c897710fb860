"""The methods that can be used in a study: our own, files beside the recordings, and results that were imported."""

import os
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from urllib.parse import quote, unquote

from phonbench.analysis import methods
from phonbench.analysis.methods import Method
from phonbench.formats.beside import files_beside, listing
from phonbench.formats.stamps import stamp_of
from phonbench.study.recalibration import recalibrated
from phonbench.study.study import Study

BESIDE = "beside"
IMPORTED_FOLDER = "imported"
_SUFFIXES_BESIDE = {"formants": ".Formant", "pulses": ".PointProcess"}
_READERS = {"formants": "imported:track", "pulses": "imported:find_pulses", "landmarks": "imported:find_landmarks"}


def offered_methods(study: Study, subject: str) -> dict[str, Method]:
    """By name, for "formants", "pulses" or "landmarks"."""
    offered = dict(methods.BY_SUBJECT[subject])
    if subject in _SUFFIXES_BESIDE and _any_beside(study, _SUFFIXES_BESIDE[subject].lower()):
        offered[BESIDE] = _reader(subject, BESIDE)
    one_a_folder = {recording.rpartition("/")[0]: recording for recording in study.recordings}.values()
    stores = {study.store_for(recording).path for recording in one_a_folder}
    names = {unquote(found.parent.name) for store in stores for found in store.glob(f"{IMPORTED_FOLDER}/*/{subject}")}
    return offered | {name: _reader(subject, name) for name in sorted(names - offered.keys())}


def method_for(study: Study, recording: str, subject: str, name: str) -> Method:
    """A method that is ready to run on one recording."""
    if method := methods.BY_SUBJECT[subject].get(name):
        if method.binder:
            module, function = method.binder.split(":")
            method = getattr(import_module(f"phonbench.study.{module}"), function)(method, study, recording)
        return recalibrated(method, name, study, recording) if subject == "formants" else method
    if name == BESIDE and subject in _SUFFIXES_BESIDE:
        path = next(iter(files_beside(study.path_of(recording), [_SUFFIXES_BESIDE[subject]])), None)
    else:
        path = imported_path(study, recording, subject, name)
        if not os.path.isdir(_folder(study, recording, subject, name)):  # noqa: PTH112 - false for any bad name
            methods.named(offered_methods(study, subject), name)
    return replace(_reader(subject, name), options=(("source", path and stamp_of(path)),))


def imported_path(study: Study, recording: str, subject: str, name: str) -> Path:
    relative = study.path_of(recording).relative_to(study.store_for(recording).folder)
    return _folder(study, recording, subject, name) / f"{relative}.json"


def _folder(study: Study, recording: str, subject: str, name: str) -> Path:
    return study.store_for(recording).path / IMPORTED_FOLDER / quote(name, safe=" ").replace(".", "%2E") / subject


def _reader(subject: str, name: str) -> Method:
    title = f"Praat's {_SUFFIXES_BESIDE.get(subject)} files beside the recordings" if name == BESIDE else "Imported"
    return Method(title, _READERS[subject], options=(("source", None),))


def _any_beside(study: Study, suffix: str) -> bool:
    stems: dict[str, list[str]] = {}
    for recording in study.recordings:
        folder, _, name = recording.rpartition("/")
        stems.setdefault(folder, []).append(name.rpartition(".")[0].casefold())
    for folder, wanted in stems.items():
        names = listing(study.folder / folder)
        if any(found.lower() == suffix for stem in wanted for _, found in names.get(stem, ())):
            return True
    return False

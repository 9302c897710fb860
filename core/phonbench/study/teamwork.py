"""Edits to a whole study: adding tokens, locking landmarks, and bringing in another copy's work."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import msgspec

from phonbench.errors import InputError
from phonbench.study import places
from phonbench.study.documents import MarksFile
from phonbench.study.dossier import Dossier, twin_of
from phonbench.study.edits import MERGE, Edit, Item
from phonbench.study.pooling import Pool
from phonbench.study.slots import LANDMARK, by_token
from phonbench.study.store import Store
from phonbench.study.study import Study
from phonbench.study.worklist import Entry


def adding(study: Study, entries: Iterable[Entry], judge: str) -> list[Edit]:
    """Tokens that the study has already are not added again, but those with no labels take these."""
    edits = []
    for recording, group in groupby(entries, key=lambda entry: entry.recording):
        old, new = {}, {}
        for _, token in group:
            if (twin := twin_of(token, study.tokens(recording))) is None:
                new[token.id] = token
            elif twin.marked_by and not (twin.consonant or twin.context):
                old[twin.id], new[twin.id] = twin, replace(token, id=twin.id, agreed_s=twin.agreed_s)
        edits += [Edit("add tokens", recording, judge, (*old.values(),), (*new.values(),))] if new else []
    return edits


def locking(study: Study, judge: str, *, locked: bool) -> list[Edit]:
    """Fix each marked landmark at the pooled reference's time, or free them all."""
    edits, pool, title = [], Pool(study), "lock the landmarks" if locked else "unlock the landmarks"
    for recording in study.recordings:
        pooled = by_token(pool.marks(recording)) if locked else {}
        agreed_s = {token: m.time_s for token, filled in pooled.items() if (m := filled.get(LANDMARK)) and m.measurable}
        old = [
            t
            for t in study.tokens(recording)
            if (t.agreed_s is None and t.id in agreed_s if locked else t.agreed_s is not None)
        ]
        new = tuple(replace(token, agreed_s=agreed_s.get(token.id)) for token in old)
        edits += [Edit(title, recording, judge, tuple(old), new)] if old else []
    return edits


def open_copy(path: Path) -> Store:
    """Another copy's folder of recordings, or the folder of Phonbench's own files itself."""
    store = Store(path)
    if (path / places.STUDY_FILE).is_file():
        store.path = path
    elif not places.has_study(path):
        raise InputError(f"{path}: there is no study in this folder")
    return store


class Merger:
    """What another copy has and this one lacks. Of two versions of a mark the later is kept, and nothing is removed."""

    def __init__(self, study: Study, copy: Store) -> None:
        self._study, self._settings, judges = study, copy.read(*copy.settings()), copy.judges()
        names = copy.recordings()
        self.strangers = sorted(names - set(study.recordings))  # recordings that only the copy has
        self._theirs = {name: Dossier.read(copy, name, judges) for name in study.recordings if name in names}
        self.edits = [edit for name, theirs in self._theirs.items() for edit in self._edits(name, theirs)]

    def _edits(self, recording: str, theirs: Dossier) -> list[Edit]:
        ours, edits = self._study.dossier(recording), []
        both = Dossier(msgspec.structs.replace(ours.shared), {})
        for judge, file in theirs.judges.items():
            mine = self._study.marks_file(recording, judge)
            if file.sound and any(own.sound and own.sound.differs_from(file.sound) for own in ours.judges.values()):
                raise InputError(f"{recording}: {judge}'s marks in the other copy were made on another sound")
            file.tokens = theirs.shared.tokens
            both.adopt_tokens(file)
            own = {mark.id: mark for mark in mine.marks}
            marks = [mark for mark in file.marks if mark.id not in own or own[mark.id].made_at < mark.made_at]
            added: list[Item] = [*marks]
            for name in ("notes", "tiers", "labels", "withdrawn"):
                added += _lacking(getattr(file, name), getattr(mine, name))
            removed = tuple(own[mark.id] for mark in marks if mark.id in own)
            edits += [Edit(MERGE, recording, judge, removed, tuple(added))] if added else []
        known = {token.id: token for token in ours.shared.tokens}
        locked = [
            (known[t.id], t) for t in theirs.shared.tokens if t.id in known and t.agreed_s and not known[t.id].agreed_s
        ]
        tokens = (
            *_lacking(both.shared.tokens, ours.shared.tokens),
            *(replace(old, agreed_s=t.agreed_s) for old, t in locked),
        )
        return [Edit(MERGE, recording, "", tuple(old for old, _ in locked), tokens)] * bool(tokens) + edits

    def apply(self) -> None:
        study = self._study
        for recording, theirs in self._theirs.items():
            for judge, file in theirs.judges.items():
                if file.seen or file.seen_landmarks or file.sound:
                    study.change_marks_file(recording, judge, partial(_take_history, file))
        if self._settings.protocol and not study.settings.protocol:
            study.set_protocol(self._settings.protocol)
        if self._settings.audit and not study.settings.audit:
            study.set_audit(self._settings.audit)
        study.do(*self.edits)


def _lacking(theirs: Sequence[Item], ours: Sequence[Item]) -> list[Item]:
    known = {item.id for item in ours}
    return [item for item in theirs if item.id not in known]


def _take_history(theirs: MarksFile, ours: MarksFile) -> None:
    ours.take_seen(theirs)
    ours.sound = ours.sound or theirs.sound


def rescue(study: Study, folder: Path) -> Path:
    """Write what this window has edited as a copy of its own, for when the study's folder cannot be written."""
    store = Store(folder)
    store.path = next(path for n in range(1, 1000) if not (path := folder / f"phonbench-rescued-{n}").exists())
    for recording in {edit.recording for step in (*study.undoable, *study.redoable) for edit in step}:
        dossier = study.dossier(recording)
        store.put(dossier.shared, store.shared(recording)[1])
        for judge, file in dossier.judges.items():
            store.put(file, store.marks(recording, judge)[1])
    store.put(study.settings, store.settings()[1])
    return store.path

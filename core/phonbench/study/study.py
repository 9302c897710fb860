"""A study in memory: its recordings, tokens and marks, with undo, redo and autosave."""

import math
import os
import threading
import warnings
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from phonbench.analysis.measures.protocol import DEFAULT_PROTOCOL, Protocol, read_protocol
from phonbench.audio import find_recordings, open_recording
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError, InputWarning
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval, Span, Token
from phonbench.study import places
from phonbench.study.autosave import Autosave
from phonbench.study.documents import Audit, Desk, MarksFile, RecordingFile, Sound, StudyFile
from phonbench.study.dossier import Dossier, joined, touching
from phonbench.study.edits import Edit, Note
from phonbench.study.marks import Mark, between, first_sitting
from phonbench.study.sounds import sound_of
from phonbench.study.store import Document, Store

SET_ASIDE = "set-aside"  # a folder of takes that were superseded, but not destroyed
Step = tuple[Edit, ...]  # undone together


class Study:
    """Opened on a folder, or on one recording. Recordings are named by their path from `folder`.

    A recording's marks are in the nearest study above it, so they are the same however it was opened.
    """

    def __init__(self, path: Path | str, *, may_be_empty: bool = False) -> None:
        self.opened = Path(os.path.abspath(path))  # noqa: PTH100 - drops ".." without following links
        if not self.opened.exists():
            raise InputError(f"{path}: no such file or folder")
        self.folder = self.opened if self.opened.is_dir() else self.opened.parent
        self.autosave = Autosave()
        self.notice: Callable[[str], object] = partial(warnings.warn, category=InputWarning)
        self.listeners: list[Callable[[str], None]] = []  # called after each step, with a recording that it changed
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        self.token_edition = 0  # counts the changes to tokens
        self._dossiers: dict[str, Dossier] = {}
        self._sounds: dict[str, Sound] = {}
        self._desks: dict[str, Desk] = {}
        self._stores: dict[str, tuple[Store, str]] = {}
        self._judges_in: Callable[[Store], list[str]] = cache(Store.judges)
        self._settings: StudyFile | None = None
        self._started = False
        self._loading = threading.RLock()
        self.refresh()
        if not self.recordings and not may_be_empty:
            raise InputError(f"{path}: there are no recordings in this folder")

    def refresh(self) -> None:
        """List the recordings again."""
        above = len(self.folder.parts)
        self.recordings = ["/".join(file.parts[above:]) for file in find_recordings(self.opened)]

    def missing(self) -> list[str]:
        """Recordings that have tokens or marks here, but are gone."""
        store, within = self._home("")
        names = {name.removeprefix(within) for name in store.recordings() if name.startswith(within)}
        return sorted(
            name
            for name in names - set(self.recordings)
            if not any(path.exists() for path in self._hiding_places(name))
        )

    def _hiding_places(self, recording: str) -> tuple[Path, Path]:
        return self.path_of(recording), self.folder / SET_ASIDE / Path(recording).name

    def path_of(self, recording: str) -> Path:
        return self.folder / recording

    def _home(self, recording: str) -> tuple[Store, str]:
        """The store that keeps a recording, and the recording's name there."""
        within, _, name = recording.rpartition("/")
        if within not in self._stores:
            parent = self.folder / within
            home = next((folder for folder in (parent, *parent.parents) if places.has_study(folder)), self.folder)
            known = (store for store, _ in list(self._stores.values()) if store.folder == home)
            store = next(known, None) or Store(home, lambda message: self.notice(message))
            self._stores[within] = store, "".join(f"{part}/" for part in parent.relative_to(home).parts)
        store, prefix = self._stores[within]
        return store, prefix + name

    def store_for(self, recording: str = "") -> Store:
        return self._home(recording)[0]

    def can_save(self, recording: str = "") -> bool:
        return places.can_write(self.store_for(recording).path)

    def is_on_disk(self, recording: str = "") -> bool:
        """Looking alone starts no study."""
        return (self._started or places.has_study(self.store_for(recording).folder)) and self.can_save(recording)

    def keep_elsewhere(self, recording: str, chosen: Path) -> None:
        places.keep_elsewhere(self.store_for(recording).folder, chosen)
        self._stores.clear()

    def dossier(self, recording: str) -> Dossier:
        if recording not in self._dossiers:
            with self._loading:
                if recording not in self._dossiers:
                    store, name = self._home(recording)
                    self._dossiers[recording] = Dossier.read(store, name, self._judges_in(store))
        return self._dossiers[recording]

    def read_again(self, recording: str) -> bool:
        """Take in what another window saved, or what was copied in. True if there was any."""
        if not self.autosave.saved:
            return False
        self._judges_in, self._settings = cache(Store.judges), None
        old, (store, name) = self.dossier(recording), self._home(recording)
        new = Dossier.read(store, name, self._judges_in(store))
        for judge, file in old.judges.items():
            kept = new.judges.setdefault(judge, store.marks(name, judge)[0])
            kept.seen = joined(kept.seen, file.seen)
        if not store.folder.is_dir() or _content(new) == _content(old):
            return False
        self._dossiers[recording] = new
        self.token_edition += 1
        return True

    def marks_file(self, recording: str, judge: str) -> MarksFile:
        judges = self.dossier(recording).judges
        if judge not in judges:
            store, name = self._home(recording)
            judges[judge] = store.read(*store.marks(name, judge))
        return judges[judge]

    def judges(self) -> list[str]:
        stores = {self.store_for(), *(store for store, _ in list(self._stores.values()))}
        editing = {step[0].judge for step in self.undoable if step[0].marks()}
        return sorted(editing.union(*(store.judges() for store in stores)))

    def marks(self, recording: str) -> dict[str, list[Mark]]:
        """Each judge's marks, in time order. An edit makes new lists, so these may be kept and compared by identity."""
        return {judge: file.marks for judge, file in list(self.dossier(recording).judges.items()) if file.marks}

    def withdrawn(self, recording: str, judge: str) -> list[Mark]:
        """Blind marks that the judge removed after seeing results."""
        return [item.mark for item in self.marks_file(recording, judge).withdrawn]

    def notes(self, recording: str, judge: str) -> dict[str, Note]:
        return {note.id: note for note in self.marks_file(recording, judge).notes}

    def tiers(self, recording: str, judge: str) -> list[Tier]:
        """The label tiers that a judge made or edited."""
        file = self.marks_file(recording, judge)
        tiers = {tier.id: Tier(tier.id, tier.holds_points) for tier in file.tiers}
        for label in file.labels:
            tiers.setdefault(label.tier, Tier(label.tier)).intervals.append(
                Interval(label.time_s, label.end_s, label.text)
            )
        return list(tiers.values())

    def tokens(self, recording: str) -> list[Token]:
        return self.dossier(recording).shared.tokens

    def channel(self, recording: str) -> int:
        return self.dossier(recording).shared.channel

    def set_channel(self, recording: str, channel: int) -> None:
        self._change_shared(recording, _setting(channel=channel))

    def open_audio(self, recording: str) -> FileRecording:
        """The sound, if it is still the one that was marked."""
        audio = open_recording(self.path_of(recording), channel=self.channel(recording))
        if self.marks(recording):
            self.check_sound(recording, audio)
        return audio

    def check_sound(self, recording: str, audio: FileRecording) -> None:
        self._sounds[recording] = sound = sound_of(audio)
        for judge, file in list(self.dossier(recording).judges.items()):
            if file.marks and file.sound and file.sound.differs_from(sound):
                raise InputError(
                    f"{audio.path} is not the sound that {judge} marked, which lasted {file.sound.duration_s:.3f} s. "
                    "The marks are kept, but not used. Put the first sound back, or choose "
                    "'Use the marks with this sound' in the Study menu."
                )

    def trust_sound(self, recording: str, audio: FileRecording) -> None:
        for judge in self.marks(recording):
            self.change_marks_file(recording, judge, _setting(sound=sound_of(audio)))

    @property
    def settings(self) -> StudyFile:
        if self._settings is None:
            self._settings = self.store_for().read(*self.store_for().settings())
        return self._settings

    @property
    def protocol(self) -> Protocol:
        return self.settings.protocol or _default_protocol()

    def audit_ids(self) -> frozenset[str]:
        return frozenset(self.settings.audit.tokens if self.settings.audit else ())

    def set_protocol(self, protocol: Protocol) -> None:
        self._start()
        self._change("", Store.settings, self.settings, _setting(protocol=protocol))

    def set_audit(self, audit: Audit) -> None:
        self._start()
        self._change("", Store.settings, self.settings, _setting(audit=audit))

    def desk(self, judge: str) -> Desk:
        if judge not in self._desks:
            self._desks[judge] = self.store_for().read(*self.store_for().desk(judge))
        return self._desks[judge]

    def set_desk(self, judge: str, **values: Any) -> None:
        desk = self.desk(judge)
        if any(getattr(desk, name) != value for name, value in values.items()):
            _setting(**values)(desk)
            if self.is_on_disk():
                self._save_desk(judge)

    def _save_desk(self, judge: str) -> None:
        self._save("", lambda store: store.desk(judge), _setting(**asdict(self.desk(judge))))

    def note_seen(self, recording: str, judge: str, span: Span) -> None:
        """The judge was shown automatic results, or other judges, here."""
        file, span = (
            self.marks_file(recording, judge),
            Span(math.floor(100 * span[0]) / 100, math.ceil(100 * span[1]) / 100),
        )
        if (seen := joined(file.seen, [span])) != file.seen:
            file.seen = seen
            if self.is_on_disk(recording):
                self._save_marks(Edit("", recording, judge))

    def has_seen(self, recording: str, judge: str, span: Span) -> bool:
        """Whether marks that the judge makes here can no longer be blind."""
        for sitting in {judge, first_sitting(judge)}:
            file, compared_at = self.marks_file(recording, sitting), self.desk(sitting).compared_at
            if file.seen[touching(file.seen, span)]:
                return True
            if compared_at and any((mark.made_at or "") <= compared_at for mark in between(file.marks, span)):
                return True
        return False

    def do(self, *edits: Edit) -> None:
        if edits:
            self._start()
            self.redoable.clear()
            self._apply(edits, self.undoable, edits)

    def _start(self) -> None:
        """At the first real change, save too what was only remembered: what judges have seen, and their desks."""
        if not self.is_on_disk():
            self._started = True
            for recording, dossier in list(self._dossiers.items()):
                for judge in [judge for judge, file in dossier.judges.items() if file.seen]:
                    self._save_marks(Edit("", recording, judge))
            for judge in [judge for judge, desk in self._desks.items() if desk != Desk(desk.format)]:
                self._save_desk(judge)

    def undo(self) -> None:
        if self.undoable:
            step = self.undoable.pop()
            self._apply([edit.inverse() for edit in reversed(step)], self.redoable, step)

    def redo(self) -> None:
        if self.redoable:
            step = self.redoable.pop()
            self._apply(step, self.undoable, step)

    def _apply(self, changes: Sequence[Edit], history: list[Step], entry: Step) -> None:
        for change in changes:
            kinds = {type(item) for item in (*change.removed, *change.added)}
            if Token in kinds:
                self.token_edition += 1
                self._change_shared(change.recording, partial(RecordingFile.apply, edit=change))
            if kinds - {Token}:
                self.marks_file(change.recording, change.judge).apply(change)
                self._save_marks(change)
        history.append(entry)
        for listener in self.listeners:
            listener(changes[0].recording)

    def _change(
        self,
        recording: str,
        file: Callable[[Store], tuple[Document, str]],
        held: Document,
        alter: Callable[[Document], None],
    ) -> None:
        """Alter a file's content in memory now, and on disk soon."""
        alter(held)
        self._save(recording, file, alter)

    def _save(
        self, recording: str, file: Callable[[Store], tuple[Document, str]], alter: Callable[[Document], None]
    ) -> None:
        def write(alterations: Callable[[Document], None]) -> None:
            store = self.store_for(recording)  # only now, since the user may have chosen another place meanwhile
            store.change(*file(store), alterations)

        self.autosave.add((recording, file(self.store_for(recording))[1]), write, alter)

    def _change_shared(self, recording: str, alter: Callable[[RecordingFile], None]) -> None:
        name = self._home(recording)[1]
        self._change(recording, lambda store: store.shared(name), self.dossier(recording).shared, alter)

    def change_marks_file(self, recording: str, judge: str, alter: Callable[[MarksFile], None]) -> None:
        name = self._home(recording)[1]
        self._change(recording, lambda store: store.marks(name, judge), self.marks_file(recording, judge), alter)

    def _save_marks(self, edit: Edit) -> None:
        held, name = self.marks_file(edit.recording, edit.judge), self._home(edit.recording)[1]
        seen, tokens, sound = held.seen, self.tokens(edit.recording), self._sounds.get(edit.recording)

        def alter(file: MarksFile) -> None:
            file.seen = seen if file.seen == seen else joined(seen, file.seen)
            if edit.removed or edit.added:
                file.sound = (file.sound or sound) if file.marks else (sound or file.sound)
                file.apply(edit)
                used, copies = file.token_ids(), {token.id: token for token in (*file.tokens, *tokens)}
                file.tokens = [token for token in copies.values() if token.id in used]

        self._save(edit.recording, lambda store: store.marks(name, edit.judge), alter)


def _setting(**values: Any) -> Callable[[Any], None]:
    def alter(document: Any) -> None:
        for name, value in values.items():
            setattr(document, name, value)

    return alter


def _content(dossier: Dossier) -> object:
    own = {judge: (file.marks, file.notes, file.tiers, file.labels) for judge, file in dossier.judges.items()}
    return dossier.shared, {judge: lists for judge, lists in own.items() if any(lists)}


@cache
def _default_protocol() -> Protocol:
    return read_protocol(DEFAULT_PROTOCOL)

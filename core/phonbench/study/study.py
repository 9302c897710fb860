"""Changing a study: edits with undo and redo, all saved in the background."""

import math
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from phonbench.analysis.measures.protocol import Protocol
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.records import Span, Token
from phonbench.study import places
from phonbench.study.autosave import Autosave
from phonbench.study.documents import Audit, Desk, MarksFile, RecordingFile, Sound
from phonbench.study.dossier import Dossier
from phonbench.study.edits import MERGE, Edit
from phonbench.study.holdings import Holdings
from phonbench.study.sounds import sound_of
from phonbench.study.spans import joined
from phonbench.study.store import Document, Store

Step = tuple[Edit, ...]  # undone together


class Study(Holdings):
    def __init__(self, path: Path | str, *, may_be_empty: bool = False) -> None:
        super().__init__(path)
        if not self.recordings and not may_be_empty:
            raise InputError(f"{path}: there are no recordings in this folder")
        self.autosave = Autosave()
        self.listeners: list[Callable[[str], None]] = []  # called after each step, with a recording that it changed
        self.undoable: list[Step] = []
        self.redoable: list[Step] = []
        self.edition = self.token_edition = 0  # count the changes to anything, and to tokens
        self._started = False

    def is_on_disk(self, recording: str = "") -> bool:
        """Looking alone starts no study."""
        return (self._started or places.has_study(self.store_for(recording).folder)) and self.can_save(recording)

    def read_again(self, recording: str) -> bool:
        """Take in what another window saved, or what was copied in. True if there was any."""
        if not self.autosave.saved or not self.folder.is_dir():
            return False
        self._judges_in, self._settings = cache(Store.judges), None
        old, (store, name) = self.dossier(recording), self._home(recording)
        new = Dossier.read(store, name, self._judges_in(store))
        for judge, file in old.judges.items():
            new.judges.setdefault(judge, store.marks(name, judge)[0]).take_seen(file)
            file.take_seen(new.judges[judge])
        if changed := _content(new) != _content(old):
            self._dossiers[recording] = new
            self.token_edition += 1
        self.edition += 1
        return changed

    def judges(self) -> list[str]:
        stores = {self.store_for(), *(store for store, _ in list(self._stores.values()))}
        editing = {step[0].judge for step in self.undoable if step[0].marks()}
        return sorted(editing.union(*(store.judges() for store in stores)))

    def set_channel(self, recording: str, channel: int) -> None:
        self._change_shared(recording, _setting(channel=channel))

    def trust_sound(self, recording: str, audio: FileRecording) -> None:
        for judge in self.marks(recording):
            self.change_marks_file(recording, judge, _setting(sound=sound_of(audio)))

    def set_protocol(self, protocol: Protocol) -> None:
        self._start()
        self._change("", Store.settings, self.settings, _setting(protocol=protocol))

    def set_audit(self, audit: Audit) -> None:
        self._start()
        self._change("", Store.settings, self.settings, _setting(audit=audit))

    def set_desk(self, judge: str, **values: Any) -> None:
        desk = self.desk(judge)
        if any(getattr(desk, name) != value for name, value in values.items()):
            _setting(**values)(desk)
            if self.is_on_disk():
                self._save_desk(judge)

    def _save_desk(self, judge: str) -> None:
        self._save("", lambda store: store.desk(judge), _setting(**asdict(self.desk(judge))))

    def note_seen(self, recording: str, judge: str, span: Span, *, landmark: bool = False) -> None:
        """The judge was shown automatic results or other judges here, or else only a landmark that others placed."""
        file, name = self.marks_file(recording, judge), "seen_landmarks" if landmark else "seen"
        span = Span(math.floor(100 * span.start_s) / 100, math.ceil(100 * span.end_s) / 100)
        if (seen := joined(getattr(file, name), [span])) != getattr(file, name):
            setattr(file, name, seen)
            if self.is_on_disk(recording):
                self._save_marks(Edit("", recording, judge))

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
                self.marks_file(change.recording, change.judge).apply(change, sound := self._made_on(change))
                self._save_marks(change, sound)
        self.edition += 1
        history.append(entry)
        for listener in self.listeners:
            listener(changes[0].recording)

    def _made_on(self, edit: Edit) -> Sound | None:
        if edit.title == MERGE:  # only the other copy knows
            return None
        if edit.recording not in self._sounds and edit.marks():
            self.note_sound(edit.recording)
        return self._sounds.get(edit.recording)

    def _change(
        self,
        recording: str,
        file: Callable[[Store], tuple[Document, str]],
        held: Document,
        alter: Callable[[Document], None],
    ) -> None:
        """Alter a file's content in memory now, and on disk soon."""
        alter(held)
        self.edition += 1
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

    def _save_marks(self, edit: Edit, sound: Sound | None = None) -> None:
        held, name = copy(self.marks_file(edit.recording, edit.judge)), self._home(edit.recording)[1]
        tokens = self.tokens(edit.recording)

        def alter(file: MarksFile) -> None:
            file.take_seen(held)
            if edit.removed or edit.added:
                file.apply(edit, sound)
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

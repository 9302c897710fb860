"""A study in memory: its recordings, tokens and marks, with undo, redo and autosave."""

import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from phonbench.audio import find_recordings
from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study import places
from phonbench.study.autosave import Autosave
from phonbench.study.marks import Edit, Mark, Subject
from phonbench.study.store import MarksFile, RecordingFile, Store


@dataclass
class _Loaded:
    shared: RecordingFile
    judges: dict[str, MarksFile]


class Study:
    """Opened on a folder, or on one recording. Recordings are named by their path from `folder`.

    A recording's marks are in the nearest study above it, so they are the same however it was opened.
    """

    def __init__(self, path: Path | str) -> None:
        self.opened = Path(os.path.abspath(path))  # noqa: PTH100 - drops ".." without following links
        if not self.opened.exists():
            raise InputError(f"{path}: no such file or folder")
        self.folder = self.opened if self.opened.is_dir() else self.opened.parent
        self.recordings = [file.relative_to(self.folder).as_posix() for file in find_recordings(self.opened)]
        if not self.recordings:
            raise InputError(f"{path}: there are no recordings in this folder")
        self.autosave = Autosave()
        self.listeners: list[Callable[[str], None]] = []  # called with the recording that changed
        self.undoable: list[Edit] = []
        self.redoable: list[Edit] = []
        self._loaded: dict[str, _Loaded] = {}
        self._stores: dict[Path, Store] = {}
        self._loading = threading.Lock()

    def path_of(self, recording: str) -> Path:
        return self.folder / recording

    def store_for(self, recording: str) -> Store:
        parent = self.path_of(recording).parent
        if parent not in self._stores:
            home = next((folder for folder in (parent, *parent.parents) if places.has_study(folder)), self.folder)
            self._stores[parent] = Store(home)
        return self._stores[parent]

    def can_save(self, recording: str) -> bool:
        return places.can_write(self.store_for(recording).path)

    def keep_elsewhere(self, recording: str, chosen: Path) -> None:
        places.keep_elsewhere(self.store_for(recording).folder, chosen)
        self._stores.clear()

    def _of(self, recording: str) -> _Loaded:
        with self._loading:
            if recording not in self._loaded:
                store, path = self.store_for(recording), self.path_of(recording)
                judges = {judge: store.marks(path, judge) for judge in store.judges()}
                self._loaded[recording] = _Loaded(store.shared(path), judges)
            return self._loaded[recording]

    def _marks_file(self, recording: str, judge: str) -> MarksFile:
        judges = self._of(recording).judges
        if judge not in judges:
            judges[judge] = self.store_for(recording).marks(self.path_of(recording), judge)
        return judges[judge]

    def judges(self, recording: str) -> list[str]:
        return sorted(self._of(recording).judges)

    def marks(self, recording: str) -> dict[str, list[Mark]]:
        """Each judge's marks, in time order. An edit makes new lists, so these may be kept and compared by identity."""
        return {judge: file.marks for judge, file in list(self._of(recording).judges.items()) if file.marks}

    def tokens(self, recording: str) -> list[Token]:
        return self._of(recording).shared.tokens

    def channel(self, recording: str) -> int:
        return self._of(recording).shared.channel

    def seen(self, recording: str, judge: str) -> list[Subject]:
        return self._marks_file(recording, judge).seen

    def note_seen(self, recording: str, judge: str, subjects: Iterable[Subject]) -> None:
        """Looking alone starts no study on disk: until there is one, this is saved with the judge's next edit."""
        file = self._marks_file(recording, judge)
        if fresh := set(subjects) - set(file.seen):
            file.seen = sorted({*file.seen, *fresh})
            if places.has_study(self.store_for(recording).folder) and self.can_save(recording):
                self._save_marks(Edit("", recording, judge))

    def set_channel(self, recording: str, channel: int) -> None:
        def alter(file: RecordingFile) -> None:
            file.channel = channel

        self._change_shared(recording, alter)

    def do(self, edit: Edit) -> None:
        self._apply(edit, self.undoable, edit)
        self.redoable.clear()

    def undo(self) -> None:
        if self.undoable:
            edit = self.undoable.pop()
            self._apply(edit.inverse(), self.redoable, edit)

    def redo(self) -> None:
        if self.redoable:
            edit = self.redoable.pop()
            self._apply(edit, self.undoable, edit)

    def _apply(self, change: Edit, history: list[Edit], entry: Edit) -> None:
        kinds = {type(item) for item in (*change.removed, *change.added)}
        if Mark in kinds:
            self._marks_file(change.recording, change.judge).apply(change)
            self._save_marks(change)
        if Token in kinds:
            self._change_shared(change.recording, lambda file: file.apply(change))
        history.append(entry)
        for listener in self.listeners:
            listener(change.recording)

    def _change_shared(self, recording: str, alter: Callable[[RecordingFile], None]) -> None:
        def write(alterations: Callable[[RecordingFile], None]) -> None:
            store = self.store_for(recording)
            store.change(lambda: store.shared(self.path_of(recording)), alterations)

        alter(self._of(recording).shared)
        self.autosave.add(recording, write, alter)

    def _save_marks(self, edit: Edit) -> None:
        seen = self.seen(edit.recording, edit.judge)

        def alter(file: MarksFile) -> None:
            file.apply(edit)
            file.seen = sorted({*file.seen, *seen})

        def write(alterations: Callable[[MarksFile], None]) -> None:
            store = self.store_for(edit.recording)
            store.change(lambda: store.marks(self.path_of(edit.recording), edit.judge), alterations)

        self.autosave.add((edit.recording, edit.judge), write, alter)

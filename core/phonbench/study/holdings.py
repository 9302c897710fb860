"""What a study holds: its recordings, tokens and marks, each read when it is first needed."""

import os
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from phonbench.analysis.measures.protocol import DEFAULT_PROTOCOL, Protocol, read_protocol
from phonbench.audio import find_recordings, open_recording
from phonbench.audio.files import SET_ASIDE, FileRecording
from phonbench.errors import InputError, InputWarning
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval, Span, Token
from phonbench.study import places
from phonbench.study.documents import Desk, MarksFile, Sound, StudyFile
from phonbench.study.dossier import Dossier
from phonbench.study.edits import Note
from phonbench.study.marks import NEVER, Mark, Subject, between, first_sitting, subject_of
from phonbench.study.sounds import sound_of
from phonbench.study.spans import touching
from phonbench.study.store import Store


class Holdings:
    """Opened on a folder, or on one recording. Recordings are named by their path from `folder`.

    A recording's marks are in the nearest study above it, so they are the same however it was opened.
    """

    def __init__(self, path: Path | str) -> None:
        self.opened = Path(os.path.abspath(path))  # noqa: PTH100 - drops ".." without following links
        if not self.opened.exists():
            raise InputError(f"{path}: no such file or folder")
        self.folder = self.opened if self.opened.is_dir() else self.opened.parent
        self.notice: Callable[[str], object] = partial(warnings.warn, category=InputWarning)
        self._dossiers: dict[str, Dossier] = {}
        self._sounds: dict[str, Sound] = {}
        self._desks: dict[str, Desk] = {}
        self._stores: dict[str, tuple[Store, str]] = {}
        self._judges_in: Callable[[Store], list[str]] = cache(Store.judges)
        self._settings: StudyFile | None = None
        self._loading = threading.RLock()
        self.refresh()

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

    def marks_file(self, recording: str, judge: str) -> MarksFile:
        judges = self.dossier(recording).judges
        if judge not in judges:
            store, name = self._home(recording)
            judges[judge] = store.read(*store.marks(name, judge))
        return judges[judge]

    def marks(self, recording: str) -> dict[str, list[Mark]]:
        """Each judge's marks, in time order. An edit makes new lists, so these may be kept and compared by identity."""
        return {judge: file.marks for judge, file in list(self.dossier(recording).judges.items()) if file.marks}

    def has_read(self, recording: str) -> bool:
        return recording in self._dossiers

    def marks_read(self, judge: str) -> Iterator[Mark]:
        """A judge's marks in the recordings that have been read so far."""
        for dossier in list(self._dossiers.values()):
            yield from dossier.judges[judge].marks if judge in dossier.judges else ()

    def withdrawn(self, recording: str, judge: str) -> list[Mark]:
        """Blind marks that the judge removed after seeing results."""
        return [item.mark for item in self.marks_file(recording, judge).withdrawn]

    def notes(self, recording: str, judge: str) -> dict[str, Note]:
        return {note.id: note for note in self.marks_file(recording, judge).notes}

    def tiers(self, recording: str, judge: str, *, blind: bool = False) -> list[Tier]:
        """The label tiers that a judge made or edited. Those that began as a file's are not for blind eyes."""
        file = self.marks_file(recording, judge)
        tiers = {tier.id: Tier(tier.id, tier.holds_points) for tier in file.tiers}
        for label in file.labels:
            tiers.setdefault(label.tier, Tier(label.tier)).intervals.append(
                Interval(label.time_s, label.end_s, label.text)
            )
        hidden = {tier.id for tier in file.tiers if blind and tier.copied}
        return [tier for name, tier in tiers.items() if name not in hidden]

    def tokens(self, recording: str) -> list[Token]:
        return self.dossier(recording).shared.tokens

    def channel(self, recording: str) -> int:
        return self.dossier(recording).shared.channel

    def open_audio(self, recording: str) -> FileRecording:
        """The sound, if it is still the one that was marked."""
        audio = open_recording(self.path_of(recording), channel=self.channel(recording))
        if self.marks(recording):
            self.check_sound(recording, audio)
        return audio

    def note_sound(self, recording: str) -> None:
        """Take the recording as it is now for what new marks are made on, unless it cannot be read."""
        with suppress(InputError):
            self._sounds[recording] = sound_of(open_recording(self.path_of(recording), channel=self.channel(recording)))

    def check_sound(self, recording: str, audio: FileRecording) -> None:
        self._sounds[recording] = sound = sound_of(audio)
        for judge, file in list(self.dossier(recording).judges.items()):
            if file.marks and file.sound and file.sound.differs_from(sound):
                raise InputError(
                    f"{audio.path} is not the sound that {judge} marked, which lasted {file.sound.duration_s:.3f} s. "
                    "The marks are kept, but not compared with it. Put the first sound back, or choose "
                    "'Use the marks with this sound' in the Study menu."
                )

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

    def desk(self, judge: str) -> Desk:
        if judge not in self._desks:
            self._desks[judge] = self.store_for().read(*self.store_for().desk(judge))
        return self._desks[judge]

    def has_seen(self, recording: str, judge: str, span: Span, subject: Subject) -> bool:
        """Whether marks of a subject that the judge makes here can no longer be blind."""
        for sitting in {judge, first_sitting(judge)}:
            file, compared_at = self.marks_file(recording, sitting), self.desk(sitting).compared_at
            if any(seen[touching(seen, span)] for seen in (file.seen, file.seen_landmarks * (subject == "landmarks"))):
                return True
            own = [mark.first_blind or mark for mark in between(file.marks, span) if subject_of(mark.kind) == subject]
            if compared_at != NEVER and any(mark.made_at <= compared_at for mark in own):
                return True
        return False


@cache
def _default_protocol() -> Protocol:
    return read_protocol(DEFAULT_PROTOCOL)

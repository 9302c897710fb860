"""A study's files on disk. docs/formats.md describes them."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import unquote

import msgspec

from phonbench.errors import InputError
from phonbench.formats.files import read_bytes, replacing
from phonbench.records import Token
from phonbench.study.marks import Edit, Item, Mark, Subject
from phonbench.study.places import STUDY_FILE, store_of

FORMAT = 1
LOCK_WAIT_S = 10


class Versioned(msgspec.Struct):
    format: int


class RecordingFile(Versioned, forbid_unknown_fields=True):
    """What all judges share."""

    recording: str
    channel: int = 1
    tokens: list[Token] = []

    def apply(self, edit: Edit) -> None:
        self.tokens = _edited(self.tokens, Token, edit)


class MarksFile(Versioned, forbid_unknown_fields=True):
    recording: str
    judge: str
    seen: list[Subject] = []  # the subjects whose proposals this judge has been shown
    marks: list[Mark] = []

    def apply(self, edit: Edit) -> None:
        self.marks = _edited(self.marks, Mark, edit)


File = TypeVar("File", RecordingFile, MarksFile)


def _edited(items: list[Item], kind: type[Item], edit: Edit) -> list[Item]:
    added: list[Item] = [item for item in edit.added if isinstance(item, kind)]
    gone = {item.id for item in (*edit.removed, *added) if isinstance(item, kind)}
    return sorted([item for item in items if item.id not in gone] + added, key=lambda item: (item.time_s or 0, item.id))


def _folder_name(judge: str) -> str:
    return "".join(
        sign if sign.isalnum() or sign in " -_" or ord(sign) > 127 else f"%{ord(sign):02X}" for sign in judge
    )


class Store:
    """The files of the study in one folder. Nothing is written until something changes."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, store_of(folder)

    def _relative(self, recording: Path) -> str:
        return recording.relative_to(self.folder).as_posix()

    def _path_of(self, file: RecordingFile | MarksFile) -> Path:
        owner = Path("judges", _folder_name(file.judge)) if isinstance(file, MarksFile) else Path("recordings")
        return self.path / owner / f"{file.recording}.json"

    def judges(self) -> list[str]:
        return sorted(unquote(path.name) for path in self.path.glob("judges/*") if path.is_dir())

    def shared(self, recording: Path) -> RecordingFile:
        return self._read(RecordingFile(FORMAT, self._relative(recording)))

    def marks(self, recording: Path, judge: str) -> MarksFile:
        return self._read(MarksFile(FORMAT, self._relative(recording), judge))

    def _read(self, blank: File) -> File:
        path = self._path_of(blank)
        if not path.exists():
            return blank
        data = read_bytes(path)
        try:
            if msgspec.json.decode(data, type=Versioned).format > FORMAT:
                raise InputError(f"{path}: written by a newer Phonbench; it is left as it is")
            file = msgspec.json.decode(data, type=type(blank))
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise InputError(f"{path}: damaged ({error}); it is left as it is") from error
        file.apply(Edit("", "", ""))  # puts a file that was edited by hand in time order
        # A file belongs where it lies, so that a recording or a judge can be renamed along with its files.
        file.recording = blank.recording
        if isinstance(file, MarksFile) and isinstance(blank, MarksFile):
            file.judge = blank.judge
        return file

    def change(self, read: Callable[[], File], alter: Callable[[File], None]) -> None:
        """Alter a file as it is on disk now, so that what another window saved meanwhile is kept."""
        from filelock import FileLock

        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock", timeout=LOCK_WAIT_S):
            if not (self.path / STUDY_FILE).exists():
                _write(self.path / STUDY_FILE, Versioned(FORMAT))
            file = read()
            alter(file)
            _write(self._path_of(file), file)


def _write(path: Path, content: Versioned) -> None:
    """A numpy number is written as the plain one that it stands for."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(content, enc_hook=float), indent=1) + b"\n")

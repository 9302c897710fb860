"""A study's files on disk: where each lies, and how it is read and replaced."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

import msgspec
from msgspec.structs import replace

from phonbench.errors import InputError
from phonbench.formats.files import read_bytes, replacing
from phonbench.formats.versioned import Damaged, Versioned, decode_versioned
from phonbench.study.documents import FORMAT, Desk, MarksFile, RecordingFile, StudyFile
from phonbench.study.edits import in_order
from phonbench.study.marks import now
from phonbench.study.places import STUDY_FILE, store_of

LOCK_WAIT_S = 10
DESK_FILE = "desk.json"  # no recording's file has this name, since a recording has an ending of its own
Document = TypeVar("Document", bound=Versioned)
_encode = msgspec.json.Encoder(enc_hook=float).encode  # a numpy number is written as the plain one that it stands for


def _folder_name(judge: str) -> str:
    return "".join(
        sign if sign.isalnum() or sign in " -_" or ord(sign) > 127 else f"%{ord(sign):02X}" for sign in judge
    )


class Store:
    """The files of the study in one folder, which name recordings by their path from there.

    A file is given as a blank document and its place. Nothing is written until something changes.
    """

    def __init__(self, folder: Path, notice: Callable[[str], object] = lambda message: None) -> None:
        self.folder, self.path, self._notice = folder, store_of(folder), notice
        self._last_written: tuple[bytes, Any] = b"", None

    def settings(self) -> tuple[StudyFile, str]:
        return StudyFile(FORMAT), STUDY_FILE

    def desk(self, judge: str) -> tuple[Desk, str]:
        return Desk(FORMAT), f"judges/{_folder_name(judge)}/{DESK_FILE}"

    def shared(self, recording: str) -> tuple[RecordingFile, str]:
        return RecordingFile(FORMAT, recording), f"recordings/{recording}.json"

    def marks(self, recording: str, judge: str) -> tuple[MarksFile, str]:
        return MarksFile(FORMAT, recording, judge), f"judges/{_folder_name(judge)}/{recording}.json"

    def judges(self) -> list[str]:
        folder = self.path / "judges"
        return sorted(unquote(entry.name) for entry in os.scandir(folder) if entry.is_dir()) if folder.is_dir() else []

    def recordings(self) -> set[str]:
        """Those that have a file here, whether or not they still exist."""
        names: set[str] = set()
        for top in (self.path / "recordings", *(self.path / "judges" / _folder_name(j) for j in self.judges())):
            for folder, _, files in os.walk(top):
                within = Path(folder).relative_to(top).as_posix()
                kept = [name[:-5] for name in files if name.endswith(".json") and name != DESK_FILE and name[0] != "."]
                names.update(kept if within == "." else (f"{within}/{name}" for name in kept))
        return names

    def read(self, blank: Document, place: str) -> Document:
        if not os.path.exists(f"{self.path}/{place}"):  # noqa: PTH110 - a Path costs more than the lookup
            return blank
        path = self.path / place
        try:
            return self._decoded(path, blank)
        except Damaged:
            with suppress(InputError):
                document = self._decoded(_spare_of(path), blank)
                self._notice(f"{path} is damaged, so the spare from its last save is used. The damaged file is kept.")
                return document
            if not isinstance(blank, Desk):
                raise
            # A desk holds no marks, so the study can go on. Assume the worst of what its judge has seen.
            self._notice(f"{path} is damaged, so that judge starts at the top. The damaged file is kept.")
            return replace(blank, blind=True, compared_at=now())

    def _decoded(self, path: Path, blank: Document) -> Document:
        data, (written, document) = read_bytes(path), self._last_written
        if data == written and type(document) is type(blank):
            document = copy(document)
        else:
            document = decode_versioned(path, data, type(blank), FORMAT)
            for name in ("tokens", "marks", "labels"):  # a file that was edited by hand may be in any order
                if len(getattr(document, name, ())) > 1:
                    setattr(document, name, in_order(getattr(document, name)))
        # A file belongs where it lies, so that a recording or a judge can be renamed along with its files.
        for name in {"recording", "judge"}.intersection(blank.__struct_fields__):
            setattr(document, name, getattr(blank, name) or getattr(document, name))
        result: Document = document
        return result

    def change(self, blank: Document, place: str, alter: Callable[[Document], None]) -> None:
        """Alter a file as it is on disk now, so that what another window saved meanwhile is kept."""
        from filelock import FileLock

        if not self.folder.is_dir():
            raise InputError(f"{self.folder} has been moved or renamed. Put it back, and all will be saved.")
        self.path.mkdir(parents=True, exist_ok=True)
        with FileLock(self.path / ".lock", timeout=LOCK_WAIT_S):
            if not (self.path / STUDY_FILE).exists():
                self.put(*self.settings())
            path = self.path / place
            try:
                document = self._decoded(path, blank) if path.exists() else blank
            except Damaged:
                document = self.read(blank, place)
                path.with_name(f"{path.name}.damaged-{time.strftime('%Y%m%d-%H%M%S')}").write_bytes(read_bytes(path))
            alter(document)
            self.put(document, place)

    def put(self, document: Versioned, place: str) -> None:
        path, data = self.path / place, _as_lines(document)
        path.parent.mkdir(parents=True, exist_ok=True)
        for target in (path, _spare_of(path)):
            with replacing(target, durable=target is path) as file:
                file.write(data)
        self._last_written = data, document


def _spare_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.spare")


def _as_lines(document: Versioned) -> bytes:
    """JSON with a line for each field, mark or token, which is easy to read and to compare."""
    lines = []
    for name in document.__struct_fields__:
        if isinstance(value := getattr(document, name), list):
            lines += [b' "%s": [\n  %s\n ]' % (name.encode(), b",\n  ".join(map(_encode, value)))] if value else []
        elif value is not None:
            lines.append(b' "%s": %s' % (name.encode(), _encode(value)))
    return b"{\n%s\n}\n" % b",\n".join(lines)

"""What all of Praat's files share. Each is one stream of texts and numbers, whether long, short or binary."""

import math
import re
import struct
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from phonbench.errors import InputError
from phonbench.formats.files import decoded, read_bytes, written

UNDEFINED = "--undefined--"
CHRONOLOGICAL = "Praat chronological TextGrid text file"
# Texts and free-standing numbers count. Comments and all other words are passed over.
_TOKEN = re.compile(rf'"((?:[^"]|"")*+)"|![^\n]*|(?<![^\s="])([-+]?[\d.][^\s"]*|{UNDEFINED})')
_BINARY_MAGIC = b"ooBinaryFile"
Content = TypeVar("Content")


class _Text:
    def __init__(self, text: str) -> None:
        self._text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._tokens: Iterator[re.Match[str]] = (match for match in _TOKEN.finditer(self._text) if match.lastindex)
        self._upcoming = next(self._tokens, None)
        self.kind = CHRONOLOGICAL if self.string() == CHRONOLOGICAL else self.string()

    def _take(self, group: int, expected: str) -> str:
        match, self._upcoming = self._upcoming, next(self._tokens, None)
        if match is None:
            raise ValueError("it ends too early")
        if match[group] is None:
            line = self._text.count("\n", 0, match.start()) + 1
            raise ValueError(f"line {line} has {match[0][:30]} where {expected} belongs")
        return match[group]

    def string(self) -> str:
        return self._take(1, "a text").replace('""', '"')

    def number(self) -> float:
        word = self._take(2, "a number")
        return math.nan if word == UNDEFINED else float(word)

    def count(self, size: int = 4) -> int:
        if (count := int(self._take(2, "a count"))) < 0:
            raise ValueError(f"it counts {count} of something")
        return count

    def has_more(self) -> bool:
        return self._upcoming is not None

    class_name, exists = string, has_more


class _Binary:
    def __init__(self, data: bytes) -> None:
        self._data, self._offset = data, len(_BINARY_MAGIC)
        self.kind = self.class_name()

    def _take(self, size: int) -> bytes:
        self._offset += size
        if self._offset > len(self._data):
            raise ValueError("it ends too early")
        return self._data[self._offset - size : self._offset]

    def string(self) -> str:
        length = self.count(2)
        if length != 0xFFFF:
            return self._take(length).decode("latin-1")
        units = bytearray()
        for _ in range(self.count(2)):
            units += self._take(2)
            if 0xD8 <= units[-2] <= 0xDB:  # the length counts a surrogate pair as one
                units += self._take(2)
        return units.decode("utf-16-be")

    def number(self) -> float:
        return float(struct.unpack(">d", self._take(8))[0])

    def count(self, size: int = 4) -> int:
        return int.from_bytes(self._take(size))

    def has_more(self) -> bool:
        return self._offset < len(self._data)

    def class_name(self) -> str:
        return self._take(self.count(1)).decode("latin-1")

    def exists(self) -> bool:
        return bool(self.count(1))


Source = _Text | _Binary


def read_object(path: Path, kinds: tuple[str, ...], read: Callable[[Source], Content]) -> Content:
    """`kinds` are the class names to accept. `read` gets what follows, and raises ValueError if that is damaged."""
    data = read_bytes(path)
    try:
        source = _Binary(data) if data.startswith(_BINARY_MAGIC) else _Text(decoded(data))
        if source.kind not in kinds:
            raise ValueError(f"it holds some other kind of object, {source.kind[:30]!r}")
        return read(source)
    except ValueError as error:
        raise InputError(f"{path}: not a readable {kinds[0].split()[0]}: {error}") from error


def time_from(source: Source) -> float:
    if not math.isfinite(time_s := source.number()):
        raise ValueError("it has a time that is not a number")
    return time_s


def write_object(path: Path, kind: str, lines: Iterable[str]) -> None:
    """In the long text form, which is the one that other tools read best."""
    with written(path) as file:
        file.write(f'File type = "ooTextFile"\nObject class = "{kind}"\n\n'.encode())
        file.writelines(f"{line}\n".encode() for line in lines)


def number(value: float) -> str:
    return repr(float(value)) if math.isfinite(value) else UNDEFINED


def quoted(text: str) -> str:
    """Praat drops null characters from a text file, with a warning."""
    return '"' + text.replace("\0", "").replace('"', '""') + '"'

"""What all of Praat's files share. Each is one stream of texts and numbers, whether long, short or binary."""

import math
import re
import struct
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from phonbench.errors import InputError
from phonbench.formats.files import decoded, read_bytes, written

UNDEFINED = "--undefined--"
CHRONOLOGICAL = "Praat chronological TextGrid text file"
# Texts and free-standing numbers count. Comments and all other words are passed over. Passing over them within a match
# is four times as quick as searching, and since a match cannot fail, nothing is passed over twice.
_PASSED_OVER = r'(?:[^-+0-9."!]+|(?<=[^\s="])[-+0-9.]|![^\n]*)*'
_TOKEN = re.compile(rf'{_PASSED_OVER}(?:((?:"[^"]*")+|[-+]?[0-9.][^\s"]*|{UNDEFINED})|.|$)')
_BINARY_MAGIC = b"ooBinaryFile"
Content = TypeVar("Content")


class _Text:
    def __init__(self, text: str) -> None:
        self._text = text.replace("\r\n", "\n").replace("\r", "\n")
        self._words: list[str] = list(filter(None, _TOKEN.findall(self._text)))
        self._taken = 0
        self.kind = CHRONOLOGICAL if self.string() == CHRONOLOGICAL else self.string()

    def _take(self, expected: str) -> str:
        if self._taken == len(self._words):
            raise ValueError("it ends too early")
        word = self._words[self._taken]
        if (word[0] == '"') != (expected == "a text"):
            starts = (match.start(1) for match in _TOKEN.finditer(self._text) if match[1])
            line = self._text.count("\n", 0, next(islice(starts, self._taken, None))) + 1
            raise ValueError(f"line {line} has {word[:30]} where {expected} belongs")
        self._taken += 1
        return word

    def string(self) -> str:
        return self._take("a text")[1:-1].replace('""', '"')

    def number(self) -> float:
        word = self._take("a number")
        return math.nan if word == UNDEFINED else float(word)

    def numbers(self, count: int) -> Sequence[float]:
        try:
            numbers = list(map(float, self._words[self._taken : self._taken + count]))
        except ValueError:
            numbers = []
        if len(numbers) < count:  # some are undefined, damaged or missing
            return [self.number() for _ in range(count)]
        self._taken += count
        return numbers

    def count(self, size: int = 4) -> int:
        if (count := int(self._take("a count"))) < 0:
            raise ValueError(f"it counts {count} of something")
        return count

    def has_more(self) -> bool:
        return self._taken < len(self._words)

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
        return self.numbers(1)[0]

    def numbers(self, count: int) -> Sequence[float]:
        return struct.unpack(f">{count}d", self._take(8 * count))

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

"""Praat's TextGrid, in its long, short, chronological and binary forms."""

import math
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from phonbench.errors import InputError
from phonbench.formats.files import decoded, read_bytes
from phonbench.records import Interval

# Every text form is one stream of strings and free-standing numbers. Comments and all other words are passed over.
_TOKEN = re.compile(r'"((?:[^"]|"")*+)"|![^\n]*|([-+]?[\d.][^\s"]*)|[^\s"=]+')
_BINARY_MAGIC = b"ooBinaryFile\x08TextGrid"


@dataclass
class Tier:
    """A point is an interval that ends where it starts."""

    name: str
    holds_points: bool = False
    intervals: list[Interval] = field(default_factory=list)


class _Text:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: Iterator[re.Match[str]] = (match for match in _TOKEN.finditer(text) if match.lastindex)
        self.upcoming = next(self._tokens, None)

    def _take(self, group: int, expected: str) -> str:
        match, self.upcoming = self.upcoming, next(self._tokens, None)
        if match is None:
            raise ValueError("it ends too early")
        if match[group] is None:
            line = self._text.count("\n", 0, match.start()) + 1
            raise ValueError(f"line {line} has {match[0][:30]} where {expected} belongs")
        return match[group]

    def string(self) -> str:
        return self._take(1, "a text").replace('""', '"')

    def number(self) -> float:
        return float(self._take(2, "a number"))

    def count(self) -> int:
        return int(self._take(2, "a count"))

    class_name = string


class _Binary:
    def __init__(self, data: bytes) -> None:
        self._data, self._offset = data, len(_BINARY_MAGIC)

    def take(self, size: int) -> bytes:
        self._offset += size
        if self._offset > len(self._data):
            raise ValueError("it ends too early")
        return self._data[self._offset - size : self._offset]

    def string(self) -> str:
        length = int.from_bytes(self.take(2))
        if length != 0xFFFF:
            return self.take(length).decode("latin-1")
        units = bytearray()
        for _ in range(int.from_bytes(self.take(2))):
            units += self.take(2)
            if 0xD8 <= units[-2] <= 0xDB:  # the length counts a surrogate pair as one
                units += self.take(2)
        return units.decode("utf-16-be")

    def number(self) -> float:
        return float(struct.unpack(">d", self.take(8))[0])

    def count(self) -> int:
        return int.from_bytes(self.take(4))

    def class_name(self) -> str:
        return self.take(self.take(1)[0]).decode("latin-1")


def read_textgrid(path: Path) -> list[Tier]:
    data = read_bytes(path)
    try:
        if data.startswith(_BINARY_MAGIC):
            return _binary_tiers(_Binary(data))
        return _text_tiers(_Text(decoded(data).replace("\r\n", "\n").replace("\r", "\n")))
    except ValueError as error:
        raise InputError(f"{path}: not a readable TextGrid: {error}") from error


def _binary_tiers(source: _Binary) -> list[Tier]:
    source.take(16)
    return _listed_tiers(source) if source.take(1)[0] else []


def _text_tiers(source: _Text) -> list[Tier]:
    chronological = "chronological" in source.string()
    if not chronological and not source.string().startswith("TextGrid"):
        raise ValueError("it holds some other kind of object")
    source.number(), source.number()
    if not chronological:
        return _listed_tiers(source) if source.upcoming else []
    tiers = [_tier(source) for _ in range(source.count())]
    while source.upcoming:
        number = source.count()
        if not 1 <= number <= len(tiers):
            raise ValueError(f"there is no tier {number}")
        _add_interval(source, tiers[number - 1])
    return tiers


def _listed_tiers(source: _Text | _Binary) -> list[Tier]:
    tiers = []
    for _ in range(source.count()):
        tiers.append(_tier(source))
        for _ in range(source.count()):
            _add_interval(source, tiers[-1])
    return tiers


def _tier(source: _Text | _Binary) -> Tier:
    kind = source.class_name()
    if kind not in ("IntervalTier", "TextTier"):
        raise ValueError(f"{kind[:30]!r} is not a kind of tier")
    tier = Tier(source.string(), holds_points=kind == "TextTier")
    source.number(), source.number()
    return tier


def _add_interval(source: _Text | _Binary, tier: Tier) -> None:
    start_s = source.number()
    end_s = start_s if tier.holds_points else source.number()
    if not (math.isfinite(start_s) and math.isfinite(end_s)):
        raise ValueError(f"tier {tier.name!r} has a time that is not a number")
    tier.intervals.append(Interval(start_s, end_s, source.string()))

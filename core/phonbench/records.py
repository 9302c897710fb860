"""Plain values that every layer shares."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

LandmarkKind = Literal["stop_release", "voice_onset", "nasal_release", "nasal_closure"]
LANDMARK_KINDS: tuple[LandmarkKind, ...] = ("stop_release", "voice_onset", "nasal_release", "nasal_closure")
TokenKind = Literal["stop_release", "nasal_release", "nasal_closure", "vowel"]
TOKEN_KINDS: tuple[TokenKind, ...] = ("stop_release", "nasal_release", "nasal_closure", "vowel")
SAME_TOKEN_S = 0.04
LONGEST_VOT_S = 0.2
FULL_SCALE = 0.999  # a sample this large may be clipped


class Span(NamedTuple):
    """A stretch of time that includes its start and excludes its end."""

    start_s: float
    end_s: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    def widened(self, margin_s: float) -> "Span":
        return Span(self.start_s - margin_s, self.end_s + margin_s)

    def holds(self, times_s: Floats) -> Flags:
        return (self.start_s <= times_s) & (times_s < self.end_s)


@dataclass(frozen=True)
class Landmark:
    time_s: float
    kind: LandmarkKind
    confidence: float = 1.0


@dataclass(frozen=True)
class Interval:
    """A labelled stretch, such as one phone of an aligner's output."""

    start_s: float
    end_s: float
    label: str


@dataclass(frozen=True)
class Pin:
    """A point that a person placed on formant 1, 2 or 3, which a tracker takes as evidence."""

    formant: int
    time_s: float
    frequency_hz: float


@dataclass(frozen=True)
class Token:
    """One consonant landmark, or one vowel, to measure.

    `time_s` is approximate. `start_s` and `end_s` are the labelled phone's, where there is one. With no time at all,
    the recording holds one such token, to be found.
    """

    id: str
    kind: TokenKind | None = None
    time_s: float | None = None
    start_s: float | None = None
    end_s: float | None = None
    consonant: str = ""
    context: str = ""
    speaker: str = ""
    sex: str = ""
    marked_by: str | None = None  # the judge whose mark made this token
    agreed_s: float | None = None  # the landmark, once the judges have agreed on it and locked it

    def covers(self, other: "Token") -> bool:
        """Whether the other is this token again, found in another way."""
        if self.kind != other.kind or self.time_s is None or other.time_s is None:
            return False
        inside = self.kind != "vowel" and (self.start_s or 0) <= other.time_s < (self.end_s or 0)
        return inside or abs(self.time_s - other.time_s) <= SAME_TOKEN_S


def token_id(recording: str, time_s: float, kind: str) -> str:
    """The same token gets the same id whoever finds it."""
    return f"{recording}@{time_s:.3f}:{kind}"

"""What each of a study's files holds. docs/formats.md describes them."""

# ruff: noqa: RUF012 - msgspec copies an empty default for each document

from typing import Literal

import msgspec

from phonbench.analysis.measures.protocol import Protocol
from phonbench.formats.versioned import Versioned
from phonbench.records import Span, Token
from phonbench.study.edits import Edit, Label, LabelTier, Note, Withdrawn
from phonbench.study.marks import NEVER, Mark, Moment
from phonbench.study.spans import joined

FORMAT = 1
Order = Literal["time", "shuffled", "doubt", "doubted label"]
Status = Literal["all", "to do", "done", "flagged", "audit sample", "my share", "disagreements"]


class Audit(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    seed: int
    strata: tuple[str, ...]
    tokens: tuple[str, ...]  # in the order drawn, so that any first part of them is a sample too
    shares: dict[str, tuple[str, ...]] = {}  # the tokens given to each further judge


class StudyFile(Versioned, forbid_unknown_fields=True):
    protocol: Protocol | None = None
    audit: Audit | None = None


class Desk(Versioned, forbid_unknown_fields=True):
    """Where one judge stopped, and how they work."""

    blind: bool = False
    recording: str | None = None
    token: str | None = None
    order: Order = "time"
    status: Status = "all"
    words: str = ""
    compared_at: Moment = NEVER  # when the judge last saw how their marks differ from others


class RecordingFile(Versioned, forbid_unknown_fields=True):
    """What all judges share."""

    recording: str
    channel: int = 1
    tokens: list[Token] = []

    def apply(self, edit: Edit) -> None:
        self.tokens = edit.applied_to(self.tokens, Token)


class Sound(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Enough to tell that a recording was replaced, but not that it was saved again without loss."""

    duration_s: float
    channel: int
    digest: str

    def differs_from(self, other: "Sound") -> bool:
        return self.duration_s != other.duration_s or (self.channel == other.channel and self.digest != other.digest)


class MarksFile(Versioned, forbid_unknown_fields=True):
    recording: str
    judge: str
    sound: Sound | None = None  # what the marks were made on
    seen: list[Span] = []  # where this judge has been shown automatic results or other judges
    seen_landmarks: list[Span] = []  # or nothing but a landmark that others placed
    marks: list[Mark] = []
    withdrawn: list[Withdrawn] = []
    notes: list[Note] = []
    tiers: list[LabelTier] = []
    labels: list[Label] = []
    tokens: list[Token] = []  # copies of those marked here, so that this file alone can be copied to another study

    def apply(self, edit: Edit, made_on: Sound | None) -> None:
        """The sound that earlier marks were made on stands for as long as there are any."""
        self.sound = (self.sound or made_on) if self.marks else (made_on or self.sound)
        self.marks, self.withdrawn = edit.applied_to(self.marks, Mark), edit.applied_to(self.withdrawn, Withdrawn)
        self.notes, self.tiers = edit.applied_to(self.notes, Note), edit.applied_to(self.tiers, LabelTier)
        self.labels = edit.applied_to(self.labels, Label)

    def take_seen(self, other: "MarksFile") -> None:
        if (self.seen, self.seen_landmarks) != (other.seen, other.seen_landmarks):
            self.seen, self.seen_landmarks = (
                joined(self.seen, other.seen),
                joined(self.seen_landmarks, other.seen_landmarks),
            )

    def token_ids(self) -> set[str | None]:
        return {mark.token for mark in self.marks} | {note.id for note in self.notes}

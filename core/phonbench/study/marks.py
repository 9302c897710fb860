"""What a judge marked, and the edits that change it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Annotated, Literal, TypeVar

import msgspec

from phonbench.records import LANDMARK_KINDS, LandmarkKind, Span, Token

FormantKind = Literal["f1", "f2", "f3"]
MarkKind = LandmarkKind | Literal["pulse"] | FormantKind
FORMANT_KINDS: tuple[FormantKind, ...] = ("f1", "f2", "f3")
MARK_KINDS: tuple[MarkKind, ...] = (*LANDMARK_KINDS, "pulse", *FORMANT_KINDS)
Subject = Literal["landmarks", "pulses", "formants"]

Origin = Literal[
    "blind",  # the judge had never been shown this recording's proposals of this subject
    "assisted",  # placed freely, but with proposals shown then or earlier
    "adjusted",  # dragged from a proposal, or filled in at the proposals' pace
    "snapped",  # to an LPC root
    "retracked",  # accepted from a track that the judge's own pins had redrawn
    "accepted",
    "synthetic",  # a synthesiser's true value
]


class Mark(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    kind: MarkKind
    time_s: float
    origin: Origin
    frequency_hz: Annotated[float, msgspec.Meta(gt=0)] | None = None
    measurable: bool = True  # false says "cannot be measured here", which nothing may fill in
    method: str | None = None  # whose proposals the judge saw
    token: str | None = None
    made_at: str | None = None
    first_blind: "Mark | None" = None  # what this mark was before it was revised

    def __post_init__(self) -> None:
        if (self.kind in FORMANT_KINDS) != (self.frequency_hz is not None):
            raise ValueError("formant points, and no other marks, have a frequency_hz")


def subject_of(kind: MarkKind) -> Subject:
    return "formants" if kind in FORMANT_KINDS else "pulses" if kind == "pulse" else "landmarks"


def title_of(kind: str) -> str:
    return kind.upper() if kind in FORMANT_KINDS else kind.replace("_", " ")


Item = TypeVar("Item", Mark, Token)


def between(items: Sequence[Item], span: Span) -> list[Item]:
    """Those of some marks or tokens in time order that lie in a span, both ends included."""
    first = bisect_left(items, span.start_s, key=lambda item: item.time_s or 0.0)
    return list(items[first : bisect_right(items, span.end_s, first, key=lambda item: item.time_s or 0.0)])


class Edit(msgspec.Struct, frozen=True):
    """One undoable change to one recording. To change a mark or token is to remove it and add it with the same id."""

    title: str
    recording: str
    judge: str
    removed: tuple[Mark | Token, ...] = ()
    added: tuple[Mark | Token, ...] = ()

    def inverse(self) -> "Edit":
        return msgspec.structs.replace(self, removed=self.added, added=self.removed)

"""What a judge marked."""

import math
import uuid
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal, TypeVar

import msgspec

from phonbench.records import LANDMARK_KINDS, LandmarkKind, Span, Token

FormantKind = Literal["f1", "f2", "f3"]
BurstKind = Literal["front_cavity", "low_amplitude", "high_amplitude", "diffuseness"]
MarkKind = LandmarkKind | Literal["pulse"] | FormantKind | BurstKind
FORMANT_KINDS: tuple[FormantKind, ...] = ("f1", "f2", "f3")
BURST_KINDS: tuple[BurstKind, ...] = ("front_cavity", "low_amplitude", "high_amplitude", "diffuseness")
FREE_KINDS: tuple[MarkKind, ...] = (*LANDMARK_KINDS, "pulse", *FORMANT_KINDS)  # those that need no token
MARK_KINDS: tuple[MarkKind, ...] = (*FREE_KINDS, *BURST_KINDS)
AGAIN = " (again)"
Subject = Literal["landmarks", "pulses", "formants", "burst"]
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
NEVER = datetime.min.replace(tzinfo=UTC)

Origin = Literal[
    "blind",  # in blind mode, where the judge had never been shown an automatic result or another judge
    "assisted",  # placed freely, but with proposals shown then or earlier
    "adjusted",  # dragged from a proposal, or filled in at the proposals' pace
    "snapped",  # to an LPC root
    "retracked",  # accepted from a track that the judge's own pins had redrawn
    "accepted",
    "adjudicated",  # settled with every judge's value in view
    "imported",  # from another tool's file
    "synthetic",  # a synthesiser's true value
]
NOT_JUDGED: tuple[Origin, ...] = ("imported", "synthetic")  # nobody's judgement
TAKEN_AS_OFFERED: tuple[Origin, ...] = ("accepted", "retracked")  # so not pins


class Mark(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    kind: MarkKind
    time_s: float
    origin: Origin
    frequency_hz: Annotated[float, msgspec.Meta(gt=0)] | None = None
    level_db: float | None = None  # of a burst peak
    rating: Annotated[float, msgspec.Meta(ge=1, le=5)] | None = None  # diffuseness
    measurable: bool = True  # false says "cannot be measured here", which nothing may fill in
    method: str | None = None  # whose proposals the judge saw
    token: str | None = None
    slot: str | None = None  # which of the token's values this is, named as in the table: "f2_15ms_hz"
    anchor_s: float | None = None  # where the token's landmark was when this value was taken
    settings: str | None = None  # of the spectra on show
    made_at: Moment = NEVER  # given by the edit that puts it in a study
    first_blind: "Mark | None" = None  # what this mark was before it was revised

    def __post_init__(self) -> None:
        if self.measurable and getattr(self, value_field(self.kind)) is None:
            raise ValueError(f"a mark of kind {self.kind} needs {value_field(self.kind)}")
        if self.frequency_hz is not None and value_field(self.kind) == "time_s":
            raise ValueError(f"a mark of kind {self.kind} has no frequency_hz")

    @property
    def value(self) -> float:
        """In the unit of its `value_field`; NaN if it cannot be measured."""
        return getattr(self, value_field(self.kind)) if self.measurable else math.nan


def value_field(kind: MarkKind) -> Literal["time_s", "frequency_hz", "level_db", "rating"]:
    """A burst mark's time is its release's."""
    if kind in FORMANT_KINDS or kind == "front_cavity":
        return "frequency_hz"
    return "rating" if kind == "diffuseness" else "level_db" if kind in BURST_KINDS else "time_s"


def subject_of(kind: MarkKind) -> Subject:
    if kind in BURST_KINDS:
        return "burst"
    return "formants" if kind in FORMANT_KINDS else "pulses" if kind == "pulse" else "landmarks"


def title_of(kind: str) -> str:
    return kind.upper() if kind in FORMANT_KINDS else kind.replace("_", " ")


def first_sitting(judge: str) -> str:
    """A judge who marks tokens a second time does so under a name of its own."""
    return judge.removesuffix(AGAIN)


Timed = TypeVar("Timed", Mark, Token)


def between(items: Sequence[Timed], span: Span) -> list[Timed]:
    """Those of some marks or tokens in time order that lie in a span, both ends included."""
    first = bisect_left(items, span.start_s, key=lambda item: item.time_s or 0.0)
    return list(items[first : bisect_right(items, span.end_s, first, key=lambda item: item.time_s or 0.0)])


def new_id() -> str:
    return uuid.uuid4().hex[:12]


def now(after: Iterable[datetime] = ()) -> datetime:
    """These times put edits in order, so each follows those before it even if the clock stood still or is behind."""
    return max(datetime.now(UTC), max(after, default=NEVER) + timedelta(microseconds=1))

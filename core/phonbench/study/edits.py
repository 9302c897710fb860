"""All that can be edited in a recording, and the edit that changes it."""

from bisect import insort
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from phonbench.records import Token
from phonbench.study.marks import Mark

MERGE = "merge"  # the title of an edit that brings in another copy's work


class Note(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a judge says about a token."""

    id: str  # the token's
    flagged: bool = False
    text: str = ""


class LabelTier(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str  # its name
    holds_points: bool = False
    copied: bool = False  # from a file beside the recording


class Label(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A point ends where it starts."""

    id: str
    tier: str
    time_s: float
    end_s: float
    text: str


class Withdrawn(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A blind mark that its judge removed after seeing results. Dropping it would flatter the statistics."""

    id: str
    mark: Mark


Item = Mark | Token | Note | LabelTier | Label | Withdrawn
Some = TypeVar("Some", bound=Item)


class Edit(msgspec.Struct, frozen=True):
    """One change to one recording. To change an item is to remove it and add it with the same id."""

    title: str
    recording: str
    judge: str
    removed: tuple[Item, ...] = ()
    added: tuple[Item, ...] = ()

    def inverse(self) -> "Edit":
        return msgspec.structs.replace(self, removed=self.added, added=self.removed)

    def marks(self) -> list[Mark]:
        return [item for item in (*self.added, *self.removed) if isinstance(item, Mark)]

    def applied_to(self, items: list[Some], kind: type[Some]) -> list[Some]:
        """A new list in time order, or the same list if the edit does not touch it."""
        added = [item for item in self.added if isinstance(item, kind)]
        if not (gone := {item.id for item in (*self.removed, *added) if isinstance(item, kind)}):
            return items
        kept = [item for item in items if item.id not in gone]
        if len(added) > 100:
            return in_order(kept + added)
        for item in added:
            insort(kept, item, key=_place)
        return kept


def _place(item: Item) -> tuple[float, str]:
    return getattr(item, "time_s", None) or 0.0, item.id


def in_order(items: Sequence[Some]) -> list[Some]:
    return sorted(items, key=_place)

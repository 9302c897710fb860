"""The study's tokens as one judge goes through them: filtered, and in order."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from phonbench.errors import InputError
from phonbench.formats.phones import plain_label
from phonbench.records import Token
from phonbench.study.documents import Desk, Order, Status
from phonbench.study.marks import title_of
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.sheets import Sheet, Sheets
from phonbench.study.study import Study

# These give away what the program, or another judge, makes of a token.
REVEALING_ORDERS: tuple[Order, ...] = ("doubt", "doubted label")
REVEALING_STATUSES: tuple[Status, ...] = ("disagreements",)
SHORTEST_SEARCH = 3


class Entry(NamedTuple):
    recording: str
    token: Token


def all_entries(study: Study, problem: Callable[[str], object] | None = None) -> Iterator[Entry]:
    """With someone to tell, a recording whose files cannot be read is passed over."""
    for recording in study.recordings:
        try:
            yield from [Entry(recording, token) for token in study.tokens(recording)]
        except InputError as error:
            if problem is None:
                raise
            problem(str(error))


def lot(*parts: object) -> float:
    """A random number from 0 to 1 that is the same on every machine, whatever else is drawn."""
    return xxh3_64_intdigest("/".join(map(str, parts)).encode()) / 2**64


def worklist(
    study: Study, sheets: Sheets, judge: str, desk: Desk, doubts: Mapping[str, float], problem: Callable[[str], object]
) -> list[Entry]:
    """Every word of the desk's filter must fit a token. Within a word, commas stand for "or"."""
    audit, status = study.settings.audit, desk.status
    drawn = frozenset(
        () if not audit else audit.shares.get(judge, audit.tokens) if status == "my share" else audit.tokens
    )
    tests: dict[Status, Callable[[Sheet, Entry], bool]] = {
        "to do": lambda sheet, entry: entry.token.id not in sheet.done,
        "done": lambda sheet, entry: entry.token.id in sheet.done,
        "flagged": lambda sheet, entry: (note := sheet.notes.get(entry.token.id)) is not None and note.flagged,
        "audit sample": lambda _, entry: entry.token.id in drawn,
        "my share": lambda _, entry: entry.token.id in drawn,
        "disagreements": lambda _, entry: entry.token.id in (sheets.of(entry.recording, ADJUDICATED).disputed or ()),
    }
    words = [[part for part in word.split(",") if part] for word in re.sub(r",\s+", ",", desk.words.lower()).split()]
    entries = list(all_entries(study, problem))
    if status in tests or words:
        fitting = ((sheets.of(entry.recording, judge), entry) for entry in entries)
        test = tests.get(status, lambda *_: True)
        entries = [
            entry for sheet, entry in fitting if test(sheet, entry) and all(_fits(sheet, entry, word) for word in words)
        ]
    return entries if desk.order == "time" else sorted(entries, key=ranking(study, judge, desk.order, doubts))


def ranking(
    study: Study, judge: str, order: Order, doubts: Mapping[str, float]
) -> Callable[[Entry], tuple[float, ...]]:
    """Where a token comes in an order."""
    places = {recording: place for place, recording in enumerate(study.recordings)}

    def rank(entry: Entry) -> tuple[float, ...]:
        first = lot(judge, entry.token.id) if order == "shuffled" else -doubts.get(entry.token.id, 0.0)
        return first, places.get(entry.recording, 0), entry.token.time_s or 0.0

    return rank


def _fits(sheet: Sheet, entry: Entry, choices: list[str]) -> bool:
    """A label must match whole. A longer word may also be part of the recording's name, the kind or the note."""
    token, note = entry.token, sheet.notes.get(entry.token.id)
    labels = {plain_label(token.consonant), plain_label(token.context), token.context.lower(), token.speaker.lower()}
    prose = f"{entry.recording} {title_of(token.kind or '')} {note.text if note else ''}".lower()
    return any(choice in labels or (len(choice) >= SHORTEST_SEARCH and choice in prose) for choice in choices)

"""How far one judge has come with the tokens of a recording."""

from dataclasses import dataclass, field
from functools import cached_property

from phonbench.analysis.measures.protocol import Protocol
from phonbench.records import Token
from phonbench.study.edits import Note
from phonbench.study.pooling import ADJUDICATED, Pool, Votes
from phonbench.study.slots import Filled, Slot, anchor_of, by_token, open_slots, slots_of
from phonbench.study.study import Study


@dataclass
class Sheet:
    protocol: Protocol
    tokens: list[Token]
    answers: dict[str, Filled]
    notes: dict[str, Note]
    # Only for adjudication, which asks for nothing but the disputed values.
    disputed: dict[str, set[str]] | None = None
    pooled: dict[str, Filled] = field(default_factory=dict)
    votes: dict[tuple[str, str], Votes] = field(default_factory=dict)

    @cached_property
    def by_id(self) -> dict[str, Token]:
        return {token.id: token for token in self.tokens}

    def filled(self, token: Token) -> Filled:
        return self.answers.get(token.id, {})

    def asked(self, token: Token) -> list[Slot]:
        disputed = None if self.disputed is None else self.disputed.get(token.id, set())
        return [slot for slot in slots_of(self.protocol, token) if disputed is None or slot.name in disputed]

    def open(self, token: Token) -> list[Slot]:
        return open_slots(self.asked(token), token, self.filled(token))

    def anchor_s(self, token: Token) -> float | None:
        return anchor_of(token, {**self.pooled.get(token.id, {}), **self.filled(token)})

    @cached_property
    def done(self) -> frozenset[str]:
        started = (token for token in self.tokens if token.id in self.answers)
        return frozenset(token.id for token in started if not self.open(token))


class Sheets:
    """Makes a sheet anew only when what it rests on has changed."""

    def __init__(self, study: Study) -> None:
        self._study, self.pool = study, Pool(study)
        self._made: dict[tuple[str, str], tuple[int, list[object], Sheet]] = {}

    def of(self, recording: str, judge: str) -> Sheet:
        study, edition = self._study, self._study.edition
        checked, earlier, sheet = self._made.get((recording, judge), (-1, [], None))
        if sheet and checked == edition:
            return sheet
        file = study.marks_file(recording, judge)
        basis: list[object] = [study.protocol, study.tokens(recording), file.marks, file.notes]
        basis += study.marks(recording).values() if judge == ADJUDICATED else []
        if sheet is None or list(map(id, earlier)) != list(map(id, basis)):
            answers = by_token(file.marks)
            sheet = Sheet(study.protocol, study.tokens(recording), {**answers}, study.notes(recording, judge))
            if judge == ADJUDICATED:
                sheet.disputed, sheet.votes = self.pool.disagreements(recording), self.pool.votes(recording)
                sheet.pooled = {**by_token(self.pool.marks(recording))}
        self._made[recording, judge] = edition, basis, sheet
        return sheet

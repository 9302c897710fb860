"""Which prompt comes when. Each round is the whole list, shuffled afresh."""

import random
from collections.abc import Collection, Iterator
from itertools import count, takewhile

from phonbench.formats.phones import place_of
from phonbench.study.sittings.log import Log, Turn
from phonbench.study.sittings.prompts import Prompt

MOST_ATTEMPTS, PLANNED_ROUNDS = 3, 5


class Turns:
    """Those of the latest sitting, given the numbers of the takes that are kept."""

    def __init__(self, log: Log, kept: Collection[int]) -> None:
        self._log, self._prompts = log, log.sittings[-1].prompts
        self._settled = {*log.sittings[-1].skipped, *(take.turn for take in log.takes if take.number in kept)}

    def open(self) -> Iterator[Turn]:
        """What there is still to ask, in order and without end."""
        sitting = len(self._log.sittings)
        for number in count(1):
            turns = [Turn(sitting, number, row) for row in range(len(self._prompts))]
            random.Random(f"{self._log.speaker} {sitting} {number}").shuffle(turns)
            yield from (turn for turn in turns if turn not in self._settled)

    @property
    def next(self) -> Turn:
        return next(self.open())

    @property
    def done_in_round(self) -> int:
        number = self.next.round
        return len(self._prompts) - len(list(takewhile(lambda turn: turn.round == number, self.open())))

    def is_hopeless(self, turn: Turn) -> bool:
        """Whether it has just had its last attempt. Silence and interruptions are no fault of the prompt."""
        failed = [take for take in self._log.takes if take.turn == turn and not take.usable]
        return sum(not {"interrupted", "no speech"}.intersection(take.faults or ()) for take in failed) == MOST_ATTEMPTS

    def answered_by(self, said: Prompt) -> Turn:
        """The first open turn for the same sound, which the speaker is then spared. Failing that, a turn of its own."""

        def sound(prompt: Prompt) -> object:
            return place_of(prompt.consonant), prompt.position, said.context and prompt.context

        if rows := {row for row, listed in enumerate(self._prompts) if sound(listed) == sound(said)}:
            return next(turn for turn in self.open() if turn.row in rows)
        unprompted = sum(take.turn is not None and take.turn.row < 0 for take in self._log.takes)
        # Dealt among the rounds, so that folds can hold some out.
        return Turn(len(self._log.sittings), unprompted % PLANNED_ROUNDS + 1, -unprompted - 1)

"""Cross-validation. Each fold trains from the start, so all scaling, selection and tuning happens inside it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phonbench.classify.cases import HIDDEN, folds_of
from phonbench.classify.examples import Example
from phonbench.classify.groups import HoldOut, groups_of, natural_hold_out
from phonbench.classify.methods import METHODS, methods_for, named
from phonbench.classify.model import ANSWERS, UNTAUGHT, Answer, Model, answers, train_model, unanswered
from phonbench.errors import InputError
from phonbench.formats.phones import PLACES
from phonbench.records import Integers, TokenKind

Z_95 = 1.959964
SUSPECT_BELOW_P, TRUSTED_ABOVE = 0.05, 0.85
Split = tuple[list[Example], list[Example]]  # for training, and for testing


def interval_of(accuracy: float, counts: Iterable[int]) -> tuple[float, float]:
    """Wilson's 95% interval, for as many equal tokens as these counts of each place are worth when weighted equally."""
    if not (spoken := [int(count) for count in counts if count]):
        return 0.0, 1.0
    spread = Z_95**2 * sum(1 / count for count in spoken) / len(spoken) ** 2
    centre, reach = accuracy + spread / 2, math.sqrt(spread * accuracy * (1 - accuracy) + spread**2 / 4)
    return max((centre - reach) / (1 + spread), 0), min((centre + reach) / (1 + spread), 1)


@dataclass(frozen=True)
class Validation:
    """What was answered for each example while it was held out. An unknown counts as wrong."""

    examples: list[Example]
    answers: list[Answer]
    hold_out: HoldOut
    models: list[Model | None] = field(default_factory=list, compare=False, repr=False)  # that gave each answer

    @property
    def count(self) -> int:
        return len(self.examples)

    @cached_property
    def confusion(self) -> Integers:
        """Counts, with a row for each place spoken and a column for each of ANSWERS."""
        counts = np.zeros((len(PLACES), len(ANSWERS)), int)
        for example, answer in zip(self.examples, self.answers, strict=True):
            counts[example.place, ANSWERS.index(answer.place)] += 1
        return counts

    @property
    def accuracy(self) -> float:
        """The share that is right, with the places weighted equally."""
        spoken = self.confusion.sum(axis=1)
        return float(np.mean(self.confusion.diagonal()[spoken > 0] / spoken[spoken > 0])) if self.count else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        return interval_of(self.accuracy, self.confusion.sum(axis=1))

    @property
    def summary(self) -> str:
        low, high = self.interval
        return f"{self.accuracy:.1%} ({100 * low:.1f}–{100 * high:.1f}) of {self.count}"

    @property
    def kinds(self) -> list[TokenKind | None]:
        return sorted({example.token.kind for example in self.examples}, key=str, reverse=True)

    def of_kind(self, kind: TokenKind | None) -> "Validation":
        kept = [index for index, example in enumerate(self.examples) if example.token.kind == kind]
        return Validation([self.examples[i] for i in kept], [self.answers[i] for i in kept], self.hold_out)

    def suspects(self) -> list[tuple[Example, Answer]]:
        """Examples whose label is very unlikely for a model that never saw them, the least likely first.

        A weak model's confident errors are its own, so it names none.
        """
        if not self.accuracy > TRUSTED_ABOVE:
            return []
        pairs = zip(self.examples, self.answers, strict=True)
        doubted = [(one, answer) for one, answer in pairs if 0 < answer.probabilities[one.place] < SUSPECT_BELOW_P]
        return sorted(doubted, key=lambda pair: pair[1].probabilities[pair[0].place])


def splits(examples: Sequence[Example], hold_out: HoldOut) -> Iterator[Split]:
    """Up to five folds of whole groups. Sittings keep their order: each is tested on those that came before it."""
    groups = groups_of(examples, hold_out)
    if len(order := {group: number for number, group in enumerate(dict.fromkeys(groups))}) < 2:
        raise InputError(f"to hold out a {hold_out}, the labelled tokens must come from two or more")
    by_sitting = hold_out == "sitting"
    folds = (
        [order[group] for group in groups] if by_sitting else folds_of(groups, np.array([e.place for e in examples]))
    )
    for held in range(int(by_sitting), max(folds) + 1):
        pairs = list(zip(examples, folds, strict=True))
        training = [example for example, fold in pairs if fold < held or (fold > held and not by_sitting)]
        yield training, [example for example, fold in pairs if fold == held]


def tested(folds: Sequence[Split], method: str | None, hold_out: HoldOut) -> Validation:
    examples, found, models, failures = [], [], list[Model | None](), []
    for training, held in folds:
        examples += held
        try:
            found += answers(model := train_model(training, method, held), held)
            models += [model] * len(held)
        except InputError as error:
            failures.append(error)
            found += [unanswered(example, UNTAUGHT) for example in held]
            models += [None] * len(held)
    if len(failures) == len(folds):
        raise InputError(f"with a {hold_out} held out, {failures[0]}")
    return Validation(examples, found, hold_out, models)


def labelled(examples: Sequence[Example], method: str | None = None) -> list[Example]:
    """Those that have a place, and are of a kind that the method serves."""
    return [
        example
        for example in examples
        if example.place != HIDDEN
        and (not method or example.from_columns or example.token.kind in (None, *named(method).kinds))
    ]


def cross_validate(
    examples: Sequence[Example], method: str | None = None, hold_out: HoldOut | None = None
) -> Validation:
    """With no `hold_out`, folds hold out whole speakers if there are several, or else rounds, or else recordings."""
    examples = labelled(examples, method)
    hold_out = hold_out or natural_hold_out(examples)
    return tested(list(splits(examples, hold_out)), method, hold_out)


class MethodRow(NamedTuple):
    method: str
    automatic: Validation | None
    manual: Validation | None
    failure: str | None = None  # why a side that has examples is missing

    def of_kind(self, kind: TokenKind) -> "MethodRow":
        automatic, manual = (
            side.of_kind(kind) if side and kind in side.kinds else None for side in (self.automatic, self.manual)
        )
        return self._replace(automatic=automatic, manual=manual)


def ranked(rows: Sequence[MethodRow]) -> list[MethodRow]:
    return sorted(rows, key=lambda row: -side.accuracy if (side := row.automatic or row.manual) else 1)


def method_table(
    automatic: Sequence[Example] | None,
    manual: Sequence[Example] | None = None,
    methods: Sequence[str] | None = None,
    hold_out: HoldOut | None = None,
    step: Callable[[float], object] = lambda share_done: None,
) -> list[MethodRow]:
    """The methods by accuracy, best first. By default, all that the examples were described for."""
    every = [*(automatic or ()), *(manual or ())]
    if methods is None:
        from_columns = any(example.from_columns for example in every)
        methods = [
            name
            for name in methods_for({example.token.kind for example in every}, from_columns=from_columns)
            if from_columns or all(METHODS[name].front_end in example.described for example in every)
        ]
    rows = []
    for method in methods:
        sides, failure = list[Validation | None](), None
        for examples in (automatic, manual):
            try:
                sides.append(cross_validate(examples, method, hold_out) if examples else None)
            except InputError as error:
                sides.append(None)
                failure = str(error)
        rows.append(MethodRow(method, sides[0], sides[1], failure))
        step(len(rows) / len(methods))
    return ranked(rows)

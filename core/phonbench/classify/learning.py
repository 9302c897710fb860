"""How accuracy grows with the number of takes (Wang 2003, §5.3), and whether there are enough."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from phonbench.classify.examples import Example
from phonbench.classify.groups import FEWEST_IN_A_CELL, natural_hold_out
from phonbench.classify.model import UNTAUGHT, Answer
from phonbench.classify.validation import labelled, splits, tested
from phonbench.errors import InputError

SHARES = (0.15, 0.3, 0.5, 0.75, 1.0)  # of each fold's training examples
GOAL, SURE_ABOVE = 0.97, 0.9
LEVEL_WITHIN, LEVEL_AFTER = 0.01, 150


class Point(NamedTuple):
    tokens: int  # trained on, in the mean fold
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True)
class LearningCurve:
    verdict: str
    enough: bool = False
    points: list[Point] = field(default_factory=list)
    suspects: list[tuple[Example, Answer]] = field(default_factory=list)


def learning_curve(examples: Sequence[Example], method: str | None = None) -> LearningCurve:
    """Cross-validated accuracy when each fold trains on only its first examples of each place and kind."""
    examples = labelled(examples, method)
    cells = Counter((example.token.kind, example.place) for example in examples)
    # A kind is ready once two of its places are. Testing a sparser cell would only measure its sparseness.
    ready = Counter(kind for (kind, _), count in cells.items() if count >= FEWEST_IN_A_CELL)
    used = [e for e in examples if cells[e.token.kind, e.place] >= FEWEST_IN_A_CELL and ready[e.token.kind] > 1]
    if not used:
        return LearningCurve(f"Too few to tell yet: each consonant needs {FEWEST_IN_A_CELL} takes in one position.")
    hold_out = natural_hold_out(used)
    folds, points, suspects = list(splits(used, hold_out)), dict[int, Point](), []
    for share in SHARES:
        smaller = [(_first(training, share), held) for training, held in folds]
        try:
            validation = tested(smaller, method, hold_out)
        except InputError:
            continue
        if share == 1 or not any(answer.missing == UNTAUGHT for answer in validation.answers):
            count = round(sum(len(training) for training, _ in smaller) / len(smaller))
            points[count], suspects = Point(count, validation.accuracy, *validation.interval), validation.suspects()
    if not points:
        return LearningCurve(f"Too few to tell yet: one more {hold_out} is needed.")
    return LearningCurve(*_verdict(list(points.values())), list(points.values()), suspects)


def _first(examples: Sequence[Example], share: float) -> list[Example]:
    totals, taken, kept = Counter((e.token.kind, e.place) for e in examples), Counter[object](), []
    for example in examples:
        taken[cell := (example.token.kind, example.place)] += 1
        if taken[cell] <= round(share * totals[cell]):
            kept.append(example)
    return kept


def _verdict(points: Sequence[Point]) -> tuple[str, bool]:
    last = points[-1]
    figure = f"{last.accuracy:.0%} right ({100 * last.low:.0f}–{last.high:.0%})"
    reached = round(last.accuracy, 2) >= GOAL  # as the figure reads
    if reached and last.low >= SURE_ABOVE:
        return f"Enough: {figure}.", True
    if reached:
        return f"{figure} so far. A few more takes will make that sure.", False
    halfway = min(points, key=lambda point: abs(point.tokens - last.tokens / 2))
    if last.tokens >= LEVEL_AFTER and halfway is not last and last.accuracy - halfway.accuracy < LEVEL_WITHIN:
        return f"Level at {figure}: more takes are unlikely to help. Check the doubted takes and the microphone.", True
    return f"{figure} so far. Keep going: the goal is {GOAL:.0%}.", False

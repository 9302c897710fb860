"""Which examples must be held out together, so that none is tested on what its neighbours gave away."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

from phonbench.classify.examples import Example

HoldOut = Literal["speaker", "sitting", "round", "recording", "token"]
FEWEST_OF_A_PLACE, FEWEST_IN_A_CELL = 3, 5  # of one kind: to train on, and to be worth testing


def groups_of(examples: Sequence[Example], hold_out: HoldOut) -> list[str]:
    def group(example: Example) -> str:
        return {
            "speaker": example.token.speaker,
            "sitting": example.sitting,
            "round": example.round and f"{example.sitting}/{example.round}",
            "recording": example.recording,
            "token": f"{example.recording}/{example.token.id}",
        }[hold_out]

    return [group(example) for example in examples]


def _can_spare_any_round(examples: Sequence[Example]) -> bool:
    """Not while the second has only just begun, since its few takes could not teach a model to test the first on."""
    cells = [(example.token.kind, example.place) for example in examples]
    totals, in_rounds = Counter(cells), Counter(zip(cells, groups_of(examples, "round"), strict=True))
    return all(
        totals[cell] - count >= FEWEST_OF_A_PLACE
        for (cell, _), count in in_rounds.items()
        if totals[cell] >= FEWEST_IN_A_CELL
    )


def natural_hold_out(examples: Sequence[Example]) -> HoldOut:
    """The largest unit of which there are several. Two rounds will do, but a recording may hold just one place."""
    fewest: dict[HoldOut, int] = {"speaker": 2, "round": 2, "recording": 5}
    if not _can_spare_any_round(examples):
        del fewest["round"]
    return next((unit for unit in fewest if len(set(groups_of(examples, unit)) - {""}) >= fewest[unit]), "token")

"""Which examples must be held out together, so that none is tested on what its neighbours gave away."""

from collections.abc import Sequence
from typing import Literal

from phonbench.classify.examples import Example

HoldOut = Literal["speaker", "sitting", "round", "recording", "token"]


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


def natural_hold_out(examples: Sequence[Example]) -> HoldOut:
    """The largest unit of which there are several. Two rounds will do, but a recording may hold just one place."""
    fewest: dict[HoldOut, int] = {"speaker": 2, "round": 2, "recording": 5}
    return next((unit for unit in fewest if len(set(groups_of(examples, unit)) - {""}) >= fewest[unit]), "token")

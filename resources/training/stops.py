"""Train the stop network, on the stretch around each release in the landmark model's examples."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from phonbench.analysis.landmarks.front_end import INPUTS, LANDMARK_SCORES
from phonbench.analysis.network import forward
from phonbench.classify.stop_network import CENTRE_ROWS, NETWORK
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers
from training.fitting import Example, Weights, descend, fresh_weights, save
from training.landmark_examples import UNKNOWN
from training.landmarks import disguised, grouped_examples

WIDTH = 176
# The tokens of each place that a step takes from each group.
TOKENS_A_STEP = {"synthetic": 6, "english": 10, "read": 28, "crowd": 12, "diphones": 8, "stamps": 4, "others": 14}
TOKENS_A_STEP |= {"clean english": 16, "clean read": 34, "clean crowd": 14, "clean others": 14}
WRONG_PLACE_P = 0.015  # the chance that an aligned label names each wrong place
HEARD = CENTRE_ROWS + np.arange(-NETWORK.context_frames, NETWORK.context_frames + 1)


def _releases(examples: Sequence[Example]) -> tuple[Floats, list[Integers]]:
    """All the rows, and for each place the numbers of those that lie close to one of its releases."""
    places = np.concatenate([targets[:, LANDMARK_SCORES.stop] for _, targets in examples])
    known = places != UNKNOWN
    close = known & np.roll(known, 1) & np.roll(known, -1)
    close[: len(HEARD)] = close[-len(HEARD) :] = False
    by_place: list[Integers] = [np.flatnonzero(close & (places == place)) for place in range(len(PLACES))]
    return np.concatenate([rows for rows, _ in examples]), by_place


def train(speech: Path, packaged: Path) -> None:
    examples, rng = grouped_examples(speech, packaged), np.random.default_rng(0)
    pools = [(*_releases(examples.pop(group)), count) for group, count in TOKENS_A_STEP.items()]
    places = torch.from_numpy(np.concatenate([np.arange(len(PLACES)).repeat(n) for n in TOKENS_A_STEP.values()]))

    def batch_loss(halved: Weights) -> Any:
        parts = []
        for rows, by_place, count in pools:
            releases = np.concatenate([rng.choice(numbers, count) for numbers in by_place])
            parts.append(disguised(rows[(releases[:, None] + HEARD).ravel()], rng).reshape(-1, len(HEARD), INPUTS))
        batch = torch.from_numpy(np.concatenate(parts)).bfloat16().transpose(0, 1).contiguous()
        chances = forward(halved, NETWORK.dilations, batch)[0].float().softmax(dim=1)
        right_p = chances[torch.arange(len(places)), places]
        return -((1 - len(PLACES) * WRONG_PLACE_P) * right_p + WRONG_PLACE_P).log().mean()

    descend(
        NETWORK, fresh_weights(NETWORK, INPUTS, WIDTH, len(PLACES)), batch_loss, steps=11_000, rate=2e-3, decay=0.15
    )
    save(NETWORK)

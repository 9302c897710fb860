"""The small dilated convolution network behind every learned method.

`forward` is written with operators that numpy and PyTorch share, so the code that was trained is the code that runs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import phonbench_resources
from phonbench.records import Floats

MODELS = Path(phonbench_resources.__file__).parent / "models"


def last_layer(weights: Mapping[str, Any], dilations: Sequence[int], features: Any) -> Any:
    """Map (frames, inputs) to (frames − 2 × sum(dilations), width)."""
    hidden = features @ weights["input"] + weights["input_bias"]
    for layer, gap in enumerate(dilations):
        active = hidden.clip(min=0)
        change = active[gap:-gap] @ weights[f"now{layer}"]
        change += active[: -2 * gap] @ weights[f"before{layer}"]
        change += active[2 * gap :] @ weights[f"after{layer}"]
        change += weights[f"bias{layer}"]
        change += hidden[gap:-gap]
        hidden = change
    return hidden.clip(min=0)


def outputs_of(weights: Mapping[str, Any], hidden: Any) -> Any:
    return hidden @ weights["output"] + weights["output_bias"]


def forward(weights: Mapping[str, Any], dilations: Sequence[int], features: Any) -> Any:
    return outputs_of(weights, last_layer(weights, dilations, features))


@dataclass
class Network:
    """Trained weights in phonbench_resources/models, read when first needed."""

    name: str
    dilations: tuple[int, ...]

    @property
    def context_frames(self) -> int:
        return sum(self.dilations)

    @cached_property
    def weights(self) -> dict[str, Floats]:
        with np.load(MODELS / f"{self.name}.npz") as stored:
            return {name: stored[name].astype(np.float32) for name in stored}

    def __call__(self, features: Floats) -> Floats:
        return np.asarray(forward(self.weights, self.dilations, features))


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))

"""The training loop that all the models share."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

import numpy as np
import torch

from phonbench.analysis.network import MODELS, Network, forward
from phonbench.records import Floats

Weights = dict[str, Any]
Example = tuple[Floats, Floats]  # features and targets, with one row a frame
Item = TypeVar("Item")
Made = TypeVar("Made")


def examples_from(make: Callable[[Item], Made], items: Iterable[Item]) -> list[Made]:
    with ProcessPoolExecutor(torch.get_num_threads()) as pool:
        return list(pool.map(make, items, chunksize=16))


def fresh_weights(network: Network, inputs: int, width: int, outputs: int, seed: int = 0) -> Weights:
    torch.manual_seed(seed)
    weights = {"input": torch.randn(inputs, width) / inputs**0.5, "input_bias": torch.zeros(width)}
    for layer in range(len(network.dilations)):
        weights |= {f"{tap}{layer}": 0.3 * torch.randn(width, width) / width**0.5 for tap in ("before", "now", "after")}
        weights[f"bias{layer}"] = torch.zeros(width)
    return weights | {"output": 0.01 * torch.randn(width, outputs), "output_bias": torch.zeros(outputs)}


def fit(
    network: Network,
    weights: Weights,
    sources: Sequence[tuple[Sequence[Example], int]],
    loss_of: Callable[[Any, Any, Any], Any],
    *,
    steps: int,
    rate: float = 3e-3,
    seed: int = 0,
    augment: Callable[[Floats, np.random.Generator], Floats] = lambda rows, _: rows,
) -> None:
    """Train `weights` in place. Each step joins whole examples, up to the given number of frames from each source.

    `loss_of` takes the outputs, features and targets of the frames that have their full context.
    """
    rng, inner = np.random.default_rng(seed), slice(network.context_frames, -network.context_frames)

    def batch_loss(halved: Weights) -> Any:
        parts = [part for examples, frames in sources for part in _drawn(examples, frames, rng)]
        rows = torch.from_numpy(np.concatenate([augment(rows, rng) for rows, _ in parts])).bfloat16()
        targets = torch.from_numpy(np.concatenate([targets for _, targets in parts])).float()
        outputs = forward(halved, network.dilations, rows[:, : len(weights["input"])])
        return loss_of(outputs, rows[inner], targets[inner])

    descend(network, weights, batch_loss, steps=steps, rate=rate)


def descend(
    network: Network,
    weights: Weights,
    batch_loss: Callable[[Weights], Any],
    *,
    steps: int,
    rate: float,
    decay: float = 0.05,
) -> None:
    """Lower `batch_loss`, which is given the weights as bfloat16 and draws a new batch each time."""
    started, recent = time.monotonic(), []
    hidden = [w.requires_grad_() for name, w in weights.items() if w.ndim == 2 and name != "output"]
    others = [w.requires_grad_() for name, w in weights.items() if w.ndim == 1 or name == "output"]
    optimisers = [
        torch.optim.Muon(hidden, lr=rate, weight_decay=decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, lr=rate, weight_decay=0.0),
    ]
    for step in range(steps):
        loss = batch_loss({name: weight.bfloat16() for name, weight in weights.items()})
        loss.backward()
        torch.nn.utils.clip_grad_norm_(hidden + others, 2.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min((step + 1) / 100, 1, 1.4 * (1 - step / steps))
            optimiser.step()
            optimiser.zero_grad()
        recent.append(loss.item())
        if len(recent) == max(steps // 20, 1):
            print(f"step {step + 1}: loss {np.mean(recent):.4f}, {time.monotonic() - started:.0f} s", flush=True)
            recent = []
    network.weights = {name: weight.detach().numpy().copy() for name, weight in weights.items()}


def _drawn(examples: Sequence[Example], frames: int, rng: np.random.Generator) -> list[Example]:
    parts = []
    while frames:
        rows, targets = examples[int(rng.integers(len(examples)))]
        parts.append((rows[:frames], targets[:frames]))
        frames -= len(parts[-1][0])
    return parts


def save(network: Network) -> None:
    halved: dict[str, Any] = {name: weight.astype(np.float16) for name, weight in network.weights.items()}
    np.savez_compressed(MODELS / f"{network.name}.npz", **halved)

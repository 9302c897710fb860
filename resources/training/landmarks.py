"""Train the landmark model, which also names each landmark's place of articulation."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.landmarks.front_end import CELLS, LANDMARK_SCORES, MEL_BANDS, PHONE_SCORES, PLACE_SCORES
from phonbench.formats.phones import PLACES
from phonbench.records import Floats
from training.aligned import Labels, labels_of
from training.fitting import Example, examples_from, fit, fresh_weights, save
from training.landmark_examples import UNKNOWN, clean_example, real_example, synthetic_example
from training.real_speech import Sentence, all_sentences

WIDTH = 224
ENGLISH = ("arctic/bdl", "arctic/slt", "prompts/en")
ROWS_A_STEP = dict(synthetic=1000, english=550, read=1000, crowd=550, diphones=200, stamps=300, others=750)
ROWS_A_STEP |= {"clean english": 200, "clean read": 350, "clean crowd": 100, "clean others": 200}
# The hours of altered copies. Within a group, a speaker's share grows with the root of how much they said.
HOURS = {"english": 8, "read": 13, "crowd": 7, "diphones": 3, "stamps": 6, "others": 9}
CLEAN_HOURS = {"english": 2.5, "read": 4.5, "crowd": 2, "others": 2.5}


def disguised(rows: Floats, rng: np.random.Generator) -> Floats:
    """Warp and colour the spectrum and hide some of it, so that the few real speakers cannot be learnt by heart."""
    frames, bands = rows.astype(np.float32).reshape(len(rows) * CELLS, -1), np.arange(MEL_BANDS)
    sources = bands + np.interp(bands, np.linspace(0, MEL_BANDS, 5), rng.normal(0, [0.1, 0.3, 0.5, 0.6, 0.6]))
    warp = np.maximum(1 - np.abs(bands[:, None] - sources.clip(0, MEL_BANDS - 1)), 0).astype(np.float32)
    colour = np.interp(bands, np.linspace(0, MEL_BANDS, 9), rng.normal(0, 0.13, 9)).astype(np.float32)
    frames[:, :MEL_BANDS] = frames[:, :MEL_BANDS] @ warp + colour
    first = rng.integers(MEL_BANDS)
    frames[:, :MEL_BANDS][:, first : first + max(int(rng.integers(-7, 8)), 0)] = 0
    return frames.reshape(rows.shape)


def loss_of(outputs: Any, _rows: Any, targets: Any) -> Any:
    outputs, bumps, classes = outputs.float(), targets[:, LANDMARK_SCORES], targets[:, LANDMARK_SCORES.stop :].long()
    known = (bumps != UNKNOWN).float()
    landmarks = binary_cross_entropy_with_logits(outputs[:, LANDMARK_SCORES], bumps * known, known)
    placed = classes[:, :-1] != UNKNOWN
    place_scores = outputs[:, PLACE_SCORES].unflatten(1, (-1, len(PLACES)))
    places = cross_entropy(place_scores[placed], classes[:, :-1][placed], label_smoothing=0.03)
    phones = cross_entropy(outputs[:, PHONE_SCORES], classes[:, -1], ignore_index=UNKNOWN, label_smoothing=0.1)
    return 70 * landmarks + 2 * places + 0.8 * phones


def _copies(labelled: list[tuple[Sentence, Labels]], group: str, hours: float) -> list[tuple[int, Sentence, Labels]]:
    def group_of(sentence: Sentence) -> str:
        return "english" if sentence.speaker in ENGLISH else sentence.corpus if sentence.corpus in HOURS else "others"

    own, spoken_s = [pair for pair in labelled if group_of(pair[0]) == group], defaultdict[str, float](float)
    for sentence, _ in own:
        spoken_s[sentence.speaker] += sentence.phones[-1].end_s
    scale = 3600 * hours / sum(np.sqrt(list(spoken_s.values())))
    jobs = [pair for pair in own for _ in range(round(min(scale / spoken_s[pair[0].speaker] ** 0.5, 30)))]
    return [(seed, *job) for seed, job in enumerate(jobs)]


def grouped_examples(speech: Path, packaged: Path) -> dict[str, list[Example]]:
    """Synthetic speech, altered copies of each group of real speech, and clean copies of the best groups."""
    sentences = [sentence for sentence in all_sentences(speech, packaged) if not sentence.held_out]
    labelled = list(zip(sentences, examples_from(labels_of, sentences), strict=True))
    examples = {"synthetic": examples_from(synthetic_example, range(8000))}
    for group in HOURS:
        examples[group] = examples_from(real_example, _copies(labelled, group, HOURS[group]))
    for group, hours in CLEAN_HOURS.items():
        examples[f"clean {group}"] = examples_from(clean_example, _copies(labelled, group, hours))
    return examples


def train(speech: Path, packaged: Path) -> None:
    examples = grouped_examples(speech, packaged)
    weights = fresh_weights(front_end.NETWORK, front_end.INPUTS, WIDTH, PHONE_SCORES.stop)
    weights["output_bias"][LANDMARK_SCORES] = -5  # landmarks are rare
    sources = [(examples[group], rows) for group, rows in ROWS_A_STEP.items()]
    fit(front_end.NETWORK, weights, sources, loss_of, steps=22_000, rate=2e-3, augment=disguised)
    save(front_end.NETWORK)

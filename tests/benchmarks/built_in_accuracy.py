"""The built-in classifier on TIMIT's stops and nasals, at times up to 20 ms off, and how true its confidence is.

Usage: python tests/benchmarks/built_in_accuracy.py SPEECH      (resources/training/README.md describes the folder)
"""

import sys
import time
from pathlib import Path

import numpy as np

from phonbench.audio import open_recording
from phonbench.classify.examples import examples_from
from phonbench.classify.methods import ALL_KINDS, BUILT_IN
from phonbench.classify.model import answers, built_in_model
from phonbench.classify.validation import Validation
from phonbench.formats.phones import PLACES, is_open, place_of
from phonbench.formats.tables import read_table
from phonbench.records import Token

table, rng, examples = Path(sys.argv[1]) / "timit/landmarks.csv", np.random.default_rng(1), []
started = time.process_time()
for (name,), rows in read_table(table).group_by("file", maintain_order=True):
    tokens = [
        Token("", kind, time_s + rng.uniform(-0.02, 0.02), consonant=consonant)
        for kind, time_s, consonant, context in rows.select("kind", "time_s", "consonant", "context").rows()
        if kind in ALL_KINDS and place_of(consonant) and is_open(context or "")
    ]
    examples += examples_from(open_recording(table.parent / name), tokens, [BUILT_IN])
scored = Validation(examples, answers(built_in_model(), examples), "speaker")
print(f"{1000 * (time.process_time() - started) / len(examples):.1f} ms of CPU a token")
for kind in ALL_KINDS:
    print(kind, scored.of_kind(kind).summary, scored.of_kind(kind).confusion.tolist())
confidence = np.array([answer.confidence for answer in scored.answers])
right = np.array([answer.place == PLACES[one.place] for one, answer in zip(examples, scored.answers, strict=True)])
for low, high in ((0, 0.6), (0.6, 0.8), (0.8, 0.95), (0.95, 1)):
    which = (low < confidence) & (confidence <= high)
    print(f"{low}–{high}: {which.sum()} tokens, said {confidence[which].mean():.0%}, right {right[which].mean():.0%}")

"""Time to train the default on 120 tokens, and every method's error on a speaker's m and n.

Usage: python tests/benchmarks/nasals.py TOKEN_TABLE [METHOD...]      (needs GNU time)

The table has a column `split`, which is train or test. Errors are means over three draws of 30 training tokens of each
consonant and kind. With no methods named, only the default is scored; "all" names them all.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import polars as pl
from common import cost, print_head, print_row, scratch_folder

from phonbench import Monitor
from phonbench.api.classifying import train
from phonbench.api.examples import described, find_sources
from phonbench.classify.learning import learning_curve
from phonbench.classify.methods import NASAL_KINDS, SPEAKER_METHOD, methods_for
from phonbench.classify.model import train_model
from phonbench.classify.validation import interval_of, tested

path = Path(sys.argv[1]).absolute()
methods = methods_for(NASAL_KINDS) if sys.argv[2:] == ["all"] else sys.argv[2:] or [SPEAKER_METHOD]
table = pl.read_csv(path).with_row_index("row").with_columns(file=f"{path.parent}/" + pl.col("file"))


def drawn(seed):
    shuffled = table.filter(split="train").sample(fraction=1, shuffle=True, seed=seed)
    return shuffled.group_by("kind", "consonant", maintain_order=True).head(30)


def timed(work):
    started, cpu_started = time.perf_counter(), time.process_time()
    work()
    return f"{time.perf_counter() - started:.2f}", f"{time.process_time() - cpu_started:.2f}"


with scratch_folder() as scratch:
    sources = list(find_sources(path, NASAL_KINDS, Monitor(), labelled=True))
    examples = described(sources, {SPEAKER_METHOD, *methods}, NASAL_KINDS, "automatic", Monitor())
    draws = [[examples[row] for row in drawn(seed)["row"]] for seed in range(3)]
    drawn(0).write_csv(tokens := scratch / "tokens.csv")
    print_head(f"The default on {len(draws[0])} tokens", "Seconds", "CPU seconds")
    print_row("fit, with features in memory", *timed(lambda: train_model(draws[0])))
    print_row("learning curve", *timed(lambda: learning_curve(draws[0])))
    print_row("`train()`, from the files", *timed(lambda: train(tokens)))
    print_row("`phonbench train`, with start-up", f"{cost('train', tokens, '-o', scratch / 'model')[0]:.2f}", "")

    held = [examples[row] for row in table.filter(split="test")["row"]]
    kinds = sorted({one.token.kind for one in held}, reverse=True)
    print_head("Error % (95% interval)", *(f"{kind}, {sum(one.token.kind == kind for one in held)}" for kind in kinds))
    for method in methods:
        results = defaultdict(list)
        for training in draws:
            whole = tested([(training, held)], method, "recording")
            for kind in kinds:
                results[kind].append(whole.of_kind(kind))
        cells = []
        for parts in results.values():
            accuracy = np.mean([part.accuracy for part in parts])
            low, high = interval_of(accuracy, parts[0].confusion.sum(axis=1))
            cells.append(f"{100 - 100 * accuracy:.1f} ({100 - 100 * high:.1f}–{100 - 100 * low:.1f})")
        print_row(f"`{method}`", *cells)

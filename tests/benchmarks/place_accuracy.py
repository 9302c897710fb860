"""The classifiers of place on the same tokens: TIMIT's stops before a vowel, glide or liquid, at times up to 20 ms off.

Usage: python tests/benchmarks/place_accuracy.py SPEECH [METHOD...] (resources/training/README.md describes the folder)
Those that learn are trained on the stops of crowd/, and of the ARCTIC sentences that nothing is scored on.
"""

import sys
import time
from dataclasses import asdict
from pathlib import Path

import numpy as np
import polars as pl
from common import scratch_folder

from phonbench.api.batch import Monitor
from phonbench.api.examples import described, find_sources
from phonbench.classify.methods import BUILT_IN, methods_for
from phonbench.classify.model import answers, built_in_model, train_model
from phonbench.classify.validation import Validation
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.phones import is_open
from phonbench.formats.tables import read_table
from phonbench.formats.textgrid import Tier
from training.real_speech import training_sentences

STOPS = ["stop_release"]


def training_tokens(speech):
    sexes = dict(pl.read_csv(speech / "crowd/speakers.csv", infer_schema=False).iter_rows()) | {"bdl": "m", "slt": "f"}
    return pl.DataFrame(
        asdict(token) | {"file": str(path), "speaker": path.parent.name, "sex": sexes[path.parent.name]}
        for _, path, phones in training_sentences(speech)
        for token in tokens_from_phones(Tier("phones", intervals=phones), str(path), STOPS)
    )


def test_tokens(speech):
    rows = read_table(speech / "timit/landmarks.csv").filter(kind="stop_release")
    rows = rows.filter([is_open(context or "") for context in rows["context"]])
    moved_s = rows["time_s"] + np.random.default_rng(1).uniform(-0.02, 0.02, len(rows))
    return rows.with_columns(file=f"{speech}/timit/" + pl.col("file"), time_s=moved_s)


def examples_of(tokens, methods):
    with scratch_folder() as scratch:
        tokens.write_csv(scratch / "tokens.csv")
        sources = list(find_sources(scratch / "tokens.csv", STOPS, Monitor(), labelled=True))
        return described(sources, methods, STOPS, "automatic", Monitor())


def main(speech, methods):
    training = examples_of(training_tokens(speech), [name for name in methods if name != BUILT_IN])
    test = examples_of(test_tokens(speech), methods)
    print(f"{len(training)} training tokens; accuracy with the places weighted equally, and its 95% interval")
    for method in methods:
        started = time.process_time()
        model = built_in_model() if method == BUILT_IN else train_model(training, method)
        scored = Validation(test, answers(model, test), "speaker")
        print(f"{method:14}{scored.summary}  {time.process_time() - started:.1f} s of CPU  {scored.confusion.tolist()}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:] or methods_for(STOPS))

"""Which of a study's tokens most deserve a look."""

from collections.abc import Sequence

import polars as pl

from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Monitor
from phonbench.api.token_batch import automatic_rows, over_tokens
from phonbench.audio import Recording
from phonbench.records import Token
from phonbench.study.place_guess import guesses
from phonbench.study.study import Study

_DOUBT = pl.Schema({"doubt": pl.Float64()})


def value_doubts(study: Study, monitor: Monitor, *, method: str, lpc: LpcSettings | None) -> dict[str, float]:
    """By token id, the chance that the landmark, the voice onset or the most doubtful formant is wrong."""
    return dict(automatic_rows(study, method, lpc).collect(monitor).select("id", "doubt").iter_rows())


def label_doubts(study: Study, monitor: Monitor) -> dict[str, float]:
    """By token id, the built-in model's chance that the consonant is not at the place that its label says."""
    batch = over_tokens(study, _DOUBT, {}, lambda recording, tokens: (_label_doubts, tokens))
    return dict(batch.collect(monitor).select("id", "doubt").drop_nulls().iter_rows())


def _label_doubts(audio: Recording, tokens: Sequence[Token]) -> pl.DataFrame:
    return pl.DataFrame({"doubt": [guess and guess.label_doubt for guess in guesses(audio, tokens)]}, _DOUBT)

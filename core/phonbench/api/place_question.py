"""What a study's comparison asks of the classifiers of place."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.paired import FILTERED, LABELS, UNMEASURABLE
from phonbench.records import Token
from phonbench.study.results import Choices
from phonbench.study.study import Study


class PlaceQuestion(NamedTuple):
    """Equal questions have equal answers."""

    study: Study
    judge: str
    choices: Choices
    kept: frozenset[str] | None = None  # the tokens whose labels pass the filters, if there are any
    set_aside: frozenset[str] = frozenset()  # tokens whose marks would bias the cost of error
    latest: bool = False  # marks as they now stand, instead of as they were first made
    edition: object = None  # another one after any change to the study's marks or tokens

    def keeps(self, token: Token) -> bool:
        return self.kept is None or token.id in self.kept


def kept_by(where: Mapping[str, Sequence[str]], tokens: Mapping[str, Sequence[Token]]) -> frozenset[str] | None:
    """`tokens` are each recording's, whether marked or not."""

    def passing() -> Iterator[str]:
        for recording, own in tokens.items():
            if recording in where.get("file", [recording]):
                yield from (token.id for token in own if all(getattr(token, name) in where[name] for name in labels))

    labels = [name for name in LABELS if name in where]
    return frozenset(passing()) if labels or "file" in where else None


def set_aside_by(comparison: Comparison) -> frozenset[str]:
    """The tokens most of whose formant and burst marks the headline leaves out, for their origin or by the audit."""
    rows = comparison.tables[comparison.other].drop_nulls("id").filter(~pl.col("measure").str.contains("_m?s$"))
    reason, origins = pl.col("left_out"), comparison.settings.where.get("origin")
    is_biased = ~reason.is_in([FILTERED, UNMEASURABLE]).fill_null(True)
    is_unwanted = ~pl.col("origin").is_in(list(origins)) if origins else pl.lit(False)
    counted = rows.filter(reason.ne_missing(FILTERED) | is_unwanted)
    return frozenset(counted.filter((is_biased | is_unwanted).mean().over("id") > 0.5)["id"])

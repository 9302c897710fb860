"""How often errors are large, and in which contexts (Hasegawa-Johnson 1996, §3.4.3 and §3.4.4)."""

import re
from dataclasses import dataclass

import numpy as np
import polars as pl

from phonbench.evaluate.intervals import Estimate, NoNumber, Sampling, binomial_limits, need
from phonbench.records import Floats

CURVE_STEPS, FEWEST_BEYOND = 50, 3
CURVE_REACH = 2.5  # in usual thresholds: 500 Hz for a formant, as in figure 3-9
ONSET_BEFORE_MS = 30  # the thesis's first three times, whether they are called 0–20 or 5–25 ms
_SPELLINGS = {"ŋ": "ng", "ɡ": "g", "j": "y", "ɹ": "r", "ɻ": "r", "ɫ": "l", "l̩": "el", "ɝ": "er", "ɚ": "axr"}
_SPELLINGS |= {"ɑ": "aa", "a": "aa", "æ": "ae"}


@dataclass(frozen=True)
class Exceedance:
    """The share of errors larger than `size`, and the exact limits that it would have if they were independent."""

    size: float
    share: Estimate
    exact_low: float | None
    exact_high: float | None


def curve_sizes(usual_threshold: float) -> Floats:
    return np.linspace(0, CURVE_REACH * usual_threshold, CURVE_STEPS + 1)


def exceedance(sizes: Floats, at: Floats, sampling: Sampling) -> list[Exceedance]:
    need(len(sizes), 1)
    shares = [sampling.share(sizes > size) for size in at]
    for index in range(1, len(shares)):  # the true curve cannot rise, so neither need its upper limit
        if (before := shares[index - 1].high) and (high := shares[index].high):
            shares[index] = shares[index]._replace(high=min(before, high))
    return [
        Exceedance(size, share, *binomial_limits(share.value, len(sizes), sampling.level)[1:])
        for size, share in zip(at.tolist(), shares, strict=True)
    ]


def fitted_threshold(sizes: Floats, at: Floats) -> float:
    """Table 3.3: the inverse slope of a straight line through the logarithm of the exceedance curve."""
    need(len(sizes), 20)
    beyond = len(sizes) - np.searchsorted(np.sort(sizes), at, "right")
    usable = beyond >= FEWEST_BEYOND
    if len(np.unique(beyond[usable])) < 3:
        raise NoNumber("the exceedance curve has too few steps to fit a line to")
    return float(-1 / np.polyfit(at[usable], np.log(beyond[usable]), 1)[0])


def _among(column: str, names: str) -> pl.Expr:
    plain = pl.col(column).str.to_lowercase().str.replace_all(r"[012ˈˌːˑʰ˭̥̬̚\s]", "")
    return plain.replace(_SPELLINGS).is_in(names.split())


def error_context(measure: str) -> pl.Expr:
    """Each row's class in table 3.4, or null where the table has none or the labels are lacking."""
    consonant, context, offset_ms = pl.col("consonant"), pl.col("context"), pl.col("offset_ms")
    onset, labelled = offset_ms < ONSET_BEFORE_MS, consonant.is_not_null() & context.is_not_null()
    when: pl.Expr = pl.when(onset).then(pl.lit("onset, ")).when(~onset).then(pl.lit("vowel, "))
    match re.sub(r"_\d+ms", "", measure):
        case "f1_hz":
            high = _among("consonant", "t k") | (onset & _among("consonant", "m n ng p"))
            labelled = consonant.is_not_null()
        case "f2_hz":
            high = _among("context", "w r l y") | (onset & _among("consonant", "g p t k"))
        case "f3_hz":
            high = _among("context", "w r er axr l el y") | (onset & _among("consonant", "g p t k"))
        case "front_cavity_hz":
            velar, alveolar = _among("consonant", "k g"), _among("consonant", "t d")
            high = (velar & _among("context", "y")) | (alveolar & _among("context", "w aa ae r er"))
            when = pl.lit("")
        case _:
            return pl.lit(None, pl.String)
    return pl.when(labelled).then(when + pl.when(high).then(pl.lit("high-error")).otherwise(pl.lit("low-error")))

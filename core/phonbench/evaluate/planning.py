"""What more marking would buy."""

import math
from dataclasses import dataclass

import numpy as np

from phonbench.evaluate.intervals import Estimate, NoNumber, Sampling, need
from phonbench.records import Flags, Floats, Integers

REVIEWED_SHARES = (0.0, 0.05, 0.1, 0.2)


@dataclass(frozen=True)
class Needed:
    """To know the bias within ± `precision`. If speakers were resampled, the tokens must come from new ones."""

    precision: float
    more_tokens: int
    more_speakers: int | None


@dataclass(frozen=True)
class Review:
    """The error that is left if the most doubted share is checked by hand and put right."""

    share: float
    reviewed: int
    mae: float
    rms: float
    outlier_rate: float
    outliers_caught: float | None


def needed(bias: Estimate | None, sampling: Sampling, wanted: float | None = None) -> list[Needed]:
    """For the wanted precision and the next three round ones. An interval shrinks as the root of the sample."""
    if bias is None or bias.low is None or bias.high is None:
        raise NoNumber("the bias has no confidence limits yet")
    reach, count = (bias.high - bias.low) / 2, len(sampling.sizes)
    error = reach / sampling.critical_t(count - 1)
    decade = math.floor(math.log10(reach))
    round_ones = [size for k in range(3) for step in (5, 2, 1) if (size := float(f"{step}e{decade - k}")) < reach]
    rows = []
    for precision in sorted({*round_ones[:3], *([wanted] if wanted else [])}, reverse=True):
        total = max(count, math.floor(count * (sampling.critical_t(1e9) * error / precision) ** 2))
        while sampling.critical_t(total - 1) * error * math.sqrt(count / total) > precision:
            total += 1 + total // 1000
        speakers = total - count if sampling.unit == "speakers" else None
        rows.append(Needed(precision, math.ceil((total - count) * sampling.token_count / count), speakers))
    return rows


def after_review(errors: Floats, outliers: Flags, doubts: Floats, items: Integers) -> list[Review]:
    """`items` numbers what is reviewed at one go. An item is as doubtful as its most doubtful value."""
    if np.isnan(doubts).all():
        raise NoNumber("this side does not say which of its values it doubts")
    need(count := int(items.max()) + 1, 10, "tokens")
    worst = np.zeros(count)
    np.fmax.at(worst, items, doubts)
    ranks, rows = np.argsort(np.argsort(-worst, kind="stable"))[items], []
    for share in REVIEWED_SHARES:
        left = ranks >= (reviewed := round(share * count))
        caught = float((~left[outliers]).mean()) if outliers.any() else None
        mae, rms = float(np.abs(errors * left).mean()), float(np.sqrt((errors**2 * left).mean()))
        rows.append(Review(share, reviewed, mae, rms, float((outliers & left).mean()), caught))
    return rows

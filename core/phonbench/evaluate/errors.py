"""Error statistics (Hasegawa-Johnson 1996, §3.4.2). Error is always the other value minus the reference."""

from dataclasses import dataclass

import numpy as np

from phonbench.records import Floats


@dataclass(frozen=True)
class Errors:
    """In the measure's own unit; None where there are too few pairs."""

    n: int
    unpaired: int
    mean: float | None
    sd: float | None
    mae: float | None


def errors_of(reference: Floats, other: Floats) -> Errors:
    """NaN is a missing value. `unpaired` counts the places that have a value on one side only."""
    error = (other - reference)[~np.isnan(reference) & ~np.isnan(other)]
    return Errors(
        n=len(error),
        unpaired=int((np.isnan(reference) != np.isnan(other)).sum()),
        mean=float(error.mean()) if len(error) else None,
        sd=float(error.std(ddof=1)) if len(error) > 1 else None,
        mae=float(np.abs(error).mean()) if len(error) else None,
    )

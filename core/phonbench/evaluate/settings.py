"""The choices that decide what a comparison's figures rest on."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from phonbench.errors import InputError

Intervals = Literal["auto", "tokens", "speakers", "thesis"]
Marks = Literal["first", "latest"]
FILTERS = ("speaker", "sex", "consonant", "context", "offset_ms", "origin", "file")
FITTED = "fitted"
REVISED, WITHDRAWN, SETTLED = "revised", "withdrawn", "adjudicated"  # what may become of a first blind mark


@dataclass(frozen=True)
class CompareSettings:
    marks: Marks = "first"  # each first blind mark, from the audit sample; or every mark as it now stands
    intervals: Intervals = "auto"
    level: float = 0.95
    where: Mapping[str, Sequence[str]] = field(default_factory=dict)  # a column, and the values to keep
    outliers: Mapping[str, float | str] = field(default_factory=dict)  # by measure, in its unit, or FITTED
    precision: Mapping[str, float] = field(default_factory=dict)  # by measure: how closely to know its bias
    tolerance_s: float | None = None  # within which two events are the same one

    def __post_init__(self) -> None:
        for name, allowed in (("marks", get_args(Marks)), ("intervals", get_args(Intervals))):
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} must be one of {', '.join(allowed)}, not {getattr(self, name)!r}")
        if not 0.5 <= self.level <= 0.999:
            raise InputError(f"the confidence level must be 50 to 99.9%, not {100 * self.level:g}%")
        if unknown := [name for name in self.where if name not in FILTERS]:
            raise InputError(f"there is no filter {unknown[0]!r}; choose from {', '.join(FILTERS)}")
        sizes = [*(item for item in self.outliers.items() if item[1] != FITTED), *self.precision.items()]
        for measure, size in sizes:
            if isinstance(size, str) or not 1e-9 < size < math.inf:
                raise InputError(f"{measure}: a threshold or precision must be a number above 0, not {size!r}")
        if self.tolerance_s is not None and not 0 < self.tolerance_s <= 0.2:
            raise InputError(f"the tolerance must be above 0 and at most 200 ms, not {1000 * self.tolerance_s:g}")

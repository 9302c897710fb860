"""The names of a token's formant values, such as f2_15ms_hz and f1_50pct_hz."""

import re
from functools import lru_cache
from typing import NamedTuple

FORMANT_COLUMN = r"^(f[1-9])_([0-9]{1,3}(?:\.[0-9]+)?)(ms|pct)_hz$"


class FormantColumn(NamedTuple):
    formant: str  # such as f2
    amount: float
    unit: str  # ms from the landmark, or pct of the vowel

    @property
    def place(self) -> str:
        return f"{self.amount:g}{self.unit}"

    @property
    def offset_ms(self) -> float | None:
        return self.amount if self.unit == "ms" else None


@lru_cache(maxsize=1024)  # asked for every cell of a table
def formant_column(name: str) -> FormantColumn | None:
    return FormantColumn(parts[1], float(parts[2]), parts[3]) if (parts := re.fullmatch(FORMANT_COLUMN, name)) else None

"""What a measure's name says about it."""

import re
from typing import NamedTuple

from phonbench.analysis.formants.track import GROSS_HZ
from phonbench.formats.formant_columns import formant_column

FORMANTS = ("f1_hz", "f2_hz", "f3_hz")


class Unit(NamedTuple):
    shown: str
    scale: float  # from the column's unit to the one shown
    places: int
    outlier: float  # the usual threshold, in the column's unit


_UNITS = {
    "f0_hz": Unit("Hz", 1, 1, 20),
    "pulse_s": Unit("ms", 1000, 2, 0.001),
    "_hz": Unit("Hz", 1, 1, GROSS_HZ),
    "_db": Unit("dB", 1, 1, 6),
    "_ms": Unit("ms", 1, 2, 10),
    "_s": Unit("ms", 1000, 2, 0.010),
    "": Unit("", 1, 2, 1.5),
}


def unit_of(measure: str) -> Unit:
    return next(unit for ending, unit in _UNITS.items() if re.sub(r"\d+_s$", "_s", measure).endswith(ending))


def is_instant(measure: str) -> bool:
    """A time in a recording, whose size says nothing about the sound."""
    return measure.endswith("_s") and "dur" not in measure and "vot" not in measure


def family_of(slot: str) -> str:
    """f2_15ms_hz and f2_50pct_hz are both f2_hz."""
    return f"{column.formant}_hz" if (column := formant_column(slot)) else slot


def offset_ms_of(slot: str) -> float | None:
    return column.offset_ms if (column := formant_column(slot)) else None


def name_of(measure: str) -> str:
    if column := formant_column(measure):
        return f"{column.formant.upper()} at {column.amount:g}{' ms' if column.unit == 'ms' else '%'}"
    words = re.sub(r"_(hz|db|ms|s)$", "", measure).replace("_", " ")
    return re.sub(r"^(f\d|vot)\b", lambda match: match[0].upper(), words)


def with_unit(text: str, measure: str) -> str:
    return f"{text} ({unit})" if (unit := unit_of(measure).shown) else text

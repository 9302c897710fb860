"""The table of classifiers and their confusion matrices, in words and as a table of figures."""

from collections.abc import Sequence

import polars as pl

from phonbench.classify.methods import METHODS
from phonbench.classify.model import ANSWERS
from phonbench.classify.validation import MethodRow
from phonbench.formats.phones import PLACES
from phonbench.report.parts import Sheet


def methods_sheet(rows: Sequence[MethodRow], *, by_name: bool = False) -> Sheet:
    lines = [
        [
            row.method if by_name else METHODS[row.method].title,
            *(side.summary if side else "–" for side in (row.automatic, row.manual)),
        ]
        for row in rows
    ]
    units = dict.fromkeys(side.hold_out for row in rows for side in (row.automatic, row.manual) if side)
    notes = [
        "Share right, with places weighted equally, its 95% interval, and the count of tokens.",
        f"Each fold holds out whole {' or '.join(f'{unit}s' for unit in units)}." if units else "",
        *(f"– means: {failure}." for failure in dict.fromkeys(row.failure for row in rows) if failure),
    ]
    return Sheet("Methods", ("Method", "Automatic marks", "Manual marks"), lines, " ".join(filter(None, notes)))


def accuracy_table(rows: Sequence[MethodRow]) -> pl.DataFrame:
    """A row for each method, source of marks and kind of token, with the confusion matrix laid out in columns."""
    lines = []
    for row in rows:
        for marks, whole in (("automatic", row.automatic), ("manual", row.manual)):
            if whole is None:
                continue
            by_kind = {kind or "": whole.of_kind(kind) for kind in whole.kinds} if len(whole.kinds) > 1 else {}
            for kind, part in ({"all": whole} | by_kind).items():
                line = dict(method=row.method, marks=marks, kind=kind, held_out=part.hold_out, tokens=part.count)
                line |= dict(accuracy_p=part.accuracy, low_p=part.interval[0], high_p=part.interval[1])
                cells = [f"{spoken}_as_{answer}" for spoken in PLACES for answer in ANSWERS]
                lines.append(line | dict(zip(cells, part.confusion.ravel().tolist(), strict=True)))
    return pl.DataFrame(lines)

"""One reference against one or more other sides, with the agreement between judges for scale."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import polars as pl

from phonbench.evaluate.figures import Figures
from phonbench.evaluate.measures import FORMANTS
from phonbench.evaluate.paired import INDEPENDENT_ORIGINS, MANUAL, as_text, selected
from phonbench.evaluate.settings import FILTERS, SETTLED, CompareSettings

LOST = "recordings left out"  # in the provenance: those that are missing, replaced or damaged


class Agreement(NamedTuple):
    """The second judge minus the first. `after` has their latest marks, less those that an adjudicator settled."""

    judges: tuple[str, str]
    before: Figures
    after: Figures


@dataclass
class Comparison:
    reference: str
    others: Mapping[str, pl.DataFrame]  # paired tables by the other side's name; the first is the one in the headline
    settings: CompareSettings = field(default_factory=CompareSettings)
    judges: Mapping[tuple[str, str], pl.DataFrame] = field(default_factory=dict)
    provenance: Mapping[str, str] = field(default_factory=dict)  # sources, methods and versions

    def __post_init__(self) -> None:
        self.other = next(iter(self.others))
        self.tables = {name: selected(table, self.settings) for name, table in self.others.items()}
        self._figures: dict[tuple[str, str], Figures] = {}
        self._agreements: dict[str, list[Agreement]] = {}

    def measures(self, other: str | None = None) -> list[str]:
        """Formants first."""
        names = self.tables[other or self.other]["measure"].unique().sort().to_list()
        return sorted(names, key=lambda name: (name not in FORMANTS, name.endswith("s"), "_" not in name))

    def columns(self, other: str | None = None) -> list[str]:
        """The columns of two tables that were pooled into one measure, such as f2_15ms_hz. Each is a measure too."""
        pooled = self.tables[other or self.other].filter(
            pl.col("origin").fill_null(MANUAL) == MANUAL, pl.col("slot") != pl.col("measure")
        )
        return pooled["slot"].unique(maintain_order=True).to_list()

    def labels(self) -> dict[str, list[str]]:
        """The values that each filter can choose from."""
        table = pl.concat(self.tables.values())
        return {
            name: table.select(name).unique().drop_nulls().sort(name).select(as_text(name))[name].to_list()
            for name in FILTERS
        }

    def figures(self, measure: str, other: str | None = None) -> Figures:
        key = measure, other or self.other
        if key not in self._figures:
            rows = self.tables[key[1]].filter((pl.col("measure") == measure) | (pl.col("slot") == measure))
            self._figures[key] = Figures(measure, rows, self.settings, partial(self._noise_variance, measure))
        return self._figures[key]

    def all_figures(self) -> Iterator[tuple[str, Figures]]:
        for other in self.others:
            for measure in (*self.measures(other), *self.columns(other)):
                yield other, self.figures(measure, other)

    def agreements(self, measure: str) -> list[Agreement]:
        if measure not in self._agreements:
            found = (self._agreement(judges, measure) for judges in self.judges)
            self._agreements[measure] = [agreement for agreement in found if agreement.before.n or agreement.after.n]
        return self._agreements[measure]

    def widest_agreement(self, measure: str) -> Agreement | None:
        """Of the two judges who have the most values in common."""
        return max(self.agreements(measure), key=lambda agreement: agreement.before.n, default=None)

    def _agreement(self, judges: tuple[str, str], measure: str) -> Agreement:
        rows = self.judges[judges].filter(pl.col("measure") == measure)
        first = replace(self.settings, marks="first")
        before, after = selected(rows, first), selected(rows, replace(first, marks="latest"))
        # The same values both times, so that the difference is what the adjudication did.
        left_out = pl.coalesce(before["left_out"], pl.when(pl.col("since") == SETTLED).then("since"), "left_out")
        return Agreement(
            judges, Figures(measure, before, first), Figures(measure, after.with_columns(left_out=left_out), first)
        )

    def _noise_variance(self, measure: str) -> float | None:
        """Half the variance of two judges' difference. A pooled value has half of that again, if both marked it."""
        usable = [
            agreement
            for agreement in self.agreements(measure)
            if agreement.before.n > 2 and agreement.before.pairs["origin"].is_in(INDEPENDENT_ORIGINS).all()
        ]
        if not usable or self.provenance.get("reference kind") not in ("judge", "pooled"):
            return None
        pooled = self.provenance["reference kind"] == "pooled"
        if not (own := [each.before for each in usable if pooled or self.reference in each.judges]):
            return None
        doubled = sum(figures.n for figures in own)
        variance = sum(figures.n * float(figures.errors.var(ddof=1)) for figures in own) / doubled / 2
        return variance * (1 - min(doubled / max(self.figures(measure).n, 1), 1) / 2) if pooled else variance

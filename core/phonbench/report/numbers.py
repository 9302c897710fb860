"""A comparison's figures as plain values: nested for JSON, and flat for a table."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import polars as pl

from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.figures import FIGURES, Figures
from phonbench.evaluate.intervals import Estimate
from phonbench.evaluate.mixture import Mixture
from phonbench.report.wording import basis_of, marks_of

FORMAT = 1
BETWEEN_JUDGES = ("mean", "sd", "mae", "r_q", "lower_agreement", "upper_agreement", "icc", "extremes")
_WITH_LIMITS = (
    "mean",
    "sd",
    "mae",
    "rho",
    "lower_agreement",
    "upper_agreement",
    "icc",
    "outlier_rate",
    "band_coverage",
)
_LISTS = ("exceedance", "groups", "by_origin", "coverage", "needed", "review")
_SINGLE = tuple(name for name in FIGURES if name not in _LISTS)
_NO_MIXTURE = dict.fromkeys(field.name for field in dataclasses.fields(Mixture))


def _plain(value: Any) -> Any:
    """An estimate named x becomes x, x_low and x_high."""
    if dataclasses.is_dataclass(value):
        value = vars(value)
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    plain: dict[str, Any] = {}
    for name, item in value.items():
        if isinstance(item, Estimate):
            plain |= {name: item.value, f"{name}_low": item.low, f"{name}_high": item.high}
        else:
            plain[name] = _plain(item)
    return plain


def numbers_of(figures: Figures, names: tuple[str, ...] = FIGURES) -> dict[str, Any]:
    values = {name: getattr(figures, name) for name in names}
    values |= {name: Estimate(None) for name in _WITH_LIMITS if values.get(name, 0) is None}  # type: ignore[arg-type]
    values |= {name: _NO_MIXTURE for name in ("mixture", "free_mixture") if values.get(name, 0) is None}
    values["minimum"], values["maximum"] = values.pop("extremes") or (None, None)
    sampling, reasons = figures.sampling, figures.reasons
    counts = {"n": figures.n, "unpaired": figures.unpaired}
    basis = {
        "outlier_threshold": figures.outlier_threshold,
        "reference_only": figures.reference_only,
        "other_only": figures.other_only,
        "tokens": sampling.token_count,
        "speakers": sampling.speaker_count,
        "resampled": sampling.unit,
        "marks": marks_of(figures),
        "basis": basis_of(figures),
        "left_out": figures.left_out,
        "reasons": {name: reasons[name] for name in (*names, "limits") if name in reasons},
    }
    return dict(_plain(counts | values | basis))


def _measures(comparison: Comparison, other: str) -> dict[str, Any]:
    measures = {measure: numbers_of(comparison.figures(measure, other)) for measure in comparison.measures(other)}
    return measures | {name: numbers_of(comparison.figures(name, other), _SINGLE) for name in comparison.columns(other)}


def as_document(comparison: Comparison) -> dict[str, Any]:
    judges: dict[tuple[str, str], dict[str, Any]] = {}
    for measure in comparison.measures():
        for names, before, after in comparison.agreements(measure):
            stages = {"before": numbers_of(before, BETWEEN_JUDGES), "after": numbers_of(after, BETWEEN_JUDGES)}
            judges.setdefault(names, {})[measure] = stages
    return {
        "format": FORMAT,
        "reference": comparison.reference,
        "other": comparison.other,
        "measures": _measures(comparison, comparison.other),
        "beside": {name: {"measures": _measures(comparison, name)} for name in list(comparison.others)[1:]},
        "judges": [{"first": first, "second": second, "measures": own} for (first, second), own in judges.items()],
        "settings": dataclasses.asdict(comparison.settings),
        "provenance": comparison.provenance,
    }


def _leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            name = item["name"] if isinstance(value, list) and isinstance(item, dict) and "name" in item else key
            yield from _leaves(item, (*path, str(name)))
    else:
        yield path, value


def as_table(comparison: Comparison) -> pl.DataFrame:
    """A row for each measure and other side, with every figure that is not a list."""
    rows = []
    for other, figures in comparison.all_figures():
        flat = numbers_of(figures, _SINGLE)
        reasons, _ = flat.pop("reasons"), flat.pop("left_out")
        row = {"_".join(path): value for path, value in _leaves(flat) if "counts" not in path}
        row = {name: value for name, value in row.items() if name not in ("events", "uniformity", "recalibration")}
        sides = {"reference": comparison.reference, "other": other, "program": comparison.provenance.get("program")}
        why = "; ".join(f"{name}: {reason}" for name, reason in reasons.items())
        rows.append({"measure": figures.measure, **row, "reasons": why, "level": comparison.settings.level, **sides})
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col(pl.Null).cast(pl.Float64))


def as_long_table(comparison: Comparison) -> pl.DataFrame:
    """Every number of the JSON on a row of its own, named by its path there."""
    document = as_document(comparison)
    sides = [
        (comparison.reference, name, own) for name, own in {comparison.other: document, **document["beside"]}.items()
    ]
    rows = [
        (reference, other, measure, "/".join(path), float(value))
        for reference, other, own in [*sides, *((each["first"], each["second"], each) for each in document["judges"])]
        for (measure, *path), value in _leaves(own["measures"])
        if isinstance(value, int | float)
    ]
    return pl.DataFrame(rows, ["reference", "other", "measure", "statistic", "value"], orient="row")

"""A comparison's figures in words: their numbers, and what they rest on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import get_args

import polars as pl

from phonbench.evaluate.comparison import LOST, Comparison
from phonbench.evaluate.figures import Figures
from phonbench.evaluate.intervals import FEWEST_CLUSTERS, Estimate
from phonbench.evaluate.measures import unit_of
from phonbench.evaluate.paired import ASSISTED, MANUAL, UNMEASURABLE, trust_of
from phonbench.study.marks import Origin
from phonbench.study.recalibration import Recalibration

NOTHING = "–"
MOST_NAMED = 3
_MARKS = {
    "blind": "First blind marks.",
    "synthetic": "Synthetic truth.",
    "assisted": "The marks were assisted, not blind: they agree with the program partly by construction.",
    "mixed": "Blind and assisted marks are mixed, as they now stand, so the error is understated.",
    MANUAL: "A final table does not say which marks were blind, so the error may be understated: compare its study.",
}


def number(value: Estimate | float | None, places: int = 2, scale: float = 1, *, limits: bool = True) -> str:
    if isinstance(value, Estimate):
        middle, low, high = (number(part, places, scale) for part in value)
        return f"{middle} [{low}, {high}]" if limits and value.low is not None else middle
    return NOTHING if value is None else f"{scale * value:z.{places}f}"


def amount(value: Estimate | float | None, measure: str, *, limits: bool = True) -> str:
    """In the unit that the measure is shown in."""
    return number(value, unit_of(measure).places, unit_of(measure).scale, limits=limits)


def sized(value: float, measure: str) -> str:
    return f"{unit_of(measure).scale * value:.4g} {unit_of(measure).shown}".strip()


def percent(value: Estimate | float | None, *, limits: bool = True) -> str:
    return number(value, 1, 100, limits=limits)


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def marks_of(figures: Figures) -> str:
    """In a word or two, what the figures rest on."""
    rows = (figures.pairs if figures.n else figures.kept).drop_nulls("origin")
    if not len(rows):
        return "table" if figures.n else NOTHING
    origins = set(rows["origin"])
    if origins != {MANUAL} and rows.select(trust_of(pl.col("origin")).max()).item() == ASSISTED:
        return "assisted" if "blind" not in origins else "mixed"
    return " and ".join(sorted(origins)) + (", audit" if rows["audited"].fill_null(False).all() else "")


def basis_of(figures: Figures) -> str:
    """What a measure's figures rest on, and what they leave out."""
    if not figures.n:
        return f"No value is on both sides. {_left_out(figures)}"
    sampling = figures.sampling
    speakers = f" of {counted(sampling.speaker_count, 'speaker')}" if sampling.speaker_count else ""
    size = f"{counted(figures.n, 'pair')} from {counted(sampling.token_count, 'token')}{speakers}."
    return " ".join([size, *_about_marks(figures), _left_out(figures), _about_limits(figures)])


def _about_marks(figures: Figures) -> Iterator[str]:
    marks, audited = marks_of(figures).removesuffix(", audit"), figures.pairs["audited"]
    if marks == "table":
        return
    yield _MARKS.get(marks, f"Marks: {marks}.")
    if marks not in ("synthetic", MANUAL):
        if audited.is_null().all():
            yield "No audit sample was drawn, so the tokens may not be typical."
        else:
            yield "From the audit sample." if audited.all() else "Not from the audit sample alone."
    since = Counter(figures.pairs["since"].drop_nulls().to_list())
    if figures.settings.marks == "first" and (changed := [f"{n:,} {word}" for word, n in sorted(since.items())]):
        yield f"Counted as first marked, though since changed: {', '.join(changed)}."


def _left_out(figures: Figures) -> str:
    left = [
        f"{counted(count, f'{reason} mark')} (not blind)" if reason in get_args(Origin) else f"{count:,} {reason}"
        for reason, count in figures.left_out.items()
    ]
    sides = ((figures.reference_only, "other side"), (figures.other_only, "reference"))
    left += [f"{count:,} that the {side} lacks" for count, side in sides if count]
    return (
        f"Left out: {', '.join(left).replace(UNMEASURABLE, 'marked unmeasurable')}."
        if left
        else "No value is left out."
    )


def _about_limits(figures: Figures) -> str:
    level, sampling = f"{100 * figures.settings.level:g}% limits", figures.sampling
    if sampling.independent:
        return f"{level} by the thesis's formulas, which take every value as independent."
    if len(sampling.sizes) < FEWEST_CLUSTERS:
        return f"Confidence limits need at least {FEWEST_CLUSTERS} {sampling.unit}."
    if "limits" in figures.reasons:
        return f"There are no confidence limits, since {figures.reasons['limits']}."
    whom = "this speaker" if sampling.speaker_count == 1 else "these speakers"
    few = sampling.unit == "tokens" and sampling.speaker_count
    return f"{level} by resampling {sampling.unit}{f', so they hold for {whom} only' if few else ''}."


def lost_told(comparison: Comparison) -> list[str]:
    lost = comparison.provenance.get(LOST, "").split(", ")
    more = f" and {len(lost) - MOST_NAMED:,} more" * (len(lost) > MOST_NAMED)
    return [f"These recordings are missing or could not be used: {', '.join(lost[:MOST_NAMED])}{more}."] * any(lost)


def reasons_of(figures: Figures, names: dict[str, str]) -> str:
    """Why those of the named statistics that are missing are missing."""
    titles: dict[str, list[str]] = {}
    for name, title in names.items():
        if getattr(figures, name) is None:
            titles.setdefault(figures.reasons[name], []).append(title)
    return " ".join(f"{', '.join(missing)}: {reason}." for reason, missing in titles.items())


def recalibration_told(kept: Recalibration) -> str:
    parts = [
        f"F{index} ×{factor:.2f}, covering {percent(share)}% of {count} held-out values"
        if count
        else f"F{index} unchanged"
        for index, (factor, count, share) in enumerate(
            zip(kept.factors, kept.pairs, kept.held_out_coverage, strict=True), 1
        )
    ]
    return f"This study uses bands recalibrated to {kept.reference}: {'; '.join(parts)}."


def filters_of(comparison: Comparison) -> str:
    return listed([f"{name} {listed(list(values), 'or')}" for name, values in comparison.settings.where.items()])


def listed(words: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)

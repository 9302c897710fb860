"""A comparison's figures in words: what they rest on, and how they were made."""

from collections import Counter
from collections.abc import Sequence

import polars as pl

from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.figures import Figures
from phonbench.evaluate.intervals import ENOUGH_SPEAKERS, Estimate
from phonbench.evaluate.measures import name_of, unit_of
from phonbench.evaluate.paired import FILTERED, UNAUDITED, UNMEASURABLE, trust_of
from phonbench.evaluate.settings import REVISED, WITHDRAWN
from phonbench.study.recalibration import Recalibration

NOTHING = "–"
HJ = "Hasegawa-Johnson (1996"
REFERENCES = (
    "Bland, J. M., and Altman, D. G. (1986). Statistical methods for assessing agreement between two methods of "
    "clinical measurement. The Lancet, 327, 307–310.",
    "Clopper, C. J., and Pearson, E. S. (1934). The use of confidence or fiducial limits illustrated in the case of "
    "the binomial. Biometrika, 26, 404–413.",
    "Hasegawa-Johnson, M. (1996). Formant and Burst Spectral Measurements with Quantitative Error Models for Speech "
    "Sound Classification. PhD thesis, MIT.",
    "Korn, E. L., and Graubard, B. I. (1998). Confidence intervals for proportions with small expected number of "
    "positive counts estimated from survey data. Survey Methodology, 24, 193–201.",
    "Rao, J. N. K., and Scott, A. J. (1981). The analysis of categorical data from complex sample surveys. Journal of "
    "the American Statistical Association, 76, 221–230.",
    "Shrout, P. E., and Fleiss, J. L. (1979). Intraclass correlations: uses in assessing rater reliability. "
    "Psychological Bulletin, 86, 420–428.",
)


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
    if rows.select(trust_of(pl.col("origin")).max()).item() == 2:
        return "assisted" if "blind" not in origins else "mixed"
    return " and ".join(sorted(origins)) + (", audit" if rows["audited"].fill_null(False).all() else "")


def basis_of(figures: Figures) -> str:
    sampling, marks, audited = figures.sampling, marks_of(figures), figures.pairs["audited"]
    speakers = f" of {counted(sampling.speaker_count, 'speaker')}" if sampling.speaker_count else ""
    said = [f"{counted(figures.n, 'pair')} from {counted(sampling.token_count, 'token')}{speakers}."]
    if marks == "assisted":
        said.append("The marks were assisted, not blind: they agree with the program partly by construction.")
    elif marks == "mixed":
        said.append("Blind and assisted marks are mixed, as they now stand, so the error is understated.")
    elif marks not in ("table", NOTHING):
        kind = marks.removesuffix(", audit")
        said.append({"blind": "First blind marks.", "synthetic": "Synthetic truth."}.get(kind, f"Marks: {kind}."))
    if marks not in ("table", "synthetic", NOTHING) and figures.n:
        if audited.is_null().all():
            said.append("No audit sample was drawn, so the tokens may not be typical.")
        else:
            said.append("From the audit sample." if audited.all() else "Not from the audit sample alone.")
    since = Counter(figures.pairs["since"].drop_nulls().to_list())
    if figures.settings.marks == "first" and (changed := [f"{n:,} {word}" for word, n in sorted(since.items())]):
        said.append(f"Counted as first marked, though since changed: {', '.join(changed)}.")
    plain = (FILTERED, UNAUDITED, UNMEASURABLE, WITHDRAWN, REVISED)
    left = [f"{n:,} {reason}{'' if reason in plain else ' (not blind)'}" for reason, n in figures.left_out.items()]
    sides = ((figures.reference_only, "reference"), (figures.other_only, "other side"))
    left += [f"{count:,} with a value from the {side} only" for count, side in sides if count]
    said.append(f"Left out: {', '.join(left)}." if left else "Nothing is left out.")
    return " ".join([*said, limits_of(figures)])


def limits_of(figures: Figures) -> str:
    level, sampling = f"{100 * figures.settings.level:g}% limits", figures.sampling
    if sampling.independent:
        return f"{level} by the thesis's formulas, which take every value as independent."
    if "limits" in figures.reasons:
        return f"No limits: {figures.reasons['limits']}."
    few = sampling.unit == "tokens" and sampling.speaker_count
    return f"{level} by resampling {sampling.unit}{', so they speak for these speakers only' if few else ''}."


def reasons_of(figures: Figures, names: dict[str, str]) -> str:
    """Why those of the named statistics that are missing are missing."""
    titles: dict[str, list[str]] = {}
    for name, title in names.items():
        if getattr(figures, name) is None:
            titles.setdefault(figures.reasons[name], []).append(title)
    return " ".join(f"{', '.join(missing)}: {reason}." for reason, missing in titles.items())


def methods_paragraph(comparison: Comparison) -> str:
    settings, level = comparison.settings, f"{100 * comparison.settings.level:g}%"
    every = [comparison.figures(measure) for measure in comparison.measures()]
    kinds = {marks_of(figures) for figures in every} - {NOTHING}
    said = [
        f"Measurements from {_listed(list(comparison.others))} were compared with {comparison.reference} in "
        f"{comparison.provenance.get('program', 'Phonbench')}, on {counted(sum(f.n for f in every), 'pair')} of values "
        f"({_listed([name_of(figures.measure) for figures in every])}). Error is the measurement minus the reference."
    ]
    if any(kind.startswith("blind") for kind in kinds):
        audit = " on a random audit sample" if any(kind.endswith("audit") for kind in kinds) else ""
        said.append(f"A judge's value is the first one marked blind{audit}, whatever was revised later.")
    if assisted := [name_of(figures.measure) for figures in every if marks_of(figures) in ("assisted", "mixed")]:
        said.append(
            f"For {_listed(assisted)}, marks were made with other results in view, which understates the error."
        )
    if settings.where:
        said.append(f"Only values with {filters_of(comparison)} were used.")
    said.append(
        f"Errors were modelled after {HJ}, §3.4): bias, SD, the Q-Q correlation, exceedance curves, two-Gaussian "
        "mixtures fitted by maximum likelihood, and the correlation of error with the reference."
    )
    if settings.intervals == "thesis":
        said.append(
            f"{level} limits take all values as independent: Student's t for the bias, χ² for the SD, and exact "
            "binomial limits for shares (Clopper and Pearson, 1934)."
        )
    else:
        units = _listed(sorted({figures.sampling.unit for figures in every if figures.n}), "or")
        rule = f" (speakers where there were at least {ENOUGH_SPEAKERS})" * (" or " in units)
        said.append(
            f"{level} limits come from a jackknife over {units}{rule}. Shares have exact binomial limits (Clopper and "
            "Pearson, 1934) at the effective sample size (Korn and Graubard, 1998)."
        )
    if any(figures.events for figures in every):
        within = f"{1000 * settings.tolerance_s:g} ms" if settings.tolerance_s else "3 ms (pulses) or 20 ms (landmarks)"
        said.append(f"Events were matched one to one, the closest first, within {within}.")
    if any(figures.uniformity for figures in every):
        corrected = "" if settings.intervals == "thesis" else ", corrected for clustering (Rao and Scott, 1981)"
        said.append(f"Posteriors were tested by the T² of the reference's cumulative probabilities (§4.4){corrected}.")
    said.append(
        "Limits of agreement are Bland and Altman's (1986), and the ICC is Shrout and Fleiss's (1979) ICC(2,1)."
    )
    return " ".join(said)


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


def references_in(paragraph: str) -> list[str]:
    return [reference for reference in REFERENCES if reference.split(",")[0] in paragraph]


def filters_of(comparison: Comparison) -> str:
    return _listed([f"{name} {_listed(list(values), 'or')}" for name, values in comparison.settings.where.items()])


def _listed(words: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(words[:-1])} {joint} {words[-1]}" if len(words) > 1 else "".join(words)

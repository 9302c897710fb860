"""How a comparison was made, in a paragraph for a paper, with its references."""

from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.intervals import ENOUGH_SPEAKERS
from phonbench.evaluate.measures import name_of
from phonbench.report.wording import NOTHING, counted, filters_of, listed, marks_of
from phonbench.study.pooling import POOLED

_IN_PROSE = {"automatic": "the automatic methods", POOLED: "the judges' pooled reference"}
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


def methods_paragraph(comparison: Comparison) -> str:
    settings, level = comparison.settings, f"{100 * comparison.settings.level:g}%"
    every = [comparison.figures(measure) for measure in comparison.measures()]
    kinds = {marks_of(figures) for figures in every} - {NOTHING}
    reference, *others = (_IN_PROSE.get(name, name) for name in (comparison.reference, *comparison.others))
    said = [
        f"Measurements from {listed(others)} were compared with {reference} in "
        f"{comparison.provenance.get('program', 'Phonbench')}, on {counted(sum(f.n for f in every), 'pair')} of values "
        f"({listed([name_of(figures.measure) for figures in every])}). Error is the measurement minus the reference."
    ]
    if any(kind.startswith("blind") for kind in kinds):
        audit = " on a random audit sample" if any(kind.endswith("audit") for kind in kinds) else ""
        said.append(f"A judge's value is the first one marked blind{audit}, whatever was revised later.")
    if assisted := [name_of(figures.measure) for figures in every if marks_of(figures) in ("assisted", "mixed")]:
        said.append(f"For {listed(assisted)}, marks were made with other results in view, which understates the error.")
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
        units = listed(sorted({figures.sampling.unit for figures in every if figures.n}), "or")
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


def references_in(paragraph: str) -> list[str]:
    return [reference for reference in REFERENCES if reference.split(",")[0] in paragraph]

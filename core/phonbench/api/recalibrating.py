"""Fitting a formant method's bands to a study's own blind marks."""

from phonbench.api.comparer import Comparer
from phonbench.api.comparison_files import program
from phonbench.errors import InputError
from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.measures import FORMANTS
from phonbench.report.wording import filters_of
from phonbench.study import recalibration


def recalibrate(comparer: Comparer, comparison: Comparison) -> recalibration.Recalibration:
    """Fit the bands to the reference's blind marks, and store them with the study."""
    every = [comparison.figures(measure) for measure in FORMANTS]
    if comparer.formant_method is None or not any(figures.band_coverage for figures in every):
        raise InputError("Only the bands of a formant method, compared with marks, can be recalibrated.")
    blind = [f for f in every if f.n and not f.is_assisted]
    if not blind:
        raise InputError("Bands are recalibrated to first blind marks only, since other marks lean toward them.")
    if not any(figures.recalibration for figures in blind):
        raise InputError(f"The bands are left as they are. Recalibration: {blind[0].reasons.get('recalibration')}.")
    fits = [figures.recalibration if figures in blind else None for figures in every]
    each = [(round(fit.factor, 3), fit.n, round(fit.held_out.value, 4)) if fit else (1.0, 0, None) for fit in fits]
    factors, pairs, held_out = zip(*each, strict=True)
    only = f" (only {filters_of(comparison)})" if comparison.settings.where else ""
    kept = recalibration.Recalibration(factors, pairs, held_out, comparison.reference + only, program())
    recalibration.keep(comparer.study, comparer.formant_method, kept)
    return kept

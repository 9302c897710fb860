"""The tables of a comparison. A figure is followed by its confidence limits in brackets."""

from collections.abc import Mapping, Sequence

from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.figures import Figures
from phonbench.evaluate.groups import Group
from phonbench.evaluate.measures import name_of, with_unit
from phonbench.report.parts import Sheet
from phonbench.report.wording import NOTHING, amount, marks_of, number, percent, reasons_of, sized

ERROR_HEADERS = ("n", "Unpaired", "Bias", "SD", "MAE", "Outliers (%)")


def title_of(measure: str) -> str:
    return with_unit(name_of(measure), measure)


def error_cells(figures: Figures) -> list[str]:
    sizes = (amount(value, figures.measure) for value in (figures.mean, figures.sd, figures.mae))
    return [f"{figures.n:,}", f"{figures.unpaired:,}", *sizes, percent(figures.outlier_rate)]


def measures_sheet(comparison: Comparison, measures: Sequence[str], title: str = "") -> Sheet:
    judged = any(comparison.agreements(measure) for measure in measures)
    rows = []
    for measure in measures:
        figures = comparison.figures(measure)
        most = comparison.widest_agreement(measure)
        scale = [amount(most and most.before.sd, measure, limits=False)] if judged else []
        rows.append([title_of(measure), marks_of(figures), *error_cells(figures), number(figures.r_q), *scale])
    return Sheet(title, ["Measure", "Marks", *ERROR_HEADERS, "Q-Q r", *["Judges' SD"] * judged], rows, labels=2)


def events_sheet(sides: Mapping[str, Figures]) -> list[Sheet]:
    rows = [
        [name, *map(str, (e.hits, e.misses, e.false_alarms)), percent(e.hit_rate), percent(e.f_score)]
        for name, figures in sides.items()
        if (e := figures.events)
    ]
    headers, note = (
        ("", "Hits", "Misses", "False alarms", "Found (%)", "F-score (%)"),
        "Timing error is that of the hits.",
    )
    return [Sheet("Events, matched one to one", headers, rows, note)] if rows else []


def models_sheets(figures: Figures) -> list[Sheet]:
    measure, threshold = figures.measure, sized(figures.outlier_threshold, figures.measure)
    lines = [
        ("lower_agreement", with_unit("Lower limit of agreement", measure), True),
        ("upper_agreement", with_unit("Upper limit of agreement", measure), True),
        ("fitted_threshold", with_unit("Outlier threshold fitted to the curve", measure), True),
        ("r_q_small", f"Q-Q r within {threshold}", False),
        ("r_q_large", f"Q-Q r beyond {threshold}", False),
        ("rho", "Correlation of error with the reference, ρ", False),
        ("rho_corrected", "ρ without the judges' own noise", False),
        ("icc", "ICC(2,1)", False),
    ]
    rows = [
        [title, amount(getattr(figures, name), measure) if has_unit else number(getattr(figures, name), 3)]
        for name, title, has_unit in lines
    ]
    missing = reasons_of(figures, {name: title for name, title, _ in lines})
    mixtures = [
        [
            name,
            percent(m.outlier_p),
            *(amount(x, measure) for x in (m.narrow_mean, m.narrow_sd, m.wide_mean, m.wide_sd)),
        ]
        for name, m in (("concentric", figures.mixture), ("free", figures.free_mixture))
        if m
    ]
    note = reasons_of(figures, {"mixture": "Mixtures"})
    if figures.mixture and not figures.mixture.beats_one_gaussian:
        note = "One Gaussian fits as well as two concentric ones (by BIC), so do not read much into these."
    headers = ("", "Wide (%)", "Narrow mean", "Narrow SD", "Wide mean", "Wide SD")
    return [
        Sheet("Error model", ("", "Value"), rows, missing, beside=True),
        Sheet(with_unit("Two Gaussians", measure), headers, mixtures, note, beside=True),
    ]


def groups_sheet(figures: Figures, title: str, groups: Sequence[Group], note: str = "") -> Sheet:
    measure = figures.measure
    rows = [
        [g.name, f"{g.n:,}", *(amount(x, measure) for x in (g.mean, g.sd, g.mae)), percent(g.outlier_rate)]
        for g in groups
    ]
    beyond = f"Over {sized(figures.outlier_threshold, measure)} (%)"
    return Sheet(title, ("", "n", with_unit("Bias", measure), "SD", "MAE", beyond), rows, note)


def bands_sheet(every: Sequence[Figures]) -> Sheet:
    rows = []
    for figures in every:
        test, stretch, measure = figures.uniformity, figures.recalibration, figures.measure
        tested, mended = [NOTHING] * 3, [NOTHING] * 2
        if test:
            tested = [number(test.t_squared, 1), number(test.f), "< 0.001" if test.p < 0.001 else number(test.p, 3)]
        if stretch:
            mended = [number(stretch.factor), percent(stretch.held_out)]
        rows.append(
            [name_of(measure), percent(figures.band_coverage), amount(figures.band_width, measure), *tested, *mended]
        )
    headers = ("", "Covered (%)", "Median width (Hz)", "T²", "F", "p", "Recalibrated: width ×", "Then covered (%)")
    names = {"uniformity": "T²", "recalibration": "Recalibration"}
    reasons = dict.fromkeys(reasons_of(figures, names) for figures in every)
    note = (
        "A small p says that the posterior is not true to these marks. The last column is the coverage on tokens "
        "that the factor was not fitted to."
    )
    return Sheet("The 90% bands", headers, rows, " ".join(filter(None, [note, *reasons])))


def sides_sheet(comparison: Comparison, measures: Sequence[str]) -> Sheet:
    rows = [
        [title_of(measure), other, *error_cells(figures), percent(figures.band_coverage, limits=False)]
        for measure in measures
        for other in comparison.others
        if len((figures := comparison.figures(measure, other)).rows)
    ]
    note = "Each is scored on the values that it gives, so mind the unpaired ones."
    return Sheet(f"Against {comparison.reference}", ("Measure", "", *ERROR_HEADERS, "In band (%)"), rows, note, 2)


def judges_sheet(comparison: Comparison, measures: Sequence[str]) -> Sheet:
    def cells(name: str, stage: str, figures: Figures) -> list[str]:
        measure = figures.measure
        low, high = (amount(x, measure, limits=False) for x in (figures.lower_agreement, figures.upper_agreement))
        least, most = (amount(x, measure) for x in figures.extremes or (None, None))
        sizes = [amount(figures.mean, measure), amount(figures.sd, measure), f"{low} to {high}", f"{least} to {most}"]
        icc = number(figures.icc, 3, limits=False)
        return [title_of(measure), name, stage, f"{figures.n:,}", *sizes, number(figures.r_q), icc]

    rows = []
    for measure in (measure for measure in measures if comparison.agreements(measure)):
        for (first, second), before, after in comparison.agreements(measure):
            rows.append(cells(f"{second} − {first}", marks_of(before), before))
            if before.n != after.n or (before.errors != after.errors).any():
                rows.append(cells(f"{second} − {first}", "after adjudication", after))
        figures = comparison.figures(measure)
        rows.append(cells(f"{comparison.other} − reference", "for scale", figures))
    headers = ("Measure", "Difference", "Marks", "n", "Mean", "SD", "Limits of agreement", "Range", "Q-Q r", "ICC")
    note = (
        "After adjudication: the judges' latest marks, without the values that were settled for them. That row is "
        "shown only if it differs. The thesis's judges, once agreed on the peaks, differed by SDs of 36, 47 and 55 Hz."
    )
    return Sheet("Agreement between judges", headers, rows, note, 3)


def planning_parts(figures: Figures) -> list[Sheet | str]:
    measure, parts = figures.measure, list[Sheet | str]()
    if needed := figures.needed:
        speakers = needed[0].more_speakers is not None
        rows = [
            [f"± {sized(n.precision, measure)}", f"{n.more_tokens:,}", *([f"{n.more_speakers:,}"] if speakers else [])]
            for n in needed
        ]
        headers = ["To know the bias within", "More tokens", *["From new speakers"] * speakers]
        parts.append(Sheet("How much more to mark", headers, rows, "If the new tokens are like the old."))
    if review := figures.review:
        rows = [
            [
                f"{r.share:.0%}",
                f"{r.reviewed:,}",
                amount(r.mae, measure),
                amount(r.rms, measure),
                percent(r.outlier_rate),
                percent(r.outliers_caught),
            ]
            for r in review
        ]
        headers = ["Most doubted", "Tokens", with_unit("MAE", measure), "RMS", "Outliers (%)", "Caught (%)"]
        parts.append(
            Sheet("Error left after a review", headers, rows, "If a reviewed token ends up as the reference has it.")
        )
    return [*parts, *filter(None, [reasons_of(figures, {"needed": "More marking", "review": "Review"})])]

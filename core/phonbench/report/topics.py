"""What is shown about a comparison. Each topic is a tab in the window, and together they make the report."""

from collections.abc import Callable

from phonbench.evaluate.comparison import Comparison
from phonbench.evaluate.groups import GROUPINGS
from phonbench.evaluate.measures import FORMANTS, name_of
from phonbench.report import error_charts as charts
from phonbench.report import error_sheets as sheets
from phonbench.report import wording
from phonbench.report.methods_paragraph import methods_paragraph, references_in
from phonbench.report.parts import Chart, Part, Section, Sheet
from phonbench.report.token_charts import by_group, vowel_chart, worst_groups

MOST_ROWS, MOST_SECTIONS = 24, 30
Topic = Callable[[Comparison, str], list[Part]]


def points(comparison: Comparison, measure: str) -> list[Part]:
    """The first plots of `errors`, which need no fit."""
    figures = comparison.figures(measure)
    against = charts.against(figures, comparison.reference, comparison.other)
    return [against, charts.bland_altman(figures), charts.quantiles(figures)]


def errors(comparison: Comparison, measure: str) -> list[Part]:
    figures = comparison.figures(measure)
    between = {"between judges": most.before} if (most := comparison.widest_agreement(measure)) else {}
    fitted = [charts.histogram(figures), charts.exceedance({comparison.other: figures}, between)]
    calibration = [charts.calibration(figures)] if figures.band_coverage else []
    tables = [*sheets.events_sheet({comparison.other: figures}), *sheets.models_sheets(figures)]
    return [*points(comparison, measure), *fitted, *calibration, *tables]


def groups(comparison: Comparison, measure: str) -> list[Part]:
    figures = comparison.figures(measure)
    found = figures.groups or {}
    parts: list[Part] = [by_group(figures, name, members) for name, members in found.items()]
    for name, members in found.items():
        note = f"The worst {MOST_ROWS} of {len(members)}. JSON has them all." if len(members) > MOST_ROWS else ""
        parts.append(sheets.groups_sheet(figures, f"By {GROUPINGS[name]}", worst_groups(members, MOST_ROWS), note))
    if len(figures.by_origin or ()) > 1:
        note = "Those that the headline leaves out are here too. All but blind marks agree partly by construction."
        parts.append(sheets.groups_sheet(figures, "By the marks' origin", figures.by_origin or (), note))
    return parts or [wording.reasons_of(figures, {"groups": "No groups"})]


def bands(comparison: Comparison, _: str) -> list[Part]:
    every = [figures for name in comparison.measures() if (figures := comparison.figures(name)).band_coverage]
    if not every:
        return [f"There are no bands to test: {comparison.other} gives none for these values."]
    histograms = [charts.cumulative_histogram(figures) for figures in every if figures.coverage]
    return [sheets.bands_sheet(every), *histograms]


def vowels(comparison: Comparison, _: str) -> list[Part]:
    f1, f2 = map(comparison.figures, FORMANTS[:2])
    return [vowel_chart(f1, f2, comparison.reference, comparison.other)]


def methods(comparison: Comparison, measure: str) -> list[Part]:
    if len(comparison.others) < 2:
        return ["Choose more under “Beside it” to see several methods side by side."]
    sides = {name: figures for name in comparison.others if len((figures := comparison.figures(measure, name)).rows)}
    return [sheets.sides_sheet(comparison, [measure]), *sheets.events_sheet(sides), _curves(comparison, measure)]


def _curves(comparison: Comparison, measure: str) -> Chart:
    return charts.exceedance({name: comparison.figures(measure, name) for name in comparison.others}, {})


def judges(comparison: Comparison, measure: str) -> list[Part]:
    if not (most := comparison.widest_agreement(measure)):
        return [
            f"No two judges have marked the same {name_of(measure)}. Give a second one a share of the audit sample."
        ]
    (first, second), before, _ = most
    plots = (chart(before, "difference") for chart in (charts.bland_altman, charts.quantiles))
    return [sheets.judges_sheet(comparison, [measure]), charts.against(before, first, second), *plots]


def planning(comparison: Comparison, measure: str) -> list[Part]:
    return [*sheets.planning_parts(comparison.figures(measure))]


TOPICS: dict[str, Topic] = {
    "Errors": errors,
    "Groups": groups,
    "Bands": bands,
    "F1 × F2": vowels,
    "Methods": methods,
    "Judges": judges,
    "Planning": planning,
}
QUICK: dict[str, Topic] = {"Errors": points, "F1 × F2": vowels}  # the first parts of these need no fit


def report_sections(comparison: Comparison) -> list[Section]:
    measures = comparison.measures()
    shared = [m for m in _every_measure(comparison) if sum(m in comparison.measures(o) for o in comparison.others) > 1]
    sections = [Section("Summary", [*headline(comparison), *(_curves(comparison, measure) for measure in shared)])]
    if any(map(comparison.agreements, measures)):
        sections.append(Section("Judges", [sheets.judges_sheet(comparison, measures)]))
    paired = [measure for measure in measures if comparison.figures(measure).n]
    if len(paired) > MOST_SECTIONS:
        sections.append(Section("Note", [f"Only the first {MOST_SECTIONS} measures are plotted. JSON has them all."]))
    for measure in paired[:MOST_SECTIONS]:
        parts = [*errors(comparison, measure), *planning(comparison, measure), *groups(comparison, measure)]
        in_order = sorted(parts, key=lambda part: (not isinstance(part, Chart), isinstance(part, str)))
        sections.append(Section(name_of(measure), [wording.basis_of(comparison.figures(measure)), *in_order]))
    if any(comparison.figures(measure).band_coverage for measure in measures):
        sections.append(Section("Bands", bands(comparison, "")))
    if set(FORMANTS[:2]) <= set(measures):
        sections.append(Section("F1 × F2", vowels(comparison, "")))
    return sections


def headline(comparison: Comparison) -> list[str | Sheet]:
    measures, by_basis, by_threshold = comparison.measures(), dict[str, list[str]](), dict[str, list[str]]()
    for measure in measures:
        by_basis.setdefault(wording.basis_of(comparison.figures(measure)), []).append(name_of(measure))
        threshold = wording.sized(comparison.figures(measure).outlier_threshold, measure)
        by_threshold.setdefault(threshold + " from the bias" * measure.endswith("_db"), []).append(name_of(measure))
    limits = "; ".join(f"{threshold} for {wording.listed(names)}" for threshold, names in by_threshold.items())
    only = f" Only {wording.filters_of(comparison)}." if comparison.settings.where else ""
    parts: list[str | Sheet] = [
        f"Error is {comparison.other} minus {comparison.reference}.{only} Brackets hold confidence limits. "
        f"An outlier is further off than {limits}.",
        sheets.measures_sheet(comparison, measures),
        *sheets.events_sheet({name_of(measure): comparison.figures(measure) for measure in measures}),
        *(f"{', '.join(names)}: {basis}" for basis, names in by_basis.items()),
        *wording.lost_told(comparison),
    ]
    if columns := comparison.columns():
        parts.append(sheets.measures_sheet(comparison, columns, "Column by column"))
    if len(comparison.others) > 1:
        parts.append(sheets.sides_sheet(comparison, _every_measure(comparison)))
    return parts


def _every_measure(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys(name for other in comparison.others for name in comparison.measures(other)))


def closing_sections(comparison: Comparison, libraries: str) -> list[Section]:
    paragraph, settings = methods_paragraph(comparison), comparison.settings
    rows = {
        **comparison.provenance,
        "libraries": libraries,
        "marks": settings.marks,
        "intervals": f"{settings.intervals}, {100 * settings.level:g}%",
        "filters": wording.filters_of(comparison) or "none",
        "to make these figures again": "unpack data.zip, below, and run: phonbench compare pairs.csv -o report.html",
    }
    return [
        Section("Methods", [paragraph, *references_in(paragraph)]),
        Section("Settings", [Sheet("", ("Setting", "Value"), list(rows.items()), labels=2)]),
    ]

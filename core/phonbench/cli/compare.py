"""The command that gives error statistics."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from phonbench.cli.common import PATH, Decorator, monitored

if TYPE_CHECKING:
    from phonbench.evaluate.comparison import Comparison


def _assignments(_context: click.Context, option: click.Parameter, words: tuple[str, ...]) -> dict[str, Any] | None:
    given: dict[str, Any] = {}
    for name, sign, value in (word.partition("=") for word in words):
        if not sign:
            raise click.BadParameter(f"{name!r} is not of the form {option.metavar}")
        if option.name == "where":
            given.setdefault(name, []).extend(value.split(","))
            continue
        given[name] = value
        with suppress(ValueError):
            given[name] = float(value)
    return given or None


def _each(*names: str, metavar: str, about: str) -> Decorator:
    return click.option(*names, multiple=True, metavar=metavar, callback=_assignments, help=about)


@click.command()
@click.argument("reference")
@click.argument("others", nargs=-1, metavar="[OTHER]...")
@click.option("-o", "--output", type=PATH, help="A .html report, .json or .csv to write, instead of printing.")
@click.option("--study", type=PATH, help="Compare the judges, 'pooled' reference and methods of this folder.")
@click.option("--pairs", type=PATH, metavar="TABLE", help="Also write the paired values and what is left out.")
@click.option("--long", is_flag=True, help="Write the .csv with every number of the JSON, one on each row.")
@click.option(
    "--marks", type=click.Choice(["first", "latest"]), help="First blind marks (the default), or all as they are."
)
@click.option(
    "--intervals",
    type=click.Choice(["auto", "tokens", "speakers", "thesis"]),
    help="What to resample (auto: speakers if there are 10), or the thesis's formulas.",
)
@click.option("--level", type=float, metavar="PERCENT", help="Of the confidence limits (95).")
@_each(
    "--where",
    metavar="COLUMN=A,B",
    about="Keep these values of speaker, sex, consonant, context, offset_ms, origin or file.",
)
@_each(
    "--outlier", "outliers", metavar="MEASURE=SIZE", about="The outlier threshold, in the measure's unit, or 'fitted'."
)
@_each("--precision", metavar="MEASURE=SIZE", about="Say how many more tokens would give the bias within this.")
@click.option("--tolerance-ms", type=float, help="Within which events match (pulses 3, landmarks 20).")
@click.option(
    "--recalibrate", is_flag=True, help="Fit the formant bands to the blind marks, and keep them in the study."
)
def compare(
    reference: str,
    others: tuple[str, ...],
    output: Path | None,
    pairs: Path | None,
    long: bool,
    level: float | None,
    tolerance_ms: float | None,
    recalibrate: bool,
    **options: Any,
) -> None:
    """Give error statistics of OTHER minus REFERENCE. Further OTHERs are shown side by side.

    Each is a table or, with --study, a judge, 'pooled', 'automatic', a method or a table. A study's folder alone
    compares its judges with the automatic values. A table that --pairs wrote, alone, gives its figures again.
    """
    from phonbench.api.comparing import comparison
    from phonbench.api.comparison_files import SUFFIXES
    from phonbench.api.outputs import check_output
    from phonbench.formats.table_files import TABLE_SUFFIXES
    from phonbench.report.wording import recalibration_told

    for path, suffixes in ((output, SUFFIXES), (pairs, TABLE_SUFFIXES)):
        if path:
            check_output(path, suffixes, map(Path, (reference, *others)))
    if output and pairs and output.resolve() == pairs.resolve():
        raise click.UsageError("--output and --pairs name the same file")
    options |= {"level": level and level / 100, "tolerance_s": tolerance_ms and tolerance_ms / 1000}
    given = {name: value for name, value in options.items() if value is not None}
    with monitored() as monitor:
        compared = comparison(reference, *others, monitor=monitor, **given)
        if recalibrate:
            click.echo(recalibration_told(compared.recalibrate()))
        if pairs:
            compared.write_pairs(pairs)
        if output:
            compared.write(output, long=long, monitor=monitor)
        else:
            print_statistics(compared.comparison)


def print_statistics(comparison: "Comparison") -> None:
    from phonbench.report.topics import headline

    for part in headline(comparison):
        click.echo(f"{part if isinstance(part, str) else part.as_columns()}\n")

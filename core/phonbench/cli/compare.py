"""The command that gives error statistics."""

from pathlib import Path
from typing import Any

import click

import phonbench
from phonbench.cli.common import PATH


@click.command()
@click.argument("reference")
@click.argument("other")
@click.option("-o", "--output", type=PATH, help="A .csv or .json file to write, instead of printing.")
@click.option("--study", type=PATH, help="Compare two judges of this folder; OTHER may be 'automatic'.")
def compare(reference: str, other: str, output: Path | None, study: Path | None) -> None:
    """Give error statistics of OTHER minus REFERENCE.

    The two are CSV tables or, with --study, the names of judges.
    """
    from phonbench.api.comparing import write_statistics

    statistics = phonbench.compare(reference, other, study=study)
    if output:
        write_statistics(statistics, output, [Path(reference), Path(other)])
    else:
        print_statistics(statistics)


def print_statistics(statistics: Any) -> None:
    """Times are printed in milliseconds, which are easier to read."""
    width = max([len("measure"), *(len(name) + 1 for name in statistics["measure"])])
    origin = "origin" in statistics.columns
    click.echo(
        f"{'measure':{width}}{'  origin':12.{12 * origin}}{'n':>8}{'unpaired':>10}{'bias':>9}{'SD':>9}{'MAE':>9}"
    )
    for row in statistics.iter_rows(named=True):
        name, scale = (f"{row['measure'][:-1]}ms", 1000) if row["measure"].endswith("_s") else (row["measure"], 1)
        figures = "".join(
            f"{'-':>9}" if row[key] is None else f"{scale * row[key]:9.2f}" for key in ("mean", "sd", "mae")
        )
        click.echo(f"{name:{width}}  {row.get('origin', ''):10}{row['n']:8}{row['unpaired']:10}{figures}")

"""The command that fits the phoneme-dependent tracker."""

from pathlib import Path

import click

from phonbench.cli.common import PATH, monitored


@click.command("fit-tracker")
@click.argument("study", type=PATH)
@click.option("--judge", help="Whose formant marks to learn from.  [default: all judges, pooled]")
def fit_tracker(study: Path, judge: str | None) -> None:
    """Fit the formant method "phoneme" to a study's marks.

    It is kept with the study, and then serves `formants`, `measure` and `compare`.
    """
    from phonbench.api import tracker

    with monitored() as monitor:
        click.echo(tracker.fit_tracker(study, judge=judge, monitor=monitor))

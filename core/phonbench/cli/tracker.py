"""The command that fits the phoneme-dependent tracker."""

import sys
from pathlib import Path

import click

import phonbench
from phonbench.cli.common import PATH


@click.command("fit-tracker")
@click.argument("study", type=PATH)
@click.option("--judge", help="Whose formant marks to learn from.  [default: all judges, pooled]")
def fit_tracker(study: Path, judge: str | None) -> None:
    """Fit the formant method "phoneme" to a study's marks.

    It is kept with the study, and then serves `formants`, `measure` and `compare`.
    """
    from phonbench.api import tracker

    monitor = phonbench.Monitor(notice=lambda message: click.echo(message, err=True))
    click.echo(tracker.fit_tracker(study, judge=judge, monitor=monitor))
    if monitor.failures:
        sys.exit(1)

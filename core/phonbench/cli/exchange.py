"""Commands that make files for other tools and for papers, and bring in those of other tools."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import phonbench
from phonbench.cli.common import PATH

overwrite = click.option("--overwrite", is_flag=True, help="Replace files that exist already.")
tier = click.option("--tier", metavar="NAME", help="Take only this tier.")


@contextmanager
def _telling() -> Iterator["phonbench.Monitor"]:
    """Warnings go to standard error as plain lines, and a failure sets the exit status."""
    monitor = phonbench.Monitor(notice=lambda message: click.echo(message, err=True))
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *where: click.echo(message, err=True)
        yield monitor
    if monitor.failures:
        sys.exit(1)


@click.command()
@click.argument("source", type=PATH, metavar="IN")
@click.argument("output", type=PATH, metavar="OUT")
@tier
@click.option("--recording", metavar="NAME", help="Which of a table's recordings to take.")
@click.option("--rate-hz", type=click.IntRange(min=1), help="For .phn and .wrd.  [default: the recording's, or 16000]")
@overwrite
def convert(**options: Any) -> None:
    """Convert labels, points or tracks, by their suffixes.

    IN and OUT can be .TextGrid, .PointProcess, .Formant or .csv. IN can also be .phn, .wrd, .lab or .eaf.
    """
    from phonbench.api import converting

    with _telling():
        converting.convert(**options)

"""Commands that train and use classifiers of place."""

import sys
from pathlib import Path
from typing import Any

import click

import phonbench
from phonbench.classify.methods import METHODS
from phonbench.cli.common import PATH, Decorator, channel, table, write_batch

_TITLES = "; ".join(f"{name}: {method.title}" for name, method in METHODS.items())
_tokens = click.argument("tokens", type=PATH)
_judge = click.option("--judge", help="Whose marks are the manual ones.  [default: all judges, pooled]")
_features = click.option(
    "--features",
    metavar="A,B,...",
    default="",
    callback=lambda _, __, text: list(dict.fromkeys(filter(None, (name.strip().lower() for name in text.split(","))))),
    help="Use these columns of the table, and no sound.",
)


def _marks(default: str) -> Decorator:
    explained = "Whose landmarks and measures to use. corrected: the program's, at a judge's landmark if there is one."
    choice = click.Choice(["automatic", "manual", "corrected"])
    return click.option("--marks", type=choice, default=default, show_default=True, help=explained)


@click.command()
@_tokens
@click.option("-o", "--output", required=True, type=PATH, metavar="MODEL", help="The model file to write.")
@click.option("--method", type=click.Choice(METHODS), metavar="NAME", help=_TITLES)
@_features
@_marks("corrected")
@_judge
@channel
def train(tokens: Path, output: Path, **options: Any) -> None:
    """Fit a classifier of place to labelled tokens.

    TOKENS is a token table, a study, or a folder of recordings with an aligner's TextGrids.
    """
    from phonbench.api import classifying
    from phonbench.classify.model_file import check_replaceable, write_model

    check_replaceable(output)
    monitor = phonbench.Monitor(notice=lambda message: click.echo(message, err=True))
    write_model(classifying.train(tokens, monitor=monitor, **options), output)
    if monitor.failures:
        sys.exit(1)


@click.command()
@_tokens
@table
@click.option("--model", type=PATH, help="A model from train.  [default: the built-in one]")
@_marks("automatic")
@_judge
@channel
def classify(output: Path, **options: Any) -> None:
    """Name each token's place of articulation."""
    from phonbench.api.classifying import classify_tokens

    write_batch(classify_tokens(**options), output)


@click.command()
@_tokens
@click.option("-o", "--output", type=PATH, metavar="CSV", help="Also write the figures and confusion matrices.")
@click.option("--method", "methods", type=click.Choice(METHODS), metavar="NAME", multiple=True, help="Only these.")
@_features
@click.option(
    "--hold-out",
    type=click.Choice(["speaker", "sitting", "round", "recording", "token"]),
    help="What each fold keeps whole.  [default: speakers, or else rounds, or else recordings]",
)
@_judge
@channel
def validate(tokens: Path, output: Path | None, **options: Any) -> None:
    """Rank the classifiers by cross-validated accuracy, from automatic and from manual marks."""
    from phonbench.api import classifying
    from phonbench.api.batch import check_output
    from phonbench.formats.tables import rounded, write_csv

    if output:
        check_output(output, (".csv",), [tokens])
    monitor = phonbench.Monitor(notice=lambda message: click.echo(message, err=True))
    rows = classifying.validate(tokens, monitor=monitor, **options)
    click.echo(f"{'method':22}{'automatic marks':34}manual marks")
    for row in rows:
        automatic, manual = (side.summary if side else "" for side in (row.automatic, row.manual))
        click.echo(f"{row.method:22}{automatic:34}{manual}  {row.failure or ''}".rstrip())
    held = next(side.hold_out for row in rows for side in (row.automatic, row.manual) if side)
    click.echo(f"Places are weighted equally; 95% intervals; each fold holds out whole {held}s.")
    if output:
        write_csv(rounded(classifying.accuracy_table(rows)), output)
    if monitor.failures:
        sys.exit(1)

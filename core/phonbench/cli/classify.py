"""Commands that train and use classifiers of place."""

from pathlib import Path
from typing import Any

import click

from phonbench.classify.methods import METHODS
from phonbench.cli.common import PATH, Decorator, channel, monitored, table, write_batch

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
    with monitored() as monitor:
        write_model(classifying.train(tokens, monitor=monitor, **options), output)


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
@click.option("-o", "--output", type=PATH, metavar="TABLE", help="Also write the figures and confusion matrices.")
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
    from phonbench.api.outputs import check_output
    from phonbench.formats.table_files import TABLE_SUFFIXES, write_table
    from phonbench.formats.tables import rounded
    from phonbench.report.classifiers import accuracy_table, methods_sheet

    if output:
        check_output(output, TABLE_SUFFIXES, [tokens])
    with monitored() as monitor:
        rows = classifying.validate(tokens, monitor=monitor, **options)
        if output:
            write_table(rounded(accuracy_table(rows)), output)
        sheet = methods_sheet(rows, by_name=True)
        lines = [sheet.headers, *sheet.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        for line in lines:
            click.echo("   ".join(map(str.ljust, line, widths)).rstrip())
        click.echo(sheet.note)

"""Commands that make files for other tools and for papers, and bring in those of other tools."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import phonbench
from phonbench.analysis import methods
from phonbench.cli.common import PATH, channel, monitored
from phonbench.report.figure_layers import DEFAULT_LAYERS, LAYERS

overwrite = click.option("--overwrite", is_flag=True, help="Replace files that exist already.")
tier = click.option("--tier", metavar="NAME", help="Take only this tier.")


@contextmanager
def _telling() -> Iterator["phonbench.Monitor"]:
    """Warnings go to standard error as plain lines, like the monitor's notices."""
    with monitored() as monitor, warnings.catch_warnings():
        warnings.showwarning = lambda message, *where: click.echo(message, err=True)
        yield monitor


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


@click.command("import")
@click.argument("source", type=PATH)
@click.argument("study", type=PATH)
@click.option("--method", metavar="NAME", help="Offer the results as a method of this name.")
@click.option("--judge", metavar="NAME", help="Make them the marks of a judge of this name.")
@tier
@click.option("--kind", metavar="KIND", help="What the points are: pulse, stop_release, voice_onset, f1 and so on.")
def import_results(**options: Any) -> None:
    """Bring another tool's points and tracks into a study.

    SOURCE is a Formant, PointProcess, TextGrid or CSV file, or a folder of them named like the recordings.
    STUDY is a folder of recordings, or one recording.
    """
    from phonbench.api import importing

    with _telling() as monitor:
        click.echo(importing.summary(importing.import_results(**options, monitor=monitor)))


@click.command()
@click.argument("path", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, help="A folder, or for one recording a file.")
@click.option(
    "--to",
    type=click.Choice(["TextGrid", "PointProcess", "Formant"], case_sensitive=False),
    help="The format.  [default: the output's suffix, or TextGrid]",
)
@click.option("--judge", metavar="NAME", help="Export this judge's marks, with tokens and label tiers in a TextGrid.")
@click.option("--method", metavar="NAME", help="Export this method's landmarks, pulses or formants.")
@overwrite
def export(**options: Any) -> None:
    """Write a judge's marks or a method's results for Praat.

    PATH is a recording or a folder. A PointProcess takes pulses, and a Formant takes F1–F3.
    """
    from phonbench.api import exporting

    with _telling() as monitor:
        exporting.export(**options, monitor=monitor)


@click.command()
@click.argument("path", type=PATH)
@click.option("-o", "--output", required=True, type=PATH, help="The .png, .svg or .pdf file to write.")
@click.option("--start", "--start-s", "start_s", type=float, default=0.0, metavar="SECONDS", help="[default: 0]")
@click.option("--end", "--end-s", "end_s", type=float, metavar="SECONDS", help="[default: the recording's end]")
@click.option("--top-hz", type=float, default=5000, show_default=True, help="Top of the frequency axis, up to 8000.")
@click.option("--layers", default=", ".join(DEFAULT_LAYERS), show_default=True, help=f"Any of {', '.join(LAYERS)}.")
@click.option(
    "--tier", "tiers", multiple=True, metavar="NAME", help="A tier to show; repeat it for more.  [default: all]"
)
@click.option("--judge", metavar="NAME", help="Whose marks to show.  [default: the first]")
@click.option("--method", default=methods.DEFAULT, show_default=True, metavar="NAME", help="The formant method.")
@channel
@click.option("--width-cm", type=float, default=16, show_default=True)
@click.option("--height-cm", type=float, help="[default: to suit the layers]")
@click.option("--dpi", type=int, default=300, show_default=True)
@overwrite
def figure(layers: str, **options: Any) -> None:
    """Draw a stretch of a recording for a paper."""
    from phonbench.api import drawing

    with _telling():
        drawing.figure(layers=layers.replace(",", " ").split(), **options)

"""The command line. Each command is a thin shell over one public function."""

import atexit
import gc
import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import phonbench
from phonbench.analysis import methods
from phonbench.errors import InputError

if TYPE_CHECKING:
    from phonbench.api.batch import Batch

PATH = click.Path(path_type=Path)
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Analyses fill the cores themselves, and starting the matrix library's threads only costs time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Imports make hundreds of thousands of objects that never die. Searching them for garbage, as they load and
        # again at exit, would take a fifth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(phonbench.__version__, prog_name="phonbench")
@click.pass_context
def main(context: click.Context) -> None:
    """Mark speech by hand, measure it automatically, and compare the two. With no command, opens the window."""
    if context.invoked_subcommand is None:
        context.invoke(open_window)


screenshot = click.option("--screenshot", type=PATH, metavar="PNG", help="Save the window once it is drawn, and exit.")
recordings = click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
channel = click.option(
    "--channel", type=click.IntRange(min=1), help="The channel to analyse.  [default: the study's, or 1]"
)
table = click.option("-o", "--output", required=True, type=PATH, metavar="CSV", help="The table to write.")


def method_from(choices: Mapping[str, methods.Method]) -> Decorator:
    titles = "; ".join(f"{name}: {method.title}" for name, method in choices.items())
    return click.option("--method", type=click.Choice(choices), default=methods.DEFAULT, show_default=True, help=titles)


def lpc_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--window-ms", type=float, help="Length of the LPC window (25).")(command)
    command = click.option("--ceiling-hz", type=int, help="Top of the band that LPC models (5500).")(command)
    return click.option("--order", type=int, help="LPC order, for the methods viterbi (12) and lpc (10).")(command)


def _with_lpc_settings(order: int | None, ceiling_hz: int | None, window_ms: float | None, **rest: Any) -> Any:
    values: dict[str, Any] = {"order": order, "ceiling_hz": ceiling_hz, "window_s": window_ms and window_ms / 1000}
    given = {name: value for name, value in values.items() if value is not None}
    return rest | {"lpc": replace(methods.FORMANTS[rest["method"]].lpc, **given) if given else None}


@main.command()
@screenshot
def demo(screenshot: Path | None) -> None:
    """Open a writable copy of the bundled study.

    With no display, print its error table and save a screenshot of the window instead.
    """
    from phonbench.study.demo import REFERENCE_JUDGE, writable_demo
    from phonbench_app.launch import has_display, run

    folder = writable_demo()
    if screenshot is None and not has_display():
        screenshot = folder.with_name("demo.png")
        click.echo(f"Automatic minus {REFERENCE_JUDGE}, in the demo study at {folder}:\n")
        _print_statistics(phonbench.compare(REFERENCE_JUDGE, "automatic", study=folder))
        click.echo("\nThe models were trained on this synthesiser, so real speech gives larger errors.")
    run(folder, screenshot)
    if screenshot:
        click.echo(f"Saved a screenshot of the window as {screenshot}")


@main.command("open")
@click.argument("path", required=False, type=PATH)
@screenshot
def open_window(path: Path | None, screenshot: Path | None) -> None:
    """Open a recording or a folder in the window."""
    from phonbench_app.launch import run

    run(path, screenshot)


@main.command()
@recordings
@table
@method_from(methods.FORMANTS)
@channel
@lpc_options
def formants(output: Path, **options: Any) -> None:
    """Track F1–F3 every 5 ms, with 90% bands."""
    _write(phonbench.formants(**_with_lpc_settings(**options)), output)


@main.command()
@recordings
@table
@method_from(methods.PULSES)
@channel
def pulses(output: Path, **options: Any) -> None:
    """Find the instants of glottal closure."""
    _write(phonbench.pulses(**options), output)


@main.command()
@recordings
@table
@method_from(methods.LANDMARKS)
@channel
def landmarks(output: Path, **options: Any) -> None:
    """Find releases, closures and voice onsets."""
    _write(phonbench.landmarks(**options), output)


@main.command()
@click.argument("tokens", type=PATH)
@table
@click.option("--protocol", default="releases", show_default=True, help="releases, nasals, vowels, or a TOML file.")
@method_from(methods.FORMANTS)
@channel
@lpc_options
@click.option("--tokens-from", type=click.Choice(["study", "labels", "detector"]), help="Use only this source.")
def measure(output: Path, **options: Any) -> None:
    """Refine each token's landmark and measure it.

    TOKENS is a token table, a recording or a folder. A recording's tokens are those of its study, or else those of
    the TextGrid or .phn file beside it, or else what the detector finds.
    """
    _write(phonbench.measure(**_with_lpc_settings(**options)), output)


@main.command()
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
        _print_statistics(statistics)


def _write(batch: "Batch", output: Path) -> None:
    monitor = phonbench.Monitor(notice=lambda message: click.echo(message, err=True))
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(total=1.0, delay=0.5, leave=False, bar_format="{l_bar}{bar}| {remaining} left") as bar:
            monitor.progress, monitor.notice = lambda done: bar.update(done - bar.n), lambda m: bar.write(m, sys.stderr)
            batch.write_csv(output, monitor)
    else:
        batch.write_csv(output, monitor)
    if monitor.failures:
        sys.exit(1)


def _print_statistics(statistics: Any) -> None:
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

"""Options and output that several commands share."""

import signal
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import phonbench
from phonbench.analysis import methods

if TYPE_CHECKING:
    from phonbench.api.batch import Batch, Monitor

PATH = click.Path(path_type=Path)
Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


recordings = click.argument("paths", nargs=-1, required=True, type=PATH, metavar="PATH...")
channel = click.option(
    "--channel", type=click.IntRange(min=1), help="The channel to analyse.  [default: the study's, or 1]"
)


def _join_cluster(context: click.Context, _option: click.Parameter, address: str | None) -> None:
    if address:
        from phonbench.api.cluster import cluster

        context.with_resource(cluster(address))


scheduler = click.option(
    "--scheduler", metavar="ADDRESS", expose_value=False, callback=_join_cluster, help="Compute on this Dask cluster."
)


def table(command: Callable[..., Any]) -> Callable[..., Any]:
    about = "The table to write: .csv, or .parquet for a large one."
    return click.option("-o", "--output", required=True, type=PATH, metavar="TABLE", help=about)(scheduler(command))


def method_from(choices: Mapping[str, methods.Method]) -> Decorator:
    titles = "; ".join(f"{name}: {method.title}" for name, method in choices.items())
    about = f"{titles}; or the name of one that was imported into the study."
    return click.option("--method", default=methods.DEFAULT, show_default=True, metavar="NAME", help=about)


def lpc_options(command: Callable[..., Any]) -> Callable[..., Any]:
    command = click.option("--window-ms", type=float, help="Length of the LPC window (25).")(command)
    command = click.option("--ceiling-hz", type=int, help="Top of the band that LPC models (5500).")(command)
    return click.option("--order", type=int, help="LPC order, for the methods viterbi (12) and lpc (10).")(command)


def with_lpc_settings(order: int | None, ceiling_hz: int | None, window_ms: float | None, **rest: Any) -> Any:
    values: dict[str, Any] = {"order": order, "ceiling_hz": ceiling_hz, "window_s": window_ms and window_ms / 1000}
    given = {name: value for name, value in values.items() if value is not None}
    method = methods.FORMANTS.get(rest["method"], methods.FORMANTS[methods.DEFAULT])
    return rest | {"lpc": replace(method.lpc, **given) if given else None}


@contextmanager
def monitored() -> Iterator["Monitor"]:
    """Progress on a terminal, notices on standard error, and exit status 1 afterwards if any file failed."""
    monitor = phonbench.Monitor(notice=lambda message: click.echo(message, err=True))
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(total=1.0, delay=0.5, leave=False, bar_format="{l_bar}{bar}| {remaining} left") as bar:
            monitor.progress, monitor.notice = lambda done: bar.update(done - bar.n), lambda m: bar.write(m, sys.stderr)
            yield monitor
    else:
        yield monitor
    if monitor.failures:
        sys.exit(1)


def write_batch(batch: "Batch", output: Path) -> None:
    try:
        with monitored() as monitor:
            batch.write(output, monitor)
    except KeyboardInterrupt:
        click.echo("\nInterrupted; nothing was written. The same command goes on from here.", err=True)
        sys.exit(128 + signal.SIGINT)

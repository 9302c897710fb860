"""The command line. Each command is a thin shell over one public function."""

import atexit
import gc
import io
import os
import sys
import warnings
from typing import Any

import click

import phonbench
from phonbench.cli import analyse, classify, compare, exchange, study, tracker, window
from phonbench.errors import InputError


def _plain_warning(message: object, *_: object, **__: object) -> str:
    return f"{message}\n"


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        # Analyses fill the cores themselves, and starting the matrix library's threads only costs time.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        # Imports make hundreds of thousands of objects that never die. Searching them for garbage, as they load and
        # again at exit, would take a fifth of a short run.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot carry IPA
            sys.stdout.reconfigure(errors="backslashreplace")
        warnings.formatwarning = _plain_warning
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
            raise
        except Exception as error:
            from phonbench.api.error_log import log_unexpected

            raise click.ClickException(log_unexpected(error)) from error


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(phonbench.__version__, prog_name="phonbench")
@click.pass_context
def main(context: click.Context) -> None:
    """Mark speech by hand, measure it automatically, and compare the two. With no command, opens the window."""
    if context.invoked_subcommand is None:
        context.invoke(window.open_window)


for module in (window, analyse, study, tracker, classify, compare, exchange):
    for command in vars(module).values():
        if isinstance(command, click.Command):
            main.add_command(command)

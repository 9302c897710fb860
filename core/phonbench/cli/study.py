"""The command that writes a study's final table."""

from pathlib import Path
from typing import Any

import click

import phonbench
from phonbench.analysis import methods
from phonbench.cli.common import PATH, lpc_options, method_from, table, with_lpc_settings, write_batch


@click.command("table")
@click.argument("study", type=PATH)
@table
@click.option("--judge", default="pooled reference", show_default=True, help="Whose values to take.")
@click.option("--long", is_flag=True, help="A row for each value, instead of for each token.")
@method_from(methods.FORMANTS)
@lpc_options
def final_table(output: Path, **options: Any) -> None:
    """Write a study's final table.

    It has the manual value where there is one, else the automatic one, and a column that says which.
    """
    write_batch(phonbench.final_table(**with_lpc_settings(**options)), output)

"""Commands that measure recordings."""

from pathlib import Path
from typing import Any

import click

import phonbench
from phonbench.analysis import methods
from phonbench.cli.common import (
    PATH,
    channel,
    lpc_options,
    method_from,
    recordings,
    table,
    with_lpc_settings,
    write_batch,
)


@click.command()
@recordings
@table
@method_from(methods.FORMANTS)
@channel
@lpc_options
def formants(output: Path, **options: Any) -> None:
    """Track F1–F3 every 5 ms, with 90% bands."""
    write_batch(phonbench.formants(**with_lpc_settings(**options)), output)


@click.command()
@recordings
@table
@method_from(methods.PULSES)
@channel
def pulses(output: Path, **options: Any) -> None:
    """Find the instants of glottal closure."""
    write_batch(phonbench.pulses(**options), output)


@click.command()
@recordings
@table
@method_from(methods.LANDMARKS)
@channel
def landmarks(output: Path, **options: Any) -> None:
    """Find releases, closures and voice onsets."""
    write_batch(phonbench.landmarks(**options), output)


@click.command()
@click.argument("tokens", type=PATH)
@table
@click.option("--protocol", help="releases, nasals, vowels, or a TOML file.  [default: the study's, or releases]")
@method_from(methods.FORMANTS)
@channel
@lpc_options
@click.option("--tokens-from", type=click.Choice(["study", "labels", "detector"]), help="Use only this source.")
def measure(output: Path, **options: Any) -> None:
    """Refine each token's landmark and measure it.

    TOKENS is a token table, a recording or a folder. A recording's tokens are those of its study, or else those of
    the TextGrid or .phn file beside it, or else what the detector finds.
    """
    write_batch(phonbench.measure(**with_lpc_settings(**options)), output)

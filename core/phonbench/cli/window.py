"""Commands that open the window."""

from pathlib import Path

import click

from phonbench.cli.common import PATH
from phonbench.cli.compare import print_statistics

screenshot = click.option("--screenshot", type=PATH, metavar="PNG", help="Save the window once it is drawn, and exit.")


@click.command()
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
        from phonbench.api.comparing import comparison

        click.echo(f"The demo study is at {folder}.\n")
        print_statistics(comparison(REFERENCE_JUDGE, "automatic", study=folder).comparison)
        click.echo("The models were trained on this synthesiser, so real speech gives larger errors.")
    run(folder, screenshot)
    if screenshot:
        click.echo(f"Saved a screenshot of the window as {screenshot}")


@click.command("open")
@click.argument("path", required=False, type=PATH)
@screenshot
def open_window(path: Path | None, screenshot: Path | None) -> None:
    """Open a recording or a folder in the window."""
    from phonbench_app.launch import run

    run(path, screenshot)

"""The seeded recipes for the models and the demo. README.md says how to run them."""

from pathlib import Path

import click

speech_folder = click.argument("speech", type=click.Path(exists=True, file_okay=False, path_type=Path))


@click.group()
def main() -> None:
    """Make a shipped model, or the demo study."""


@main.command()
@speech_folder
def formants(speech: Path) -> None:
    """The formant tracker's output model. Run `calibration` after it."""
    from training.formants import train

    train(speech)


@main.command()
@speech_folder
def calibration(speech: Path) -> None:
    """The constants that turn the formant posteriors into what a phonetician would mark."""
    from training.calibration import calibrate

    calibrate(speech)


@main.command()
def pulses() -> None:
    """The pulse finder."""
    from training.pulses import train

    train()


@main.command()
@speech_folder
def landmarks(speech: Path) -> None:
    """The landmark detector. Its voice onsets are labelled with the help of the pulse finder."""
    from training.landmarks import train

    train(speech)


@main.command()
def thresholds() -> None:
    """Print the confidences above which the landmark detector reports each kind."""
    from training.thresholds import print_thresholds

    print_thresholds()


@main.command()
def thesis_prior() -> None:
    """Print the means and SDs that the thesis's HMM tracker uses."""
    from training.thesis_prior import print_prior

    print_prior()


@main.command()
def demo() -> None:
    """The demo study."""
    from training.demo import make_demo

    make_demo()


if __name__ == "__main__":
    main()

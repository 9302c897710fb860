"""The seeded recipes for the models and the demo. README.md says how to run them."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

speech_folder = click.argument("speech", type=click.Path(exists=True, file_okay=False, path_type=Path))
packaged_folder = click.argument("packaged", type=click.Path(file_okay=False, path_type=Path))


@click.group()
def main() -> None:
    """Make a shipped model, or the demo study."""


@main.command()
@speech_folder
@packaged_folder
def formants(speech: Path, packaged: Path) -> None:
    """The formant tracker's output model. Run `calibration` after it."""
    from training.formants import train

    train(speech, packaged)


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
@packaged_folder
def gather(packaged: Path) -> None:
    """Fill a folder with the speech of Debian's packages and its phones. The landmark model in use aligns them."""
    from training.aligning import align
    from training.diphones import splice
    from training.transcripts import transcripts

    align(transcripts(), packaged)
    splice(packaged)


@main.command()
@click.argument("voices", type=click.Path(exists=True, file_okay=False, path_type=Path))
@packaged_folder
def read(voices: Path, packaged: Path) -> None:
    """Add English that Kokoro reads in these voices, with its phones."""
    from training.aligning import align
    from training.reading import read_aloud

    with TemporaryDirectory() as unaligned:
        align(read_aloud(voices, Path(unaligned)), packaged)


@main.command()
@speech_folder
@packaged_folder
def landmarks(speech: Path, packaged: Path) -> None:
    """The landmark and place model, labelled with the help of the models in use. Then run `places` and `thresholds`."""
    from training.landmarks import train

    train(speech, packaged)


@main.command()
@speech_folder
@packaged_folder
def nasals(speech: Path, packaged: Path) -> None:
    """The network that the default classifier of nasals adapts to a speaker."""
    from training.nasals import train
    from training.real_speech import all_sentences

    train(all_sentences(speech, packaged))


@main.command()
@speech_folder
@packaged_folder
def stops(speech: Path, packaged: Path) -> None:
    """The built-in classifier's second opinion on stops. Then run `places`."""
    from training.stops import train

    train(speech, packaged)


@main.command()
@speech_folder
@packaged_folder
def places(speech: Path, packaged: Path) -> None:
    """The constants that turn the place scores into probabilities."""
    from training.places import calibrate

    calibrate(speech, packaged)


@main.command()
@speech_folder
@packaged_folder
def thresholds(speech: Path, packaged: Path) -> None:
    """Print the confidences above which the landmark detector reports each kind."""
    from training.thresholds import print_thresholds

    print_thresholds(speech, packaged)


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

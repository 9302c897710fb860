"""From one tool's file of labels, points or tracks to another's."""

import os
import warnings
from dataclasses import replace
from pathlib import Path, PurePosixPath

from phonbench.api.outputs import check_output
from phonbench.audio import AUDIO_SUFFIXES, open_recording
from phonbench.errors import InputError, InputWarning
from phonbench.formats.annotations import WRITTEN_SUFFIXES, Annotations, read_annotations, write_annotations
from phonbench.formats.beside import files_beside
from phonbench.formats.labels import TIMIT_SUFFIXES
from phonbench.formats.tables import path_from
from phonbench.records import Span

TIMIT_RATE_HZ = 16000


def convert(
    source: Path | str,
    output: Path | str,
    *,
    tier: str | None = None,
    recording: str | None = None,
    rate_hz: int | None = None,
    overwrite: bool = False,
) -> None:
    """Each file's format goes by its suffix.

    `tier` keeps one tier, `recording` chooses among those that a table holds, and `rate_hz` is for a .phn or .wrd
    file that has no recording beside it.
    """
    source, output = Path(source), Path(output)
    check_output(output, WRITTEN_SUFFIXES, [source], overwrite=overwrite)
    if source.suffix.lower() in TIMIT_SUFFIXES and not rate_hz:
        if sounds := _sounds_beside(source):
            rate_hz = open_recording(sounds[0]).rate_hz
        elif source.is_file():
            message = f"{source}: no recording is beside it, so its samples are taken to be at 16 kHz (see --rate-hz)"
            warnings.warn(message, InputWarning, stacklevel=2)
    content = _chosen(read_annotations(source, rate_hz or TIMIT_RATE_HZ), recording).only(tier)
    sounds = [source.parent / content.recording] if content.recording else _sounds_beside(source)
    if sounds and os.path.isfile(sounds[0]):  # noqa: PTH113 - false for any bad name
        content = replace(content, recording=path_from(output, sounds[0]), span=content.span or _span_of(sounds[0]))
    write_annotations(content, output)


def _sounds_beside(path: Path) -> list[Path]:
    return files_beside(path, sorted(AUDIO_SUFFIXES))


def _span_of(sound: Path) -> Span | None:
    try:
        return open_recording(sound).span
    except InputError:
        return None  # labels can be converted whatever state the sound is in


def _chosen(parts: list[Annotations], recording: str | None) -> Annotations:
    def is_meant(part: Annotations) -> bool:
        name = PurePosixPath(part.recording or "")
        return recording is None or part.recording is None or recording in (part.recording, name.name, name.stem)

    if len(meant := list(filter(is_meant, parts))) != 1:
        names = ", ".join(str(part.recording) for part in (meant or parts)[:5])
        raise InputError(
            f"{parts[0].path}: choose one of its {len(meant or parts)} recordings with --recording ({names})"
        )
    return meant[0]

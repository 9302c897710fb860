"""Formants, pulses and landmarks of whole recordings."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from phonbench.analysis import methods
from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Batch, Monitor, Task, opened
from phonbench.audio import Recording, find_recordings
from phonbench.cache import cached
from phonbench.errors import InputError
from phonbench.jobs import blocks_of
from phonbench.records import Span

Paths = Path | str | Iterable[Path | str]
_FORMANT_PARTS = {"values_hz": "hz", "low_hz": "low_hz", "high_hz": "high_hz", "gross_p": "gross_p"}


def formants(
    paths: Paths, *, method: str = methods.DEFAULT, channel: int | None = None, lpc: LpcSettings | None = None
) -> Batch:
    """F1–F3 every 5 ms, with 90% bands where the method has them."""
    track = methods.named(methods.FORMANTS, method).with_lpc(lpc)
    parts = _FORMANT_PARTS | ({"bandwidths_hz": "bandwidth_hz"} if method == "lpc" else {})
    columns = {f"f{n + 1}_{suffix}": (part, n) for n in range(3) for part, suffix in parts.items()}
    schema = {"time_s": pl.Float64, **dict.fromkeys(columns, pl.Float64), "voiced": pl.Int8}

    def table(audio: Recording, span: Span) -> dict[str, Any]:
        found: FormantTrack = track(audio, span)
        arrays = {name: (getattr(found, part), n) for name, (part, n) in columns.items()}
        values = {name: None if array is None else array[:, n] for name, (array, n) in arrays.items()}
        return {"time_s": found.times_s, **values, "voiced": found.voiced}

    return _over_blocks(paths, channel, track, schema, table)


def pulses(paths: Paths, *, method: str = methods.DEFAULT, channel: int | None = None) -> Batch:
    """The instants of glottal closure."""
    find = methods.named(methods.PULSES, method)
    return _over_blocks(paths, channel, find, {"time_s": pl.Float64}, lambda *at: {"time_s": find(*at)})


def landmarks(paths: Paths, *, method: str = methods.DEFAULT, channel: int | None = None) -> Batch:
    """Stop releases, voice onsets, and nasal releases and closures, found with no transcription."""
    find = methods.named(methods.LANDMARKS, method)
    schema = {"time_s": pl.Float64, "kind": pl.String, "confidence": pl.Float64}

    def table(audio: Recording, span: Span) -> dict[str, Any]:
        found = find(audio, span)
        return {name: [getattr(landmark, name) for landmark in found] for name in schema}

    return _over_blocks(paths, channel, find, schema, table)


def _over_blocks(
    paths: Paths,
    channel: int | None,
    method: methods.Method,
    schema: dict[str, Any],
    table: Callable[[Recording, Span], dict[str, Any]],
) -> Batch:
    def frame(audio: Recording, span: Span) -> pl.DataFrame:
        return pl.DataFrame(table(audio, span), schema, nan_to_null=True)

    def plan(monitor: Monitor) -> Iterator[Task]:
        files: dict[Path, None] = {}
        for path in map(Path, [paths] if isinstance(paths, Path | str) else paths):
            if not (found := find_recordings(path)):
                monitor.fail(InputError(f"{path}: there are no recordings in this folder"))
            files |= dict.fromkeys(found)
        for file in files:
            if not (source := monitor.attempt(partial(opened, file, channel, monitor))):
                continue
            audio, sound = source
            blocks = blocks_of(audio.duration_s)
            for block in blocks:
                compute = partial(cached, (sound, method, block), partial(frame, audio, block))
                yield Task(file, 1 / len(files) / len(blocks), compute)

    return Batch(pl.Schema({"file": pl.String, **schema}), plan)

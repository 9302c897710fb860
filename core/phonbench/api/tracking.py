"""Formants, pulses and landmarks of whole recordings."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from phonbench.analysis import methods
from phonbench.analysis.formants.track import FormantTrack
from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Batch, Monitor, Task
from phonbench.api.choice import Choice, Source
from phonbench.audio import find_recordings
from phonbench.errors import InputError
from phonbench.jobs import blocks_of
from phonbench.records import Floats, Landmark, Span

Paths = Path | str | Iterable[Path | str]
Columns = Callable[[Any], dict[str, Any]]  # from what a method found
_FORMANT_PARTS = {"values_hz": "hz", "low_hz": "low_hz", "high_hz": "high_hz", "gross_p": "gross_p"}
_LANDMARK_SCHEMA = {"time_s": pl.Float64, "kind": pl.String, "confidence": pl.Float64}


def formants(
    paths: Paths, *, method: str = methods.DEFAULT, channel: int | None = None, lpc: LpcSettings | None = None
) -> Batch:
    """F1–F3 every 5 ms, with 90% bands where the method has them."""
    parts = _FORMANT_PARTS | ({"bandwidths_hz": "bandwidth_hz"} if method == "lpc" else {})
    columns = {f"f{n + 1}_{suffix}": (part, n) for n in range(3) for part, suffix in parts.items()}
    schema = {"time_s": pl.Float64, **dict.fromkeys(columns, pl.Float64), "voiced": pl.Int8}
    return _over_blocks(paths, channel, Choice("formants", method, lpc), schema, partial(_formant_columns, columns))


def pulses(paths: Paths, *, method: str = methods.DEFAULT, channel: int | None = None) -> Batch:
    """The instants of glottal closure."""
    return _over_blocks(paths, channel, Choice("pulses", method), {"time_s": pl.Float64}, _pulse_columns)


def landmarks(paths: Paths, *, method: str = methods.DEFAULT, channel: int | None = None) -> Batch:
    """Stop releases, voice onsets, and nasal releases and closures, found with no transcription."""
    return _over_blocks(paths, channel, Choice("landmarks", method), _LANDMARK_SCHEMA, _landmark_columns)


def _formant_columns(columns: dict[str, tuple[str, int]], found: FormantTrack) -> dict[str, Any]:
    arrays = {name: (getattr(found, part), n) for name, (part, n) in columns.items()}
    empty = pl.Series(dtype=pl.Float64).clear(len(found.times_s))  # far quicker than to have None repeated
    values = {name: empty if array is None else array[:, n] for name, (array, n) in arrays.items()}
    return {"time_s": found.times_s, **values, "voiced": found.voiced}


def _pulse_columns(times_s: Floats) -> dict[str, Any]:
    return {"time_s": times_s}


def _landmark_columns(found: list[Landmark]) -> dict[str, Any]:
    return {name: [getattr(landmark, name) for landmark in found] for name in _LANDMARK_SCHEMA}


def _block_table(source: Source, block: Span, schema: dict[str, Any], columns: Columns) -> pl.DataFrame:
    return pl.DataFrame(columns(source.method(source.audio, block)), schema, nan_to_null=True)


def _over_blocks(paths: Paths, channel: int | None, choice: Choice, schema: dict[str, Any], columns: Columns) -> Batch:
    def plan(monitor: Monitor) -> Iterator[Task]:
        files: dict[Path, None] = {}
        for path in map(Path, [paths] if isinstance(paths, Path | str) else paths):
            if not (found := find_recordings(path)):
                monitor.fail(InputError(f"{path}: there are no recordings in this folder"))
            files |= dict.fromkeys(found)
        for file in files:
            if source := monitor.attempt(partial(choice.source, file, channel, monitor)):
                blocks = blocks_of(source.audio.duration_s)
                for block in blocks:
                    compute = partial(_block_table, source, block, schema, columns)
                    yield Task(file, 1 / len(files) / len(blocks), compute, key=(source.key, list(schema), block))

    return Batch(pl.Schema({"file": pl.String, **schema}), plan)

"""A table with one row of measurements for each token."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

import phonbench
from phonbench.analysis import methods
from phonbench.analysis.measures.protocol import DEFAULT_PROTOCOL, Protocol, read_protocol
from phonbench.analysis.measures.rows import measure_tokens, schema_of, unmeasured
from phonbench.analysis.settings import LpcSettings
from phonbench.analysis.spectra import LEVEL_REFERENCE
from phonbench.api.batch import Batch, Monitor, Task, opened
from phonbench.api.tokens import TokenSource, find_tokens
from phonbench.audio import AUDIO_SUFFIXES, Recording
from phonbench.cache import cached, program_digest
from phonbench.errors import InputError
from phonbench.formats.labels import LABEL_SUFFIXES
from phonbench.formats.token_table import read_token_table
from phonbench.records import Token
from phonbench.study.study import Study

TOKENS_A_TASK = 64
ROWS_A_PART = 2000
_TIMES = dict.fromkeys(("time_s", "start_s", "end_s"), pl.Float64())
_LABELS = dict.fromkeys(("kind", "consonant", "context", "speaker", "sex"), pl.String())
_FOUND_COLUMNS: dict[str, Any] = {"id": pl.String(), "file": pl.String(), **_TIMES, **_LABELS}


def measure(
    tokens: Path | str,
    *,
    protocol: Path | str = DEFAULT_PROTOCOL,
    method: str = methods.DEFAULT,
    channel: int | None = None,
    lpc: LpcSettings | None = None,
    tokens_from: TokenSource | None = None,
) -> Batch:
    """Refine each token's landmark and take the protocol's measures, with formants by `method`.

    `tokens` is a token table, a recording or a folder. For a recording, the tokens are those of its study, or else
    those of the TextGrid or .phn file beside it, or else what the detector finds; `tokens_from` names just one.
    """
    path, measurer = Path(tokens), _Measurer(read_protocol(protocol), method, lpc, channel)
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        return _from_recordings(Study(path), measurer, tokens_from)
    if path.suffix in LABEL_SUFFIXES:
        raise InputError(f"{path}: name the recording or its folder instead, and these labels will be found beside it")
    if tokens_from:
        raise InputError(f"{path}: a table has its own tokens, so they cannot come from the {tokens_from}")
    return _from_table(path, measurer)


class _Measurer:
    def __init__(self, protocol: Protocol, method: str, lpc: LpcSettings | None, channel: int | None) -> None:
        self.protocol, self.channel, self._method = (
            protocol,
            channel,
            methods.named(methods.FORMANTS, method).with_lpc(lpc),
        )
        if self._method.takes_lpc:
            lpc = self._method.lpc
            method += f" (order {lpc.order}, ceiling {lpc.ceiling_hz} Hz, window {1000 * lpc.window_s:g} ms)"
        version = f"{phonbench.__version__}+{program_digest()[:8]}"
        self._provenance = dict(
            protocol=protocol.title, method=method, level_reference=LEVEL_REFERENCE, version=version
        )
        self.schema = pl.Schema({**schema_of(protocol), **dict.fromkeys(self._provenance, pl.String())})

    def _table(self, rows: Iterable[dict[str, Any]]) -> pl.DataFrame:
        return pl.DataFrame([row | self._provenance for row in rows], self.schema)

    def measured(self, audio: Recording, sound: object, tokens: Sequence[Token]) -> pl.DataFrame:
        key = ("measure", sound, self.protocol, self._provenance, tokens)
        return cached(key, lambda: self._table(measure_tokens(audio, tokens, self.protocol, self._method)))

    def tasks(
        self,
        path: Path,
        source: tuple[Recording, object] | None,
        tokens: Sequence[Token],
        given: pl.DataFrame,
        share: float,
    ) -> Iterator[Task]:
        """Each task's rows are some of `given`, which has one for each token, with the measurements beside them."""

        def rows(chosen: list[int], readable: bool) -> pl.DataFrame:
            if readable and source:
                return given[chosen].hstack(self.measured(*source, [tokens[index] for index in chosen]))
            return given[chosen].hstack(self._table([unmeasured(self.protocol, "unreadable file")] * len(chosen)))

        by_time = sorted(range(len(tokens)), key=lambda index: tokens[index].time_s or tokens[index].start_s or 0)
        for first in range(0, len(tokens), TOKENS_A_TASK):
            chosen = by_time[first : first + TOKENS_A_TASK]
            yield Task(
                path, share * len(chosen) / len(tokens), partial(rows, chosen, True), partial(rows, chosen, False)
            )


def _from_table(path: Path, measurer: _Measurer) -> Batch:
    given, listed = read_token_table(path, measurer.protocol.kinds)
    # A column that has a measure's name, such as a voice onset marked by hand, is kept beside the measure.
    for name in [name for name in given.columns if name in measurer.schema]:
        names = ("input_" * times + name for times in count(1))
        given = given.rename({name: next(free for free in names if free not in given.columns)})
    given = given.with_row_index("Row")  # no column that was read has a capital

    def plan(monitor: Monitor) -> Iterator[Task]:
        rows_of = defaultdict(list)
        for row, (file, _) in enumerate(listed):
            rows_of[file].append(row)
        for file, rows in rows_of.items():
            source = monitor.attempt(partial(opened, file, measurer.channel, monitor))
            yield from measurer.tasks(
                file, source, [listed[row][1] for row in rows], given[rows], len(rows) / len(given)
            )

    def in_given_order(parts: Iterator[pl.DataFrame]) -> Iterable[pl.DataFrame]:
        # Joining a few hundred at a time keeps thousands of tiny tables from piling up.
        joined: list[pl.DataFrame] = []
        for number, part in enumerate(parts):
            joined.append(part)
            if number % 256 == 255:
                joined[-256:] = [pl.concat(joined[-256:], rechunk=True)]
        table = pl.concat(joined).sort("Row").drop("Row")
        return table.iter_slices(ROWS_A_PART) if len(table) else [table]

    return Batch(pl.Schema({**given.schema, **measurer.schema}), plan, in_given_order, (path,))


def _from_recordings(study: Study, measurer: _Measurer, tokens_from: TokenSource | None) -> Batch:
    def tasks(recording: str, monitor: Monitor) -> list[Task]:
        path = study.path_of(recording)
        audio, sound = opened(path, measurer.channel, monitor)
        tokens = find_tokens(
            study, recording, audio, measurer.protocol.kinds, tokens_from, Monitor(cancelled=monitor.cancelled)
        )
        if not tokens:
            monitor.notice(f"{path}: no tokens of this protocol's kinds ({', '.join(measurer.protocol.kinds)})")
        given = pl.DataFrame(list(map(asdict, tokens)), _FOUND_COLUMNS).with_columns(
            pl.col(pl.String).replace("", None)
        )
        return list(measurer.tasks(path, (audio, sound), tokens, given, 1 / len(study.recordings)))

    def plan(monitor: Monitor) -> Iterator[Task]:
        for recording in study.recordings:
            yield from monitor.attempt(partial(tasks, recording, monitor)) or []

    return Batch(pl.Schema({**_FOUND_COLUMNS, **measurer.schema}), plan)

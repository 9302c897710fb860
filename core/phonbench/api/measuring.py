"""A table with one row of measurements for each token."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import polars as pl

from phonbench.analysis import methods
from phonbench.analysis.measures.protocol import DEFAULT_PROTOCOL, Protocol, read_protocol
from phonbench.analysis.measures.rows import measure_tokens, schema_of, unmeasured
from phonbench.analysis.settings import LpcSettings
from phonbench.analysis.spectra import LEVEL_REFERENCE
from phonbench.api.batch import TOKENS_A_TASK, Batch, Monitor, Task
from phonbench.api.choice import Choice, Source
from phonbench.api.tokens import Search, TokenSource, names_recordings, tokens_or_searches
from phonbench.cache import program_version
from phonbench.errors import InputError
from phonbench.formats.token_table import read_token_table
from phonbench.records import Token
from phonbench.study.study import Study

ROWS_A_PART = 2000
_TIMES = dict.fromkeys(("time_s", "start_s", "end_s"), pl.Float64())
_LABELS = dict.fromkeys(("kind", "consonant", "context", "speaker", "sex"), pl.String())
_FOUND_COLUMNS: dict[str, Any] = {"id": pl.String(), "file": pl.String(), **_TIMES, **_LABELS}


def measure(
    tokens: Path | str,
    *,
    protocol: Path | str | Protocol | None = None,
    method: str = methods.DEFAULT,
    channel: int | None = None,
    lpc: LpcSettings | None = None,
    tokens_from: TokenSource | None = None,
) -> Batch:
    """Refine each token's landmark and take the protocol's measures, with formants by `method`.

    `tokens` is a token table, a recording or a folder. For a recording, the tokens are those of its study, or else
    those of the TextGrid or .phn file beside it, or else what the detector finds; `tokens_from` names just one.
    With no protocol named, it is the study's, or else "releases".
    """
    path = Path(tokens)
    if names_recordings(path):
        study = Study(path)
        measurer = _Measurer(read_protocol(protocol or study.protocol), method, lpc, channel)
        return _from_recordings(study, measurer, tokens_from)
    if tokens_from:
        raise InputError(f"{path}: a table has its own tokens, so they cannot come from the {tokens_from}")
    return _from_table(path, _Measurer(read_protocol(protocol or DEFAULT_PROTOCOL), method, lpc, channel))


class _Measurer:
    def __init__(self, protocol: Protocol, method: str, lpc: LpcSettings | None, channel: int | None) -> None:
        self.protocol, self._channel, self._choice = protocol, channel, Choice("formants", method, lpc)
        self._provenance = dict(
            protocol=protocol.title,
            method=self._choice.title,
            level_reference=LEVEL_REFERENCE,
            version=program_version(),
        )
        self.schema = pl.Schema({**schema_of(protocol), **dict.fromkeys(self._provenance, pl.String())})

    def open(self, path: Path, monitor: Monitor) -> Source:
        return self._choice.source(path, self._channel, monitor)

    def _table(self, rows: Iterable[dict[str, Any]], **provenance: str) -> pl.DataFrame:
        return pl.DataFrame([row | self._provenance | provenance for row in rows], self.schema)

    def _measured(self, source: Source, tokens: Sequence[Token]) -> pl.DataFrame:
        return self._table(
            measure_tokens(source.audio, tokens, self.protocol, source.method), method=source.method_title
        )

    def _unreadable(self, tokens: Sequence[Token]) -> pl.DataFrame:
        return self._table([unmeasured(self.protocol, "unreadable file")] * len(tokens))

    def _searched(self, source: Source, search: Search) -> pl.DataFrame:
        tokens = search.tokens(source.audio)
        return _token_columns(tokens).hstack(self._measured(source, tokens))

    def _key(self, source: Source, what: object) -> object:
        return "measure", source.key, self.protocol, self._provenance, what

    def search_task(self, source: Source, search: Search, share: float) -> Task:
        """Finding and measuring in one step keeps the cores busy, and the progress even."""
        return Task(source.audio.path, share, partial(self._searched, source, search), key=self._key(source, search))

    def tasks(
        self, path: Path, source: Source | None, tokens: Sequence[Token], given: pl.DataFrame, share: float
    ) -> Iterator[Task]:
        """Each task's rows are some of `given`, which has one for each token, with the measurements beside them."""
        by_time = sorted(range(len(tokens)), key=lambda index: tokens[index].time_s or tokens[index].start_s or 0)
        for first in range(0, max(len(tokens), 1), TOKENS_A_TASK):
            rows = by_time[first : first + TOKENS_A_TASK]
            chosen, own_share = [tokens[row] for row in rows], share * (len(rows) / len(tokens) if tokens else 1)
            instead = partial(self._unreadable, chosen)
            compute = partial(self._measured, source, chosen) if source else instead
            yield Task(path, own_share, compute, instead, source and self._key(source, chosen), given[rows])


def _token_columns(tokens: Sequence[Token]) -> pl.DataFrame:
    values = [
        [None if (value := getattr(token, name, "")) == "" else value for token in tokens] for name in _FOUND_COLUMNS
    ]
    return pl.DataFrame(values, _FOUND_COLUMNS, orient="col")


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
            source = monitor.attempt(partial(measurer.open, file, monitor))
            yield from measurer.tasks(
                file, source, [listed[row][1] for row in rows], given[rows], len(rows) / len(given)
            )

    def in_given_order(parts: Iterator[pl.DataFrame]) -> Iterable[pl.DataFrame]:
        table = pl.concat(parts).sort("Row").drop("Row")
        return table.iter_slices(ROWS_A_PART) if len(table) else [table]

    return Batch(pl.Schema({**given.schema, **measurer.schema}), plan, in_given_order, (path,))


def _from_recordings(study: Study, measurer: _Measurer, tokens_from: TokenSource | None) -> Batch:
    kinds, share = measurer.protocol.kinds, 1 / len(study.recordings)

    def tasks(recording: str, monitor: Monitor) -> Iterable[Task]:
        source = measurer.open(study.path_of(recording), monitor)
        tokens, searches = tokens_or_searches(study, recording, source.audio, kinds, tokens_from)
        if searches:
            return (measurer.search_task(source, search, share / len(searches)) for search in searches)
        return measurer.tasks(source.audio.path, source, tokens, _token_columns(tokens), share)

    def plan(monitor: Monitor) -> Iterator[Task]:
        study.notice = monitor.notice
        for recording in study.recordings:
            yield from monitor.attempt(partial(tasks, recording, monitor)) or []

    schema = pl.Schema({**_FOUND_COLUMNS, **measurer.schema})
    return Batch(schema, plan, if_empty=f"no tokens of this protocol's kinds ({', '.join(kinds)})")

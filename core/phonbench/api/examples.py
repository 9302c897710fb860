"""Examples for the classifiers, from a token table, a study, or a folder of recordings with their labels."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import polars as pl
import polars.selectors as cs

from phonbench.api.batch import TOKENS_A_TASK, Monitor, opened, outcome_of
from phonbench.api.tokens import find_tokens, names_recordings
from phonbench.audio import open_recording
from phonbench.classify.cases import Marks
from phonbench.classify.examples import COLUMNS, Example, examples_from, undescribed
from phonbench.errors import InputError
from phonbench.formats.token_table import read_feature_table, read_token_table, token_of, with_ids
from phonbench.jobs import in_order
from phonbench.records import Token, TokenKind
from phonbench.study.manual import manual_values
from phonbench.study.pooling import POOLED, Pool, marks_of
from phonbench.study.study import Study
from phonbench.study.values import check_judge

Tokens = Path | str | pl.DataFrame
# Whose landmarks and measures count: the program's, a judge's, or the program's at a judge's landmarks where marked.
MarksFrom = Literal["automatic", "manual", "corrected"]


@dataclass(frozen=True)
class Listed:
    """One token before its sound is read."""

    number: int  # in the order of the input
    token: Token
    marks: Marks
    sitting: str
    round: str


@dataclass(frozen=True)
class Source:
    """Some tokens of one recording."""

    path: Path
    channel: int | None  # None if it could not be opened
    listed: Sequence[Listed]
    share: float  # of the whole input
    sound: object = None  # what identifies it in the cache

    def examples(self, methods: Collection[str], kinds: Sequence[TokenKind], marks: MarksFrom) -> list[Example]:
        tokens = [one.token for one in self.listed]
        if self.channel is None:
            examples = [undescribed(token, methods, "unreadable file") for token in tokens]
        else:
            marked = None if marks == "automatic" else [one.marks for one in self.listed]
            audio = open_recording(self.path, channel=self.channel)
            examples = examples_from(audio, tokens, methods, marked, corrected=marks == "corrected", kinds=kinds)
        return [
            replace(example, recording=str(self.path), sitting=one.sitting, round=one.round)
            for example, one in zip(examples, self.listed, strict=True)
        ]

    def unread(self) -> "Source":
        return replace(self, channel=None)


def title_of_input(tokens: Tokens) -> str:
    return "the table" if isinstance(tokens, pl.DataFrame) else str(tokens)


def find_sources(
    tokens: Tokens,
    kinds: Sequence[TokenKind],
    monitor: Monitor,
    *,
    labelled: bool,
    marks: MarksFrom = "automatic",
    judge: str | None = None,
    channel: int | None = None,
) -> Iterator[Source]:
    """Unless `labelled`, a table's consonants say nothing about its tokens' kinds."""
    if isinstance(tokens, pl.DataFrame):
        raise InputError("a table in memory has no recordings: name its features, or give the path of a token table")
    path = Path(tokens)
    if judge and not names_recordings(path):
        raise InputError(f"{path}: a table has no judges; its own columns, such as landmark_s, are its manual marks")
    whole = (
        _of_study(Study(path), kinds, monitor, marks, judge, channel)
        if names_recordings(path)
        else _of_table(path, kinds if labelled else (), monitor, marks, channel)
    )
    for source in whole:
        by_time = sorted(source.listed, key=lambda one: one.token.time_s or one.token.start_s or 0)
        for first in range(0, len(by_time), TOKENS_A_TASK):
            some = by_time[first : first + TOKENS_A_TASK]
            yield replace(source, listed=some, share=source.share * len(some) / len(by_time))


def _numbers_in(row: Mapping[str, Any]) -> Marks:
    return {name: float(value) for name, value in row.items() if isinstance(value, int | float)}


def _of_table(
    path: Path, kinds: Sequence[TokenKind], monitor: Monitor, marks: MarksFrom, channel: int | None
) -> Iterator[Source]:
    table, tokens = read_token_table(path, kinds)
    if marks == "manual" and "landmark_s" not in table.columns:
        raise InputError(f"{path}: manual marks need a column named landmark_s")
    by_file = defaultdict(list)
    for number, (row, (file, token)) in enumerate(zip(table.iter_rows(named=True), tokens, strict=True)):
        by_file[file].append(Listed(number, token, _numbers_in(row), row.get("sitting") or "", row.get("round") or ""))
    for file, listed in by_file.items():
        audio, sound = monitor.attempt(partial(opened, file, channel, monitor)) or (None, None)
        yield Source(file, audio.channel if audio else None, listed, len(listed) / len(table), sound)


def _of_study(
    study: Study, kinds: Sequence[TokenKind], monitor: Monitor, marks: MarksFrom, judge: str | None, channel: int | None
) -> Iterator[Source]:
    count, pool = 0, Pool(study)
    check_judge(study, judge or POOLED)

    def source_of(recording: str) -> Source:
        audio, sound = opened(study.path_of(recording), channel, monitor)
        tokens = find_tokens(study, recording, audio, kinds, None, Monitor(cancelled=monitor.cancelled))
        speaker, sitting, round_name = origin_of(recording)
        if own := [] if marks == "automatic" else marks_of(study, recording, judge or POOLED, pool):
            study.open_audio(recording)  # which refuses a recording that was replaced since it was marked
        listed = [
            Listed(number, replace(token, speaker=token.speaker or speaker), values, sitting, round_name)
            for number, (token, values) in enumerate(zip(tokens, manual_values(tokens, own), strict=True), count)
        ]
        return Source(audio.path, audio.channel, listed, 1 / len(study.recordings), sound)

    for recording in study.recordings:
        if source := monitor.attempt(partial(source_of, recording)):
            count += len(source.listed)
            yield source


def origin_of(recording: str) -> tuple[str, str, str]:
    """The speaker, sitting and round that a path such as ann/sitting-01/round-03/ma.wav names. Each may be blank."""
    folders = [name for name in PurePosixPath(recording).parent.parts if not re.match(r"(?i)round\W?\d", name)]
    speaker = next((name for name in reversed(folders) if not re.match(r"(?i)sitting\W?\d", name)), "")
    numbered = re.search(r"(?i)(?<![a-z])round[-_ ]?(\d+)", recording)
    return speaker, "/".join(folders), numbered[1] if numbered else ""


def described(
    sources: Sequence[Source], methods: Collection[str], kinds: Sequence[TokenKind], marks: MarksFrom, monitor: Monitor
) -> list[Example]:
    """The sources' examples, in the order of the input."""

    def attempt(source: Source) -> list[Example] | InputError:
        return outcome_of(partial(source.examples, methods, kinds, marks))

    examples, done = dict[int, Example](), 0.0
    with closing(in_order(partial(attempt, source) for source in sources)) as outcomes:
        for source, outcome in zip(sources, outcomes, strict=True):
            monitor.stop_if_cancelled()
            if isinstance(outcome, InputError):
                monitor.fail(outcome)
                outcome = source.unread().examples(methods, kinds, marks)
            examples |= {one.number: example for one, example in zip(source.listed, outcome, strict=True)}
            done += source.share
            monitor.progress(min(done, 1.0))
    return [examples[number] for number in sorted(examples)]


def examples_in_columns(tokens: Tokens, features: Sequence[str]) -> list[Example]:
    """One example for each row of a table, whose named columns are its features."""
    name = title_of_input(tokens)
    if not isinstance(tokens, pl.DataFrame) and names_recordings(Path(tokens)):
        raise InputError(f"{name}: features are the columns of a table; make one with `phonbench measure`")
    table = with_ids(tokens, name) if isinstance(tokens, pl.DataFrame) else read_feature_table(Path(tokens), features)
    if absent := [feature for feature in features if feature not in table.select(cs.numeric()).columns]:
        raise InputError(f"{name}: there is no column of numbers named {absent[0]!r}")
    if "consonant" not in table.columns and "place" in table.columns:
        table = table.rename({"place": "consonant"})
    examples = []
    for row in table.with_columns(pl.col(features).cast(float).fill_null(math.nan)).iter_rows(named=True):
        values = {feature: row[feature] for feature in features}
        found = "no values" if all(map(math.isnan, values.values())) else values
        origin = {"recording": row.get("file"), "sitting": row.get("sitting"), "round": row.get("round")}
        examples.append(
            Example(token_of(row, name), {COLUMNS: found}, None, **{k: str(v or "") for k, v in origin.items()})
        )
    return examples

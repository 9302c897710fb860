"""Work over many recordings: on every core, with progress, and not stopped by one bad file."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import polars as pl

from phonbench import cache
from phonbench.audio.files import FileRecording, open_recording
from phonbench.errors import Cancelled, InputError, InputWarning
from phonbench.formats.tables import path_from, rounded, write_csv
from phonbench.jobs import in_order
from phonbench.study.study import Study

Result = TypeVar("Result")


@dataclass
class Monitor:
    """How a batch talks to whoever waits for it. All three are called on the thread that started the batch."""

    progress: Callable[[float], object] = lambda share_done: None
    notice: Callable[[str], object] = lambda message: warnings.warn(message, InputWarning, stacklevel=2)
    cancelled: Callable[[], bool] = lambda: False
    failures: list[str] = field(default_factory=list)  # one message for each file that could not be analysed

    def fail(self, error: InputError) -> None:
        self.failures.append(str(error))
        self.notice(str(error))

    def attempt(self, step: Callable[[], Result]) -> Result | None:
        try:
            return step()
        except InputError as error:
            self.fail(error)
            return None


class Task(NamedTuple):
    recording: Path
    share: float  # of the whole batch
    compute: Callable[[], pl.DataFrame]
    instead: Callable[[], pl.DataFrame] | None = None  # the rows to give if it fails


@dataclass
class Batch:
    """A table that is worked out when it is collected or written."""

    schema: pl.Schema
    plan: Callable[[Monitor], Iterable[Task]]
    arrange: Callable[[Iterator[pl.DataFrame]], Iterable[pl.DataFrame]] = lambda parts: parts
    inputs: tuple[Path, ...] = ()  # never to be written over

    def collect(self, monitor: Monitor | None = None) -> pl.DataFrame:
        return pl.concat(self.arrange(self._parts(monitor or Monitor(), str)))

    def write_csv(self, path: Path | str, monitor: Monitor | None = None) -> None:
        """Stream the table to a file, which appears only when it is whole. If every file fails, nothing is written."""
        path = Path(path)
        check_output(path, (".csv",), self.inputs)
        write_csv(map(rounded, self.arrange(self._parts(monitor or Monitor(), partial(path_from, path)))), path)

    def _parts(self, monitor: Monitor, name_of: Callable[[Path], str]) -> Iterator[pl.DataFrame]:
        yield pl.DataFrame(schema=self.schema)
        done, failed, any_rows = 0.0, set(), False
        with closing(in_order(partial(_attempt, task) for task in self.plan(monitor))) as outcomes:
            for task, outcome in outcomes:
                if monitor.cancelled():
                    raise Cancelled
                if isinstance(outcome, InputError) and task.recording not in failed:
                    failed.add(task.recording)
                    monitor.fail(outcome)
                part = task.instead and task.instead() if isinstance(outcome, InputError) else outcome
                if part is not None:
                    any_rows = True
                    yield part.with_columns(file=pl.lit(name_of(task.recording))).select(self.schema.names())
                done += task.share
                monitor.progress(min(done, 1.0))
        cache.prune()
        if monitor.failures and not any_rows:
            raise InputError("no recording could be analysed")


def _attempt(task: Task) -> tuple[Task, pl.DataFrame | InputError]:
    try:
        return task, task.compute()
    except InputError as error:
        return task, error


def check_output(path: Path, suffixes: tuple[str, ...], inputs: Iterable[Path]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the output's name must end in {' or '.join(suffixes)}")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise InputError(f"{path}: that is one of the inputs; choose another name for the output")


def opened(path: Path, channel: int | None, monitor: Monitor) -> tuple[FileRecording, tuple[str, int]]:
    """A recording, and what identifies its sound in the cache. With no channel named, its study's choice holds."""
    audio = open_recording(path, channel=channel or 1)
    if channel is None and audio.channel_count > 1:
        study = Study(path)
        if (chosen := study.channel(study.recordings[0])) != audio.channel:  # a lossy file is decoded on opening
            audio = open_recording(path, channel=chosen)
        monitor.notice(f"{path}: analysing channel {audio.channel} of {audio.channel_count}")
    if audio.warning:
        monitor.notice(audio.warning)
    return audio, (cache.sound_digest(path), audio.channel)

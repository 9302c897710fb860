"""Work over many recordings: on every core, with progress, and not stopped by one bad file."""

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import polars as pl

from phonbench import cache
from phonbench.api.cluster import ClusterError, computers
from phonbench.api.journal import journal_for
from phonbench.api.outputs import check_output
from phonbench.audio.files import FileRecording, open_recording
from phonbench.errors import Cancelled, InputError, InputWarning
from phonbench.formats.table_files import TABLE_SUFFIXES, joined, write_table
from phonbench.formats.tables import path_from, rounded
from phonbench.jobs import in_order
from phonbench.study.study import Study

TOKENS_A_TASK = 64
Result = TypeVar("Result")


@dataclass
class Monitor:
    """How a batch talks to whoever waits for it. All three are called on the thread that started the batch."""

    progress: Callable[[float], object] = lambda share_done: None
    notice: Callable[[str], object] = lambda message: warnings.warn(message, InputWarning, stacklevel=2)
    cancelled: Callable[[], bool] = lambda: False
    failures: list[str] = field(default_factory=list)  # why files could not be analysed

    def stop_if_cancelled(self) -> None:
        if self.cancelled():
            raise Cancelled

    def stage(self, first: float, last: float) -> "Monitor":
        """For a part of the work, which fills this stretch of the progress and can be cancelled at each step."""

        def progress(done: float) -> None:
            self.stop_if_cancelled()
            self.progress(first + done * (last - first))

        return replace(self, progress=progress)

    def fail(self, error: InputError) -> None:
        if [str(error)] != self.failures[-1:]:  # a cause that names no file is told once
            self.failures.append(str(error))
            self.notice(str(error))

    def attempt(self, step: Callable[[], Result]) -> Result | None:
        if isinstance(outcome := outcome_of(step), InputError):
            self.fail(outcome)
            return None
        return outcome


class Task(NamedTuple):
    """Some of one recording's rows. For a cluster, `compute` is a module's function with plain arguments."""

    recording: Path
    share: float  # of the whole batch
    compute: Callable[[], pl.DataFrame]
    instead: Callable[[], pl.DataFrame] | None = None  # the rows to give if it fails
    key: object = None  # all that `compute` depends on; with one, the rows are cached and outlast an interruption
    given: pl.DataFrame | None = None  # columns to put before the computed ones


@dataclass
class Batch:
    """A table that is worked out when it is collected or written."""

    schema: pl.Schema
    plan: Callable[[Monitor], Iterable[Task]]
    arrange: Callable[[Iterator[pl.DataFrame]], Iterable[pl.DataFrame]] = lambda parts: parts
    inputs: tuple[Path, ...] = ()  # never to be written over
    if_empty: str = ""  # what to say of a recording that gives no rows

    def collect(self, monitor: Monitor | None = None) -> pl.DataFrame:
        return pl.concat(self.arrange(joined(self._parts(monitor or Monitor(), str, None))))

    def write(self, path: Path | str, monitor: Monitor | None = None) -> None:
        """Stream the table to a .csv or .parquet file, which appears only when it is whole.

        If every file fails, nothing is written. After an interruption, the same call goes on from where it stopped.
        """
        path = Path(path)
        check_output(path, TABLE_SUFFIXES, self.inputs)
        monitor, name_of = monitor or Monitor(), partial(path_from, path)
        with journal_for(path) as journal, closing(self._parts(monitor, name_of, journal)) as parts:
            write_table(map(rounded, self.arrange(joined(parts))), path)

    def _parts(self, monitor: Monitor, name_of: Callable[[Path], str], journal: Path | None) -> Generator[pl.DataFrame]:
        cache.limit_pages()  # a bad setting is refused once, and not for each file
        yield pl.DataFrame(schema=self.schema)
        done, any_rows, where, columns = 0.0, False, computers.get(), self.schema.names()
        tasks = (task._replace(compute=where.delegate(task.compute)) for task in self.plan(monitor))
        attempts = (partial(_attempt, task, journal) for task in tasks)
        with closing(in_order(attempts, where.slots, wait=not where.remote)) as outcomes:
            for recording, own in groupby(outcomes, key=lambda outcome: outcome[0].recording):
                name, rows, failed = name_of(recording), 0, False
                for task, outcome in own:
                    monitor.stop_if_cancelled()
                    if isinstance(outcome, InputError) and not failed:
                        failed = True
                        monitor.fail(outcome)
                    part = task.instead and task.instead() if isinstance(outcome, InputError) else outcome
                    if part is not None:
                        any_rows, rows = True, rows + len(part)
                        part = part if task.given is None else task.given.hstack(part)
                        yield part.with_columns(file=pl.lit(name))[columns]
                    done += task.share
                    monitor.progress(min(done, 1.0))
                if self.if_empty and not rows and not failed:
                    monitor.notice(f"{recording}: {self.if_empty}")
        if monitor.failures and not any_rows:
            raise InputError("no recording could be analysed")


def _attempt(task: Task, journal: Path | None) -> tuple[Task, pl.DataFrame | InputError]:
    kept = partial(cache.cached, task.key, task.compute, journal)
    return task, outcome_of(task.compute if task.key is None else kept)


def outcome_of(step: Callable[[], Result]) -> Result | InputError:
    try:
        return step()
    except ClusterError:
        raise
    except InputError as error:
        return error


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

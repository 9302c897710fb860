"""Background threads that do what is in view first, and drop what is no longer wanted."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterable
from enum import IntEnum
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Signal

from phonbench.errors import InputError
from phonbench.jobs import CORES, despite_import_races, one_thread_per_task

ANALYSES_AT_ONCE = max(CORES, 2)


class Urgency(IntEnum):
    PICTURE = 0
    ANALYSIS = 1
    SOON = 2
    IDLE = 3


class Job(NamedTuple):
    key: Hashable  # jobs with equal keys are the same work
    work: Callable[[], Any]
    done: Callable[[Any], None]  # called on the window's thread
    urgency: Urgency


class Workers(QObject):
    failed = Signal(str)
    _finished = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self._waiting: dict[Hashable, list[Job]] = {}
        self._unfinished: set[Hashable] = set()
        self._broken: set[Hashable] = set()
        self._running: list[Urgency] = []
        self._closed = False
        self._wake = threading.Condition()
        self._finished.connect(self._deliver)
        one_thread_per_task()
        # Each time the window's thread lets go of the interpreter, it may wait this long to get it back.
        sys.setswitchinterval(0.0003)
        # One more is kept for pictures, since analyses wait for seconds while their code is first compiled.
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(ANALYSES_AT_ONCE + 1)]
        for thread in self._threads:
            thread.start()

    @property
    def idle(self) -> bool:
        with self._wake:
            return not self._unfinished and not any(self._waiting.values())

    def want(self, owner: Hashable, jobs: Iterable[Job]) -> None:
        """Replace whatever this owner asked for before and has not been started."""
        with self._wake:
            fresh = [job for job in jobs if job.key not in self._unfinished and job.key not in self._broken]
            self._waiting[owner] = sorted(fresh, key=lambda job: job.urgency)[::-1]
            self._wake.notify_all()

    def close(self) -> None:
        with self._wake:
            self._closed = True
            self._wake.notify_all()

    def ended(self, within_s: float) -> bool:
        """After `close`, wait for the work that had been started."""
        for thread in self._threads:
            thread.join(within_s / len(self._threads))
        return not any(thread.is_alive() for thread in self._threads)

    def _next(self) -> Job | None:
        # Work that can wait takes one thread at most, which leaves a core for drawing.
        taken = [urgency for urgency in self._running if urgency >= Urgency.SOON]
        if sum(urgency > Urgency.PICTURE for urgency in self._running) >= ANALYSES_AT_ONCE:
            taken = [urgency for urgency in Urgency if urgency > Urgency.PICTURE]
        queues = [queue for queue in self._waiting.values() if queue and queue[-1].urgency not in taken]
        if (queue := min(queues, key=lambda queue: queue[-1].urgency, default=None)) is None:
            return None
        job = queue.pop()
        if job.key in self._unfinished:  # two views asked for the same thing
            return self._next()
        self._unfinished.add(job.key)
        self._running.append(job.urgency)
        return job

    def _serve(self) -> None:
        while True:
            with self._wake:
                while not self._closed and (job := self._next()) is None:
                    self._wake.wait()
                if self._closed or job is None:
                    return
            try:
                answer = despite_import_races(job.work)
            except Exception as error:
                answer = error
            with self._wake:
                self._running.remove(job.urgency)
                if not self._closed:
                    self._finished.emit(job, answer)

    def _deliver(self, job: Job, answer: object) -> None:
        with self._wake:
            self._unfinished.discard(job.key)
            if isinstance(answer, Exception):
                self._broken.add(job.key)
        if self._closed:
            return
        if isinstance(answer, InputError):
            self.failed.emit(str(answer))
        elif isinstance(answer, Exception):
            sys.excepthook(type(answer), answer, answer.__traceback__)
        else:
            job.done(answer)

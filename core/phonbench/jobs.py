"""Running many small tasks on every core, in order and in bounded memory."""

import math
import os
import time
import traceback
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar, cast

from threadpoolctl import ThreadpoolController

from phonbench.records import Span

BLOCK_S = 30.0
IMPORT_RETRIES_S = (0.05, 0.5)
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blocks_of(duration_s: float) -> list[Span]:
    """The stretches in which a whole recording is analysed."""
    count = max(math.ceil(duration_s / BLOCK_S - 1e-9), 1)
    return [Span(number * BLOCK_S, (number + 1) * BLOCK_S) for number in range(count)]


def in_order(tasks: Iterable[Callable[[], Result]], threads: int = CORES, *, wait: bool = True) -> Generator[Result]:
    """Each task's result, in turn. Only a few are ever ahead of the reader, and closing the iterator drops them.

    Closing it also waits for those that have started, if `wait`.
    """
    pool, running = ThreadPoolExecutor(threads), deque[Future[Result]]()
    try:
        with one_thread_per_task():
            for task in tasks:
                running.append(pool.submit(despite_import_races, task))
                if len(running) > 2 * threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
    finally:
        pool.shutdown(wait, cancel_futures=True)


def despite_import_races(task: Callable[[], Result]) -> Result:
    """Slow modules are imported on first use, and Python now and then fails an import that two threads make at once."""
    for pause_s in IMPORT_RETRIES_S:
        try:
            return task()
        except Exception as error:
            places = [frame.f_code for frame, _ in traceback.walk_tb(error.__traceback__)]
            importing = any(code.co_name == "<module>" or "<frozen importlib" in code.co_filename for code in places)
            if not importing and "partially initialized module" not in str(error):
                raise
        time.sleep(pause_s)
    return task()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()  # looks through every loaded library


def one_thread_per_task() -> AbstractContextManager[object]:
    """The tasks fill the cores, so threads inside the matrix library would only get in their way."""
    return cast(AbstractContextManager[object], _thread_pools().limit(limits=1, user_api="blas"))

"""A sitting's work on the disk, done in order on a thread of its own, so that it never waits behind training."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from phonbench.errors import InputError

Value = TypeVar("Value")
Post = Callable[[Callable[[], None]], None]  # has a call made on the thread that owns the sitting


class Clerk:
    """After each piece of work it posts its `then`, or else `failed` with the reason, and after either `done`."""

    def __init__(self, post: Post, failed: Callable[[str], None], done: Callable[[], None]) -> None:
        self._post, self._failed, self._done = post, failed, done
        self._closed, self._pending, self._thread = False, 0, ThreadPoolExecutor(1, "sitting")

    @property
    def busy(self) -> bool:
        return self._pending > 0

    def do(self, work: Callable[[], Value], then: Callable[[Value], object] = lambda _: None) -> None:
        def finished(future: Future[Value]) -> None:
            self._pending -= 1
            if self._closed:
                return
            try:
                then(future.result())
            except InputError as error:
                self._failed(str(error))
            except Exception as error:
                self._failed(f"Unexpected error: {error!r}")
                raise
            self._done()

        self._pending += 1
        self._thread.submit(work).add_done_callback(lambda future: self._post(partial(finished, future)))

    def after(self, then: Callable[[], object]) -> None:
        """Once the work that has been asked for is done."""
        self.do(lambda: None, lambda _: then())

    def close(self) -> None:
        """The work that was asked for is finished, but nobody is told."""
        self._closed = True
        self._thread.shutdown()

"""Writing changes to disk in the background, and never giving up on one."""

import threading
from collections.abc import Callable, Container, Hashable
from typing import Any

from phonbench.errors import InputError

DELAY_S, RETRY_S = 0.3, 2.0  # scrolling changes what a judge has seen at every frame
Alteration = Callable[[Any], None]
Writer = Callable[[Alteration], None]


class Autosave:
    """Holds each file's unsaved alterations. `problem` says why the last attempt failed, if it did."""

    def __init__(self) -> None:
        self.problem: str | None = None
        self._pending: dict[Hashable, tuple[Writer, list[Alteration]]] = {}
        self._timer: threading.Timer | None = None
        self._guard, self._writing = threading.Lock(), threading.Lock()

    @property
    def saved(self) -> bool:
        return not self._pending

    def add(self, file: Hashable, writer: Writer, alteration: Alteration) -> None:
        with self._guard:
            _, alterations = self._pending.pop(file, (writer, []))
            self._pending[file] = writer, [*alterations, alteration]
            self._schedule(DELAY_S)

    def _schedule(self, delay_s: float) -> None:
        if self._timer is None:
            self._timer = threading.Timer(delay_s, self.flush)
            self._timer.daemon = delay_s == RETRY_S  # a program waits for a save, but not for ever
            self._timer.start()

    def flush_or_raise(self, preface: str = "") -> None:
        if not self.flush():
            raise InputError(f"{preface}{self.problem}")

    def flush(self) -> bool:
        """Write everything now. True if nothing failed."""
        with self._writing:
            with self._guard:
                if self._timer:
                    self._timer.cancel()
                self._timer = None
            problems: dict[Hashable, str] = {}
            while waiting := self._latest(problems):
                if problem := self._write(waiting[0], *waiting[1]):
                    problems[waiting[0]] = problem
            with self._guard:
                self.problem = next(iter(problems.values()), None)
                if problems:
                    self._schedule(RETRY_S)
            return not problems

    def _latest(self, failed: Container[Hashable]) -> tuple[Hashable, tuple[Writer, list[Alteration]]] | None:
        """The newest first, so that a mark never waits behind the tokens of thousands of recordings."""
        with self._guard:
            return next((item for item in reversed(self._pending.items()) if item[0] not in failed), None)

    def _write(self, file: Hashable, writer: Writer, alterations: list[Alteration]) -> str | None:
        def alter(content: Any) -> None:
            for alteration in alterations:
                alteration(content)

        try:
            writer(alter)
        except Exception as error:  # whatever the cause, the edits are kept and the user is told
            return str(error)
        with self._guard:
            writer, latest = self._pending[file]
            if since := latest[len(alterations) :]:
                self._pending[file] = writer, since
            else:
                del self._pending[file]
        return None

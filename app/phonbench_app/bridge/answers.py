"""What the views have asked the core for, and the answers that they can draw now."""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any, TypeVar

from phonbench.study.results import Request, Results
from phonbench_app.bridge.workers import Job, Urgency, Workers

Slot = TypeVar("Slot", bound=Hashable)
Value = TypeVar("Value")


class Answers:
    """For one recording. `arrived` is called with each answer."""

    def __init__(self, results: Results, workers: Workers, arrived: Callable[[], None]) -> None:
        self._results, self._workers, self._arrived = results, workers, arrived
        self._latest: dict[Hashable, dict[Any, Any]] = {}
        self._waiting: set[Hashable] = set()

    @property
    def complete(self) -> bool:
        """Whether every view had all that it asked for when it last drew."""
        return not self._waiting

    def fetch(
        self,
        owner: Hashable,
        requests: Mapping[Slot, Request[Value]],
        urgency: Urgency = Urgency.ANALYSIS,
        ahead: Mapping[Slot, Request[Value]] | None = None,
    ) -> dict[Slot, Value]:
        """The answers that are ready; the rest are asked for, and those `ahead` when there is time.

        A slot whose request has changed shows its last answer meanwhile, so that nothing flickers during a drag.
        """
        answers, jobs, latest = {}, [], self._latest.get(owner, {})
        for slot, request in {**requests, **(ahead or {})}.items():
            if (answer := self._results.ready(request)) is None:
                work, done = partial(self._results.get, request), partial(self._answered, owner, slot)
                jobs.append(Job(request, work, done, urgency if slot in requests else Urgency.SOON))
                answer = latest.get(slot)
            if answer is not None and slot in requests:
                answers[slot] = answer
        self._latest[owner] = dict(answers)
        waits = any(job.key in requests.values() for job in jobs)
        self._waiting = self._waiting | {owner} if waits else self._waiting - {owner}
        self._workers.want(owner, jobs)
        return answers

    def _answered(self, owner: Hashable, slot: Hashable, answer: object) -> None:
        self._latest[owner][slot] = answer
        self._arrived()

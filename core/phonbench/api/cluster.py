"""Where a batch's tasks are computed: on this machine's cores, or on a Dask cluster that sees the same files."""

import logging
import pickle
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import Any, NamedTuple

from phonbench.cache import program_digest
from phonbench.errors import InputError
from phonbench.jobs import CORES, one_thread_per_task

CONNECT_WITHIN_S, WORKER_WITHIN_S = 10, 120
FEWEST_SLOTS, MOST_SLOTS = 16, 512  # workers may still be joining when a batch starts
NO_DASK = (
    "a cluster needs Dask, which this copy of Phonbench lacks. "
    'In a copy of the source, install it with: pip install ".[cluster]"'
)


class ClusterError(InputError):
    """The cluster failed, and no recording is to blame. It stops the batch."""


Compute = Callable[[], Any]


class Computers(NamedTuple):
    delegate: Callable[[Compute], Compute]  # gives a call that has the work done there, and waits for it
    slots: int  # how many such calls at once keep them busy
    remote: bool = False


HERE = Computers(lambda compute: compute, CORES)
computers = ContextVar("computers", default=HERE)


@contextmanager
def cluster(address: str) -> Iterator[None]:
    """Compute the batches inside this `with` block on the Dask scheduler at `address`, such as "tcp://head:8786"."""
    try:
        import cloudpickle
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError(NO_DASK) from error

    def delegate(compute: Compute) -> Compute:
        # As bytes, a waiting task holds no recording open here, and the scheduler does not open one either.
        return partial(run, cloudpickle.dumps(compute))

    def run(sent: bytes) -> Any:
        try:
            return client.submit(_perform, sent, program_digest(), pure=False).result()
        except (KilledWorker, CancelledError, OSError, ImportError) as error:
            raise ClusterError(f"{address}: the cluster failed: {error}") from error
        except Exception as error:
            if client.status != "running":
                raise ClusterError(f"{address}: the scheduler has gone away") from error
            raise

    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # what matters is raised, and told plainly
    try:
        client: Any = Client(address, timeout=CONNECT_WITHIN_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"{address}: no Dask scheduler answers there ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_WITHIN_S)
        except TimeoutError as error:
            raise ClusterError(f"{address}: no worker joined within {WORKER_WITHIN_S} s") from error
        slots = min(max(2 * sum(client.nthreads().values()), FEWEST_SLOTS), MOST_SLOTS)
        before = computers.set(Computers(delegate, slots, remote=True))
        try:
            yield
        finally:
            computers.reset(before)


def _perform(sent: bytes, digest: str) -> Any:
    if digest != program_digest():
        raise ClusterError("a worker has another version of Phonbench, so its results would differ")
    one_thread_per_task()
    return pickle.loads(sent)()

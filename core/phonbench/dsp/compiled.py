"""The one way that loops are compiled here."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

from phonbench.dsp import on_compiling

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile once, keep the result on disk, and let other threads run meanwhile.

    Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning. One compiled function is
    inlined in another, since a call would round differently in the run that compiles it and in those that load it.
    """
    fastmath = {"reassoc", "contract", "arcp", "nsz"}
    jit = partial(numba.njit, nogil=True, fastmath=fastmath, error_model="numpy", forceinline=True)
    try:
        return cast(Function, jit(function, cache=True))
    except RuntimeError:  # neither the program's folder nor the user's cache can be written
        return cast(Function, jit(function))


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _event: object) -> None:
        for listener in on_compiling:
            listener()

    def on_end(self, _event: object) -> None:
        pass


event.register("numba:compile", _Announcer())

"""The one way that loops are compiled here."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile once, keep the result on disk, and let other threads run meanwhile.

    Sums may be reordered so that loops vectorise; NaN and infinity keep their meaning.
    """
    fastmath = {"reassoc", "contract", "arcp", "nsz"}
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=fastmath, error_model="numpy")(function))

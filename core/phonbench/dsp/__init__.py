"""Signal processing on plain arrays."""

from collections.abc import Callable

# Called, on any thread, when a loop has to be compiled. It is here so that listening does not import numba.
on_compiling: list[Callable[[], object]] = []

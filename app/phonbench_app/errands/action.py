"""What a menu entry is."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from phonbench_app.window import Window


class Action(NamedTuple):
    title: str
    keys: str  # several are separated by spaces
    run: Callable[["Window"], object]
    needs_recording: bool = True
    revealing: bool = False  # it shows automatic results or other judges, so blind mode bars it

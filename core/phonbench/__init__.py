"""Phonbench's headless core. docs/python.md shows its use.

Nothing heavy is imported until one of these names is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phonbench.errors import Cancelled, InputError, InputWarning

if TYPE_CHECKING:
    from phonbench.analysis.settings import LpcSettings
    from phonbench.api.batch import Monitor
    from phonbench.api.comparing import compare
    from phonbench.api.final_table import final_table
    from phonbench.api.measuring import measure
    from phonbench.api.tracking import formants, landmarks, pulses

__version__ = "0.1.0"
__all__ = [
    "Cancelled",
    "InputError",
    "InputWarning",
    "LpcSettings",
    "Monitor",
    "compare",
    "final_table",
    "formants",
    "landmarks",
    "measure",
    "pulses",
]
_HOMES = {
    "LpcSettings": "analysis.settings",
    "Monitor": "api.batch",
    "compare": "api.comparing",
    "final_table": "api.final_table",
    "measure": "api.measuring",
} | dict.fromkeys(("formants", "landmarks", "pulses"), "api.tracking")


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'phonbench' has no attribute {name!r}")
    return getattr(import_module(f"phonbench.{_HOMES[name]}"), name)

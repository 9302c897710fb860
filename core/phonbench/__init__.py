"""Phonbench's headless core. docs/python.md shows its use.

Nothing heavy is imported until one of these names is used.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from phonbench.errors import Cancelled as Cancelled
from phonbench.errors import InputError as InputError
from phonbench.errors import InputWarning as InputWarning

if TYPE_CHECKING:
    from phonbench.analysis.settings import LpcSettings as LpcSettings
    from phonbench.api.batch import Monitor as Monitor
    from phonbench.api.classifying import classify_tokens as classify_tokens
    from phonbench.api.classifying import train as train
    from phonbench.api.classifying import validate as validate
    from phonbench.api.cluster import cluster as cluster
    from phonbench.api.comparing import compare as compare
    from phonbench.api.comparing import comparison as comparison
    from phonbench.api.converting import convert as convert
    from phonbench.api.drawing import figure as figure
    from phonbench.api.exporting import export as export
    from phonbench.api.final_table import final_table as final_table
    from phonbench.api.importing import import_results as import_results
    from phonbench.api.measuring import measure as measure
    from phonbench.api.tracker import fit_tracker as fit_tracker
    from phonbench.api.tracking import formants as formants
    from phonbench.api.tracking import landmarks as landmarks
    from phonbench.api.tracking import pulses as pulses
    from phonbench.classify.model_file import read_model as read_model
    from phonbench.classify.model_file import write_model as write_model

__version__ = "0.1.0"
_NAMES = {
    "analysis.settings": "LpcSettings",
    "api.batch": "Monitor",
    "api.classifying": "classify_tokens train validate",
    "api.cluster": "cluster",
    "api.comparing": "compare comparison",
    "api.converting": "convert",
    "api.drawing": "figure",
    "api.exporting": "export",
    "api.final_table": "final_table",
    "api.importing": "import_results",
    "api.measuring": "measure",
    "api.tracker": "fit_tracker",
    "api.tracking": "formants landmarks pulses",
    "classify.model_file": "read_model write_model",
    "errors": "Cancelled InputError InputWarning",
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names.split()}


def __dir__() -> list[str]:
    return sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted(_HOMES)
    if name not in _HOMES:
        raise AttributeError(f"module 'phonbench' has no attribute {name!r}")
    return getattr(import_module(f"phonbench.{_HOMES[name]}"), name)

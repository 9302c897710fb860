"""The methods that can be used in a study."""

from importlib import import_module

from phonbench.analysis import methods
from phonbench.analysis.methods import Method
from phonbench.study.study import Study


def offered_methods(study: Study, subject: str) -> dict[str, Method]:
    """By name, for "formants", "pulses" or "landmarks"."""
    return dict(methods.BY_SUBJECT[subject])


def method_for(study: Study, recording: str, subject: str, name: str) -> Method:
    """A method that is ready to run on one recording."""
    method = methods.named(offered_methods(study, subject), name)
    if method.binder is None:
        return method
    module, function = method.binder.split(":")
    bound: Method = getattr(import_module(f"phonbench.study.{module}"), function)(method, study, recording)
    return bound

"""The named methods, which the command line and the menus both offer. The first of each table is its default.

A method's module is imported only when it is run.
"""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from phonbench.analysis.settings import LpcSettings
from phonbench.errors import InputError


@dataclass(frozen=True)
class Method:
    title: str
    function: str  # module:name, under phonbench.analysis
    takes_pins: bool = False
    lpc: LpcSettings = field(default_factory=LpcSettings)  # the settings that it starts with
    takes_lpc: bool = False
    # For a method that needs a study: module:name, under phonbench.study, of bind(method, study, recording) -> Method.
    binder: str | None = None
    options: tuple[tuple[str, Hashable], ...] = ()  # what the binder adds to every call

    def __call__(self, *args: Any, **options: Any) -> Any:
        module, name = self.function.split(":")
        settings = {"settings": self.lpc} if self.takes_lpc else {}
        return getattr(import_module(f"phonbench.analysis.{module}"), name)(
            *args, **settings, **dict(self.options), **options
        )

    def with_lpc(self, lpc: LpcSettings | None) -> "Method":
        if lpc and not self.takes_lpc:
            raise InputError(f"this method has no LPC order, ceiling or window to set: {self.title}")
        return replace(self, lpc=lpc or self.lpc)


# track(audio, span, *, settings, pins) -> FormantTrack
FORMANTS = {
    "learned": Method("HMM with a learned output model", "formants.learned:track", takes_pins=True),
    "hmm": Method("HMM on amplitude and convexity (Hasegawa-Johnson)", "formants.convexity:track", takes_pins=True),
    "phoneme": Method(
        "Phoneme-dependent HMM, fitted to the study's marks (Hasegawa-Johnson)",
        "formants.phoneme:track",
        takes_pins=True,
        binder="tracker:bind",
    ),
    "viterbi": Method(
        "LPC roots tracked by rule (Hasegawa-Johnson)", "formants.viterbi:track", lpc=LpcSettings(12), takes_lpc=True
    ),
    "lpc": Method("Plain LPC roots", "formants.lpc:track", takes_lpc=True),
}
# find_pulses(audio, span) -> times in seconds
PULSES = {
    "learned": Method("Learned glottal closures", "pulses.learned:find_pulses"),
    "wang": Method("Odd-harmonic tracker (Wang)", "pulses.odd_harmonics:find_pulses"),
}
# find_landmarks(audio, span) -> list[Landmark]
LANDMARKS = {
    "learned": Method("Learned detector", "landmarks.learned:find_landmarks"),
    "energy": Method("Rise of high-frequency energy", "landmarks.energy:find_landmarks"),
    "wang": Method("Spikes of the odd-harmonic tracker (Wang)", "landmarks.spikes:find_landmarks"),
}
BY_SUBJECT = {"formants": FORMANTS, "pulses": PULSES, "landmarks": LANDMARKS}
DEFAULT = "learned"


def named(methods: Mapping[str, Method], name: str) -> Method:
    if name not in methods:
        raise InputError(f"there is no method {name!r}; choose from {', '.join(methods)}")
    return methods[name]

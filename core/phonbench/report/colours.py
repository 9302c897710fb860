"""Colours of the window and the figures. Those of marks are Okabe and Ito's, which the colour-blind tell apart."""

from dataclasses import dataclass

import numpy as np

from phonbench.analysis.tiles import LEVEL_STEPS_PER_DB
from phonbench.records import Floats
from phonbench.study.marks import FORMANT_KINDS, MarkKind

FORMANT_COLOURS = ("#E69F00", "#56B4E9", "#00B884")
FORMANT_RGB = np.array([list(bytes.fromhex(colour[1:])) for colour in FORMANT_COLOURS], float)
LPC_COLOUR = "#E8392B"
IPA_FONTS = ("Charis SIL", "Charis", "Doulos SIL")
SHORT_NAMES = {"stop_release": "rel", "voice_onset": "von", "nasal_release": "n-rel", "nasal_closure": "n-clo"}
RANGE_DB = 70
ROOTS_WITHIN_DB = 45  # in silence a root is only noise


@dataclass(frozen=True)
class Theme:
    paper: str  # behind plots and tables
    window: str
    ink: str
    faint: str
    rule: str
    accent: str
    pulse: str
    landmark: str
    cursor: str = "#D55E00"

    def colour_of(self, kind: MarkKind) -> str:
        if kind in FORMANT_KINDS:
            return FORMANT_COLOURS[FORMANT_KINDS.index(kind)]
        return self.pulse if kind == "pulse" else self.landmark


THEMES = {
    "light": Theme("#FFFFFF", "#F2F3F5", "#1C1E21", "#6B7280", "#D3D6DB", "#0072B2", "#0072B2", "#B8478A"),
    "dark": Theme("#15171A", "#24272C", "#E6E8EB", "#9AA1AC", "#3D424A", "#2F86BD", "#56B4E9", "#E58FC0"),
}


def ink_of_levels(loudest: int, range_db: float = RANGE_DB) -> Floats:
    """How dark each of a spectrogram tile's 256 levels is drawn, from 0 to 1, given the loudest in view."""
    # The power keeps the quiet half of the range pale, so that bands and marks stand out on it.
    return np.clip(1 + (np.arange(256) - max(loudest, 60)) / (range_db * LEVEL_STEPS_PER_DB), 0, 1) ** 1.7

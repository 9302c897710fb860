"""What the built-in model takes a token's place to be, and how far that contradicts its label."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from phonbench.audio import Recording
from phonbench.formats.phones import PLACES, place_of
from phonbench.records import Token

DOUBTED_FROM = 0.8


class Guess(NamedTuple):
    place: str
    confidence: float
    label_doubt: float | None  # None if the label names no place

    def __str__(self) -> str:
        warning = ", unlike its label" if (self.label_doubt or 0) >= DOUBTED_FROM else ""
        return f"sounds {self.place} ({min(self.confidence, 0.99):.0%}){warning}"


def guesses(audio: Recording, tokens: Sequence[Token]) -> list[Guess | None]:
    """None for a vowel, or a consonant that was not found."""
    from phonbench.classify.built_in import place_probabilities

    found: list[Guess | None] = []
    for token, chances in zip(tokens, place_probabilities(audio, tokens), strict=True):
        labelled = place_of(token.consonant)
        doubt = 1 - float(chances[PLACES.index(labelled)]) if labelled else None
        found.append(
            None if np.isnan(chances[0]) else Guess(PLACES[int(chances.argmax())], float(chances.max()), doubt)
        )
    return found

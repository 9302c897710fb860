"""Synthetic syllables with their tokens, and studies of them in which a judge has marked the true values."""

from functools import cache

from phonbench.records import Token
from phonbench.synthesis import MAN, WOMAN, speak

VOWELS = ("aa", "iy", "uw", "eh")


@cache
def said(seed, consonants):
    """Each consonant before each vowel, by a man or, for an odd seed, a woman."""
    syllables = [(consonant, vowel) for vowel in VOWELS for consonant in consonants.split()]
    speech = speak(
        ["sil", *(phone for syllable in syllables for phone in syllable), "sil"], (MAN, WOMAN)[seed % 2], seed=seed
    )
    releases = [landmark for landmark in speech.landmarks if landmark.kind.endswith("release")]
    return speech, [
        Token(f"{seed}-{n}", mark.kind, round(mark.time_s, 6), None, None, *labels, f"speaker {seed}", "mf"[seed % 2])
        for n, (mark, labels) in enumerate(zip(releases, syllables, strict=True))
    ]

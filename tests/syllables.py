"""Synthetic syllables with their tokens, and studies of them in which a judge has marked the true values."""

from functools import cache

import numpy as np

from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import FORMANT_KINDS, Mark
from phonbench.study.study import Study
from phonbench.synthesis import MAN, WOMAN, speak
from support import saved

VOWELS = ("aa", "iy", "uw", "eh")
OFFSETS_MS = (5, 15, 25, 35, 45, 55)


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


def marked_study(folder, seeds, consonants="b d g", judge="ann", alter=lambda token, slot, value: value):
    """The judge's formants are the synthesiser's, as `alter` leaves them."""
    for seed in seeds:
        saved(folder / f"{seed}.wav", said(seed, consonants)[0])
    study = Study(folder)
    for seed in seeds:
        speech, tokens = said(seed, consonants)
        items = list(tokens)
        for token in tokens:
            of = {"origin": "blind", "token": token.id, "anchor_s": token.time_s}
            items.append(Mark(f"{token.id} landmark", token.kind, token.time_s, slot="landmark_s", **of))
            times_s = token.time_s + np.array(OFFSETS_MS) / 1000
            for offset_ms, time_s, row in zip(OFFSETS_MS, times_s.tolist(), speech.formants_at(times_s), strict=True):
                for kind, true_hz in zip(FORMANT_KINDS, row.tolist(), strict=True):
                    slot = f"{kind}_{offset_ms}ms_hz"
                    value_hz = alter(token, slot, true_hz)
                    items.append(Mark(f"{token.id} {slot}", kind, time_s, frequency_hz=value_hz, slot=slot, **of))
        study.do(Edit("mark", f"{seed}.wav", judge, added=tuple(items)))
    assert study.autosave.flush()
    return study

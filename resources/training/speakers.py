"""Random synthetic speakers saying random things."""

import numpy as np

from phonbench.synthesis import Speech, Voice, speak
from phonbench.synthesis.inventory import CONSONANTS, GLIDES, VOWELS

ONSETS = [*CONSONANTS, *GLIDES, *GLIDES, *"ptkbdgtdmnmnmnns", "hh", "hh", "q"]
CODAS = [*"ptkbdgtdmnnnszrl", "ng", "f", "v", "sh", "th", "ch"]
NUCLEI = [*VOWELS, "ax", "ix", "ix", "ih", "iy", "er", "aa", "ae"]
# Share of speakers, formant scale and F0 in hertz, for men, women and children.
GROUPS = ((0.37, 1.0, 118.0), (0.37, 1.17, 208.0), (0.26, 1.28, 245.0))


def random_voice(rng: np.random.Generator) -> Voice:
    def around(typical: float, log_sd: float) -> float:
        return typical * float(np.exp(log_sd * rng.standard_normal()))

    _, scale, f0_hz = GROUPS[rng.choice(len(GROUPS), p=[share for share, _, _ in GROUPS])]
    scale = around(scale, 0.06)
    # A tenth have any pitch at all, so that pitch hints at the tract's length and never decides it.
    f0_hz = around(f0_hz, 0.16) if rng.random() < 0.9 else float(np.exp(rng.uniform(np.log(60), np.log(560))))
    return Voice(
        f0_hz=f0_hz,
        formant_scales=(around(scale, 0.06), around(scale, 0.035), around(scale, 0.03), around(scale, 0.04)),
        bandwidth_scale=around(scale, 0.3),
        open_quotient=rng.uniform(0.4, 0.85),
        pulse_skew=rng.uniform(1.5, 3.5),
        tilt_corner_hz=around(2000, 0.9),
        breath_db=rng.uniform(-42, -16),
        jitter=around(0.006, 0.7),
        shimmer=around(0.03, 0.6),
        intonation=rng.uniform(0.03, 0.16),
        creak_p=rng.choice([0, 0.03, 0.2], p=[0.3, 0.55, 0.15]),
        nasality=rng.random() ** 3 * 0.7,
        tracheal_coupling=rng.random() ** 2,
        variability=rng.uniform(0.7, 1.25),
        tempo=around(1.15, 0.2) if rng.random() < 0.75 else rng.uniform(0.4, 0.7),
    )


def random_phones(rng: np.random.Generator, syllables: int) -> list[str]:
    phones, pause_p = ["sil"], rng.choice([0.08, 0.7], p=[0.8, 0.2])
    for _ in range(syllables):
        if rng.random() < 0.9:
            onset = str(rng.choice(ONSETS))
            phones += ["s"] * (onset in "ptk" and rng.random() < 0.15) + [onset]
            if onset in "ptkbdgf" and rng.random() < 0.2:
                phones.append(str(rng.choice(list(GLIDES))))
        phones.append(str(rng.choice(NUCLEI)))
        if rng.random() < 0.4:
            phones.append(str(rng.choice(CODAS)))
            if phones[-1] == "n" and rng.random() < 0.4:
                phones.append(str(rng.choice(list("tdsz"))))
        if rng.random() < pause_p:
            phones.append("sil")
    return [*phones, "sil"]


def random_speech(rng: np.random.Generator) -> Speech:
    voice = random_voice(rng)
    return speak(random_phones(rng, round(9 * voice.tempo**0.8)), voice, seed=int(rng.integers(2**32)))

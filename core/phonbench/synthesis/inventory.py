"""The sounds that the synthesiser knows, as a man with a 17.5 cm tract says them. Frequencies are in hertz."""

from typing import Literal, NamedTuple

Formants = tuple[float, float, float]
Manner = Literal["stop", "affricate", "nasal", "fricative", "flap"]
Place = Literal["labial", "dental", "alveolar", "palatal", "velar"]

# ARPAbet, and IPA for vowels that English lacks. A diphthong has two targets.
VOWELS: dict[str, tuple[Formants, ...]] = {
    "iy": ((295, 2250, 2950),),
    "ih": ((410, 1970, 2620), (440, 1830, 2560)),
    "ey": ((480, 1960, 2600), (370, 2200, 2720)),
    "eh": ((560, 1780, 2540),),
    "ae": ((630, 1820, 2500), (690, 1580, 2450)),
    "aa": ((740, 1230, 2490),),
    "ao": ((610, 930, 2520),),
    "ow": ((520, 1000, 2440), (430, 840, 2400)),
    "uh": ((460, 1100, 2400),),
    "uw": ((350, 980, 2310),),
    "ux": ((330, 1600, 2250),),
    "ah": ((620, 1240, 2520),),
    "ax": ((480, 1400, 2500),),
    "ix": ((410, 1700, 2550),),
    "er": ((470, 1340, 1670),),
    "ay": ((720, 1230, 2480), (460, 1900, 2540)),
    "aw": ((710, 1480, 2450), (520, 960, 2450)),
    "oy": ((520, 850, 2480), (410, 1880, 2500)),
    "el": ((460, 860, 2680),),
    "ʏ": ((300, 1750, 2170),),
    "ø": ((430, 1500, 2270),),
    "a": ((790, 1400, 2500),),
    "ɯ": ((350, 1300, 2400),),
    "u": ((300, 680, 2330),),
    "o": ((410, 740, 2480),),
    "i": ((260, 2280, 3200),),
}
GLIDES: dict[str, tuple[Formants, ...]] = {
    "w": ((320, 700, 2270),),
    "y": ((280, 2150, 2930),),
    "r": ((370, 1100, 1500),),
    "l": ((350, 1130, 2750),),
}
TARGETS = VOWELS | GLIDES
F4_HZ = 3500.0
PAUSE, ASPIRATE, GLOTTAL_STOP = "sil", "hh", "q"


class Consonant(NamedTuple):
    manner: Manner
    place: Place
    voiced: bool


CONSONANTS = {
    "p": Consonant("stop", "labial", False),
    "t": Consonant("stop", "alveolar", False),
    "k": Consonant("stop", "velar", False),
    "b": Consonant("stop", "labial", True),
    "d": Consonant("stop", "alveolar", True),
    "g": Consonant("stop", "velar", True),
    "ch": Consonant("affricate", "palatal", False),
    "jh": Consonant("affricate", "palatal", True),
    "m": Consonant("nasal", "labial", True),
    "n": Consonant("nasal", "alveolar", True),
    "ng": Consonant("nasal", "velar", True),
    "f": Consonant("fricative", "labial", False),
    "v": Consonant("fricative", "labial", True),
    "th": Consonant("fricative", "dental", False),
    "dh": Consonant("fricative", "dental", True),
    "s": Consonant("fricative", "alveolar", False),
    "z": Consonant("fricative", "alveolar", True),
    "sh": Consonant("fricative", "palatal", False),
    "zh": Consonant("fricative", "palatal", True),
    "dx": Consonant("flap", "alveolar", True),
}


def formants_at_constriction(place: Place, vowel_hz: Formants) -> Formants:
    """Locus equations: where the formants stand as a consonant opens into, or closes from, a vowel."""
    f1_hz, f2_hz, f3_hz = vowel_hz
    closed_f1_hz = 230 + 0.12 * f1_hz
    if place == "labial":
        return closed_f1_hz, 200 + 0.72 * f2_hz, 750 + 0.62 * f3_hz
    if place == "velar" and f2_hz > 1500:
        return closed_f1_hz, 1400 + 0.4 * f2_hz, 900 + 0.68 * f3_hz
    if place == "velar":
        return closed_f1_hz, 150 + 1.12 * f2_hz, 1050 + 0.46 * f3_hz
    f2_intercept_hz = {"dental": 850, "alveolar": 1050, "palatal": 1300}[place]
    return closed_f1_hz, f2_intercept_hz + 0.4 * f2_hz, 1400 + 0.48 * f3_hz

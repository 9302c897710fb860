"""What a phone label means, whether it is ARPAbet (with or without stress digits), TIMIT's or IPA."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

PhoneClass = Literal["stop", "closure", "nasal", "vowel", "approximant", "other"]
Place = Literal["labial", "alveolar", "velar"]
PLACES: tuple[Place, ...] = ("labial", "alveolar", "velar")

_ARPABET: dict[PhoneClass, str] = {
    "stop": "p t k b d g",
    "closure": "pcl tcl kcl bcl dcl gcl",
    "nasal": "m n ng em en eng",
    "vowel": "aa ae ah ao aw ax axr ay eh er ey ih ix iy ow oy uh uw ux",
    "approximant": "w y r l el",
    "other": "ch jh dh th sh zh hh hv dx nx q epi pau sil sp spn h# ax-h",
}
_IPA: dict[PhoneClass, str] = {
    "stop": "ptkbdgɡcɟʈɖɢ",
    "nasal": "mnŋɲɳɱɴ",
    "vowel": "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɶɑɒɚɝᵻ",
    "approximant": "wjɹɻlɫɭʎɥɰ",
}
# Palatals, retroflexes and uvulars have none of the three places.
_AT_PLACE: dict[Place, str] = {"labial": "p b m em ɱ", "alveolar": "t d n en", "velar": "k g ɡ ng eng ŋ"}
_PLACE_OF = {name: place for place, names in _AT_PLACE.items() for name in (place, *names.split())}
_BY_NAME = {name: kind for kind, names in _ARPABET.items() for name in names.split()}
_BY_LETTER = {letter: kind for kind, letters in _IPA.items() for letter in letters}


def plain_label(label: str) -> str:
    """Without ARPAbet's case and stress digits."""
    return label.strip().lower().rstrip("012") or label.strip()


@lru_cache(maxsize=4096)
def phone_class(label: str, *, ipa: bool = False) -> PhoneClass:
    """Only "y" needs `ipa`: it is a glide in ARPAbet and a vowel in IPA."""
    name = plain_label(label)
    if name in _BY_NAME and not (ipa and name == "y"):
        return _BY_NAME[name]
    # Diacritics, length and stress marks, and superscripts such as ʰ do not change the class.
    decomposed = unicodedata.normalize("NFD", name.replace("ç", "x"))
    kinds = [_BY_LETTER.get(sign, "other") for sign in decomposed if unicodedata.category(sign) in ("Ll", "Lo")]
    if kinds and kinds[0] == "vowel" and set(kinds) <= {"vowel", "approximant"}:
        return "vowel"
    return kinds[0] if len(kinds) == 1 else "other"


def is_ipa(labels: Iterable[str]) -> bool:
    return any(not label.isascii() or label.strip() in ("a", "e", "i", "o", "u", "j") for label in labels)


def is_open(label: str) -> bool:
    """A vowel, glide or liquid: a sound with formants to measure."""
    return phone_class(label) in ("vowel", "approximant")


@lru_cache(maxsize=4096)
def place_of(label: str) -> Place | None:
    """The place of a stop or nasal, or of a label that is the name of a place."""
    decomposed = unicodedata.normalize("NFD", label.strip().lower())
    return _PLACE_OF.get("".join(sign for sign in decomposed if unicodedata.category(sign) in ("Ll", "Lo")))


def is_labial(label: str) -> bool:
    return place_of(label) == "labial"

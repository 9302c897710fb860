"""From text to the nearest of the networks' phones, by eSpeak NG."""

import ctypes
import re
from functools import cache

VOICES = {"en": "en-us", "en_GB": "en", "pt_BR": "pt-br"}
UTF_8, IPA_WITH_UNDERSCORES = 1, 2 + (ord("_") << 8)
# Palatal stops count as affricates, so that they are given no place.
_SOUNDS = dict(p="p", t="tʈ", k="kq", b="b", d="dɖ", g="gɡ", m="mɱ", n="nɳ", ng="ŋ", f="fɸ", v="vʋβ", s="s", z="z")
_SOUNDS |= dict(w="wɥ", y="jʝʎ", r="rɹɾɻʀʁɽ", l="lɫɭɬ", ch="c", jh="ɟ", th="θ", dh="ð", sh="ʃʂɕç", zh="ʒʐʑ")
_SOUNDS |= dict(hh="hɦxχɣ", er="ɚɜɝ", iy="iy", ih="ɪɨᵻʏ", ey="e", eh="ɛ", ae="æ", aa="aɑ", ao="ɔɒ", ow="o")
_SOUNDS |= dict(uh="ʊøœɵɤɯ", uw="uʉ", ah="əʌɐ")
PHONES_OF = {sign: [phone] for phone, signs in _SOUNDS.items() for sign in signs} | {"ɲ": ["n", "y"]}
PHONES_OF |= {"tʃ": ["ch"], "tɕ": ["ch"], "ts": ["ch"], "dʒ": ["jh"], "dʑ": ["jh"], "dz": ["jh"], "r̝": ["zh"]}
PHONES_OF |= {"aɪ": ["ay"], "aʊ": ["aw"], "ɔɪ": ["oy"], "eɪ": ["ey"], "oʊ": ["ow"]}
_ZHUYIN = "b,p,m,f,d,t,n,l,g,k,hh,jh,ch,sh,jh,ch,sh,r,jh,ch,s,aa,ao,ah,eh,ay,ey,aw,ow,ae n,ah n,aa ng,ah ng,er,iy,uw,iy"
PHONES_OF |= {chr(ord("ㄅ") + number): phones.split() for number, phones in enumerate(_ZHUYIN.split(","))}
_SIGNS = re.compile("|".join(sorted(PHONES_OF, key=len, reverse=True)))
NASAL_BEFORE = {"p": "m", "b": "m", "k": "ng", "g": "ng"}


@cache
def _espeak() -> ctypes.CDLL:
    library = ctypes.CDLL("libespeak-ng.so.1")
    library.espeak_Initialize(2, 0, None, 0)  # no sound
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    return library


@cache
def _speak(language: str) -> None:
    _speak.cache_clear()  # only the latest voice stays loaded
    if _espeak().espeak_SetVoiceByName(VOICES.get(language, language).encode()):
        raise LookupError(f"eSpeak NG has no voice for {language}")


def ipa(text: str, language: str) -> str:
    """With an underscore between phones."""
    _speak(language)
    rest, clauses = ctypes.pointer(ctypes.c_char_p(text.encode())), []
    while rest.contents.value:
        clauses.append(_espeak().espeak_TextToPhonemes(rest, UTF_8, IPA_WITH_UNDERSCORES).decode())
    return re.sub(r"\(.+?\)", "", " ".join(clauses))  # changes of language


def _as_heard(text: str, language: str) -> str:
    signs = text if language == "zh" else ipa(text, language)
    if language == "nl":
        return re.sub(r"ə_n(?= |$)", "ə", signs)  # written, but seldom said
    return signs.replace("ɾ", "d") if language == "en" else signs


def pronounced(text: str, language: str) -> list[list[str]]:
    """The phones of each word."""
    words = []
    for word in _as_heard(text, language).split():
        phones = [phone for sign in _SIGNS.findall(word) for phone in PHONES_OF[sign]]
        pairs = zip(phones, [*phones[1:], ""], strict=False)
        words.append([NASAL_BEFORE.get(after, "n") if this == "n" else this for this, after in pairs if this != after])
    return [word for word in words if word]

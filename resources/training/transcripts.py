"""The speech in Debian's packages, with what is said in it. README.md names the packages."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

SHARE = Path("/usr/share")
STAMP_LANGUAGES = ("be", "bg", "ca", "da", "el", "es", "nl", "ro", "ru")
LETTER_LANGUAGES = (
    "cs",
    "da",
    "de",
    "en",
    "en_GB",
    "es",
    "fr",
    "hu",
    "it",
    "lt",
    "ml",
    "nl",
    "pt_BR",
    "ru",
    "tn",
    "uk",
)
# Allison Smith also reads the Spanish prompts, but not as a native speaker.
PROMPT_VOICES = {"en": "en_US_f_Allison", "fr": "fr_CA_f_June", "it": "it_IT_m_Carlo", "ru": "ru_RU_f_IvrvoiceRU"}
MANDARIN_VOICE = "3.ogg"  # voice 5 is scored


class Transcript(NamedTuple):
    speaker: str  # as corpus/name
    language: str
    path: Path
    text: str


def _prompts() -> Iterator[Transcript]:
    for language, voice in PROMPT_VOICES.items():
        script = SHARE / f"doc/asterisk-core-sounds-{language}/core-sounds-{language}.txt.gz"
        for name, text in re.findall(
            r"^([\w/-]+): *([^\[(<\n]+)$", gzip.decompress(script.read_bytes()).decode(), re.M
        ):
            yield Transcript(f"prompts/{language}", language, SHARE / f"asterisk/sounds/{voice}/{name}.g722", text)


def _stamps() -> Iterator[Transcript]:
    for names in sorted(SHARE.glob("tuxpaint/stamps/**/*.txt")):
        for language, text in re.findall(r"^(\w+)\.utf8=(.+)$", names.read_text(errors="replace"), re.M):
            if language in STAMP_LANGUAGES:
                path = names.with_name(f"{names.stem}_desc_{language}.ogg")
                yield Transcript(f"stamps/{language}", language, path, text)


def _syllables() -> Iterator[Transcript]:
    for language in LETTER_LANGUAGES:
        listed = (SHARE / "klettres" / language / "sounds.xml").read_text()
        for text, name in re.findall(r'name="([^"]+)"\s+file="([^"]+/syllab/[^"]+)"', listed):
            yield Transcript(f"letters/{language}", language, SHARE / "klettres" / name, text.lower())
    for path in sorted(SHARE.glob(f"gcin-voice/ogg/*/{MANDARIN_VOICE}")):
        yield Transcript("letters/zh", "zh", path, path.parent.name)


def transcripts() -> list[Transcript]:
    listed = {line.path: line for source in (_prompts, _stamps, _syllables) for line in source()}
    return [line for path, line in listed.items() if path.exists()]

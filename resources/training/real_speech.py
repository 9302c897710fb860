"""The speech, other than our own synthesis, that may be trained on. README.md describes the folder."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from phonbench.audio import open_recording
from phonbench.formats.labels import read_phone_tiers
from phonbench.records import Floats, Interval
from phonbench.synthesis.tract import RATE_HZ

RUSSIAN = Path("/usr/share/festival/voices/russian/msu_ru_nsh_clunits")
RUSSIAN_SENTENCES = 450
RUSSIAN_PHONES = dict(pau="", aa="aa", a="ah", ay="ah", ae="ih", ee="eh", e="eh", ii="iy", i="iy", yy="ih", y="ih")
RUSSIAN_PHONES |= dict(oo="ao", uu="uw", u="uw", ur="uh", j="y", h="hh", hh="hh", sh="sh", sch="sh", zh="zh")
RUSSIAN_PHONES |= dict(c="ch", ch="ch")
HELD_OUT = {"prompts/it", "stamps/el", "stamps/da", "letters/de", "letters/en_GB", "letters/hu", "letters/pt_BR"}


class Sentence(NamedTuple):
    corpus: str
    path: Path
    phones: list[Interval]

    @property
    def speaker(self) -> str:
        return f"{self.corpus}/{self.path.parent.name}"

    @property
    def held_out(self) -> bool:
        """Whether the speaker is kept from the landmark model, to choose and calibrate it."""
        return self.speaker in HELD_OUT or (self.corpus == "crowd" and int(self.path.parent.name) % 8 == 0)

    def samples(self, speed: float = 1.0) -> Floats:
        """At another speed every frequency is multiplied, and every time divided, by it: a new speaker of sorts."""
        audio = open_recording(self.path)
        return np.asarray(soxr.resample(audio.excerpt(audio.span), audio.rate_hz * speed, RATE_HZ))


def training_sentences(speech: Path) -> list[Sentence]:
    """All of crowd/, and the ARCTIC sentences that no speaker's pulse reference or test token comes from."""
    held_out = set()
    for table in (speech / "arctic").glob("*.csv"):
        with table.open(encoding="utf-8-sig") as file:
            held_out |= {Path(row["file"]).stem for row in csv.DictReader(file) if row.get("split", "test") == "test"}
    paths = sorted(path for corpus in ("arctic", "crowd") for path in (speech / corpus).glob("*/*.flac"))
    return [
        Sentence(path.parents[1].name, path, read_phone_tiers(path.with_suffix(".TextGrid"), RATE_HZ)[0].intervals)
        for path in paths
        if path.stem not in held_out
    ]


def russian_sentences() -> list[Sentence]:
    """Debian's festvox-ru, with its own aligner's phones as the nearest ARPAbet. A doubled letter is palatalised."""
    sentences = []
    for labels in sorted(RUSSIAN.glob("lab/*.lab"))[:RUSSIAN_SENTENCES]:
        lines = [line.split() for line in labels.read_text().splitlines() if len(line.split()) == 3]
        ends_s = [0.0, *(float(end_s) for end_s, _, _ in lines)]
        names = [RUSSIAN_PHONES.get(name, name[0]) for _, _, name in lines]
        phones = list(map(Interval, ends_s, ends_s[1:], names))
        sentences.append(Sentence("russian", RUSSIAN / "wav" / f"{labels.stem}.wav", phones))
    if not sentences:
        raise FileNotFoundError(f"{RUSSIAN} is missing: install Debian's festvox-ru")
    return sentences


def packaged_sentences(folder: Path) -> list[Sentence]:
    """What `aligning.align` wrote."""
    return [
        Sentence(path.parents[1].name, path, read_phone_tiers(path.with_suffix(".phn"), RATE_HZ)[0].intervals)
        for path in sorted(folder.glob("*/*/*.wav"))
    ]


def all_sentences(speech: Path, packaged: Path) -> list[Sentence]:
    return training_sentences(speech) + russian_sentences() + packaged_sentences(packaged)


def random_speed(rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(0.8), np.log(1.18))))

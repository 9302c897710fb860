"""The real speech that may be trained on. README.md describes the folder."""

import csv
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soxr

from phonbench.audio import open_recording
from phonbench.formats.labels import read_phone_tiers
from phonbench.records import Floats, Interval
from phonbench.synthesis.tract import RATE_HZ


class Sentence(NamedTuple):
    path: Path
    phones: list[Interval]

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
        Sentence(path, read_phone_tiers(path.with_suffix(".TextGrid"), RATE_HZ)[0].intervals)
        for path in paths
        if path.stem not in held_out
    ]


def random_speed(rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(0.8), np.log(1.18))))

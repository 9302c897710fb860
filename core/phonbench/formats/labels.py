"""The phone labels that an aligner or a corpus left beside a recording."""

import re
from pathlib import Path

from phonbench.errors import InputError
from phonbench.formats.files import read_text
from phonbench.formats.textgrid import Tier, read_textgrid
from phonbench.records import Interval

LABEL_SUFFIXES = (".TextGrid", ".textgrid", ".TEXTGRID", ".Textgrid", ".phn", ".PHN")
_PHONE_TIER = re.compile(r"(^|[\W_])(phones?|phon|phonemes?|phonetic|segments?|mau)$", re.IGNORECASE)


def labels_beside(recording: Path) -> Path | None:
    return next((path for suffix in LABEL_SUFFIXES if (path := recording.with_suffix(suffix)).is_file()), None)


def read_phone_tiers(path: Path, rate_hz: int) -> list[Tier]:
    """The tiers of phones: one for each speaker, where the aligner knew of several."""
    if path.suffix.lower() == ".phn":
        return [Tier("phones", intervals=_read_phn(path, rate_hz))]
    tiers = [tier for tier in read_textgrid(path) if not tier.holds_points]
    named = [tier for tier in tiers if _PHONE_TIER.search(tier.name.strip())]
    if not named and len(tiers) != 1:
        names = ", ".join(repr(tier.name) for tier in tiers) or "none"
        raise InputError(f"{path}: no interval tier is named 'phones' (it has {names})")
    return named or tiers


def _read_phn(path: Path, rate_hz: int) -> list[Interval]:
    """TIMIT's lines of first sample, end sample and label."""
    intervals = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if fields := re.fullmatch(r"\s*([0-9]{1,12})\s+([0-9]{1,12})\s+(\S.*?)\s*", line):
            intervals.append(Interval(int(fields[1]) / rate_hz, int(fields[2]) / rate_hz, fields[3]))
        elif line.strip():
            raise InputError(f"{path}: line {number} is not two sample numbers and a label")
    return intervals

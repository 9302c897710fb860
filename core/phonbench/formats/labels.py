"""Tiers of labels from any file that holds them, and those that an aligner or a corpus left beside a recording."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import count
from pathlib import Path

from phonbench.errors import InputError
from phonbench.formats.beside import files_beside
from phonbench.formats.elan import read_elan
from phonbench.formats.label_lines import read_lab, read_timit
from phonbench.formats.textgrid import Tier, read_textgrid
from phonbench.records import Interval

TIMIT_SUFFIXES = (".phn", ".wrd")
TIER_SUFFIXES = (".textgrid", *TIMIT_SUFFIXES, ".lab", ".eaf")
_PHONE_TIER = re.compile(r"(^|[\W_])(phones?|phon|phonemes?|phonetic|segments?|mau)\)?(@.*)?$", re.IGNORECASE)


def read_tiers(path: Path, rate_hz: int) -> list[Tier]:
    """By the file's suffix. Only TIMIT's files need the recording's rate."""
    suffix = path.suffix.lower()
    if suffix in TIMIT_SUFFIXES:
        return read_timit(path, rate_hz)
    return {".lab": read_lab, ".eaf": read_elan}.get(suffix, read_textgrid)(path)


def tiers_beside(recording: Path, rate_hz: int) -> list[Tier]:
    """Every tier of every label file beside a recording, each in time order."""
    tiers = [tier for path in files_beside(recording, TIER_SUFFIXES) for tier in read_tiers(path, rate_hz)]
    for tier in tiers:
        tier.intervals.sort(key=lambda item: item.start_s)
    return tiers


def merged_tiers(beside: Iterable[Tier], own: Iterable[Tier]) -> dict[str, Tier]:
    """By name. A repeated name gets a number, and a judge's own tier takes the place of its namesake."""
    tiers: dict[str, Tier] = {}
    for tier in beside:
        if tier.name in tiers and _labelled(tier) == _labelled(tiers[tier.name]):
            continue  # a file and its conversion
        name = next(name for n in count(1) if (name := tier.name + f" {n}" * (n > 1)) not in tiers)
        tiers[name] = replace(tier, name=name)
    return tiers | {tier.name: tier for tier in own}


def _labelled(tier: Tier) -> list[Interval]:
    return [item for item in tier.intervals if item.label or tier.holds_points]


def labels_beside(recording: Path) -> Path | None:
    """The file that has a recording's phones."""
    return next(filter(_may_hold_phones, files_beside(recording, (".textgrid", ".phn", ".lab", ".eaf"))), None)


def _may_hold_phones(path: Path) -> bool:
    """A .lab file is often a bare transcript, and an ELAN file has utterances more often than phones."""
    try:
        return path.suffix.lower() not in (".lab", ".eaf") or bool(named_phones(read_tiers(path, 0)))
    except InputError:
        return True  # so that whoever reads it says what is wrong


def read_phone_tiers(path: Path, rate_hz: int) -> list[Tier]:
    """The tiers of phones: one for each speaker, where the aligner knew of several."""
    tiers = [tier for tier in read_tiers(path, rate_hz) if not tier.holds_points]
    if not (named := named_phones(tiers)) and len(tiers) != 1:
        names = ", ".join(repr(tier.name) for tier in tiers) or "none"
        raise InputError(f"{path}: no interval tier is named 'phones' (it has {names})")
    return named or tiers


def named_phones(tiers: list[Tier]) -> list[Tier]:
    return [tier for tier in tiers if _PHONE_TIER.search(tier.name.strip())]

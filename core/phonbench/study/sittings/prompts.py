"""Prompt lists: tables that users edit in a spreadsheet or a text editor."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast

import msgspec
import polars as pl

import phonbench_resources
from phonbench.errors import InputError
from phonbench.formats.phones import phone_class, place_of
from phonbench.formats.table_files import write_table
from phonbench.formats.tables import read_table

LISTS = Path(phonbench_resources.__file__).parent / "prompts"
BUILT_IN = {"Syllables": LISTS / "syllables.csv", "Words in sentences": LISTS / "sentences.csv"}
MOST_PROMPTS, LONGEST_TEXT = 1000, 200
Position = Literal["initial", "final"]
NasalKind = Literal["nasal_release", "nasal_closure"]
KINDS: dict[Position, NasalKind] = {"initial": "nasal_release", "final": "nasal_closure"}
NASAL_KINDS = tuple(KINDS.values())
NASALS = {"labial": "m", "alveolar": "n", "velar": "ng"}
# A guess from the spelling, which is good enough for a caution.
_SPELLED: dict[Position, str] = {"initial": "[mnŋ][aeiouy]", "final": "[aeiouy][mnŋ]"}


class Prompt(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    consonant: str = ""
    position: Position = "initial"  # before its vowel, or after it
    context: str = ""  # that vowel
    hint: str = ""

    @property
    def kind(self) -> NasalKind:
        return KINDS[self.position]

    @property
    def is_sentence(self) -> bool:
        return " " in self.text


COLUMNS = list(Prompt.__struct_fields__)


def read_prompts(path: Path) -> list[Prompt]:
    table = read_table(path, keys={"text"})
    if lacking := [name for name in ("consonant", "position") if name not in table.columns]:
        raise InputError(f"{path}: a prompt list needs a column named {lacking[0]}")
    try:
        return prompts_from([[row.get(name) or "" for name in COLUMNS] for row in table.iter_rows(named=True)])
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def prompts_from(rows: Sequence[Sequence[str]]) -> list[Prompt]:
    """From cells in the order of COLUMNS. Blank rows are passed over."""
    prompts = []
    for number, row in enumerate(rows, 1):
        text, consonant, position, context, hint = cells = [" ".join(cell.split()) for cell in row]
        if not any(cells):
            continue
        if not text or max(map(len, cells)) > LONGEST_TEXT:
            raise InputError(f"prompt {number} needs a text, and no cell of over {LONGEST_TEXT} characters")
        if phone_class(consonant) != "nasal" or not place_of(consonant):
            raise InputError(f"prompt {number} ({text}) has the consonant {consonant!r}; use m, n or ng")
        if position.lower() not in KINDS:
            raise InputError(f"prompt {number} ({text}) has the position {position!r}; use initial or final")
        prompts.append(Prompt(text, consonant.lower(), cast(Position, position.lower()), context, hint))
    if not 0 < len(prompts) <= MOST_PROMPTS:
        raise InputError(f"a prompt list has 1 to {MOST_PROMPTS} prompts, and this has {len(prompts)}")
    return prompts


def write_prompts(prompts: Sequence[Prompt], path: Path) -> None:
    write_table(pl.DataFrame([msgspec.structs.astuple(prompt) for prompt in prompts], COLUMNS, orient="row"), path)


def _counts(prompts: Sequence[Prompt]) -> Counter[tuple[Position, str]]:
    return Counter((prompt.position, NASALS[place_of(prompt.consonant) or ""]) for prompt in prompts)


def summary_of(prompts: Sequence[Prompt]) -> str:
    counts = ", ".join(f"{count} {position} {nasal}" for (position, nasal), count in _counts(prompts).items())
    return f"A round has {counts}."


def caution_about(prompts: Sequence[Prompt]) -> str:
    """What would spoil a model made from this list, if anything, before a speaker spends time on it."""
    if max(Counter(position for position, _ in _counts(prompts)).values()) < 2:
        return "This list gives no model: that takes two different nasals in the same position."
    for prompt in prompts:
        if len(re.findall(_SPELLED[prompt.position], prompt.text.lower())) > 1:
            return f"“{prompt.text}” seems to have another {prompt.position} nasal, which may be measured instead."
    return ""


def practice_prompts(prompts: list[Prompt]) -> list[Prompt]:
    """One for each consonant in each position, with the vowels varied."""
    groups: dict[tuple[str, str], list[Prompt]] = {}
    for prompt in prompts:
        groups.setdefault((prompt.consonant, prompt.position), []).append(prompt)
    return [group[index % len(group)] for index, group in enumerate(groups.values())]

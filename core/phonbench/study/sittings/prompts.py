"""Prompt lists: tables that users edit in a spreadsheet or a text editor."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, cast

import msgspec

import phonbench_resources
from phonbench.errors import InputError
from phonbench.formats.phones import phone_class

LISTS = Path(phonbench_resources.__file__).parent / "prompts"
BUILT_IN = {"Syllables": LISTS / "syllables.csv", "Words in sentences": LISTS / "sentences.csv"}
MOST_PROMPTS, LONGEST_TEXT = 1000, 200
Position = Literal["initial", "final"]
NasalKind = Literal["nasal_release", "nasal_closure"]
KINDS: dict[Position, NasalKind] = {"initial": "nasal_release", "final": "nasal_closure"}
NASAL_KINDS = tuple(KINDS.values())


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
    from phonbench.formats.tables import read_table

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
        if phone_class(consonant) != "nasal":
            raise InputError(f"prompt {number} ({text}) has the consonant {consonant!r}; use m, n or ng")
        if position.lower() not in KINDS:
            raise InputError(f"prompt {number} ({text}) has the position {position!r}; use initial or final")
        prompts.append(Prompt(text, consonant.lower(), cast(Position, position.lower()), context, hint))
    if not 0 < len(prompts) <= MOST_PROMPTS:
        raise InputError(f"a prompt list has 1 to {MOST_PROMPTS} prompts, and this has {len(prompts)}")
    return prompts


def write_prompts(prompts: Sequence[Prompt], path: Path) -> None:
    import polars as pl

    from phonbench.formats.tables import write_csv

    write_csv(pl.DataFrame([msgspec.structs.astuple(prompt) for prompt in prompts], COLUMNS, orient="row"), path)


def practice_prompts(prompts: list[Prompt]) -> list[Prompt]:
    """One for each consonant in each position, with the vowels varied."""
    groups: dict[tuple[str, str], list[Prompt]] = {}
    for prompt in prompts:
        groups.setdefault((prompt.consonant, prompt.position), []).append(prompt)
    return [group[index % len(group)] for index, group in enumerate(groups.values())]

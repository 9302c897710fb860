"""`sittings.json`: what a speaker was asked, and how each take was made. docs/record.md describes it."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec

from phonbench.analysis.takes.faults import TOLERATED, Fault
from phonbench.errors import InputError
from phonbench.formats.files import written
from phonbench.formats.versioned import read_versioned
from phonbench.records import Span, Token, token_id
from phonbench.study.sittings.prompts import Prompt

LOG_NAME, FORMAT = "sittings.json", 1
Purpose = Literal["room", "practice", "prompt", "added"]


class Input(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    device: str
    channel: int  # from 1
    rate_hz: int


class Turn(NamedTuple):
    """One prompt's place in one round. All the takes of a turn are rivals, of which one at most is kept."""

    sitting: int
    round: int
    row: int  # in the sitting's prompt list, from 0; negative for an added recording that answers no prompt


class Take(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    number: int
    name: Annotated[str, msgspec.Meta(pattern=r"^round[^/\\\x00]*$")]
    purpose: Purpose
    sitting: int
    round: int
    made_at: str
    prompt: Prompt
    turn: Turn | None = None
    input: Input | None = None
    added_from: str | None = None
    digest: str | None = None  # of an added file, so that it is not added twice
    channel: int = 1  # of its file; only an added one has several
    faults: tuple[Fault, ...] | None = None  # None until it has been checked
    speech: Span | None = None
    landmark_s: float | None = None

    @property
    def recording(self) -> str:
        """Its name in the study, while it is kept."""
        return f"sitting-{self.sitting:02}/{self.name}"

    @property
    def usable(self) -> bool:
        return self.faults is not None and TOLERATED.issuperset(self.faults)

    @property
    def is_listed(self) -> bool:
        """Whether there is anything in it to hear."""
        return self.purpose != "room" and self.faults is not None and "no speech" not in self.faults

    def token(self, speaker: str) -> Token:
        """It spans the speech, so that a judge's mark anywhere in that is taken for this token's."""
        start_s, end_s = self.speech or Span(0.0, 0.0)
        kind, time_s = self.prompt.kind, self.landmark_s or (start_s + end_s) / 2
        labels = self.prompt.consonant, self.prompt.context, speaker
        return Token(token_id(self.recording, time_s, kind), kind, time_s, start_s, end_s, *labels)


class Sitting(msgspec.Struct, forbid_unknown_fields=True):
    started_at: str
    prompts: Annotated[list[Prompt], msgspec.Meta(min_length=1)]
    skipped: list[Turn] = []


class Log(msgspec.Struct, forbid_unknown_fields=True):
    format: int
    speaker: str
    sittings: list[Sitting] = []
    takes: list[Take] = []


def check_code(speaker: str) -> None:
    if not re.fullmatch(r"[^\W_][\w-]{0,39}", speaker):
        raise InputError("A speaker code is up to 40 letters, digits, hyphens and underscores, such as S01.")


def file_name(round_number: int, number: int, text: str, suffix: str = ".wav") -> str:
    """Folds find the round in the name."""
    words = re.sub(r"[\W_]+", "-", text)[:40].strip("-")
    return f"round{round_number:02}-{number:04}-{words}".rstrip("-") + suffix


def read_log(folder: Path, speaker: str) -> Log:
    """An empty log if the speaker is new."""
    path = folder / LOG_NAME
    if not os.path.exists(path):  # noqa: PTH110 - false, not an error, without permission
        return Log(FORMAT, speaker)
    log = read_versioned(path, Log, FORMAT)
    if log.speaker != speaker:
        raise InputError(f"{path}: these are the sittings of {log.speaker!r}, not of {speaker!r}")
    return log


def write_log(folder: Path, log: Log) -> None:
    with written(folder / LOG_NAME) as file:
        file.write(msgspec.json.format(msgspec.json.encode(log), indent=1) + b"\n")

"""A speaker's folder: an ordinary study whose recordings are the kept takes.

Every take is recorded into `set-aside`, and moves into the study when it is kept. Where a file lies is all that says
whether it is kept, so a kill at any moment leaves nothing to repair.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from msgspec.structs import replace

from phonbench.analysis.measures.located import LONGEST_SEARCH_S
from phonbench.analysis.measures.protocol import read_protocol
from phonbench.analysis.takes.faults import Check, Fault, check_take
from phonbench.audio import ArrayRecording, Recording, find_recordings, open_recording
from phonbench.audio.files import SET_ASIDE
from phonbench.errors import InputError
from phonbench.records import Span, Token
from phonbench.study.edits import Edit
from phonbench.study.sittings.log import (
    LOG_NAME,
    Input,
    Purpose,
    Sitting,
    Take,
    Turn,
    check_code,
    file_name,
    read_log,
    write_log,
)
from phonbench.study.sittings.prompts import Prompt
from phonbench.study.sittings.turns import Turns
from phonbench.study.store import Store
from phonbench.study.study import Study

HEADER_BYTES = 44
FAINT_EDGE_S = 0.15  # a murmur may begin or end below the level that counts as speech


def _now() -> str:
    return datetime.now().astimezone().isoformat(timespec="seconds")


class SpeakerFolder:
    """One thread changes it; any may read it. Only one at a time can be open on a folder."""

    def __init__(self, folder: Path, speaker: str, prompts: list[Prompt] | None = None) -> None:
        """With `prompts` a new sitting starts, and without them the last one is resumed."""
        check_code(speaker)
        self.folder = folder = Path(os.path.abspath(folder))  # noqa: PTH100 - as a study names it
        self._lock = FileLock(folder / ".recording.lock", timeout=0, thread_local=False)
        with self.writing():
            if folder.is_dir() and not (folder / LOG_NAME).exists() and find_recordings(folder):
                raise InputError(
                    f"{folder}: it holds other recordings, which would be taken for this speaker's takes. "
                    "Choose another code or place, and add them from there if they belong."
                )
            (folder / SET_ASIDE).mkdir(parents=True, exist_ok=True)
            try:
                self._lock.acquire()
            except Timeout:
                raise InputError(f"{folder}: another window is recording this speaker") from None
        try:
            self.log = read_log(folder, speaker)
            if prompts:
                self._start_study()
                self._change(sittings=[*self.log.sittings, Sitting(_now(), prompts)])
            elif not self.log.sittings:
                raise InputError(f"{folder}: there is no sitting to resume")
        except InputError:
            self.close()
            raise
        self.kept = frozenset(take.number for take in self.log.takes if (folder / take.recording).exists())

    def _start_study(self) -> None:
        """One of its own, even inside another study's folder, so that it can be moved. It asks judges for nasals."""
        store = Store(self.folder)
        with self.writing():
            store.change(
                *store.settings(), lambda file: setattr(file, "protocol", file.protocol or read_protocol("nasals"))
            )

    def close(self) -> None:
        self._lock.release()

    @contextmanager
    def writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{error.filename or self.folder}: cannot be written: {error.strerror}") from error

    @property
    def sitting(self) -> Sitting:
        return self.log.sittings[-1]

    @property
    def kept_takes(self) -> list[Take]:
        return [take for take in self.log.takes if take.number in self.kept]

    @property
    def turns(self) -> Turns:
        return Turns(self.log, self.kept)

    def path_of(self, take: Take) -> Path:
        return self.folder / take.recording if take.number in self.kept else self.folder / SET_ASIDE / take.name

    def _change(self, **fields: object) -> None:
        log = replace(self.log, **fields)
        write_log(self.folder, log)
        self.log = log

    def skip(self, turn: Turn) -> None:
        self._change(sittings=[*self.log.sittings[:-1], replace(self.sitting, skipped=[*self.sitting.skipped, turn])])

    def begin(
        self,
        purpose: Purpose,
        prompt: Prompt,
        turn: Turn | None,
        source: Input | None = None,
        suffix: str = ".wav",
        **added: Any,
    ) -> Take:
        """Note a take before any of it is recorded, so that whatever follows, it is known for what it is."""
        sitting, number = len(self.log.sittings), max((take.number for take in self.log.takes), default=0) + 1
        # Folds hold out what was recorded together, so a retake for an earlier sitting counts in this one.
        in_round = (turn if turn and turn.sitting == sitting else self.turns.next).round
        while (self.folder / SET_ASIDE / (name := file_name(in_round, number, prompt.text, suffix))).exists():
            number += 1
        take = Take(number, name, purpose, sitting, in_round, _now(), prompt, turn, source, **added)
        self._change(takes=[*self.log.takes, take])
        return take

    def note(self, take: Take) -> Take:
        self._change(takes=[take if other.number == take.number else other for other in self.log.takes])
        return take

    def note_room(self, take: Take) -> None:
        self.note(replace(take, faults=()))

    def _forget(self, take: Take) -> None:
        """A take of which not one sample reached the disk."""
        with suppress(OSError):
            if self.path_of(take).stat().st_size <= HEADER_BYTES:
                self.path_of(take).unlink()
        self._change(takes=[other for other in self.log.takes if other.number != take.number])

    def check(self, take: Take) -> tuple[Recording, Check]:
        """The sound is in memory, so that its file is free to move. Of a long recording it is only the start."""
        file = open_recording(self.path_of(take), channel=take.channel)
        audio = ArrayRecording(file.excerpt(Span(0, min(file.duration_s, LONGEST_SEARCH_S))), file.rate_hz)
        return audio, check_take(audio, [take.prompt.kind], trimmed=take.purpose == "added")

    def finish(self, take: Take, seen: Sequence[Fault] = ()) -> tuple[Take, Check]:
        """Check a take that has ended, and keep it if it is good. `seen` is what went wrong while it was recorded."""
        audio, check = self.check(take)
        faults = tuple(dict.fromkeys([*seen, *check.faults]))
        speech = check.loudness.speech if check.loudness.speech and take.purpose != "added" else audio.span
        landmark_s = round(check.landmark.time_s, 6) if check.landmark else None
        start_s, end_s = speech.widened(FAINT_EDGE_S)
        speech = Span(round(max(start_s, 0), 3), round(min(end_s, audio.duration_s), 3))
        take = self.note(replace(take, faults=faults, speech=speech, landmark_s=landmark_s))
        if take.turn and take.usable:
            self.keep(take)
        elif take.turn and self.turns.is_hopeless(take.turn):
            self.skip(take.turn)
        return take, check

    def recover(self) -> list[Take]:
        """The takes that were under way when the recorder stopped, now checked. They are not kept unasked."""
        recovered = []
        for take in [take for take in self.log.takes if take.faults is None]:
            try:
                open_recording(self.path_of(take))
            except InputError:
                self._forget(take)
            else:
                recovered.append(self.finish(take, ["interrupted"])[0])
        return recovered

    def keep(self, take: Take, tokens: Sequence[Token] = ()) -> None:
        """In place of its rival, if it has one. The prompt gives the token, unless `tokens` are given."""
        if take.number in self.kept:
            return
        study = Study(self.folder, may_be_empty=True)
        if not study.tokens(take.recording):  # it has them if it was kept before, and a judge may have changed them
            if take.channel > 1:
                study.set_channel(take.recording, take.channel)
            study.do(Edit("", take.recording, "", added=tuple(tokens) or (take.token(self.log.speaker),)))
            study.autosave.flush_or_raise(f"{self.folder}: the take's token cannot be saved: ")
        for rival in self.kept_takes:
            if rival.turn == take.turn:
                self.set_aside(rival)
        self._move(take, self.folder / take.recording)
        self.kept |= {take.number}

    def note_seen(self, take: Take, judge: str, span: Span) -> None:
        """Even if it is not kept, since it may be later."""
        study = Study(self.folder, may_be_empty=True)
        study.note_seen(take.recording, judge, span)
        study.autosave.flush_or_raise(f"{self.folder}: the study cannot be saved: ")

    def set_aside(self, take: Take) -> None:
        if take.number in self.kept:
            if self.path_of(take).exists():  # or else it was deleted by hand, which must not bar its retake
                self._move(take, self.folder / SET_ASIDE / take.name)
            self.kept -= {take.number}

    def _move(self, take: Take, target: Path) -> None:
        if target.exists():
            raise InputError(f"{target}: there is a file of this name already, so the take stays where it is")
        with self.writing():
            target.parent.mkdir(exist_ok=True)
            self.path_of(take).rename(target)

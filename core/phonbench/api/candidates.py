"""The tokens that a study could take up, for a user to choose among."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Literal

from phonbench.analysis.methods import DEFAULT, PULSES
from phonbench.analysis.pulses.periods import voiced_runs
from phonbench.api.batch import Monitor
from phonbench.api.tokens import find_tokens
from phonbench.audio import Recording, open_recording
from phonbench.formats.labels import labels_beside, named_phones
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.records import Token, token_id
from phonbench.study.study import Study
from phonbench.study.worklist import Entry

LONGEST_WORD_S = 2.0
SpeakerRule = Literal["folder", "start of the name", "whole name", "nothing"]


def candidates(study: Study, recordings: Sequence[str], judge: str, monitor: Monitor) -> list[Entry]:
    """From the judge's own tier of phones, or else the labels beside each recording, or else the detector."""
    entries, kinds = [], study.protocol.kinds

    def tokens(recording: str, done: int) -> list[Token]:
        if tiers := named_phones(study.tiers(recording, judge)):
            return [token for tier in tiers for token in tokens_from_phones(tier, recording, kinds)]
        audio = open_recording(study.path_of(recording), channel=study.channel(recording))
        if "vowel" in kinds and not labels_beside(audio.path) and audio.duration_s <= LONGEST_WORD_S:
            return _vowel_of_word(recording, audio)
        within = replace(monitor, progress=lambda share: monitor.progress((done + share) / len(recordings)))
        return find_tokens(
            study, recording, audio, kinds, "labels" if labels_beside(audio.path) else "detector", within
        )

    for done, recording in enumerate(recordings):
        monitor.stop_if_cancelled()
        entries += [Entry(recording, token) for token in monitor.attempt(partial(tokens, recording, done)) or []]
        monitor.progress((done + 1) / len(recordings))
    return entries


def _vowel_of_word(recording: str, audio: Recording) -> list[Token]:
    """The longest stretch of voicing, as `measure` takes it."""
    runs = voiced_runs(PULSES[DEFAULT](audio, audio.span))
    if not runs:
        return []
    start_s, end_s = (round(time_s, 6) for time_s in max(runs, key=lambda run: run.duration_s))
    middle_s = round((start_s + end_s) / 2, 6)
    return [Token(token_id(recording, middle_s, "vowel"), "vowel", middle_s, start_s, end_s)]


def with_speaker(entry: Entry, rule: SpeakerRule) -> Entry:
    """A speaker that the labels name stands. Otherwise it is read off the recording's path."""
    path = PurePosixPath(entry.recording)
    names = {
        "folder": path.parent.name,
        "start of the name": re.split(r"[_\-. ]", path.stem)[0],
        "whole name": path.stem,
    }
    return entry if entry.token.speaker else Entry(entry.recording, replace(entry.token, speaker=names.get(rule, "")))

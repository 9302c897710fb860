"""Existing recordings in place of takes. They are copied, and never changed."""

import re
from dataclasses import replace as with_fields
from pathlib import Path
from shutil import copyfileobj
from typing import Any

from msgspec.structs import replace

from phonbench.analysis.measures.located import LONGEST_SEARCH_S
from phonbench.analysis.takes.faults import check_take
from phonbench.audio import open_recording
from phonbench.audio.files import FileRecording
from phonbench.cache import sound_digest
from phonbench.errors import InputError
from phonbench.formats.files import written
from phonbench.formats.labels import labels_beside, read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.textgrid import Tier
from phonbench.records import Token
from phonbench.study.sittings.log import Take
from phonbench.study.sittings.prompts import KINDS, NASAL_KINDS, NASALS, Prompt
from phonbench.study.sittings.speaker import SpeakerFolder


def add_recording(speaker: SpeakerFolder, path: Path, said: Prompt | None = None, channel: int | None = None) -> Take:
    """`said` is what the recording holds. Without it, the labels beside it say so, or else its name.

    `channel` is the microphone's, and is needed if there are several.
    """
    audio = open_recording(path)
    if audio.channel_count > 1:
        if channel is None:
            raise InputError(f"{path}: it has {audio.channel_count} channels; add it again, and choose one")
        audio = open_recording(path, channel=channel)
    digest = sound_digest(path)
    if twin := next((take for take in speaker.kept_takes if take.digest == digest), None):
        raise InputError(f"{path}: already added, as {twin.recording}")
    phones = None if said else _phones_beside(audio)
    if phones and not _tokens(phones, "", ""):
        raise InputError(f"{path}: the labels beside it have no nasal next to a vowel")
    if not phones and audio.duration_s > LONGEST_SEARCH_S:
        raise InputError(
            f"{path}: over {LONGEST_SEARCH_S:.0f} s long, so it needs a TextGrid with its nasals beside it"
        )
    prompt = Prompt(path.stem) if phones else replace(said or _named(speaker, audio), text=path.stem, hint="")
    origin: dict[str, Any] = {"added_from": path.name, "digest": digest, "channel": audio.channel}
    take = speaker.begin("added", prompt, speaker.turns.answered_by(prompt), suffix=path.suffix, **origin)
    with path.open("rb") as original, written(speaker.path_of(take)) as copy:
        copyfileobj(original, copy)
    if not phones:
        return speaker.finish(take)[0]
    take = speaker.note(replace(take, faults=()))
    speaker.keep(take, _tokens(phones, take.recording, speaker.log.speaker))
    return take


def _phones_beside(audio: FileRecording) -> Tier | None:
    tiers = read_phone_tiers(labels, audio.rate_hz) if (labels := labels_beside(audio.path)) else []
    if len(tiers) > 1:
        raise InputError(f"{labels}: it has the phones of several speakers, and a model is for one")
    return tiers[0] if tiers else None


def _tokens(phones: Tier, recording: str, speaker: str) -> list[Token]:
    return [with_fields(token, speaker=speaker) for token in tokens_from_phones(phones, recording, NASAL_KINDS)]


def _named(speaker: SpeakerFolder, audio: FileRecording) -> Prompt:
    """By a word of the name that is a prompt (mah_2.wav), or a bare consonant (m_01.wav)."""
    words = set(re.findall(r"[^\W\d_]+", audio.path.stem.lower()))
    prompts = [prompt for prompt in speaker.sitting.prompts if prompt.text.lower() in words]
    if len({(prompt.consonant, prompt.position) for prompt in prompts}) == 1:
        return prompts[0]
    if prompts or len(consonants := words.intersection(NASALS.values())) != 1:
        raise InputError(f"{audio.path}: its name does not say which nasal it holds; add it again, and choose one")
    landmark = check_take(audio, NASAL_KINDS, trimmed=True).landmark
    return Prompt("", consonants.pop(), "final" if landmark and landmark.kind == KINDS["final"] else "initial")

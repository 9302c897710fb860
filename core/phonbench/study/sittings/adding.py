"""Existing recordings in place of takes. They are copied, and never changed."""

import re
from dataclasses import replace as with_fields
from pathlib import Path
from shutil import copyfileobj

import xxhash
from msgspec.structs import replace

from phonbench.analysis.measures.located import LONGEST_SEARCH_S
from phonbench.analysis.takes.faults import check_take
from phonbench.audio import open_recording
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.formats.files import written
from phonbench.formats.labels import labels_beside, read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.records import Token
from phonbench.study.sittings.log import Take, Turn
from phonbench.study.sittings.prompts import KINDS, NASAL_KINDS, Prompt
from phonbench.study.sittings.speaker import PLANNED_ROUNDS, SpeakerFolder

NASALS = ("m", "n", "ng")


def add_recording(speaker: SpeakerFolder, path: Path, said: Prompt | None = None) -> Take:
    """`said` is what the recording holds. Without it, the labels beside it say so, or else its name."""
    audio = open_recording(path)
    with path.open("rb") as file:
        digest = xxhash.xxh3_128()
        while block := file.read(1 << 20):
            digest.update(block)
    if twin := next((take for take in speaker.kept_takes if take.digest == digest.hexdigest()), None):
        raise InputError(f"{path}: already added, as {twin.recording}")
    labelled = said is None and bool(_labelled_tokens(audio, "", ""))
    if not labelled and audio.duration_s > LONGEST_SEARCH_S:
        raise InputError(
            f"{path}: over {LONGEST_SEARCH_S:.0f} s long, so it needs a TextGrid with its nasals beside it"
        )
    prompt = Prompt(path.stem) if labelled else replace(said or _named(speaker, audio), text=path.stem, hint="")
    take = speaker.begin("added", prompt, _turn_for(speaker, prompt), None, path.suffix)
    take = replace(take, added_from=path.name, digest=digest.hexdigest())
    with path.open("rb") as original, written(speaker.path_of(take)) as copy:
        copyfileobj(original, copy)
    if not labelled:
        return speaker.finish(take)[0]
    take = speaker.note(replace(take, faults=()))
    speaker.keep(take, _labelled_tokens(audio, take.recording, speaker.log.speaker))
    return take


def _labelled_tokens(audio: FileRecording, recording: str, speaker: str) -> list[Token]:
    tiers = read_phone_tiers(labels, audio.rate_hz) if (labels := labels_beside(audio.path)) else []
    if len(tiers) > 1:
        raise InputError(f"{labels}: it has the phones of several speakers, and a model is for one")
    found = (token for tier in tiers for token in tokens_from_phones(tier, recording, NASAL_KINDS))
    return [with_fields(token, speaker=speaker) for token in found]


def _named(speaker: SpeakerFolder, audio: FileRecording) -> Prompt:
    """By a word of the name that is a prompt (mah_2.wav), or a bare consonant (m_01.wav)."""
    words = set(re.findall(r"[^\W\d_]+", audio.path.stem.lower()))
    prompts = [prompt for prompt in speaker.sitting.prompts if prompt.text.lower() in words]
    if len({(prompt.consonant, prompt.position) for prompt in prompts}) == 1:
        return prompts[0]
    if prompts or len(consonants := words.intersection(NASALS)) != 1:
        raise InputError(f"{audio.path}: its name does not say which nasal it holds; add it again, and choose one")
    landmark = check_take(audio, NASAL_KINDS, trimmed=True).landmark
    return Prompt("", consonants.pop(), "final" if landmark and landmark.kind == KINDS["final"] else "initial")


def _turn_for(speaker: SpeakerFolder, prompt: Prompt) -> Turn:
    """The first open turn for the same sound, which the speaker is then spared. Failing that, a turn of its own."""

    def sound(prompt: Prompt, with_vowel: bool) -> tuple[str, ...]:
        return prompt.consonant, prompt.position, prompt.context if with_vowel else ""

    prompts, with_vowel = speaker.sitting.prompts, bool(prompt.context)
    rows = {row for row, listed in enumerate(prompts) if sound(listed, with_vowel) == sound(prompt, with_vowel)}
    if rows:
        return next(turn for turn in speaker.open_turns() if turn.row in rows)
    unprompted = sum(take.turn is not None and take.turn.row < 0 for take in speaker.log.takes)
    # Dealt among the rounds, so that folds can hold some out.
    return Turn(len(speaker.log.sittings), unprompted % PLANNED_ROUNDS + 1, -unprompted - 1)

"""Make the demo study: synthetic speech with its true values as a judge's marks, and a few real syllables."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
import soxr

from phonbench.analysis.measures.protocol import DEFAULT_PROTOCOL, read_protocol
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.textgrid import Tier, write_textgrid
from phonbench.records import Span, Token
from phonbench.study.demo import BUNDLED, REFERENCE_JUDGE
from phonbench.study.edits import Edit
from phonbench.study.marks import FORMANT_KINDS, Mark
from phonbench.study.slots import VOICE_ONSET, slots_of
from phonbench.study.study import Study
from phonbench.synthesis import CHILD, MAN, WOMAN, Speech, speak

SENTENCES = {
    "1-synthetic-man": (MAN, "sil d ay n ow b aa k iy m ae g uw sil"),
    "2-synthetic-woman": (WOMAN, "sil g aa m iy t ow n eh b er p ay sil"),
    "3-synthetic-child": (CHILD, "sil b iy n aa k uw m ey d ae t ao sil"),
}
GCIN = Path("/usr/share/gcin-voice/ogg")
SYLLABLES = ("ㄅㄚ1", "ㄉㄧ4", "ㄎㄨ", "ㄊㄢ2", "ㄍㄣ")
CREDIT = """The files named synthetic are made by Phonbench's synthesiser. The judge "synthetic truth" holds the values
that they were made from.

4-real-mandarin.flac joins five syllables (ba, di, ku, tan, gen) of voice 5 of gcin-voice, resampled to 16 kHz.
Copyright ChionMeilin, with the vocal source from Chu Lo; licensed under CC BY 3.0,
https://creativecommons.org/licenses/by/3.0/
"""


def true_marks(speech: Speech, recording: str) -> tuple[Mark | Token, ...]:
    protocol, speaker = read_protocol(DEFAULT_PROTOCOL), recording.split(".")[0].rpartition("-")[2]
    labelled = tokens_from_phones(Tier("phones", intervals=speech.segments), recording, protocol.kinds)
    releases = [landmark for landmark in speech.landmarks if landmark.kind in protocol.kinds]
    onsets_s = [landmark.time_s for landmark in speech.landmarks if landmark.kind == "voice_onset"]
    items: list[Mark | Token] = []
    for landmark, token in zip(releases, labelled, strict=True):
        release_s = round(landmark.time_s, 6)
        items.append(replace(token, speaker=speaker))
        for slot in slots_of(protocol, token):
            name, at_s = f"{slot.name}-{release_s}", round(release_s + slot.offset_s, 6)
            if slot.kind in FORMANT_KINDS:
                true_hz = round(float(speech.formants_at(np.array([at_s]))[0, FORMANT_KINDS.index(slot.kind)]), 1)
                items.append(
                    Mark(
                        name, slot.kind, at_s, "synthetic", true_hz, token=token.id, slot=slot.name, anchor_s=release_s
                    )
                )
            elif slot.is_time:
                at_s = round(min(s for s in onsets_s if s >= landmark.time_s), 6) if slot.name == VOICE_ONSET else at_s
                items.append(Mark(name, slot.kind, at_s, "synthetic", token=token.id, slot=slot.name))
        following_s = speech.pulses_s[speech.pulses_s >= release_s][:5].round(6).tolist()
        items += [Mark(f"pulse-{time_s}", "pulse", time_s, "synthetic") for time_s in following_s]
    return tuple(items)


def make_demo() -> None:
    shutil.rmtree(BUNDLED, ignore_errors=True)
    BUNDLED.mkdir()
    (BUNDLED / "CREDITS.txt").write_text(CREDIT)
    real = [soundfile.read(GCIN / syllable / "5.ogg") for syllable in SYLLABLES]
    joined = np.concatenate([np.pad(soxr.resample(samples, rate_hz, 16000), 2400) for samples, rate_hz in real])
    soundfile.write(BUNDLED / "4-real-mandarin.flac", 0.7 * joined / np.abs(joined).max(), 16000)
    for name, (voice, sentence) in SENTENCES.items():
        speech, path = speak(sentence, voice, seed=1), BUNDLED / f"{name}.flac"
        soundfile.write(path, speech.samples, speech.rate_hz)
        phones = [replace(phone, label=phone.label.replace("sil", "")) for phone in speech.segments]
        write_textgrid([Tier("phones", intervals=phones)], path.with_suffix(".TextGrid"), Span(0, phones[-1].end_s))
        study = Study(path)
        study.do(Edit("synthesise", path.name, REFERENCE_JUDGE, added=true_marks(speech, path.name)))
        study.autosave.flush()
    for hidden in BUNDLED.rglob(".*"):  # the lock and the spare copies
        hidden.unlink()

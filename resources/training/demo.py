"""Make the demo study: synthetic speech with its true values as a judge's marks, and a few real syllables."""

import shutil
from pathlib import Path

import numpy as np
import soundfile
import soxr

from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.textgrid import Tier
from phonbench.records import Token, TokenKind, token_id
from phonbench.study.demo import BUNDLED, REFERENCE_JUDGE
from phonbench.study.edits import Edit
from phonbench.study.marks import FORMANT_KINDS, Mark
from phonbench.study.study import Study
from phonbench.synthesis import CHILD, MAN, WOMAN, Speech, speak

SENTENCES = {
    "1-synthetic-man": (MAN, "sil d ay n ow b aa k iy m ae g uw sil"),
    "2-synthetic-woman": (WOMAN, "sil g aa m iy t ow n eh b er p ay sil"),
    "3-synthetic-child": (CHILD, "sil b iy n aa k uw m ey d ae t ao sil"),
}
GCIN = Path("/usr/share/gcin-voice/ogg")
SYLLABLES = ("ㄅㄚ1", "ㄉㄧ4", "ㄎㄨ", "ㄊㄢ2", "ㄍㄣ")
OFFSETS_S = (0.015, 0.035, 0.055)
CREDIT = """The files named synthetic are made by Phonbench's synthesiser. The judge "synthetic truth" holds the values
that they were made from.

4-real-mandarin.flac joins five syllables (ba, di, ku, tan, gen) of voice 5 of gcin-voice, resampled to 16 kHz.
Copyright ChionMeilin, with the vocal source from Chu Lo; licensed under CC BY 3.0,
https://creativecommons.org/licenses/by/3.0/
"""


def true_marks(speech: Speech, recording: str) -> tuple[Mark | Token, ...]:
    kinds: tuple[TokenKind, ...] = ("stop_release", "nasal_release")
    labelled = tokens_from_phones(Tier("phones", intervals=speech.segments), recording, kinds)
    releases = [landmark for landmark in speech.landmarks if landmark.kind in kinds]
    items: list[Mark | Token] = []
    for landmark, labels in zip(releases, labelled, strict=True):
        time_s = round(landmark.time_s, 6)
        name = token_id(recording, time_s, landmark.kind)
        items.append(Token(name, labels.kind, time_s, consonant=labels.consonant, context=labels.context))
        times_s = np.round(time_s + np.array(OFFSETS_S), 6)
        for at_s, formants_hz in zip(times_s.tolist(), speech.formants_at(times_s).round(1).tolist(), strict=True):
            for kind, frequency_hz in zip(FORMANT_KINDS, formants_hz, strict=True):
                items.append(Mark(f"{kind}-{at_s}", kind, at_s, "synthetic", frequency_hz, token=name))
    items += [Mark(f"{m.kind}-{n}", m.kind, round(m.time_s, 6), "synthetic") for n, m in enumerate(speech.landmarks)]
    for landmark in releases:
        following_s = speech.pulses_s[speech.pulses_s >= landmark.time_s][:5].round(6).tolist()
        items += [Mark(f"pulse-{time_s}", "pulse", time_s, "synthetic") for time_s in following_s]
    return tuple(items)


def _write_phones(speech: Speech, path: Path) -> None:
    """A short TextGrid, as an aligner would leave it."""
    end_s = speech.segments[-1].end_s
    phones = [f'{phone.start_s}\n{phone.end_s}\n"{phone.label.replace("sil", "")}"' for phone in speech.segments]
    head = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n{end_s}\n<exists>\n1\n"IntervalTier"\n"phones"'
    path.write_text("\n".join([head, f"0\n{end_s}\n{len(phones)}", *phones, ""]))


def make_demo() -> None:
    shutil.rmtree(BUNDLED, ignore_errors=True)
    BUNDLED.mkdir()
    (BUNDLED / "CREDITS.txt").write_text(CREDIT)
    real = [soundfile.read(GCIN / syllable / "5.ogg") for syllable in SYLLABLES]
    joined = np.concatenate([np.pad(soxr.resample(samples, rate_hz, 16000), 2400) for samples, rate_hz in real])
    soundfile.write(BUNDLED / "4-real-mandarin.flac", 0.7 * joined / np.abs(joined).max(), 16000)
    for name, (voice, phones) in SENTENCES.items():
        speech, path = speak(phones, voice, seed=1), BUNDLED / f"{name}.flac"
        soundfile.write(path, speech.samples, speech.rate_hz)
        _write_phones(speech, path.with_suffix(".TextGrid"))
        study = Study(path)
        study.do(Edit("synthesise", path.name, REFERENCE_JUDGE, added=true_marks(speech, path.name)))
        study.autosave.flush()
    (BUNDLED / "phonbench" / ".lock").unlink(missing_ok=True)

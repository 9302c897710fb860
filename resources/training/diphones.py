"""Nonsense spliced from the recorded diphones of Festival's voices: real bursts and murmurs, with every vowel."""

import subprocess
from pathlib import Path

import numpy as np

from phonbench.formats.phones import phone_class
from phonbench.synthesis.tract import RATE_HZ

_ENGLISH = "p t k b d g m n ng f v s z sh th dh ch jh l r w y iy ih ey eh ae aa ao ow uh uw ah ay aw er"
ENGLISH = {"sil": "pau"} | {phone: phone for phone in _ENGLISH.split()}
EUROPEAN = {"sil": "#", "aa": "a", "eh": "e", "iy": "i", "ow": "o", "uw": "u"} | {
    phone: phone for phone in "ptkbdgmnsvlr"
}
# Each voice's names for the phones, its pitch in hertz, and how many sentences to make.
VOICES = {
    "kal_diphone": (ENGLISH, 100, 400),
    "ked_diphone": (ENGLISH, 105, 400),
    "pc_diphone": (EUROPEAN, 100, 60),
    "lp_diphone": (EUROPEAN, 200, 60),
    "czech_dita": (EUROPEAN, 190, 60),
    "czech_krb": (EUROPEAN, 240, 60),
    "czech_machac": (EUROPEAN, 100, 60),
    "czech_ph": (EUROPEAN, 100, 60),
    "suo_fi_lj_diphone": (EUROPEAN, 180, 60),
    "hy_fi_mv_diphone": (EUROPEAN, 100, 60),
}
SYLLABLES = 10


def _random_phones(names: dict[str, str], rng: np.random.Generator) -> list[str]:
    vowels = [phone for phone in names if phone_class(phone) == "vowel"]
    onsets = [*"ptkbdgmnmn", *(phone for phone in names if phone not in (*vowels, "sil", "ng"))]
    phones = ["sil"]
    for _ in range(SYLLABLES):
        phones += [str(rng.choice(onsets)), str(rng.choice(vowels))]
        if rng.random() < 0.3:
            phones.append(str(rng.choice([phone for phone in ("m", "n", "ng", "s", "l") if phone in names])))
    return [phone for phone, after in zip(phones, [*phones[1:], ""], strict=True) if phone != after] + ["sil"]


def splice(folder: Path) -> None:
    rng = np.random.default_rng(5)
    for voice, (names, f0_hz, count) in VOICES.items():
        (own := folder / "diphones" / voice).mkdir(parents=True, exist_ok=True)
        script = [f"(voice_{voice})"]
        for number in range(count):
            phones, path = _random_phones(names, rng), own / f"{number:04}.wav"
            usual_s = np.array([0.07 if phone_class(phone) == "nasal" else 0.1 for phone in phones])
            lengths_s = usual_s * rng.uniform(0.8, 1.3) * rng.lognormal(0, 0.15, len(phones))
            pitches_hz = f0_hz * rng.lognormal(0, 0.1) * rng.lognormal(0, 0.05, len(phones))
            segments = (
                f"({names[p]} {s:.5f} (0 {hz:.0f}))" for p, s, hz in zip(phones, lengths_s, pitches_hz, strict=True)
            )
            script.append(f"(set! wave (utt.wave (utt.synth (Utterance Segments ({' '.join(segments)})))))")
            script.append(f'(wave.resample wave {RATE_HZ}) (wave.save wave "{path}" \'riff)')
            edges = (RATE_HZ * np.cumsum([0, *lengths_s])).astype(int)
            rows = zip(edges, edges[1:], phones, strict=False)
            path.with_suffix(".phn").write_text("".join(f"{start} {end} {phone}\n" for start, end, phone in rows))
        subprocess.run(["festival", "--pipe"], input="\n".join(script), text=True, check=True)

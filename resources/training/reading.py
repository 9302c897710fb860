"""English read by Kokoro, a neural synthesiser, in blends of its voices. Few of the real speakers are native ones."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-not-found]
import soundfile
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found]

from phonbench.records import Floats
from training.fitting import examples_from
from training.pronouncing import ipa
from training.transcripts import SHARE, Transcript

MODEL, RATE_HZ, STYLE_SIZE = "onnx-community/Kokoro-82M-v1.0-ONNX", 24000, 128
SENTENCES, PHRASES = 1100, 8
# A voice's name starts with its accent and its sex.
GROUPS = {"am": 0.48, "af": 0.36, "bm": 0.08, "bf": 0.08}
_SMALL = "the,the,a,a,and,to,of,in,on,in the,to the,of the,for,with,that,is,was,he,she,it,you,they,we,my,me,no,not,can"
SMALL_WORDS = f"{_SMALL},but,by,be,do,don't,had,an,at,or,from,some,when,go,get,could,good,up,out,,,,,,,,".split(",")


@cache
def _words() -> list[str]:
    """Each word once for every release in it, and short ones several times over, as in speech."""
    listed = (SHARE / "dict/american-english-small").read_text().split()
    releases = {word: len(re.findall("[pbtdckgmn][aeiourl]", word)) for word in listed if re.fullmatch("[a-z]+", word)}
    return [word for word, count in releases.items() for _ in range(count * max(8 - len(word), 1))]


@cache
def _synthesiser() -> tuple[Any, dict[str, int]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    signs = json.loads(Path(hf_hub_download(MODEL, "tokenizer.json")).read_bytes())["model"]["vocab"]
    return onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), options), signs


def _style(voices: Path, group: str, length: int, rng: np.random.Generator) -> Floats:
    """Half of a style is timbre, and half is timing and pitch. Each voice has one for every length of sentence."""
    paths = sorted(voices.glob(f"{group}_*.bin"))
    styles = np.array([np.fromfile(path, np.float32).reshape(-1, 2, STYLE_SIZE)[length] for path in paths])
    first, second = rng.choice(styles, 2, replace=False)
    return np.asarray(first + rng.uniform(-0.2, 0.5, (2, 1)) * (second - first), np.float32).reshape(1, -1)


def _read(job: tuple[int, Path, Path]) -> Transcript:
    number, voices, folder = job
    rng = np.random.default_rng([6, number])
    group, words = str(rng.choice(list(GROUPS), p=list(GROUPS.values()))), _words()
    text = " ".join(f"{rng.choice(SMALL_WORDS)} {words[rng.integers(len(words))]}" for _ in range(PHRASES))
    line = Transcript(f"read/{group}", "en" if group[0] == "a" else "en_GB", folder / f"{number:04}.flac", text)
    session, signs = _synthesiser()
    ids = [0, *(signs[sign] for sign in f"{ipa(text, line.language)}." if sign in signs), 0]
    style, speed = _style(voices, group, len(ids), rng), rng.uniform(0.95, 1.3, 1).astype(np.float32)
    samples = session.run(None, {"input_ids": np.array([ids]), "style": style, "speed": speed})[0][0]
    soundfile.write(line.path, 0.9 * samples / np.abs(samples).max(), RATE_HZ)
    return line


def read_aloud(voices: Path, folder: Path) -> list[Transcript]:
    return examples_from(_read, [(number, voices, folder) for number in range(SENTENCES)])

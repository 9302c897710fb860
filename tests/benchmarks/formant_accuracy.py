"""Every formant method, and Praat, against reference tables: as recorded, in noise, and in a room.

Usage: python tests/benchmarks/formant_accuracy.py SPEECH      (resources/training/README.md describes the folder)
Intervals are 95%, from resampling recordings.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
from common import scratch_folder

from phonbench.analysis.formants.track import GROSS_HZ, FormantTrack
from phonbench.analysis.methods import FORMANTS
from phonbench.audio import ArrayRecording
from phonbench.formats.tables import read_table
from phonbench.records import Span

sys.path.append(str(Path(__file__).parents[2] / "resources"))
from training.calibration import is_calibrated_on
from training.rooms import noisy, reverberant

CONDITIONS = {
    "as recorded": lambda samples, rng: samples,
    "pink noise, 20 dB SNR": lambda samples, rng: noisy(samples, 20, -3, rng),
    "pink noise, 10 dB SNR": lambda samples, rng: noisy(samples, 10, -3, rng),
    "room, RT60 0.4 s, 6 dB direct": lambda samples, rng: reverberant(samples, 0.4, 6, rng),
}
PRAAT = """files = Create Strings as file list: "files", "*.wav"
count = Get number of strings
for i to count
  selectObject: files
  name$ = Get string: i
  sound = Read from file: name$
  formant = To Formant (burg): 0.005, 5, if index (name$, "man") then 5000 else 5500 fi, 0.025, 50
  table = Down to Table: "no", "yes", 6, "no", 3, "no", 3, "no"
  Save as comma-separated file: name$ + ".csv"
  removeObject: sound, formant, table
endfor"""


def praat_tracks(names, sounds):
    """Burg's method, with the ceiling set by the speaker's sex."""
    with scratch_folder() as scratch:
        paths = [scratch / f"{n}{'man' * (name.split('-')[-1][0] == 'm')}.wav" for n, name in enumerate(names)]
        for path, samples in zip(paths, sounds, strict=True):
            soundfile.write(path, samples, 16000, "FLOAT")
        (scratch / "run.praat").write_text(PRAAT)
        subprocess.run(["praat", "--run", scratch / "run.praat"], check=True)
        tables = [np.genfromtxt(f"{path}.csv", delimiter=",", skip_header=1) for path in paths]
    return [FormantTrack(table[:, 0], table[:, 1:4]) for table in tables]


def figures(tracks, references):
    parts = [
        np.array(
            [
                truth_hz,
                *(track.at(times_s, part) for part in (track.values_hz, track.low_hz, track.high_hz, track.gross_p)),
            ]
        )[:, np.isfinite(truth_hz)]
        for track, (times_s, truth_hz) in zip(tracks, references, strict=True)
    ]
    sums = np.array([(np.abs(np.nan_to_num(part[1]) - part[0]).sum(), part.shape[1]) for part in parts])
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(2000, len(sums)))].sum(axis=1)
    low, high = np.percentile(resampled[:, 0] / resampled[:, 1], [2.5, 97.5])
    truth_hz, value_hz, low_hz, high_hz, gross_p = np.concatenate(parts, axis=1)
    error_hz = np.abs(np.nan_to_num(value_hz) - truth_hz)
    gross = error_hz > GROSS_HZ
    text = f"{len(error_hz)} | {error_hz.mean():.1f} ({low:.1f}–{high:.1f}) | {gross.mean():.2%}"
    if np.isnan(low_hz).all():
        return text + " | | |"
    caught = gross[np.argsort(-gross_p)[: len(gross) // 5]].sum() / gross.sum()
    covered = np.mean((low_hz <= truth_hz) & (truth_hz <= high_hz))
    return f"{text} | {covered:.1%} | {np.median(high_hz - low_hz):.0f} | {caught:.0%}"


def score(title, folder, keep):
    names, references, clean = [], [], []
    for (name,), rows in read_table(folder / "formants.csv").group_by("file", maintain_order=True):
        if keep(name):
            names.append(name)
            references.append((rows["time_s"].to_numpy(), rows.select("f1_hz", "f2_hz", "f3_hz").to_numpy()))
            clean.append(soundfile.read(folder / name)[0])
    print(f"\n{title}\n| condition | method | values | MAE, Hz | gross | coverage | band, Hz | caught |")
    for condition, spoil in CONDITIONS.items():
        rng = np.random.default_rng(0)
        sounds = [spoil(samples, rng) for samples in clean]
        spans = [Span(times_s.min(), times_s.max()).widened(0.01) for times_s, _ in references]
        for name, method in ((name, method) for name, method in FORMANTS.items() if not method.binder):
            tracks = [method(ArrayRecording(sound, 16000), span) for sound, span in zip(sounds, spans, strict=True)]
            print(f"| {condition} | {name} | {figures(tracks, references)} |", flush=True)
        print(f"| {condition} | Praat | {figures(praat_tracks(names, sounds), references)} |", flush=True)


speech = Path(sys.argv[1])
score("Vowels, the talkers not calibrated on", speech / "vowels", lambda name: not is_calibrated_on(name))
score("Releases in TIMIT", speech / "timit", lambda name: True)

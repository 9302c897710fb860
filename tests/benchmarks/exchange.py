"""CPU time of reading and writing other tools' files, at a usual size and at ten times that."""

import os
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

from phonbench.formats.labels import tiers_beside
from phonbench.formats.praat_tracks import read_formant, write_formant
from phonbench.formats.textgrid import Tier, read_textgrid, write_textgrid
from phonbench.records import Interval
from phonbench.study.offered import method_for, offered_methods
from phonbench.study.study import Study


def report(title, work, *arguments, calls=1):
    start_s = time.process_time()
    for _ in range(calls):
        work(*arguments)
    print(f"{title:58}{1000 * (time.process_time() - start_s) / calls:10.2f} ms")


def phones(count):
    return [Tier("phones", False, [Interval(n / 10, (n + 1) / 10, "ŋ") for n in range(count)])]


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    for minutes in (1, 10):
        frames = pl.DataFrame({"time_s": np.arange(12_000 * minutes) / 200, "f1_hz": 500, "f2_hz": 1500, "f3_hz": 2500})
        report(f"write a Formant of {minutes} min", write_formant, frames, folder / "0.Formant")
        report(f"read a Formant of {minutes} min", read_formant, folder / "0.Formant")
    for count in (10_000, 100_000):
        report(f"write a TextGrid of {count:,} intervals", write_textgrid, phones(count), folder / "a.TextGrid")
        report(f"read a TextGrid of {count:,} intervals", read_textgrid, folder / "a.TextGrid")
    write_textgrid(phones(40), folder / "0.TextGrid")
    for number in range(5000):
        (folder / f"{number}.wav").touch()
    os.utime(folder, (0, 0))
    study = Study(folder)
    report("a sentence's tiers, beside 5,000 recordings", tiers_beside, folder / "0.wav", 16000, calls=500)
    report("list the methods of 5,000 recordings", offered_methods, study, "pulses", calls=20)
    report("find the Formant beside one of them", method_for, study, "0.wav", "formants", "beside", calls=500)

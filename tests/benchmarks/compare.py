"""How soon Compare's points follow an edit at 10,000 pairs, and how long a report on 100,000 pairs takes."""

import os
import time
from statistics import median

import numpy as np
import polars as pl
import soundfile
from common import cost, scratch_folder
from msgspec.structs import replace

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
from PySide6.QtWidgets import QApplication

from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import FORMANT_KINDS, Mark
from phonbench.study.study import Study
from phonbench.synthesis import MAN, speak
from phonbench_app.window import Window

OFFSETS_MS, TOKENS, EDITS = (5, 15, 25, 35, 45, 55), 560, 12
rng = np.random.default_rng(0)


def marked_study(folder, recordings):
    """18 formant values a token, 10,080 in all."""
    folder.mkdir()
    speech = speak("sil d aa n iy k ae m uw b eh t ow sil", MAN, seed=3)
    releases = [mark for mark in speech.landmarks if mark.kind.endswith("release")]
    each, duration_s = TOKENS // recordings, len(speech.samples) / speech.rate_hz
    for number in range(recordings):
        soundfile.write(folder / f"{number}.wav", np.tile(speech.samples, each // 6 + 1), speech.rate_hz)
    study = Study(folder)
    for recording in study.recordings:
        items = []
        for index in range(each):
            release, start_s, name = releases[index % 6], index // 6 * duration_s, f"{recording}:{index}"
            labels = {"consonant": "dnkmbt"[index % 6], "context": "aieu"[index % 4], "speaker": recording}
            items.append(Token(name, release.kind, start_s + release.time_s, **labels))
            for ms in OFFSETS_MS:
                marked_hz = speech.formants_at(np.array([release.time_s + ms / 1000]))[0] + rng.normal(0, 30, 3)
                for kind, hz in zip(FORMANT_KINDS, marked_hz.tolist(), strict=True):
                    slot, time_s = f"{kind}_{ms}ms_hz", start_s + release.time_s + ms / 1000
                    items.append(Mark(name + slot, kind, time_s, "blind", hz, token=name, slot=slot))
        study.do(Edit("mark", recording, "ann", added=tuple(items)))
    study.autosave.flush()
    return folder


def wait(until):
    while not until():
        QApplication.processEvents()
        time.sleep(0.001)


def edits(folder, title):
    window, drawn = Window(), {}
    window.show()
    session = window.session
    session.set_judge("ann")
    session.open(folder)
    wait(lambda: session.editor and session.settled)
    started = time.perf_counter()
    window.switch_to("Compare")
    page = window.workspace("Compare")

    def painted(stage):
        page.grab()
        drawn[stage], drawn[f"{stage} CPU"] = time.perf_counter(), time.process_time()

    page.comparing.points_ready.connect(lambda _: painted("points"))
    page.comparing.fits_ready.connect(lambda _: painted("fits"))
    wait(lambda: "fits" in drawn and page.comparing.settled)
    first_s, points_ms, fits_ms, recording = drawn["fits"] - started, [], [], session.editor.recording
    cpu_ms = []
    for mark in session.study.marks(recording)["ann"][: 3 * EDITS : 3]:
        drawn.clear()
        started, started_cpu = time.perf_counter(), time.process_time()
        revision = replace(mark, frequency_hz=mark.frequency_hz + 80, origin="assisted", first_blind=mark)
        session.study.do(Edit("move", recording, "ann", added=(revision,)))
        wait(lambda: "fits" in drawn and page.comparing.settled and session.study.autosave.saved)
        points_ms.append(1000 * (drawn["points"] - started))
        cpu_ms.append(1000 * (drawn["points CPU"] - started_cpu))
        fits_ms.append(1000 * (drawn["fits"] - started))
    pairs = len(page.comparing.points.comparison.others["automatic"])
    print(
        f"{pairs:,} pairs in {title}: first shown in {first_s:.1f} s; "
        f"points {median(points_ms):.0f} ms after an edit (slowest {max(points_ms):.0f}; "
        f"CPU {median(cpu_ms):.0f}), fits {median(fits_ms):.0f} ms"
    )
    window.close()


def report(folder, tokens=4400):
    slots = [f"{kind}_{ms}ms_hz" for kind in FORMANT_KINDS for ms in OFFSETS_MS]
    slots += ["vot_ms", "front_cavity_hz", "low_amplitude_db", "high_amplitude_db", "diffuseness"]
    labels = {
        "consonant": list("ptkbdgmn"),
        "context": ["aa", "iy", "uw", "r", "w"],
        "speaker": [f"s{n}" for n in range(60)],
    }
    keys = {"id": [f"t{n}" for n in range(tokens)]} | {
        name: rng.choice(values, tokens) for name, values in labels.items()
    }
    truth = {slot: rng.normal(1500, 300, tokens).round(1) for slot in slots}
    found = {slot: (values + 30 * rng.standard_t(3, tokens)).round(1) for slot, values in truth.items()}
    for stem in (slot[:-3] for slot in slots[:18]):
        found |= {f"{stem}_low_hz": found[f"{stem}_hz"] - 70, f"{stem}_high_hz": found[f"{stem}_hz"] + 70}
        found[f"{stem}_gross_p"] = rng.random(tokens).round(4)
    for name, columns in (("truth", truth), ("found", found)):
        pl.DataFrame(keys | columns).write_csv(folder / f"{name}.csv")
    seconds, megabytes = cost("compare", folder / "truth.csv", folder / "found.csv", "-o", folder / "report.html")
    size_mb = (folder / "report.html").stat().st_size / 2**20
    print(
        f"A report on {tokens * len(slots):,} pairs of 8 measures: {seconds:.1f} s, "
        f"{megabytes:.0f} MB of memory, a page of {size_mb:.1f} MB"
    )


if __name__ == "__main__":
    application = QApplication([])
    with scratch_folder() as scratch:
        edits(marked_study(scratch / "many", 40), "40 recordings")
        edits(marked_study(scratch / "one", 1), "one recording")
        report(scratch)

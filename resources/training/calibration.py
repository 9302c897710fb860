"""Fit the formant tracker's ten calibration constants on half of the talkers from Hillenbrand et al. 1995."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from phonbench.analysis.formants.hmm import Evidence, track_with
from phonbench.analysis.formants.learned import Calibration, LearnedModel
from phonbench.analysis.network import MODELS
from phonbench.audio import ArrayRecording, Recording, open_recording
from phonbench.formats.tables import read_table
from phonbench.records import Floats, Span

START = Calibration(peak_pull=(1.0, 1.0, 1.0), peak_reach=(2.0, 2.0, 2.0), shift=(0.0, 0.0, 0.0), steady_power=1.0)
STEPS = {"peak_pull": 0.5, "peak_reach": 0.5, "shift": 0.15}
WORTH_A_STEP_HZ = 0.05


class _Remembering(LearnedModel):
    """The network's answers do not depend on the calibration, so each is worked out once."""

    answers: dict[Recording, Evidence] = {}  # noqa: RUF012 - shared on purpose

    def evidence(self, audio: Recording, frames: range) -> Evidence:
        if audio not in self.answers:
            self.answers[audio] = super().evidence(audio, frames)
        return self.answers[audio]


def is_calibrated_on(word: str) -> bool:
    """The folder has the odd-numbered talkers, as in w05ae.flac. Every other one is left for scoring."""
    return int(word[1:3]) % 4 == 1


def calibrate(speech: Path) -> None:
    words = []
    for (name,), rows in read_table(speech / "vowels" / "formants.csv").group_by("file", maintain_order=True):
        if is_calibrated_on(str(name)):
            audio = open_recording(speech / "vowels" / str(name))
            loaded = ArrayRecording(audio.excerpt(audio.span), audio.rate_hz)
            words.append((loaded, rows["time_s"].to_numpy(), rows.select("f1_hz", "f2_hz", "f3_hz").to_numpy()))
    truth_hz = np.concatenate([reference for _, _, reference in words])

    def scores(calibration: Calibration) -> tuple[Floats, float]:
        """Each formant's mean absolute error, and the coverage of the bands."""
        parts = []
        for audio, times_s, _ in words:
            track = track_with(_Remembering(calibration), audio, Span(times_s.min(), times_s.max()).widened(0.01))
            parts.append([track.at(times_s, part) for part in (track.values_hz, track.low_hz, track.high_hz)])
        values_hz, low_hz, high_hz = np.concatenate(parts, axis=1)
        covered = ((low_hz <= truth_hz) & (truth_hz <= high_hz))[~np.isnan(truth_hz)]
        return np.nanmean(np.abs(values_hz - truth_hz), axis=0), float(covered.mean())

    best, errors_hz = START, scores(START)[0]
    for name, step in 3 * [(name, sign * step) for name, step in STEPS.items() for sign in (1, -1)]:
        # The formants hardly affect each other, so one trial serves all three.
        while True:
            now = np.array(getattr(best, name))
            moved = now + step if name == "shift" else np.maximum(now + step, 0.5)
            trial_hz = scores(_with(best, name, moved))[0]
            if not (better := trial_hz < errors_hz - WORTH_A_STEP_HZ).any():
                break
            best, errors_hz = _with(best, name, np.where(better, moved, now)), np.where(better, trial_hz, errors_hz)
    trials = [replace(best, steady_power=hundredths / 100) for hundredths in range(80, 135, 5)]
    best = min(trials, key=lambda trial: abs(scores(trial)[1] - 0.9))
    print(best, *scores(best))
    (MODELS / "formants.json").write_bytes(msgspec.json.encode(best) + b"\n")


def _with(calibration: Calibration, name: str, values: Floats) -> Calibration:
    changed: dict[str, Any] = {name: tuple(values.round(2).tolist())}
    return replace(calibration, **changed)

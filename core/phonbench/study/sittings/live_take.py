"""One take while it is being recorded: its traffic light, its end, and its way to the disk."""

import os
import threading
import wave
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from phonbench.analysis.takes.faults import Fault
from phonbench.analysis.takes.loudness import FRAME_S, frame_levels_db, loudness_of
from phonbench.audio import ArrayRecording
from phonbench.records import Floats

Light = Literal["red", "amber", "green"]
FULL_SCALE_24 = 2**23


class Timing(NamedTuple):
    pre_roll_s: float = 0.4
    post_roll_s: float = 0.4  # after the speech, or after the key
    on_silence: bool = True  # or else only a key ends the take
    patience_s: float = 8.0  # with no speech at all
    longest_s: float = 30.0


class TakeFile:
    """A 24-bit WAV file that is whole after every block, so that a kill loses nothing that had arrived."""

    def __init__(self, path: Path, rate_hz: int) -> None:
        self._file = path.open("xb")
        self._wave = wave.open(self._file, "wb")  # noqa: SIM115 - open until the take ends
        self._wave.setparams((1, 3, rate_hz, 0, "NONE", ""))

    def write(self, samples: Floats) -> None:
        steps = np.rint(samples * FULL_SCALE_24).clip(-FULL_SCALE_24, FULL_SCALE_24 - 1).astype("<i4")
        self._wave.writeframes(steps.view(np.uint8).reshape(-1, 4)[:, :3].tobytes())
        self._file.flush()

    def close(self, *, durably: bool) -> None:
        with self._file:
            self._wave.close()
            self._file.flush()
            if durably:
                os.fsync(self._file.fileno())


class LiveTake:
    """Fed with blocks by one thread, and watched or ended by another. With no `path`, nothing is written."""

    def __init__(self, path: Path | None, rate_hz: int, timing: Timing) -> None:
        self.rate_hz, self.timing, self.ended = rate_hz, timing, False
        self.faults: set[Fault] = set()
        self.problem: str | None = None  # why the disk refused
        self._path, self._file = path, TakeFile(path, rate_hz) if path else None
        self._blocks: list[Floats] = [np.empty(0, np.float32)]
        self._unframed: Floats = self._blocks[0]
        self._levels_db: Floats = np.empty(0)
        self._length, self._end_s, self._lock = 0, timing.longest_s, threading.Lock()

    @property
    def duration_s(self) -> float:
        return self._length / self.rate_hz

    @property
    def light(self) -> Light:
        if self.ended:
            return "red"
        rolling = self.duration_s < self.timing.pre_roll_s or self._end_s < self.timing.longest_s
        return "amber" if rolling else "green"

    @property
    def audio(self) -> ArrayRecording:
        return ArrayRecording(np.concatenate(self._blocks), self.rate_hz)

    def feed(self, samples: Floats, *, after_gap: bool = False) -> bool:
        """True if the take ends with this block."""
        with self._lock:
            if self.ended:
                return False
            if after_gap and self._length:
                self.faults.add("dropout")
            try:
                if self._file:
                    self._file.write(samples)
            except OSError as error:
                self._refused(error)
            self._blocks.append(samples)
            self._length += len(samples)
            if self.problem or self.duration_s >= self._end_s or (self.timing.on_silence and self._is_over(samples)):
                self._close(durably=True)
            return self.ended

    def finish(self) -> None:
        """End after the post-roll."""
        self._end_s = min(self._end_s, self.duration_s + self.timing.post_roll_s)

    def interrupt(self) -> None:
        """End now. The file is not forced to the disk, so that the caller does not wait."""
        with self._lock:
            if not self.ended:
                self.faults.add("interrupted")
                self._close(durably=False)

    def _is_over(self, samples: Floats) -> bool:
        pending = np.concatenate([self._unframed, samples])
        fresh_db = frame_levels_db(pending, self.rate_hz)
        self._unframed = pending[len(fresh_db) * round(FRAME_S * self.rate_hz) :]
        self._levels_db = np.concatenate([self._levels_db, fresh_db])
        speech = loudness_of(self._levels_db).speech
        # What is over before the green light is a breath, or the end of the last take.
        if speech is None or speech.end_s <= self.timing.pre_roll_s:
            return self.duration_s >= self.timing.patience_s
        # A sound that has only just begun is not yet speech, but it may become so.
        stirring = self._levels_db[-1] > self._levels_db[min(round(speech.end_s / FRAME_S), len(self._levels_db)) - 1]
        return self.duration_s >= speech.end_s + self.timing.post_roll_s and not stirring

    def _refused(self, error: OSError) -> None:
        self.faults.add("interrupted")
        self.problem = f"{self._path}: cannot be written: {error.strerror}"

    def _close(self, *, durably: bool) -> None:
        try:
            if self._file:
                self._file.close(durably=durably)
        except OSError as error:
            self._refused(error)
        self.ended = True

"""Playing a stretch of a recording. Without PortAudio or a device, only this fails."""

import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from phonbench.audio import Recording
from phonbench.errors import InputError
from phonbench.records import Span
from phonbench_app.devices.portaudio import portaudio

CHUNK_S = 0.02
TAIL_S = 0.3  # some sound servers drop the end of a stream, so the end is silence


class Player:
    def __init__(self, failed: Callable[[str], None]) -> None:
        self._failed, self._device = failed, threading.Lock()
        self._stopped = threading.Event()
        self._stopped.set()
        self._span, self._started_at = Span(0, 0), 0.0

    @property
    def playing(self) -> bool:
        return not self._stopped.is_set() and (self.position_s or 0) <= self._span.end_s

    @property
    def position_s(self) -> float | None:
        sounding = not self._stopped.is_set() and self._started_at
        return self._span.start_s + max(time.monotonic() - self._started_at, 0) if sounding else None

    def play(self, audio: Recording, span: Span) -> None:
        self.stop()
        self._span, self._started_at, self._stopped = span, 0.0, threading.Event()
        threading.Thread(target=self._run, args=(audio, span, self._stopped), name="playback").start()

    def stop(self) -> None:
        self._stopped.set()

    def _run(self, audio: Recording, span: Span, stopped: threading.Event) -> None:
        try:
            with self._device:
                try:
                    self._play_once(audio, span, stopped, rescan=False)
                except InputError:
                    if self._started_at:
                        raise
                    self._play_once(audio, span, stopped, rescan=True)
        except InputError as error:
            self._failed(str(error))
        finally:
            stopped.set()

    def _play_once(self, audio: Recording, span: Span, stopped: threading.Event, *, rescan: bool) -> None:
        with portaudio("Nothing can be played", rescan=rescan) as sounddevice:
            self._stream(sounddevice.OutputStream(channels=1, dtype="float32", latency=0.1), audio, span, stopped)

    def _stream(self, stream: Any, audio: Recording, span: Span, stopped: threading.Event) -> None:
        rate_hz = round(stream.samplerate)
        chunk, first, last = round(CHUNK_S * rate_hz), round(span.start_s * rate_hz), round(span.end_s * rate_hz)
        with stream:
            self._started_at = time.monotonic() + stream.latency
            for start in range(first, last + round(TAIL_S * rate_hz), chunk):
                if stopped.is_set():
                    stream.abort()
                    return
                samples = audio.read(start, chunk, rate_hz) * (np.arange(start, start + chunk) < last)
                stream.write(samples.clip(-1, 1))

"""Listing the inputs, and listening to one. Without PortAudio or a device, only this fails."""

import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from phonbench.errors import InputError
from phonbench.records import Floats
from phonbench.study.sittings.log import Input
from phonbench_app.devices.portaudio import portaudio

REFUSAL = "Nothing can be recorded"
RATES_HZ = (8000, 16000, 22050, 32000, 44100, 48000, 96000)
BLOCK_S, LATENCY_S = 0.02, 0.1
DEAD_AFTER_S, POLL_S = 3.0, 0.05


class Device(NamedTuple):
    name: str  # with its host API where there are several. Unlike its index, this outlasts a rescan.
    channels: int
    rates_hz: tuple[int, ...]
    usual_rate_hz: int


def _inputs(sounddevice: Any) -> dict[str, dict[str, Any]]:
    """The system's default comes first."""
    listed = [device for device in sounddevice.query_devices() if device["max_input_channels"] > 0]
    several, inputs = len({device["hostapi"] for device in listed}) > 1, dict[str, dict[str, Any]]()
    for device in listed:
        name = device["name"] + (f" ({sounddevice.query_hostapis(device['hostapi'])['name']})" if several else "")
        while name in inputs:  # two microphones of one make
            name += "′"
        inputs[name] = device
    return dict(sorted(inputs.items(), key=lambda entry: entry[1]["index"] != sounddevice.default.device[0]))


def list_devices() -> list[Device]:
    """Every input there is now, with the rates that it accepts."""

    def accepts(index: int, rate_hz: int) -> bool:
        with suppress(sounddevice.PortAudioError):
            sounddevice.check_input_settings(index, channels=1, dtype="float32", samplerate=rate_hz)
            return True
        return False

    with portaudio(REFUSAL, rescan=True) as sounddevice:
        devices = []
        for name, device in _inputs(sounddevice).items():
            usual_hz = round(device["default_samplerate"])
            rates_hz = {usual_hz, *(rate_hz for rate_hz in RATES_HZ if accepts(device["index"], rate_hz))}
            devices.append(Device(name, device["max_input_channels"], tuple(sorted(rates_hz)), usual_hz))
    if not devices:
        raise InputError(f"{REFUSAL}, because no microphone was found.")
    return devices


class Capture:
    """Passes one channel's blocks to `arrived`, with whether samples were lost before each, on a thread of its own.

    It runs until it is closed, or until it calls `lost`, once, with the reason. It waits for `after` to close.
    """

    def __init__(
        self,
        source: Input,
        arrived: Callable[[Floats, bool], None],
        lost: Callable[[str], None],
        after: "Capture | None" = None,
    ) -> None:
        self.source, self._arrived, self._lost, self._after = source, arrived, lost, after
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def wait(self) -> None:
        """Until the device is free. A driver that hangs is not waited for."""
        self._thread.join(DEAD_AFTER_S)

    def _run(self) -> None:
        if self._after:
            self._after.wait()
            self._after = None
        try:
            with portaudio(REFUSAL, rescan=True) as sounddevice:
                self._listen(sounddevice)
        except InputError as error:
            self._report(str(error))

    def _report(self, reason: str) -> None:
        if not self._closed.is_set():
            self._closed.set()
            self._lost(reason)

    def _listen(self, sounddevice: Any) -> None:
        source, blocks = self.source, queue.SimpleQueue[tuple[Floats, bool]]()
        if (device := _inputs(sounddevice).get(source.device)) is None:
            raise InputError(f"The input “{source.device}” is not there. Plug it in.")

        def note(block: Floats, _count: int, _times: object, status: Any) -> None:
            # PortAudio's thread must not wait for the disk, so it only hands the block over.
            blocks.put((block[:, source.channel - 1].copy(), bool(status.input_overflow)))

        stream = sounddevice.InputStream(
            device=device["index"],
            # A sound server asked for one channel mixes them all.
            channels=max(source.channel, min(device["max_input_channels"], 2)),
            samplerate=source.rate_hz,
            dtype="float32",
            blocksize=round(BLOCK_S * source.rate_hz),
            latency=LATENCY_S,
            callback=note,
        )
        try:
            stream.start()
            # By the wall clock, which unlike the monotonic one goes on while the computer sleeps.
            last_s = time.time()
            while not self._closed.is_set():
                with suppress(queue.Empty):
                    block, overflowed = blocks.get(timeout=POLL_S)
                    self._arrived(block, overflowed or time.time() - last_s > DEAD_AFTER_S)
                    last_s = time.time()
                if blocks.empty() and (not stream.active or time.time() - last_s > DEAD_AFTER_S):
                    self._report(f"The input “{source.device}” has stopped. Is it plugged in?")
        finally:
            stream.close()

"""A method as the user named it, made ready for each recording in turn."""

from pathlib import Path
from typing import NamedTuple

from phonbench.analysis import methods
from phonbench.analysis.methods import Method
from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Monitor, opened
from phonbench.audio.files import FileRecording
from phonbench.cache import digest_of
from phonbench.study.offered import method_for
from phonbench.study.study import Study


class Source(NamedTuple):
    """An open recording, the method to run on it, and what identifies the two in the cache."""

    audio: FileRecording
    method: Method
    key: str


class Choice:
    """Most methods are the same for every recording. Some draw on its study, and some exist only in a study."""

    def __init__(self, subject: str, name: str, lpc: LpcSettings | None = None) -> None:
        self._subject, self._name, self._lpc = subject, name, lpc
        built_in = methods.BY_SUBJECT[subject].get(name)
        self._built_in = built_in and built_in.with_lpc(lpc)

    @property
    def title(self) -> str:
        if self._built_in and self._built_in.takes_lpc:
            lpc = self._built_in.lpc
            return f"{self._name} (order {lpc.order}, ceiling {lpc.ceiling_hz} Hz, window {1000 * lpc.window_s:g} ms)"
        return self._name

    def source(self, recording: Path, channel: int | None, monitor: Monitor) -> Source:
        audio, sound = opened(recording, channel, monitor)
        method = self._ready_for(recording)
        return Source(audio, method, digest_of((sound, method)))

    def _ready_for(self, recording: Path) -> Method:
        if self._built_in and not self._built_in.binder:
            return self._built_in
        study = Study(recording)
        return method_for(study, study.recordings[0], self._subject, self._name).with_lpc(self._lpc)

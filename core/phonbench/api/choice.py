"""A method as the user named it, made ready for each recording in turn."""

import os
from pathlib import Path
from typing import NamedTuple

from phonbench.analysis import methods
from phonbench.analysis.methods import Method
from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import Monitor, opened
from phonbench.audio.files import FileRecording
from phonbench.cache import digest_of
from phonbench.study.offered import method_for
from phonbench.study.places import has_study
from phonbench.study.recalibration import STRETCHED
from phonbench.study.study import Study


class Source(NamedTuple):
    """An open recording, the method to run on it, and what identifies the two in the cache."""

    audio: FileRecording
    method: Method
    key: str
    method_title: str


class Choice:
    """A recording's study may lend a method its tokens, recalibrate its bands, or offer methods of its own."""

    def __init__(self, subject: str, name: str, lpc: LpcSettings | None = None) -> None:
        self._subject, self._name, self._lpc = subject, name, lpc
        built_in = methods.BY_SUBJECT[subject].get(name)
        self._built_in = built_in and built_in.with_lpc(lpc)
        self._last_folder: tuple[Path | None, bool] = None, False

    @property
    def title(self) -> str:
        if self._built_in and self._built_in.takes_lpc:
            lpc = self._built_in.lpc
            return f"{self._name} (order {lpc.order}, ceiling {lpc.ceiling_hz} Hz, window {1000 * lpc.window_s:g} ms)"
        return self._name

    def source(self, recording: Path, channel: int | None, monitor: Monitor) -> Source:
        audio, sound = opened(recording, channel, monitor)
        if self._built_in and not self._built_in.binder and not self._in_study(recording.parent):
            method = self._built_in
        else:
            study = Study(recording)
            method = method_for(study, study.recordings[0], self._subject, self._name).with_lpc(self._lpc)
        title = self.title + " (bands recalibrated)" * (method.function == STRETCHED)
        return Source(audio, method, digest_of((sound, method)), title)

    def _in_study(self, folder: Path) -> bool:
        if folder != self._last_folder[0]:
            full = Path(os.path.abspath(folder))  # noqa: PTH100 - as a study names it
            self._last_folder = folder, any(map(has_study, (full, *full.parents)))
        return self._last_folder[1]

"""The recordings that are open or about to be, so that going to one of them takes no time."""

from collections import OrderedDict
from typing import NamedTuple

from phonbench.audio import open_recording
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.formats.labels import tiers_beside
from phonbench.formats.textgrid import Tier
from phonbench.study.study import Study

KEPT = 6


class Opened(NamedTuple):
    recording: str
    audio: FileRecording
    tiers: list[Tier]
    warning: str | None
    mismatch: str | None  # why the study's marks do not belong to this sound


def opened(study: Study, recording: str, channel: int | None = None) -> Opened:
    audio = open_recording(study.path_of(recording), channel=channel or study.channel(recording))
    tiers, warning, mismatch = [], audio.warning, None
    try:
        tiers = tiers_beside(audio.path, audio.rate_hz)
    except InputError as error:
        warning = str(error)
    try:
        study.check_sound(recording, audio)
    except InputError as error:
        mismatch = str(error)
    if not warning and audio.channel_count > 1:
        warning = f"Showing channel {audio.channel} of {audio.channel_count}. Choose another at the lower right."
    return Opened(recording, audio, tiers, warning, mismatch)


class Shelf(OrderedDict[str, Opened]):
    def keep(self, entry: Opened) -> None:
        self[entry.recording] = entry
        self.move_to_end(entry.recording)
        if len(self) > KEPT:
            self.popitem(last=False)

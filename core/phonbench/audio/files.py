"""Finding and opening sound files, including those that a crash or a broken copy left unfinished."""

import bisect
import io
import os
import re
import struct
import tempfile
import threading
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np
import soundfile

from phonbench.audio.recording import Recording
from phonbench.errors import InputError
from phonbench.records import Floats

UNREADABLE_SUFFIXES = frozenset({".m4a", ".aac", ".wma", ".shn", ".wv1", ".wv2"})
AUDIO_SUFFIXES = UNREADABLE_SUFFIXES | frozenset(
    {".wav", ".w64", ".rf64", ".flac", ".aif", ".aiff", ".aifc", ".ogg", ".oga", ".opus", ".mp3", ".sph", ".nist"}
)
SET_ASIDE = "set-aside"  # a subfolder for practice takes and superseded ones
LOWEST_RATE_HZ, HIGHEST_RATE_HZ = 8000, 192_000
HEADER_BYTES = 65536
UNKNOWN_SIZE = 0xFFFFFFFF


def find_recordings(path: Path) -> list[Path]:
    """A file itself, or the sound files anywhere under a folder, in order, unless they are hidden or set aside."""
    if not path.is_dir():
        return [path]
    found: list[Path] = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name != SET_ASIDE]
        # A study holds more files than recordings, and making a Path of each is slow.
        sounds = (name for name in names if name[0] != "." and name[name.rfind(".") :].lower() in AUDIO_SUFFIXES)
        found += map(Path(folder).joinpath, sounds)
    return sorted(found, key=lambda file: file.parts)


class FileRecording(Recording):
    """One channel of a sound file. `warning` says what is wrong with a file that can be used all the same."""

    def __init__(self, path: Path, channel: int) -> None:
        self.path, self.channel, self._lock = path, channel, threading.Lock()
        with path.open("rb") as file:
            header = file.read(HEADER_BYTES)
        if not header:
            raise InputError(f"{path}: the file is empty")
        if path.suffix.lower() in UNREADABLE_SUFFIXES or header[4:8] == b"ftyp" or b"shorten" in header[:1024]:
            raise InputError(
                f'{path}: this compression cannot be read; convert it with ffmpeg -i "{path.name}" new.wav'
            )
        self._sound = _SequentialFile(_with_usable_header(path, header))
        self.rate_hz, self.channel_count = self._sound.samplerate, self._sound.channels
        if not LOWEST_RATE_HZ <= self.rate_hz <= HIGHEST_RATE_HZ:
            raise InputError(f"{path}: its sampling rate is {self.rate_hz} Hz, and only 8 to 192 kHz is supported")
        if not 1 <= channel <= self.channel_count:
            raise InputError(f"{path}: there is no channel {channel}; it has {self.channel_count}")
        if not self._sound.subtype.startswith(("PCM", "FLOAT", "DOUBLE", "ULAW", "ALAW")):
            self._sound = self._decoded()
        self.length = self._readable_length()
        if not self.length:
            raise InputError(f"{path}: it holds no sound; it may have been cut off")
        self.warning = None
        if self.length < self._sound.frames or _is_cut_short(self._sound, header):
            self.warning = f"{path}: the file is cut short; using the {self.duration_s:.3f} s that are there"

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is sent the file's name, and opens it for itself."""
        status = self.path.stat()
        return _reopened, (self.path.absolute(), self.channel, (status.st_size, status.st_mtime_ns))

    def _decoded(self) -> soundfile.SoundFile:
        """Lossy encodings do not all seek to the sample, so they are decoded once, onto disk."""
        scratch = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the recording
        while len(block := self._sound.read(1 << 18, dtype="float32")):
            scratch.write(block.tobytes())
        scratch.seek(0)
        return _SequentialFile(scratch, "r", self.rate_hz, self.channel_count, "FLOAT", "CPU", "RAW")

    def _readable_length(self) -> int:
        """A FLAC file that was cut short still claims its full length."""

        def unreadable(sample: int) -> bool:
            try:
                self._sound.seek(sample)
                return not len(self._sound.read(1))
            except soundfile.LibsndfileError:
                self._sound = _SequentialFile(self.path)  # the decoder does not recover
                return True

        claimed: int = self._sound.frames
        if claimed and unreadable(claimed - 1):
            return bisect.bisect_left(range(claimed - 1), True, key=unreadable)
        return claimed

    def _stored(self, first: int, count: int) -> Floats:
        try:
            with self._lock:
                self._sound.seek(first)
                channels = self._sound.read(count, dtype="float32", always_2d=True)
        except soundfile.LibsndfileError as error:
            raise InputError(f"{self.path}: the sound after {first / self.rate_hz:.1f} s is damaged") from error
        samples = np.ascontiguousarray(channels[:, self.channel - 1])
        if len(samples) < count or not np.isfinite(samples).all():
            raise InputError(f"{self.path}: samples after {first / self.rate_hz:.1f} s are missing or not numbers")
        return samples


def open_recording(path: Path | str, *, channel: int = 1) -> FileRecording:
    """Open one channel, counted from 1. Channels are never mixed."""
    try:
        str(path).encode()
        return FileRecording(Path(path), channel)
    except UnicodeEncodeError as error:
        shown = os.fsencode(path).decode(errors="replace")
        raise InputError(f"{shown}: its name is not UTF-8, so no table could hold it; rename it") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except soundfile.LibsndfileError as error:
        raise InputError(f"{path}: not a sound file, or its header is damaged ({error.error_string})") from error


@lru_cache(maxsize=8)
def _reopened(path: Path, channel: int, _version: object) -> FileRecording:
    """Once for many tasks, since a lossy file is decoded on opening."""
    return open_recording(path, channel=channel)


class _SequentialFile(soundfile.SoundFile):  # type: ignore[misc]
    """soundfile seeks after every read of a seekable file, which damages MP3 and slows FLAC."""

    def seekable(self) -> bool:
        return False


def _is_cut_short(sound: soundfile.SoundFile, header: bytes) -> bool:
    if promised := re.match(rb"NIST_1A.*?sample_count -i (\d+)", header, re.DOTALL):
        return bool(int(promised[1]) > sound.frames)
    sizes = re.findall(r"(?:data|SSND|riff|Riff size) : (\d+) \(should be (\d+)\)", sound.extra_info)
    return any(int(present) < int(promised) - 1 and int(promised) != UNKNOWN_SIZE for promised, present in sizes)


def _with_usable_header(path: Path, header: bytes) -> Path | IO[bytes]:
    """A recorder that was killed leaves a WAV whose sound has size 0. Read it to the end of the file instead."""
    offset = 12
    while header[:4] == b"RIFF" and offset + 8 <= len(header):
        name, size = struct.unpack_from("<4sI", header, offset)
        if name == b"data":
            return _PatchedFile(path, offset + 4) if size == 0 else path
        offset += 8 + size + size % 2
    return path


class _PatchedFile(io.FileIO):
    """Reads as if the four bytes at `offset` said "size unknown"."""

    def __init__(self, path: Path, offset: int) -> None:
        super().__init__(path)
        self._patched = range(offset, offset + 4)

    def readinto(self, buffer: Any) -> int:
        start = self.tell()
        count = super().readinto(buffer) or 0
        for position in self._patched:
            if start <= position < start + count:
                buffer[position - start] = b"\xff"
        return count

"""Recordings, read a stretch at a time."""

from phonbench.audio.files import AUDIO_SUFFIXES, find_recordings, open_recording
from phonbench.audio.recording import ArrayRecording, Recording

__all__ = ["AUDIO_SUFFIXES", "ArrayRecording", "Recording", "find_recordings", "open_recording"]

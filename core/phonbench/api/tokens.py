"""Where a recording's tokens come from when no table lists them."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

from phonbench.api.batch import Monitor
from phonbench.api.tracking import landmarks
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.formats.labels import labels_beside, read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.records import Token, TokenKind, token_id
from phonbench.study.study import Study

TokenSource = Literal["study", "labels", "detector"]


def find_tokens(
    study: Study,
    recording: str,
    audio: FileRecording,
    kinds: Collection[TokenKind],
    source: TokenSource | None,
    monitor: Monitor,
) -> list[Token]:
    """Tokens of some kinds, from the named source or else from the first that the recording has.

    Tokens that only came with a judge's marks do not stand for the whole recording, so they join the others.
    """
    stored = [token for token in study.tokens(recording) if token.kind in kinds]
    if source == "study" or (source is None and any(token.marked_by is None for token in stored)):
        return stored
    labels = labels_beside(audio.path)
    if source == "labels" or (source is None and labels):
        tiers = read_phone_tiers(labels, audio.rate_hz) if labels else []
        found = [token for tier in tiers for token in tokens_from_phones(tier, recording, kinds)]
    else:
        found = _detected(recording, audio, kinds, monitor)
    marked = [] if source else [token for token in stored if not any(other.covers(token) for other in found)]
    return sorted(found + marked, key=lambda token: token.time_s or 0.0)


def _detected(recording: str, audio: FileRecording, kinds: Collection[TokenKind], monitor: Monitor) -> list[Token]:
    def stop_at_failure(message: str) -> None:
        """Warnings are dropped, since whoever opened the recording has passed them on."""
        if quiet.failures:
            raise InputError(message)

    quiet = replace(monitor, notice=stop_at_failure, failures=[])
    found = landmarks(audio.path, channel=audio.channel).collect(quiet)
    return [
        Token(token_id(recording, time_s, kind), kind, round(time_s, 6))
        for time_s, kind in found.select("time_s", "kind").iter_rows()
        if kind in kinds
    ]

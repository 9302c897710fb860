"""Where a recording's tokens come from when no table lists them."""

from collections.abc import Collection
from contextlib import closing
from functools import partial
from typing import Literal

from phonbench.analysis import methods
from phonbench.audio.files import FileRecording
from phonbench.formats.labels import labels_beside, read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.jobs import blocks_of, in_order
from phonbench.records import Token, TokenKind, token_id
from phonbench.study.study import Study

TokenSource = Literal["study", "labels", "detector"]


def find_tokens(
    study: Study, recording: str, audio: FileRecording, kinds: Collection[TokenKind], source: TokenSource | None = None
) -> list[Token]:
    """Tokens of some kinds, from the named source or else from the first that the recording has."""
    stored = [token for token in study.tokens(recording) if token.kind in kinds]
    if source == "study" or (source is None and stored):
        return stored
    labels = labels_beside(audio.path)
    if source == "labels" or (source is None and labels):
        tiers = read_phone_tiers(labels, audio.rate_hz) if labels else []
        return [token for tier in tiers for token in tokens_from_phones(tier, recording, kinds)]
    find = methods.LANDMARKS[methods.DEFAULT]
    with closing(in_order(partial(find, audio, block) for block in blocks_of(audio.duration_s))) as blocks:
        return [
            Token(token_id(recording, landmark.time_s, landmark.kind), landmark.kind, round(landmark.time_s, 6))
            for landmarks in blocks
            for landmark in landmarks
            if landmark.kind in kinds
        ]

"""Where a recording's tokens come from when no table lists them."""

import bisect
from collections.abc import Collection, Iterable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from phonbench.analysis import methods
from phonbench.api.batch import Monitor
from phonbench.audio import AUDIO_SUFFIXES
from phonbench.audio.files import FileRecording
from phonbench.errors import InputError
from phonbench.formats.labels import TIER_SUFFIXES, labels_beside, read_phone_tiers
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.jobs import blocks_of, in_order
from phonbench.records import SAME_TOKEN_S, Span, Token, TokenKind, token_id
from phonbench.study.study import Study

TokenSource = Literal["study", "labels", "detector"]


class Search(NamedTuple):
    """One block for the detector to look through."""

    recording: str
    block: Span
    kinds: tuple[TokenKind, ...]
    marked: list[Token]  # those in it that came with a judge's marks

    def tokens(self, audio: FileRecording) -> list[Token]:
        landmarks = methods.LANDMARKS[methods.DEFAULT](audio, self.block.widened(SAME_TOKEN_S))
        nearby = [
            Token(token_id(self.recording, mark.time_s, mark.kind), mark.kind, round(mark.time_s, 6))
            for mark in landmarks
            if mark.kind in self.kinds
        ]
        found = [token for token in nearby if self.block.start_s <= _time_s(token) < self.block.end_s]
        return sorted(found + _not_among(nearby, self.marked), key=_time_s)


def names_recordings(path: Path) -> bool:
    """Whether a command's tokens are to be found in a recording or a folder, and not in a table."""
    if path.is_dir() or path.suffix.lower() in AUDIO_SUFFIXES:
        return True
    if path.suffix.lower() in TIER_SUFFIXES:
        raise InputError(f"{path}: name the recording or its folder instead, and these labels will be found beside it")
    return False


def tokens_or_searches(
    study: Study, recording: str, audio: FileRecording, kinds: Collection[TokenKind], source: TokenSource | None
) -> tuple[list[Token], list[Search]]:
    """Tokens of some kinds, from the named source or else from the first that the recording has.

    The detector's are yet to be searched for. Tokens that only came with a judge's marks do not stand for the whole
    recording, so they join the others.
    """
    stored = [token for token in study.tokens(recording) if token.kind in kinds]
    if source == "study" or (source is None and any(token.marked_by is None for token in stored)):
        return stored, []
    labels, marked = labels_beside(audio.path), [] if source else stored
    if source == "labels" or (source is None and labels):
        tiers = read_phone_tiers(labels, audio.rate_hz) if labels else []
        found = [token for tier in tiers for token in tokens_from_phones(tier, recording, kinds)]
        return sorted(found + _not_among(found, marked), key=_time_s), []
    searches = [Search(recording, block, tuple(kinds), []) for block in blocks_of(audio.duration_s)]
    for token in marked:
        after = bisect.bisect(searches, _time_s(token), lo=1, key=lambda search: search.block.start_s)
        searches[after - 1].marked.append(token)
    return [], searches


def find_tokens(
    study: Study,
    recording: str,
    audio: FileRecording,
    kinds: Collection[TokenKind],
    source: TokenSource | None,
    monitor: Monitor,
) -> list[Token]:
    """`tokens_or_searches`, with the searching done."""
    tokens, searches = tokens_or_searches(study, recording, audio, kinds, source)
    with closing(in_order(partial(search.tokens, audio) for search in searches)) as blocks:
        for number, found in enumerate(blocks, 1):
            monitor.stop_if_cancelled()
            tokens += found
            monitor.progress(number / len(searches))
    return tokens


def _time_s(token: Token) -> float:
    return token.time_s or 0.0


def _not_among(found: list[Token], tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if not any(other.covers(token) for other in found)]

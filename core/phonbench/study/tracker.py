"""What the phoneme-dependent tracker knows of a study: its transcribed releases, and each recording's labels."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Annotated
from weakref import WeakKeyDictionary

import msgspec

from phonbench.analysis.formants.phoneme import NOT_FITTED, Known, found_releases, is_release
from phonbench.analysis.formants.transcribed import REACH_MS, Estimator, Point, Transcribed
from phonbench.analysis.methods import Method
from phonbench.cache import digest_of
from phonbench.errors import InputError
from phonbench.formats.labels import labels_beside
from phonbench.formats.stamps import Stamp, stamp_of
from phonbench.formats.versioned import Versioned, read_versioned
from phonbench.records import Span, Token
from phonbench.study.documents import FORMAT
from phonbench.study.marks import FORMANT_KINDS, Mark, between
from phonbench.study.slots import anchor_of, by_token
from phonbench.study.store import Store
from phonbench.study.study import Study

TRACKER_FILE = "tracker.json"
FEWEST_RELEASES = 12  # for each formant; the thesis has 36


class TrackerFile(Versioned, forbid_unknown_fields=True):
    """The marks and not just their means, so that each token can be tracked by a model that lacks its own."""

    judge: str
    releases: Annotated[list[Transcribed], msgspec.Meta(max_length=100_000)]


def transcribed(study: Study, recording: str, marks: Sequence[Mark]) -> Iterator[Transcribed]:
    """Each labelled release with the formant marks that follow it, timed from the judge's landmark if there is one."""
    points = [mark for mark in marks if mark.kind in FORMANT_KINDS and mark.measurable]
    if not points:
        return
    audio, filled = study.open_audio(recording), by_token(marks)
    for token in filter(is_release, study.tokens(recording)):
        release_s = anchor_of(token, filled.get(token.id, {}))
        if release_s is None and between(points, Span(token.time_s or 0, token.time_s or 0).widened(0.2)):
            release_s = next((time_s for time_s, _ in found_releases(audio, (token,))), None)
        if release_s is None:
            continue
        own = [m for m in between(points, Span(release_s, release_s + REACH_MS / 1000)) if m.token in (None, token.id)]
        if found := [Point.at(audio, release_s, FORMANT_KINDS.index(m.kind) + 1, m.time_s, m.value) for m in own]:
            yield Transcribed(token, found)


def _check_enough(releases: Sequence[Transcribed]) -> None:
    counts = {f: len({one.token.id for one in releases if any(p.formant == f for p in one.points)}) for f in (1, 2, 3)}
    if counts[rarest := min(counts, key=lambda formant: counts[formant])] < FEWEST_RELEASES:
        raise InputError(
            f"the tracker needs {FEWEST_RELEASES} labelled stop or nasal releases with each of F1–F3 marked in their "
            f"first {REACH_MS} ms, and F{rarest} has {counts[rarest]}"
        )


def save_tracker(store: Store, judge: str, releases: list[Transcribed]) -> None:
    def alter(file: TrackerFile) -> None:
        file.judge, file.releases = judge, releases

    _check_enough(releases)
    try:
        store.change(TrackerFile(FORMAT, judge, []), TRACKER_FILE, alter)
    except OSError as error:
        raise InputError(f"{store.path / TRACKER_FILE}: cannot be written: {error.strerror}") from error


@lru_cache(maxsize=4)
def _read(stamp: Stamp) -> tuple[str, Estimator] | str:
    try:
        releases = read_versioned(Path(stamp.path), TrackerFile, FORMAT).releases
    except InputError as error:
        return str(error)
    try:
        _check_enough(releases)
    except InputError as error:
        return f"{stamp.path}: {error}"
    return digest_of(releases), Estimator(releases)


_bound = WeakKeyDictionary[Study, dict[str, tuple[object, list[Token], Known | str]]]()


def bind(method: Method, study: Study, recording: str) -> Method:
    """This is called for every redraw, so it only looks for changes. What is wrong is told when the method runs."""
    tracker, tokens = stamp_of(study.store_for(recording).path / TRACKER_FILE), study.tokens(recording)
    labels, remembered = stamp_of(labels_beside(study.path_of(recording))), _bound.setdefault(study, {})
    stamps, last_tokens, known = remembered.get(recording, (None, [], NOT_FITTED))
    if stamps != (tracker, labels) or last_tokens is not tokens:
        if isinstance(read := _read(tracker) if tracker else NOT_FITTED, str):
            known = read
        else:
            known = Known(digest_of((read[0], tokens, labels)), tokens, Path(labels.path) if labels else None, read[1])
        remembered[recording] = (tracker, labels), tokens, known
    return replace(method, options=(("known", known),))

"""Another tool's results as the marks of a judge."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from msgspec.structs import replace

from phonbench.errors import InputError
from phonbench.evaluate.matching import match_events, sample_track
from phonbench.formats.findings import Findings
from phonbench.records import LONGEST_VOT_S, SAME_TOKEN_S, TOKEN_KINDS, Span, Token
from phonbench.study.edits import Edit
from phonbench.study.marks import FORMANT_KINDS, Mark, MarkKind, between, new_id, now, subject_of
from phonbench.study.pooling import Pool
from phonbench.study.slots import LANDMARK, VOICE_ONSET, anchor_of, by_token, slots_of
from phonbench.study.study import Study

THINNED_STEP_S = 0.01
MOST_MARKS = 100_000  # of one recording


def edit_importing(study: Study, recording: str, judge: str, findings: Findings) -> Edit:
    """It replaces what the judge had of the same subjects. Formants are taken at the protocol's times."""
    earlier = study.marks(recording).get(judge, [])
    if any(mark.origin != "imported" for mark in earlier):
        raise InputError(f"{judge} has marked {recording} by hand; give the imported judge a name of its own")
    tokens, added = study.tokens(recording), list[Mark]()
    if "pulses" in findings:
        added += [_mark("pulse", time_s) for time_s in findings["pulses"]["time_s"]]
    if "landmarks" in findings:
        added += _landmarks(findings["landmarks"], tokens)
    if "formants" in findings:
        own = added if "landmarks" in findings else earlier
        at_slots = list(_formants_at_slots(findings["formants"], study, recording, own))
        added += at_slots or _thinned(findings["formants"])
    if len(added) > MOST_MARKS:
        raise InputError(
            f"{recording}: that would be more than {MOST_MARKS:,} marks; choose tokens first, or import it as a method"
        )
    removed = tuple(mark for mark in earlier if subject_of(mark.kind) in findings)
    return Edit("import", recording, judge, removed, tuple(added))


def _mark(kind: MarkKind, time_s: float, **more: Any) -> Mark:
    return Mark(new_id(), kind, round(time_s, 9), "imported", made_at=now(), **more)


def _landmarks(table: pl.DataFrame, tokens: list[Token]) -> list[Mark]:
    """Those near a token answer its slots, and the others stay free."""
    marks = {mark.id: mark for mark in (_mark(kind, time_s) for time_s, kind in table["time_s", "kind"].iter_rows())}
    onsets = [mark for mark in marks.values() if mark.kind == "voice_onset"]
    for kind in TOKEN_KINDS:
        asking, found = [token for token in tokens if token.kind == kind], [m for m in marks.values() if m.kind == kind]
        asked_s = np.array([token.agreed_s or token.time_s or 0.0 for token in asking])
        partners = match_events(asked_s, np.array([mark.time_s for mark in found]), SAME_TOKEN_S).tolist()
        for token, time_s, partner in zip(asking, asked_s.tolist(), partners, strict=True):
            if partner >= 0:
                time_s, marks[found[partner].id] = found[partner].time_s, _answering(found[partner], token, LANDMARK)
            near = between(onsets, Span(time_s - SAME_TOKEN_S * (partner < 0), time_s + LONGEST_VOT_S))
            if kind == "stop_release" and near:
                marks[near[0].id] = _answering(near[0], token, VOICE_ONSET)
    return list(marks.values())


def _answering(mark: Mark, token: Token, slot: str) -> Mark:
    return replace(mark, token=token.id, slot=slot)


def _formants_at_slots(track: pl.DataFrame, study: Study, recording: str, own: list[Mark]) -> Iterator[Mark]:
    """Counted from the tool's own landmark, or else from the judges', so that both measure at the same instants."""
    ours, theirs = by_token(own), by_token(Pool(study).marks(recording))
    asked = []
    for token in study.tokens(recording):
        anchors_s = (*(anchor_of(token, filled.get(token.id, {})) for filled in (ours, theirs)), token.time_s)
        if (anchor_s := next((time_s for time_s in anchors_s if time_s is not None), None)) is not None:
            asked += [(token, slot, anchor_s) for slot in slots_of(study.protocol, token)]
    for kind in (kind for kind in FORMANT_KINDS if f"{kind}_hz" in track.columns):
        of_kind = [(token, slot, anchor_s) for token, slot, anchor_s in asked if slot.kind == kind]
        at_s = np.array([anchor_s + slot.offset_s for _, slot, anchor_s in of_kind])
        values_hz = sample_track(track["time_s"].to_numpy(), track[f"{kind}_hz"].to_numpy(), at_s)
        for (token, slot, anchor_s), time_s, value_hz in zip(of_kind, at_s.tolist(), values_hz.tolist(), strict=True):
            if not math.isnan(value_hz):
                yield _mark(kind, time_s, frequency_hz=value_hz, token=token.id, slot=slot.name, anchor_s=anchor_s)


def _thinned(track: pl.DataFrame) -> list[Mark]:
    """Of each formant, the first frame in every 10 ms, where the voice is on or the tool does not say."""
    if "voiced" in track.columns:
        track = track.filter(pl.col("voiced").fill_null(1) > 0)
    marks = []
    for kind in (kind for kind in FORMANT_KINDS if f"{kind}_hz" in track.columns):
        frames = track.select("time_s", f"{kind}_hz").drop_nulls()
        frames = frames.filter((pl.col("time_s") / THINNED_STEP_S + 1e-6).floor().is_first_distinct())
        marks += [_mark(kind, time_s, frequency_hz=value_hz) for time_s, value_hz in frames[: MOST_MARKS + 1].rows()]
    return marks

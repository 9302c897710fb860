"""A study of synthetic speech, marked with the synthesiser's true values and chosen errors."""

import numpy as np

from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import FORMANT_KINDS, Mark
from phonbench.study.study import Study
from support import saved, spoken

OFFSETS_MS = (35, 45, 55)


def tokens_of(recording):
    releases = [mark for mark in spoken().landmarks if mark.kind.endswith("release")]
    labels = zip(releases, ["d", "n", "k", "m", "b", "t"], ["aa", "iy", "ae", "uw", "eh", "<b>x"], strict=True)
    return [
        Token(
            f"{recording}:{index}",
            mark.kind,
            round(mark.time_s, 6),
            consonant=consonant,
            context=context,
            speaker=recording[0],
        )
        for index, (mark, consonant, context) in enumerate(labels)
    ]


def formant_marks(token, error_hz=lambda: 0.0, origin="blind", offsets_ms=OFFSETS_MS):
    times_s = token.time_s + np.array(offsets_ms) / 1000
    return [
        Mark(
            f"{token.id}{kind}{ms}",
            kind,
            time_s,
            origin,
            true_hz + error_hz(),
            token=token.id,
            slot=f"{kind}_{ms}ms_hz",
        )
        for ms, time_s, frame in zip(offsets_ms, times_s.tolist(), spoken().formants_at(times_s).tolist(), strict=True)
        for kind, true_hz in zip(FORMANT_KINDS, frame, strict=True)
    ]


def put(study, judge, items, recording="a.wav", removed=()):
    study.do(Edit("mark", recording, judge, removed=tuple(removed), added=tuple(items)))
    assert study.autosave.flush()


def marked_study(folder, recordings=("a.wav",), error_hz=lambda: 0.0, judge="ann"):
    for recording in recordings:
        saved(folder / recording)
    study = Study(folder)
    for recording in recordings:
        tokens = tokens_of(recording)
        put(study, judge, [*tokens, *(mark for token in tokens for mark in formant_marks(token, error_hz))], recording)
    return study

"""A judge's values for the tokens that a classifier is to learn from."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from phonbench.analysis.measures.located import Missing
from phonbench.analysis.nasals.periods import pulses_around
from phonbench.records import SAME_TOKEN_S, Span, Token
from phonbench.study.marks import Mark, between
from phonbench.study.slots import LANDMARK, by_token, column_values

PULSES_WITHIN_S = 0.1


def manual_values(tokens: Sequence[Token], marks: Sequence[Mark]) -> list[dict[str, float]]:
    """By column name, from one judge's marks in one recording. A landmark or pulses marked freely count too."""
    filled, free, rows = by_token(marks), [mark for mark in marks if mark.measurable and not mark.slot], []
    for token in tokens:
        values = column_values(token, filled.get(token.id, {}))
        near = free if token.time_s is None else between(free, Span(token.time_s, token.time_s).widened(SAME_TOKEN_S))
        if times_s := [mark.time_s for mark in near if mark.kind == token.kind]:
            values.setdefault(LANDMARK, min(times_s, key=lambda time_s: abs(time_s - (token.time_s or 0))))
        if token.kind != "stop_release" and "pulse1_s" not in values and (landmark_s := values.get(LANDMARK, 0)) > 0:
            near = between(free, Span(landmark_s, landmark_s).widened(PULSES_WITHIN_S))
            with suppress(Missing):
                six_s = pulses_around(np.array([mark.time_s for mark in near if mark.kind == "pulse"]), landmark_s)
                values |= {f"pulse{number}_s": time_s for number, time_s in enumerate(six_s, 1)}
        rows.append(values)
    return rows

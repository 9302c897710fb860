"""Tokens with their features worked out, so that training and validation never go back to the sound."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from phonbench.analysis import methods as analyses
from phonbench.analysis.measures.located import NOT_APPLICABLE, Located, Missing, Surroundings, locate, search_span
from phonbench.analysis.measures.rows import stretches
from phonbench.audio import Recording
from phonbench.classify.cases import HIDDEN, Features, Marks
from phonbench.classify.methods import ALL_KINDS, Method, named
from phonbench.formats.phones import PLACES, place_of
from phonbench.records import Landmark, Span, Token, TokenKind

COLUMNS = "columns"  # stands for the front end when the features are a table's
FORMANT_REACH_S = 0.1
NOT_MARKED = "not marked"


@dataclass(frozen=True, eq=False)
class Example:
    token: Token
    described: Mapping[str, Features | str]  # by front end: the features, or why there are none
    landmark_s: float | None = None
    recording: str = ""
    sitting: str = ""
    round: str = ""

    @property
    def place(self) -> int:
        """Its label's index in PLACES, or HIDDEN if it has none."""
        place = place_of(self.token.consonant)
        return PLACES.index(place) if place else HIDDEN

    @property
    def from_columns(self) -> bool:
        return COLUMNS in self.described

    def features(self, method: str) -> Features | str:
        return self.described[COLUMNS if self.from_columns else named(method).front_end]

    def missing(self, method: str) -> str | None:
        return features if isinstance(features := self.features(method), str) else None


def undescribed(token: Token, methods: Collection[str], reason: str) -> Example:
    return Example(token, {named(method).front_end: reason for method in methods})


def examples_from(
    audio: Recording,
    tokens: Sequence[Token],
    methods: Collection[str],
    marks: Sequence[Marks] | None = None,
    *,
    corrected: bool = False,
    kinds: Sequence[TokenKind] | None = None,
    recording: str = "",
    sitting: str = "",
    round: str = "",
) -> list[Example]:
    """One for each token, with what the named methods need. A token of no kind takes the surest of `kinds`.

    `marks` holds a judge's values for each token; without it, all is automatic. If `corrected`, all is automatic but
    for the landmarks that the judge did mark.
    """
    front_ends = {named(method).front_end: named(method) for method in methods}
    kinds = kinds or [kind for kind in ALL_KINDS if any(kind in method.kinds for method in front_ends.values())]
    examples, landmarks_s = {}, [None if marks is None else marks[i].get("landmark_s") for i in range(len(tokens))]
    if marks is not None and not corrected:
        landmarks_s = [math.nan if time_s is None else time_s for time_s in landmarks_s]
    for index, found in located_tokens(audio, tokens, landmarks_s, kinds):
        if isinstance(found, Missing):
            examples[index] = undescribed(tokens[index], methods, str(found))
        else:
            own_marks = None if marks is None or corrected else marks[index]
            described = {name: _described(method, found, own_marks) for name, method in front_ends.items()}
            examples[index] = Example(replace(tokens[index], kind=found.kind), described, found.landmark_s)
    return [replace(examples[index], recording=recording, sitting=sitting, round=round) for index in range(len(tokens))]


def located_tokens(
    audio: Recording, tokens: Sequence[Token], marked_s: Sequence[float | None], kinds: Sequence[TokenKind]
) -> Iterator[tuple[int, Located | Missing]]:
    """Each token's index, and its landmark or why it has none. Labels are taken off, so no front end can read them.

    `marked_s` has for each token a judge's landmark, or None for one to be found, or NaN for one to be passed over.
    """
    unlabelled, spans = [replace(token, consonant="") for token in tokens], {}
    for index, token in enumerate(unlabelled):
        try:
            if token.kind == "vowel":
                raise Missing(NOT_APPLICABLE)
            if (time_s := marked_s[index]) is not None:
                if math.isnan(time_s):
                    raise Missing(NOT_MARKED)
                token = unlabelled[index] = replace(token, time_s=time_s, start_s=None, end_s=None)
            spans[index] = search_span(token, audio)
        except Missing as reason:
            yield index, reason
    for stretch, members in stretches(spans):
        around, found = Surroundings(audio, stretch, analyses.FORMANTS[analyses.DEFAULT]), {}
        for index in members:
            try:
                found[index] = _located(unlabelled[index], spans[index], around, kinds, marked_s[index] is not None)
            except Missing as reason:
                yield index, reason
        if found:
            around.focus_on(list(found.values()), FORMANT_REACH_S)
        yield from found.items()


def _located(token: Token, span: Span, around: Surroundings, kinds: Sequence[TokenKind], marked: bool) -> Located:
    """A judge's landmark is taken as it is. So is a token's own time, if there is a voice but no sign of a landmark."""
    kind = token.kind
    if not (marked and kind):
        try:
            found = locate(token, span, around, kinds)
            if not marked:
                return found
            kind = found.kind
        except Missing:
            if not kind or token.time_s is None or not span.widened(0.1).holds(around.detector.pulses_s).any():
                raise
    assert token.time_s is not None
    assert kind is not None and kind != "vowel"
    return Located(token, kind, span, Landmark(token.time_s, kind, float(marked)), around)


def _described(method: Method, token: Located, marks: Marks | None) -> Features | str:
    try:
        return method.describe(token, marks) if token.kind in method.kinds else NOT_APPLICABLE
    except Missing as reason:
        return str(reason)

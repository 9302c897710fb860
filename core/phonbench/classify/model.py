"""Training a model on examples, and asking it about others."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from phonbench.classify.cases import HIDDEN, Case, Features
from phonbench.classify.examples import Example
from phonbench.classify.groups import FEWEST_OF_A_PLACE, groups_of, natural_hold_out
from phonbench.classify.methods import ALL_KINDS, BUILT_IN, default_for, named
from phonbench.errors import InputError
from phonbench.formats.phones import PLACES, Place
from phonbench.records import Floats, TokenKind

ANSWERS: tuple[Place | Literal["unknown"], ...] = (*PLACES, "unknown")
TIE = 1e-9
UNTAUGHT = "not trained on this kind"


class Answer(NamedTuple):
    place: Place | Literal["unknown"]
    confidence: float  # NaN if the token could not be described
    probabilities: Floats  # for each of PLACES
    kind: TokenKind | None
    missing: str | None = None


@dataclass(frozen=True)
class Part:
    """One fit of one method. A kind of None stands for tokens whose table gave them none."""

    method: str
    kinds: tuple[TokenKind | None, ...]
    counts: dict[Place, int]  # of training tokens
    parameters: Any


@dataclass(frozen=True)
class Model:
    parts: tuple[Part, ...]
    speakers: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # the table's columns that it reads in place of sound
    left_out: tuple[str, ...] = ()  # sentences on the tokens that training could not use
    path: Path | None = None  # where it was read from

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(part.method for part in self.parts))

    @property
    def method(self) -> str:
        return ", ".join(self.methods)

    @property
    def kinds(self) -> list[TokenKind]:
        return [kind for part in self.parts for kind in part.kinds if kind]

    def part_for(self, kind: TokenKind | None) -> Part | None:
        if len(self.parts) == 1 and self.columns and (kind is None or not self.kinds):
            return self.parts[0]
        return next((part for part in self.parts if kind in part.kinds), None)


def built_in_model() -> Model:
    method = named(BUILT_IN)
    return Model((Part(BUILT_IN, method.kinds, {}, method.classifier.fit([])),))


def chosen_methods(method: str | None, *, from_columns: bool) -> dict[TokenKind | None, str]:
    """The method for each kind of token: the named one, or else each kind's default."""
    if method and from_columns and not named(method).takes_columns:
        raise InputError(f"the method {method} works on sound, so it cannot be trained on a table's columns")
    kinds: list[TokenKind | None] = [*ALL_KINDS, None]
    return {kind: method or default_for(kind, from_columns=from_columns) for kind in kinds}


def train_model(examples: Sequence[Example], method: str | None = None, only_for: Sequence[Example] = ()) -> Model:
    """Fit the named method, or else the default, to every kind of token that has enough labelled examples.

    A model that is `only_for` some examples gives them the same answers, but may skip the contexts that they lack.
    """
    speakers = sorted({example.token.speaker for example in examples} - {""})
    from_columns = any(example.from_columns for example in examples)
    method_of = chosen_methods(method, from_columns=from_columns)
    by_kind, unused = defaultdict[TokenKind | None, list[Case]](list), Counter[str]()
    for example, group in zip(examples, groups_of(examples, natural_hold_out(examples)), strict=True):
        kind = example.token.kind
        if kind == "vowel" or example.place == HIDDEN:
            unused["the consonant is not a labial, alveolar or velar stop or nasal"] += 1
        elif isinstance(features := example.features(method_of[kind]), str):
            unused[features] += 1
        else:
            by_kind[kind].append(Case(example.token, example.place, features, group))
    pools = defaultdict[tuple[str, TokenKind | None], list[Case]](list)
    for kind, cases in by_kind.items():
        counts = Counter(case.place for case in cases)
        enough = {place for place, count in counts.items() if count >= FEWEST_OF_A_PLACE}
        kept = [case for case in cases if case.place in enough and len(enough) > 1]
        unused[f"a place needs {FEWEST_OF_A_PLACE} tokens, and a kind two such places"] += len(cases) - len(kept)
        pools[method_of[kind], None if named(method_of[kind]).pools_kinds else kind] += kept
    left_out = tuple(f"left out {count} of {len(examples)} tokens: {why}" for why, count in unused.items() if count)
    parts = tuple(_part(name, cases, only_for) for (name, _), cases in pools.items() if cases)
    if not parts:
        raise InputError("; ".join(("there is too little to train on", *left_out)))
    columns = tuple(next(iter(by_kind.values()))[0].features) if from_columns else ()
    return Model(parts, tuple(speakers), columns, left_out)


def _part(method: str, cases: Sequence[Case], only_for: Sequence[Example]) -> Part:
    counts = Counter(PLACES[case.place] for case in cases)
    kinds = tuple(dict.fromkeys(case.token.kind for case in cases))
    classifier = named(method).classifier
    asked = [_hidden(one, features) for one in only_for if not isinstance(features := one.features(method), str)]
    fitted = classifier.fit_for(cases, asked) if asked and classifier.fit_for else classifier.fit(cases)
    return Part(method, kinds, dict(counts), fitted)


def _hidden(example: Example, features: Features) -> Case:
    return Case(replace(example.token, consonant=""), HIDDEN, features)


def unanswered(example: Example, reason: str) -> Answer:
    return Answer("unknown", math.nan, np.full(len(PLACES), np.nan), example.token.kind, reason)


def answers(model: Model, examples: Sequence[Example]) -> list[Answer]:
    """The place of each example, whose own label is hidden from the classifier. A tie for first is unknown."""
    found, asked = {}, defaultdict[int, dict[int, Case]](dict)
    for index, example in enumerate(examples):
        kind = example.token.kind
        part = model.part_for(kind)
        if part is None:
            reason = None if kind else example.missing(model.methods[0])
            found[index] = unanswered(example, reason or UNTAUGHT)
        elif isinstance(features := example.features(part.method), str):
            found[index] = unanswered(example, features)
        else:
            asked[id(part)][index] = _hidden(example, features)
    for part in model.parts:
        if cases := asked[id(part)]:
            for index, row in zip(cases, _probabilities(model, part, list(cases.values())), strict=True):
                second, first = np.sort(row)[-2:]
                place = PLACES[int(row.argmax())] if first - second > TIE else "unknown"
                found[index] = Answer(place, float(first), row, examples[index].token.kind)
    return [found[index] for index in range(len(examples))]


def _probabilities(model: Model, part: Part, cases: Sequence[Case]) -> Floats:
    """Only use can show whether stored parameters fit each other and the features."""
    classifier = named(part.method).classifier
    if model.path is None:
        return classifier.probabilities(part.parameters, cases)
    try:
        with np.errstate(all="ignore"):
            rows = classifier.probabilities(part.parameters, cases)
        if rows.shape != (len(cases), len(PLACES)) or not ((rows >= 0) & (rows <= 1)).all():
            raise ValueError("its numbers give no probabilities")
    except (ValueError, LookupError, TypeError, ArithmeticError) as error:
        raise InputError(f"{model.path}: the model is damaged ({error}); train it again") from error
    return rows

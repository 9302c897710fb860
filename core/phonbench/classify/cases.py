"""What a classifier is given, and what it must supply. To add one, write a `Classifier` and name it in methods.py."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from xxhash import xxh3_64

from phonbench.analysis.network import MODELS
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers, Token

Array = np.ndarray[Any, Any]  # floats of any shape, as a field of a classifier's parameters
Features = Mapping[str, Any]  # named numbers or arrays
Marks = Mapping[str, float]  # a judge's values for one token, by column name
Parameters = TypeVar("Parameters")
HIDDEN = -1


class Case(NamedTuple):
    """One token as a classifier sees it. Outside training, its place is HIDDEN and its consonant is blank."""

    token: Token
    place: int  # in PLACES
    features: Features
    group: str = ""  # cases that share one belong in the same fold


@dataclass(frozen=True)
class Classifier(Generic[Parameters]):
    """`fit` gets at least two places. `probabilities` has a row for each case and a column for each of PLACES."""

    parameters: type[Parameters]  # a msgspec.Struct of plain data
    fit: Callable[[Sequence[Case]], Parameters]
    probabilities: Callable[[Parameters, Sequence[Case]], Floats]
    version: Callable[[], str] = lambda: "1"  # changes whenever stored parameters would mean something else
    fit_for: Callable[[Sequence[Case], Sequence[Case]], Parameters] | None = None  # quicker, for these tokens only


def matrix(cases: Sequence[Case], names: Sequence[str]) -> Floats:
    """Named features, of shape (cases, names), with NaN for a gap."""
    return np.array([[case.features.get(name, np.nan) for name in names] for case in cases], float)


def places_of(cases: Sequence[Case]) -> Integers:
    return np.array([case.place for case in cases], int)


def from_scores(log_scores: Floats, places: Sequence[int]) -> Floats:
    """Probabilities for all of PLACES, from log-likelihoods of shape (cases, places) for some of them."""
    odds = np.zeros((len(log_scores), len(PLACES)))
    odds[:, list(places)] = np.exp(log_scores - log_scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def squared_distances(points: Floats, others: Floats) -> Floats:
    """From each row of one to each row of the other."""
    return np.asarray(np.maximum((points**2).sum(axis=1)[:, None] + (others**2).sum(axis=1) - 2 * points @ others.T, 0))


def thinned(rows: Array, most: int) -> Array:
    """Evenly spaced rows, for a method whose cost grows faster than their number."""
    return np.asarray(rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)])


def folds_of(groups: Sequence[str], places: Integers, most: int = 5) -> Integers:
    """Each case's fold. Groups stay whole, and are dealt out place by place so that every fold gets its share."""
    order = dict.fromkeys(groups[index] for index in np.argsort(places, kind="stable"))
    fold_of = {group: number % most for number, group in enumerate(order)}
    return np.array([fold_of[group] for group in groups], int)


@cache
def network_version(name: str) -> str:
    return f"{name}-{xxh3_64((MODELS / f'{name}.npz').read_bytes()).hexdigest()[:8]}"

"""The default classifiers: a shipped network's opinion, corrected by kernel ridge regressions on the user's tokens.

One regression works on the spectra themselves, where a speaker's own nasal resonances show, and one on the network's
traits. They err on different tokens, so their sum beats either, and with few tokens the network's opinion carries it.
"""

from collections.abc import Sequence
from functools import partial

import msgspec
import numpy as np

from phonbench.analysis.measures.located import Located
from phonbench.analysis.nasals.learned import MEL_BANDS, listen, mel_levels, power_around
from phonbench.classify.cases import (
    Array,
    Case,
    Classifier,
    Features,
    Marks,
    folds_of,
    from_scores,
    network_version,
    places_of,
    squared_distances,
    thinned,
)
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers

VIEWS = {"spectra": (1.0, 0.03), "traits": (0.5, 0.1)}  # each regression's weight, and its ridge
NETWORK_WEIGHT = 0.05
STOP_NETWORK_TRUST = 4.0  # bursts differ less between speakers than murmurs do
AFTER_BURST_MS = range(0, 51, 10)
OTHER_KIND = 0.75  # how much a closure says about a release
MOST_IN_A_CELL, FOLDS = 400, 10
GAINS, USUAL_GAIN, GAIN_SPREAD = np.geomspace(0.05, 20, 80), 4.0, 0.7
WRONG_LABEL_P = 0.01
# A spectrum's broad shape belongs to the voice and the vowel, so most of it is taken away.
_BROAD = np.exp(-0.5 * (np.subtract.outer(np.arange(MEL_BANDS), np.arange(MEL_BANDS)) / 5) ** 2)
_DETAIL = np.eye(MEL_BANDS) - 0.6 * _BROAD / _BROAD.sum(axis=0)


def describe_nasal(token: Located, _: Marks | None) -> Features:
    # An aligner and the detector go wrong in different ways, so halfway between them is steadier than either.
    time_s = token.landmark_s if token.token.time_s is None else (token.landmark_s + token.token.time_s) / 2
    heard = listen(token.around.audio, time_s, closure=token.kind == "nasal_closure")
    return {"scores": heard.scores, "traits": heard.traits, "spectra": (heard.near @ _DETAIL).ravel()}


def describe_stop(token: Located, _: Marks | None) -> Features:
    detector = token.around.detector
    power = power_around(token.around.audio, token.landmark_s, AFTER_BURST_MS, closure=False)
    spectra = mel_levels(power, closure=False)[:, :MEL_BANDS] @ _DETAIL
    scores = STOP_NETWORK_TRUST * detector.place_scores(token.kind, token.landmark_s)
    return {"scores": scores, "traits": detector.hidden_at(token.landmark_s), "spectra": spectra.ravel()}


class Regression(msgspec.Struct):
    points: Array
    mean_distance: float  # squared
    weights: Array  # of shape (points, PLACES)


class Adapted(msgspec.Struct):
    kinds: list[str]  # of each point
    regressions: dict[str, Regression]
    offsets: dict[str, Array]  # for each kind and place; NaN for a place that the kind never had
    gain: float  # from scores to log odds


def _stacked(cases: Sequence[Case], name: str) -> Floats:
    return np.array([case.features[name] for case in cases], float).round(3)  # which keeps the model file small


def _kinds(cases: Sequence[Case]) -> Array:
    return np.array([str(case.token.kind) for case in cases])


def _kernel(distances: Floats, mean_distance: float, kinds: Array, other_kinds: Array) -> Floats:
    return np.asarray(np.exp(-0.5 * distances / mean_distance) * np.where(kinds[:, None] == other_kinds, 1, OTHER_KIND))


def _cells(cases: Sequence[Case]) -> Integers:
    return np.unique([f"{case.token.kind} {case.place}" for case in cases], return_inverse=True)[1]


def fit(cases: Sequence[Case]) -> Adapted:
    cells = _cells(cases)
    cases = [
        cases[i] for cell in range(cells.max() + 1) for i in thinned(np.flatnonzero(cells == cell), MOST_IN_A_CELL)
    ]
    cells, kinds, places = _cells(cases), _kinds(cases), places_of(cases)
    sizes, folds = np.bincount(cells)[cells], folds_of([case.group for case in cases], places, FOLDS)
    targets, held_out, regressions = np.eye(len(PLACES))[places], NETWORK_WEIGHT * _stacked(cases, "scores"), {}
    targets -= 1 / len(PLACES)
    for name, (weight, ridge) in VIEWS.items():
        points = _stacked(cases, name)
        distances = squared_distances(points, points)
        mean_distance = max(float(distances.mean()), 1e-6)
        # A token of a common place is trusted less, so that the places weigh equally.
        ridges = ridge * sizes * (1 / sizes).mean()
        inverse = np.linalg.inv(_kernel(distances, mean_distance, kinds, kinds) + np.diag(ridges))
        weights = inverse @ targets
        regressions[name] = Regression(points, mean_distance, (weight * weights).round(5))
        for held in (folds == fold for fold in np.unique(folds)):  # what each fold would score without itself
            held_out[held] += weight * (targets[held] - np.linalg.solve(inverse[np.ix_(held, held)], weights[held]))
    offsets = {}
    for kind in np.unique(kinds).tolist():
        own = kinds == kind
        centre = np.average(held_out[own], axis=0, weights=1 / sizes[own])
        offsets[kind] = np.where(np.isin(np.arange(len(PLACES)), places[own]), -centre, np.nan)
    return Adapted(kinds.tolist(), regressions, offsets, _gain(_offset(held_out, offsets, kinds), places, 1 / sizes))


def _offset(scores: Floats, offsets: dict[str, Array], kinds: Array) -> Floats:
    shifts = np.array([offsets[kind] for kind in kinds])
    return np.where(np.isnan(shifts), -np.inf, scores + shifts)


def _gain(scores: Floats, places: Integers, weights: Floats) -> float:
    """The one that best calibrates the held-out scores, though a few labels may be wrong."""

    def log_posterior(gain: float) -> float:
        right_p = from_scores(gain * scores, range(len(PLACES)))[np.arange(len(places)), places]
        evidence = len(places) * np.average(np.log(right_p + WRONG_LABEL_P), weights=weights)
        return float(evidence - 0.5 * (np.log(gain / USUAL_GAIN) / GAIN_SPREAD) ** 2)

    return float(max(GAINS, key=log_posterior))


def probabilities(model: Adapted, cases: Sequence[Case]) -> Floats:
    scores, kinds = NETWORK_WEIGHT * _stacked(cases, "scores"), _kinds(cases)
    for name, regression in model.regressions.items():
        distances = squared_distances(_stacked(cases, name), regression.points)
        scores += _kernel(distances, regression.mean_distance, kinds, np.array(model.kinds)) @ regression.weights
    return from_scores(model.gain * _offset(scores, model.offsets, kinds), range(len(PLACES)))


NASAL = Classifier(Adapted, fit, probabilities, partial(network_version, "nasals"))
STOP = Classifier(Adapted, fit, probabilities, partial(network_version, "landmarks"))

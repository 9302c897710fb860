"""A shrunk linear discriminant on log-mel spectra around the landmark."""

from collections.abc import Sequence

import msgspec
import numpy as np

from phonbench.analysis.landmarks import front_end
from phonbench.analysis.measures.located import Located
from phonbench.classify.cases import Array, Case, Classifier, Features, Marks, from_scores, places_of
from phonbench.records import Floats

REACH_FRAMES, EVERY = 8, 3


def describe(token: Located, _: Marks | None) -> Features:
    margin = (front_end.EDGE_FRAMES + REACH_FRAMES) * front_end.STEP
    first = round(token.landmark_s * front_end.RATE_HZ) - margin
    frames = front_end.features(token.around.audio.read(first, 2 * margin, front_end.RATE_HZ))
    return {"spectra": frames[::EVERY, : front_end.MEL_BANDS].ravel()}


class Discriminant(msgspec.Struct):
    places: list[int]
    weights: Array
    offsets: Array


def fit(cases: Sequence[Case]) -> Discriminant:
    from sklearn.covariance import ledoit_wolf

    spectra, (places, labels) = _spectra(cases), np.unique(places_of(cases), return_inverse=True)
    means = np.array([spectra[labels == label].mean(axis=0) for label in range(len(places))])
    covariance = ledoit_wolf(spectra - means[labels], assume_centered=True)[0]
    weights = np.linalg.solve(covariance + 1e-6 * np.eye(len(covariance)), means.T)
    return Discriminant(places.tolist(), weights, -0.5 * (means * weights.T).sum(axis=1))


def probabilities(model: Discriminant, cases: Sequence[Case]) -> Floats:
    return from_scores((_spectra(cases) @ model.weights + model.offsets) / 5, model.places)


def _spectra(cases: Sequence[Case]) -> Floats:
    return np.array([case.features["spectra"] for case in cases], float)


CLASSIFIER = Classifier(Discriminant, fit, probabilities)

"""What the textbook classifiers share: standardised features, and tuning in folds of the training cases."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec
import numpy as np

from phonbench.analysis.nasals import features as wang
from phonbench.classify.cases import Array, Case, Classifier, folds_of, from_scores, matrix, places_of
from phonbench.errors import InputError
from phonbench.records import Floats, Integers

MOST_FEATURES = 500
Rule = TypeVar("Rule")
Setting = TypeVar("Setting")


class Training(NamedTuple):
    points: Floats  # of shape (cases, features)
    labels: Integers  # from 0, with none left out
    folds: Integers

    @property
    def classes(self) -> list[Floats]:
        return [self.points[self.labels == label] for label in range(self.labels.max() + 1)]

    @property
    def means(self) -> Floats:
        return np.array([points.mean(axis=0) for points in self.classes])

    @property
    def equal_priors(self) -> Floats:
        return np.full(self.labels.max() + 1, 1 / (self.labels.max() + 1))


class Linear(msgspec.Struct):
    weights: Array
    offsets: Array

    @classmethod
    def of(cls, fitted: Any) -> "Linear":
        """From one of scikit-learn's, which for two classes has one row: the second against the first."""
        halves = [-0.5, 0.5] if len(fitted.classes_) == 2 else 1
        return cls(fitted.coef_.T * halves, fitted.intercept_ * halves)

    def log_scores(self, points: Floats) -> Floats:
        return np.asarray(points @ self.weights + self.offsets)


class Scaled(msgspec.Struct, Generic[Rule]):
    names: list[str]
    means: Array
    mixing: Array  # scales the centred features, and merges them
    places: list[int]
    rule: Rule


def on_scaled_features(
    rule: type[Rule],
    learn: Callable[[Training], Rule],
    log_scores: Callable[[Rule, Floats], Floats],
    *,
    names: Sequence[str] = (),
    merge: bool = True,
) -> Classifier[Any]:
    """A classifier on the named features, or on all. A gap takes the training mean.

    Wang's 52 features are merged where they are correlated, if `merge`; a table's columns never are.
    """

    def fit(cases: Sequence[Case]) -> Scaled[Rule]:
        given = list(names or cases[0].features)
        if len(given) > MOST_FEATURES:
            raise InputError(f"there are {len(given)} features, and the limit is {MOST_FEATURES}")
        values = np.ma.masked_invalid(matrix(cases, given))
        varies = values.std(axis=0).filled(0) > 1e-9 * np.abs(values).max(axis=0).filled(0)
        if not varies.any():
            raise InputError("none of the features varies from token to token")
        means = values[:, varies].mean(axis=0).filled()
        centred = (values[:, varies] - means).filled(0)
        mixing = np.diag(1 / centred.std(axis=0))
        if merge and tuple(given) == wang.NAMES:
            mixing = mixing @ wang.merging(centred @ mixing)
        places, labels = np.unique(places_of(cases), return_inverse=True)
        training = Training(centred @ mixing, labels, folds_of([case.group for case in cases], labels))
        return Scaled(np.array(given)[varies].tolist(), means, mixing, places.tolist(), learn(training))

    def probabilities(model: Scaled[Rule], cases: Sequence[Case]) -> Floats:
        points = np.nan_to_num(matrix(cases, model.names) - model.means) @ model.mixing
        return from_scores(log_scores(model.rule, points), model.places)

    return Classifier(Scaled[rule], fit, probabilities)  # type: ignore[valid-type]


def tuned(
    training: Training,
    settings: Sequence[Setting],
    learn: Callable[[Training, Setting], Rule],
    log_scores: Callable[[Rule, Floats], Floats],
) -> Rule:
    """The rule learnt with the setting that does best on held-out folds. A tie goes to the earlier setting."""
    points, labels, folds = training
    weights, right = 1 / np.bincount(labels)[labels], np.zeros(len(settings))
    for held in (folds == fold for fold in np.unique(folds)):
        if np.bincount(labels[~held], minlength=labels.max() + 1).min() >= 2:
            rest = Training(points[~held], labels[~held], folds[~held])
            for index, setting in enumerate(settings):
                right[index] += weights[held] @ (
                    log_scores(learn(rest, setting), points[held]).argmax(1) == labels[held]
                )
    return learn(training, settings[int(right.round(9).argmax())])

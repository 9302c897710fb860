"""The two classifiers that Wang left for later: logistic regression and nearest neighbours (Wang 2003, §6)."""

from functools import partial

import msgspec
import numpy as np

from phonbench.classify.cases import Array
from phonbench.classify.scaled import Linear, Training, on_scaled_features, tuned
from phonbench.records import Floats

COSTS = (0.3, 0.03, 3.0, 30.0)
NEIGHBOUR_COUNTS = (5, 9, 3, 15, 1)


def logistic(training: Training, cost: float) -> Linear:
    from sklearn.linear_model import LogisticRegression

    # The cost is given as each token's weight, since scikit-learn 1.10 renames the parameter for it.
    regression = LogisticRegression(class_weight="balanced", solver="newton-cg")
    return Linear.of(regression.fit(training.points, training.labels, np.full(len(training.labels), cost)))


class Neighbours(msgspec.Struct):
    points: Array
    labels: list[int]
    count: int


def neighbours(training: Training, count: int) -> Neighbours:
    return Neighbours(training.points, training.labels.tolist(), min(count, len(training.points)))


def neighbour_scores(rule: Neighbours, points: Floats) -> Floats:
    """Nearer neighbours weigh more, and so do those of a rarer class."""
    from sklearn.neighbors import KNeighborsClassifier

    fitted = KNeighborsClassifier(rule.count, weights="distance").fit(rule.points, rule.labels)
    votes = fitted.predict_proba(points) / np.unique(rule.labels, return_counts=True)[1]
    return np.asarray(np.log(votes / votes.sum(axis=1, keepdims=True) + 0.5 / rule.count))


LOGISTIC = on_scaled_features(
    Linear, partial(tuned, settings=COSTS, learn=logistic, log_scores=Linear.log_scores), Linear.log_scores
)
KNN = on_scaled_features(
    Neighbours,
    partial(tuned, settings=NEIGHBOUR_COUNTS, learn=neighbours, log_scores=neighbour_scores),
    neighbour_scores,
)

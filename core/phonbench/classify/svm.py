"""A support vector machine with a Gaussian kernel, tuned by GACV (Wang 2003, §5.6), for each pair of places."""

from itertools import combinations

import msgspec
import numpy as np

from phonbench.classify.cases import Array, squared_distances, thinned
from phonbench.classify.scaled import Training, on_scaled_features
from phonbench.records import Floats

COSTS = 2.0 ** np.arange(-1, 8, 2)  # 1 / (2nλ)
WIDTHS = 2.0 ** np.arange(-2, 5)  # σ² for each feature
MOST_OF_A_PLACE = 500
LOG_ODDS_AT_MARGIN = 2.0


class Machine(msgspec.Struct):
    """Its decision is positive for the second of its two classes."""

    classes: tuple[int, int]
    vectors: Array
    weights: Array
    offset: float
    variance: float

    def decisions(self, points: Floats) -> Floats:
        kernel = np.exp(-squared_distances(points, self.vectors) / (2 * self.variance))
        return np.asarray(kernel @ self.weights + self.offset)


def gacv(margins: Floats, multipliers: Floats, kernel: Floats, weights: Floats) -> float:
    """An estimate of the hinge loss with each token left out in turn (eq. 5.30–5.33).

    A margin is g·f(x), and a multiplier is the thesis's α / (2nλ). K(x, x) is taken about the mean, which
    changes no fit, since the offset absorbs a constant. Otherwise every wide kernel would be charged for that constant.
    """
    own_pulls = multipliers * (kernel.diagonal() - 2 * kernel.mean(axis=1) + kernel.mean())
    return float(np.average(np.maximum(1 - margins, 0) + own_pulls * np.where(margins < -1, 2, 1), weights=weights))


def _best_machine(training: Training, classes: tuple[int, int]) -> Machine:
    from sklearn.svm import SVC

    first, second = (thinned(training.classes[label], MOST_OF_A_PLACE) for label in classes)
    points, signs = np.vstack([first, second]), np.repeat([-1, 1], [len(first), len(second)])
    distances, scored = squared_distances(points, points), []
    for variance in (WIDTHS * points.shape[1]).tolist():
        kernel = np.exp(-distances / (2 * variance))
        for cost in COSTS:
            fitted = SVC(C=cost, kernel="precomputed", class_weight="balanced").fit(kernel, signs)
            weights, offset, multipliers = fitted.dual_coef_[0], float(fitted.intercept_[0]), np.zeros(len(points))
            multipliers[fitted.support_] = np.abs(weights)
            margins = signs * (kernel[:, fitted.support_] @ weights + offset)
            score = gacv(margins, multipliers, kernel, np.where(signs < 0, 1 / len(first), 1 / len(second)))
            scored.append((score, Machine(classes, points[fitted.support_], weights, offset, variance)))
    return min(scored, key=lambda pair: pair[0])[1]


def learn(training: Training) -> list[Machine]:
    return [_best_machine(training, pair) for pair in combinations(range(len(training.classes)), 2)]


def log_scores(machines: list[Machine], points: Floats) -> Floats:
    """A class scores by how surely it wins all its contests."""
    scores = np.zeros((len(points), len({label for machine in machines for label in machine.classes})))
    for machine in machines:
        log_odds = LOG_ODDS_AT_MARGIN * machine.decisions(points)
        scores[:, machine.classes] -= np.logaddexp(0, np.stack([log_odds, -log_odds], axis=1))
    return scores


CLASSIFIER = on_scaled_features(list[Machine], learn, log_scores)

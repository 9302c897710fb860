"""Wang's principal components and discriminants (Wang 2003, §3.2, §5.4 and §5.5).

With fewer tokens than features his covariances would be singular, so here they are shrunk toward a sphere.
"""

from functools import partial

import msgspec
import numpy as np

from phonbench.analysis.measures.located import Located
from phonbench.analysis.nasals.features import COMBINED_SPECTRA, wang_features
from phonbench.analysis.nasals.periods import five_periods
from phonbench.classify.cases import Array, Features, Marks
from phonbench.classify.scaled import Linear, Training, on_scaled_features, tuned
from phonbench.errors import InputError
from phonbench.records import Floats

COMPONENT_COUNTS = (8, 5, 12, 3, 17, 2, 24, 33, 44)
SMALLEST_VARIANCE = 1e-4


def describe(token: Located, marks: Marks | None) -> Features:
    return wang_features(five_periods(token, marks))


class Centres(msgspec.Struct):
    """Class j scores offsets[j] − ½ |(x − means[j]) @ axes[j]|²."""

    means: Array
    axes: Array
    offsets: Array


def log_scores(rule: Centres, points: Floats) -> Floats:
    return np.asarray(rule.offsets - 0.5 * (((points - rule.means[:, None]) @ rule.axes) ** 2).sum(axis=2).T)


def _covariance(points: Floats) -> Floats:
    from sklearn.covariance import oas

    return np.asarray(oas(points)[0] + SMALLEST_VARIANCE * np.eye(points.shape[1]))


def principal_components(training: Training, count: int) -> Centres:
    """Mahalanobis distance by each class's own covariance, in the leading axes of the pooled one (eq. 3.4–3.7)."""
    from sklearn.decomposition import PCA

    within = training.points - training.means[training.labels]
    with np.errstate(invalid="ignore"):  # it divides by the total variance, which may be 0
        leading = PCA(min(count, *within.shape), svd_solver="full").fit(within).components_.T
    axes = [leading @ np.linalg.cholesky(np.linalg.inv(_covariance(points @ leading))) for points in training.classes]
    return Centres(training.means, np.array(axes), np.zeros(len(axes)))


def class_independent(training: Training) -> Linear:
    """One transform for all classes (eq. 5.17), which decides as the classical LDA of eq. 5.12 does."""
    from sklearn.covariance import OAS
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    lda = LinearDiscriminantAnalysis(solver="lsqr", priors=training.equal_priors, covariance_estimator=OAS())
    return Linear.of(lda.fit(training.points, training.labels))


def class_dependent(training: Training) -> Centres:
    """Euclidean distance along each class's own unit eigenvectors of C⁻¹ S_b (eq. 5.15, 5.16, 5.18 and 5.20)."""
    from scipy.linalg import eigh

    between, classes = training.means - training.means.mean(axis=0), training.classes
    axes = np.array([eigh(between.T @ between, _covariance(points))[1][:, 1 - len(classes) :] for points in classes])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    # One common scale changes no decision, and turns distances into something like log-likelihoods.
    variances = [(points @ own).var(axis=0).mean() for points, own in zip(classes, axes, strict=True)]
    return Centres(training.means, axes / np.sqrt(np.mean(variances) + SMALLEST_VARIANCE), np.zeros(len(axes)))


def quadratic(training: Training) -> Centres:
    from sklearn.covariance import OAS
    from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

    qda = QuadraticDiscriminantAnalysis(solver="eigen", covariance_estimator=OAS(), tol=1e-12)
    try:
        qda.fit(training.points, training.labels)
    except np.linalg.LinAlgError as error:
        raise InputError("the features do not vary among the tokens of one place, which QDA needs") from error
    variances = np.array(qda.scalings_)
    return Centres(qda.means_, qda.rotations_ / np.sqrt(variances)[:, None], -0.5 * np.log(variances).sum(axis=1))


_tuned_components = partial(tuned, settings=COMPONENT_COUNTS, learn=principal_components, log_scores=log_scores)
SPECTRA_PCA = on_scaled_features(Centres, _tuned_components, log_scores, names=COMBINED_SPECTRA)
PCA = on_scaled_features(Centres, _tuned_components, log_scores, merge=False)
LDA = on_scaled_features(Linear, class_independent, Linear.log_scores)
CLASS_LDA = on_scaled_features(Centres, class_dependent, log_scores)
QDA = on_scaled_features(Centres, quadratic, log_scores)

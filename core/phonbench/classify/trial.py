"""The experiment of Hasegawa-Johnson 1996, §5.1: what it costs a classifier of place to measure automatically."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from phonbench.classify.error_terms import ErrorModel, Gaussians, any_outlier_p, error_term, vote_shares
from phonbench.classify.round_robin import UNKNOWN, Discriminants, mean_shifts, winners
from phonbench.evaluate.intervals import NoNumber
from phonbench.evaluate.mixture import Mixture, fit_mixture
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers


def accuracy_of(confusion: Floats) -> float:
    """With the places weighted equally."""
    return float(np.nanmean(confusion.diagonal()))


class Cost(NamedTuple):
    """The accuracy that would be won back if one measure were taken by hand, and the rest automatically."""

    measure: int
    counted: float
    predicted: float


@dataclass(frozen=True)
class Trial:
    """Each token has discriminants that were trained on the manual measures of other folds.

    A confusion matrix has a row of shares for each place spoken, or of NaN if there is none of it.
    """

    names: Sequence[str]
    places: Integers
    manual: Floats  # (tokens, measures), with NaN for a gap
    automatic: Floats
    folds: Integers
    discriminants: Sequence[Discriminants]  # for each fold

    @classmethod
    def of(cls, names: Sequence[str], places: Integers, manual: Floats, automatic: Floats, folds: Integers) -> "Trial":
        """Every place must be in two folds or more."""
        manual = manual + mean_shifts(names, manual, automatic)
        fits = [Discriminants.fitted(names, manual[folds != n], places[folds != n]) for n in range(folds.max() + 1)]
        return cls(names, places, manual, automatic, folds, fits)

    @property
    def present(self) -> list[int]:
        return self.discriminants[0].places

    @cached_property
    def errors(self) -> ErrorModel:
        return ErrorModel.fitted(self.manual, self.automatic)

    @cached_property
    def weights(self) -> Floats:
        """Of shape (tokens, measures, pairs). A measure that the judge left out has no error to weigh."""
        return np.asarray(
            np.array([fit.weights for fit in self.discriminants])[self.folds] * ~np.isnan(self.manual)[..., None]
        )

    def scores(self, values: Floats) -> Floats:
        return np.array([fit.scores(values) for fit in self.discriminants])[self.folds, range(len(values))]

    def counted(self, values: Floats) -> Floats:
        won, confusion = winners(self.scores(values), self.present), np.full((len(PLACES), UNKNOWN + 1), np.nan)
        for place in self.present:
            confusion[place] = np.bincount(own := won[self.places == place], minlength=UNKNOWN + 1) / len(own)
        return confusion

    def predicted(self, errors: ErrorModel, *, joint: bool = True) -> Floats:
        """For automatic measures, from the manual ones and a model of the error (eq. 5.6–5.11).

        With B = diag(slopes), a place's covariance C becomes (I + B) C (I + B)ᵀ + diag(residual SDs²).
        """
        centres = self.scores(self.manual + errors.means + errors.slopes * (self.manual - errors.centres))
        noise = self.weights * errors.residual_sds[:, None]
        confusion = np.full((len(PLACES), UNKNOWN + 1), np.nan)
        for place in self.present:
            own = self.places == place
            covariance = np.cov(centres[own].T) + (noise[own].mT @ noise[own]).mean(axis=0)
            confusion[place] = vote_shares(centres[own].mean(axis=0), covariance, self.present, joint=joint)
        return confusion

    @cached_property
    def _mixtures(self) -> list[Mixture | None]:
        """For each measure whose errors two Gaussians fit better than one."""
        mixtures: list[Mixture | None] = []
        for errors in (self.automatic - self.manual).T:
            try:
                mixture = fit_mixture(errors[~np.isnan(errors)], concentric=False)
                mixtures.append(mixture if mixture.beats_one_gaussian else None)
            except NoNumber:
                mixtures.append(None)
        return mixtures

    def error_terms(self, pair: int) -> tuple[Gaussians, Gaussians | None, float | None]:
        """One discriminant's error as a Gaussian; and, if any measure has outliers, as a mixture with their chance."""
        weights = self.weights[:, :, pair].mean(axis=0)
        singles = list(map(Gaussians.single, self.errors.means, self.errors.sds))
        outlier_ps = [m.outlier_p for m, weight in zip(self._mixtures, weights, strict=True) if m and weight]
        if not outlier_ps:
            return error_term(weights, singles), None, None
        mixed = [Gaussians.of(m) if m else single for m, single in zip(self._mixtures, singles, strict=True)]
        return error_term(weights, singles), error_term(weights, mixed), any_outlier_p(outlier_ps)

    def costs(self) -> list[Cost]:
        """The dearest first, by prediction: one token more or less moves a count by a whole step."""
        counted, predicted = accuracy_of(self.counted(self.automatic)), accuracy_of(self.predicted(self.errors))
        costs = []
        for measure in range(len(self.names)):
            by_hand = (np.arange(len(self.names)) == measure) & ~np.isnan(self.manual)
            gain = accuracy_of(self.counted(np.where(by_hand, self.manual, self.automatic))) - counted
            costs.append(Cost(measure, gain, accuracy_of(self.predicted(self.errors.without(measure))) - predicted))
        return sorted(costs, key=lambda cost: -cost.predicted)

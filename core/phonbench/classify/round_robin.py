"""Binary discriminants, one for each pair of places, that vote (Hasegawa-Johnson 1996, §5.1.1)."""

import math
from collections.abc import Sequence
from itertools import combinations

import msgspec
import numpy as np

from phonbench.analysis.burst import rules
from phonbench.analysis.measures.located import Located, Missing
from phonbench.classify.cases import Array, Case, Classifier, Features, Marks, from_scores, matrix, places_of
from phonbench.classify.linear import discriminant, filled, known_means
from phonbench.classify.releases import formants_hz, vowel_level_db
from phonbench.errors import InputError
from phonbench.formats.formant_columns import formant_column
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers

OFFSETS_MS, NEAR_MS = (15, 55), 10  # of the protocol's times, the nearest to the thesis's 20 and 50 ms
AMPLITUDES = {"low_amplitude_db": rules.LOW_BAND_HZ, "high_amplitude_db": rules.HIGH_BAND_HZ}
MEAN_MATCHED = (*AMPLITUDES, "peak_count")  # a judge's differ from the program's by constants (§3.4.1)
UNKNOWN = len(PLACES)
AUTOMATIC = "Automatic"  # beside a judge's values; no column's name has a capital


class Discriminants(msgspec.Struct):
    places: list[int]
    means: Array  # what a gap is taken to be
    weights: Array  # (measures, pairs)
    offsets: Array

    @classmethod
    def fitted(cls, names: Sequence[str], values: Floats, places: Integers) -> "Discriminants":
        """A measure that one place of a pair never has is left out of that pair."""
        no_cavity = (places == PLACES.index("labial"))[:, None] & [name.startswith("front_cavity") for name in names]
        values, present = np.where(no_cavity, np.nan, values), np.unique(places).tolist()
        means, pairs = known_means(values), list(combinations(present, 2))
        weights, offsets = np.zeros((len(names), len(pairs))), np.zeros(len(pairs))
        for index, pair in enumerate(pairs):
            used = np.all([(~np.isnan(values[places == place])).any(axis=0) for place in pair], axis=0)
            if not used.any():
                raise InputError(f"no measure has values for both {PLACES[pair[0]]} and {PLACES[pair[1]]} tokens")
            members = np.isin(places, pair)
            both = discriminant(filled(values[members], means)[:, used], places[members])
            weights[used, index], offsets[index] = (part @ [-1, 1] for part in both)
        return cls(present, means, weights, offsets)

    def scores(self, values: Floats) -> Floats:
        """For each pair, the log odds of its second place against its first: shape (tokens, pairs)."""
        return np.asarray(filled(values, self.means) @ self.weights + self.offsets)


def sides(places: Sequence[int]) -> Floats:
    """For each place and pair: 1 if a positive score is a vote for it, -1 if a negative one is, or else 0."""
    return np.array([[(place == b) - (place == a) for a, b in combinations(places, 2)] for place in places], float)


def winners(scores: Floats, places: Sequence[int]) -> Integers:
    """The place that wins all its pairs, or UNKNOWN."""
    wins = np.sign(scores) @ sides(places).T == len(places) - 1
    return np.where(wins.any(axis=1), np.array(places)[wins.argmax(axis=1)], UNKNOWN)


def measure_names(offsets_ms: Sequence[int]) -> list[str]:
    formants = [f"f{formant}_{offset_ms}ms_hz" for offset_ms in offsets_ms for formant in (1, 2, 3)]
    return [*formants, "front_cavity_hz", *MEAN_MATCHED]


def automatic_values(token: Located, level_db: float, offsets_ms: Sequence[int]) -> dict[str, float]:
    """Amplitudes are counted from `level_db`. A nasal has only the formants."""
    values = formants_hz(token, np.array(offsets_ms, float)).ravel().tolist()
    if token.kind == "stop_release":
        burst = token.burst
        amplitudes_db = [burst.amplitude_db(band_hz) - level_db for band_hz in AMPLITUDES.values()]
        values += [float(burst.peaks.resonance_hz(*burst.front_band_hz)), *amplitudes_db, len(burst.counted_peaks())]
    return dict(zip(measure_names(offsets_ms), values, strict=False))


def slot_for(name: str, slots: Sequence[str], within_ms: int = NEAR_MS) -> str | None:
    """Which of a judge's values stands for one of these measures."""
    if not (wanted := formant_column(name)):
        return next((slot for slot in (name, name.replace("peak_count", "diffuseness")) if slot in slots), None)
    distances_ms = [
        (abs(own.amount - wanted.amount), slot)
        for slot in slots
        if (own := formant_column(slot)) and (own.formant, own.unit) == (wanted.formant, wanted.unit)
    ]
    distance_ms, slot = min(distances_ms, default=(math.inf, ""))
    return slot if distance_ms <= within_ms else None


def describe(token: Located, marks: Marks | None) -> Features:
    level_db = vowel_level_db(token)
    automatic = automatic_values(token, level_db, OFFSETS_MS)
    if marks is None:
        return automatic
    slots = {name: slot for name in automatic if (slot := slot_for(name, list(marks)))}
    if not slots:
        raise Missing("no formant or burst value is marked")
    manual = {name: marks[slot] - level_db * (name in AMPLITUDES) for name, slot in slots.items()}
    return manual | {AUTOMATIC: automatic}


class RoundRobin(msgspec.Struct):
    names: list[str]
    manual_shifts: Array  # put a judge's values on the program's scales, so that one model serves both
    discriminants: Discriminants


def _values(cases: Sequence[Case], names: Sequence[str], manual_shifts: Floats) -> Floats:
    return matrix(cases, names) + np.outer([AUTOMATIC in case.features for case in cases], manual_shifts)


def mean_shifts(names: Sequence[str], manual: Floats, automatic: Floats) -> Floats:
    return np.asarray(known_means(automatic - manual) * np.isin(names, MEAN_MATCHED))


def fit(cases: Sequence[Case]) -> RoundRobin:
    names = list(dict.fromkeys(name for case in cases for name in case.features if name != AUTOMATIC))
    beside = [case._replace(features=case.features.get(AUTOMATIC, {})) for case in cases]
    shifts = mean_shifts(names, matrix(cases, names), matrix(beside, names))
    return RoundRobin(names, shifts, Discriminants.fitted(names, _values(cases, names, shifts), places_of(cases)))


def probabilities(model: RoundRobin, cases: Sequence[Case]) -> Floats:
    """The winner's odds against each other place are those of their own pair. With no winner, all are equal."""
    places, values = model.discriminants.places, _values(cases, model.names, model.manual_shifts)
    scores, signs = model.discriminants.scores(values), sides(places)
    log_odds, won = np.zeros((len(cases), len(places))), winners(scores, places)
    for index, place in enumerate(places):
        rows = (won == place) & ~np.isnan(values).all(axis=1)
        log_odds[rows] = scores[rows] @ (signs * (signs * signs[index] < 0)).T
    return from_scores(log_odds, places)


CLASSIFIER = Classifier(RoundRobin, fit, probabilities)

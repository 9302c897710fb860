"""A discriminant for each context, with its bands and formant times searched for (Hasegawa-Johnson 1996, §5.2)."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import msgspec
import numpy as np

from phonbench.analysis.burst import rules
from phonbench.analysis.formants.convexity import BIN_HZ, BINS_HZ
from phonbench.analysis.measures.located import Located
from phonbench.classify.cases import Array, Case, Classifier, Features, Marks, from_scores, places_of
from phonbench.classify.cells import Cell, Lender
from phonbench.classify.linear import discriminant, filled, known_means
from phonbench.classify.releases import formants_hz, manner, spectra_after, stacked, vowel_level_db
from phonbench.records import Floats, Integers

OFFSETS_MS = np.arange(0.0, 81, 5)
SAMPLES, BURST_MEASURES, TOKENS_A_COEFFICIENT = 5, 4, 5
KEPT_BANDS = 500
# Low and high edges of the low band, the high band and the front cavity's band, whose low edge is counted from F2.
FIRST_EDGES_HZ = np.array([*rules.LOW_BAND_HZ, *rules.HIGH_BAND_HZ, -rules.F2_MARGIN_HZ, rules.CEILING_HZ])
EDGE_RANGES_HZ = np.array(
    [(880, 1440), (2250, 3440), (2250, 3440), (5690, 7440), (-500, 500), (5690, 7440)]
)  # table 5.5


def describe(token: Located, _: Marks | None) -> Features:
    tracks_hz = formants_hz(token, OFFSETS_MS)
    spectra = zip(tracks_hz[::2], spectra_after(token, len(OFFSETS_MS[::2])).amplitude_db, strict=True)
    amplitudes_db = [np.interp(at_hz, BINS_HZ, spectrum_db) for at_hz, spectrum_db in spectra]
    features = {"manner": manner(token), "formants_hz": tracks_hz, "profile": np.append(tracks_hz[::2], amplitudes_db)}
    if token.kind != "stop_release":
        return features
    (frequencies_hz, levels_db, top_db), level_db = token.burst.peaks, vowel_level_db(token)
    return features | {"peaks": (frequencies_hz, levels_db - level_db, top_db - level_db), "f2_hz": token.burst.f2_hz}


class Measurable(NamedTuple):
    """Some tokens, ready to be measured with any bands and times."""

    formants_hz: Floats  # (tokens, samples), with F1–F3 at each of OFFSETS_MS in turn
    peaks: rules.Peaks | None  # nasals have no burst
    f2_hz: Floats

    @classmethod
    def of(cls, cases: Sequence[Case]) -> "Measurable":
        tracks_hz = np.array([case.features["formants_hz"].ravel() for case in cases])
        if "peaks" not in cases[0].features:
            return cls(tracks_hz, None, np.empty(0))
        frequencies_hz, levels_db, tops_db = zip(*(case.features["peaks"] for case in cases), strict=True)
        # Stored peak by peak, each token's largest is found several times as fast.
        peaks_hz, peaks_db = (np.asfortranarray(stacked(rows)) for rows in (frequencies_hz, levels_db))
        peaks = rules.Peaks(peaks_hz, peaks_db, np.array(tops_db))
        return cls(tracks_hz, peaks, np.array([case.features["f2_hz"] for case in cases]))

    def only(self, members: Integers) -> "Measurable":
        if not self.peaks:
            return self._replace(formants_hz=self.formants_hz[members])
        peaks = rules.Peaks(*(part[members] for part in self.peaks))
        return Measurable(self.formants_hz[members], peaks, self.f2_hz[members])

    def band(self, band: int, low_hz: float, high_hz: float) -> Floats:
        """The measures that one of the three bands gives: shape (tokens, 1 or 2)."""
        assert self.peaks
        if band < 2:
            return self.peaks.amplitude_db(low_hz, high_hz)[:, None]
        counts = self.peaks.near_largest(self.f2_hz + low_hz, high_hz, rules.SIGNIFICANT_DB).sum(axis=1)
        return np.column_stack([self.peaks.resonance_hz(self.f2_hz + low_hz, high_hz), counts])

    def values(self, edges_hz: Floats, samples: Sequence[int]) -> Floats:
        bands = [self.band(band, *edges) for band, edges in enumerate(edges_hz.reshape(-1, 2))]
        return np.hstack([*bands, self.formants_hz[:, list(samples)]])


def expected_errors(candidates: Floats, places: Integers) -> Floats:
    """Of the discriminant on each candidate set of measures, with the places weighted equally.

    A token counts by the probability given to wrong places. A plain count would be flat over most single steps.
    The shape is (candidates, measures, tokens), with no gaps: sums are much the quickest along the last axis.
    """
    weights, offsets = discriminant(candidates.mT, places)
    scores = weights.mT @ candidates + offsets[..., None]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    members = places == np.flatnonzero(np.bincount(places))[:, None]
    shares = members / members.sum(axis=1, keepdims=True) / len(members)
    return np.asarray(1 - ((odds * shares).sum(axis=1) / odds.sum(axis=1)).sum(axis=1))


def _rows(values: Floats) -> Floats:
    """A row for each measure, with its mean in the gaps."""
    return np.ascontiguousarray(filled(values, known_means(values)).T)


def searched_edges_hz(measured: Callable[..., Floats], places: Integers) -> Floats:
    """Move whichever edge helps most by one DFT bin, until none helps. `measured` is as `Measurable.band`."""
    band, edges_hz, steps_hz = (
        cache(lambda *edges: _rows(measured(*edges))),
        FIRST_EDGES_HZ,
        BIN_HZ * np.vstack([np.zeros(6), np.eye(6), -np.eye(6)]),
    )
    while True:
        tried_hz = edges_hz + steps_hz
        tried_hz = tried_hz[((EDGE_RANGES_HZ[:, 0] <= tried_hz) & (tried_hz <= EDGE_RANGES_HZ[:, 1])).all(axis=1)]
        rows = [band(n, *pair) for pairs in tried_hz.reshape(-1, 3, 2).tolist() for n, pair in enumerate(pairs)]
        errors = expected_errors(np.concatenate(rows).reshape(len(tried_hz), BURST_MEASURES, -1), places)
        if not errors.min() < errors[0] - 1e-9:
            return edges_hz
        edges_hz = tried_hz[errors.argmin()]


def searched_samples(tokens: Measurable, places: Integers, edges_hz: Floats) -> list[int]:
    """Add whichever formant sample helps most, keeping room for at least one of each formant."""
    chosen, values, samples_hz = list[int](), _rows(tokens.values(edges_hz, [])), _rows(tokens.formants_hz)
    while len(chosen) < SAMPLES:
        lacking = {0, 1, 2} - {sample % 3 for sample in chosen}
        free = len(chosen) + len(lacking) < SAMPLES
        tried = [s for s in range(len(samples_hz)) if s not in chosen and (free or s % 3 in lacking)]
        candidates = np.hstack([np.tile(values, (len(tried), 1, 1)), samples_hz[tried, None]])
        best = int(expected_errors(candidates, places).argmin())
        chosen, values = [*chosen, tried[best]], candidates[best]
    return chosen


class Fitted(msgspec.Struct):
    cells: list[Cell]  # all those that came to have the same tokens
    edges_hz: Array
    samples: list[int]
    means: Array
    weights: Array
    offsets: Array


class ContextLda(msgspec.Struct):
    places: list[int]
    fits: list[Fitted]


def fit(cases: Sequence[Case], only_for: Sequence[Case] = ()) -> ContextLda:
    lender = Lender(cases, np.array([case.features["profile"] for case in cases]))
    fewest = TOKENS_A_COEFFICIENT * (SAMPLES + BURST_MEASURES * ("peaks" in cases[0].features))
    tokens, every_place = Measurable.of(cases), places_of(cases)
    band = lru_cache(KEPT_BANDS)(tokens.band)  # the searches of all cells start alike

    def fitted(members: Integers, cells: list[Cell]) -> Fitted:
        own, places = tokens.only(members), every_place[members]
        edges_hz = searched_edges_hz(lambda *edges: band(*edges)[members], places) if own.peaks else np.empty(0)
        samples = searched_samples(own, places, edges_hz)
        means = known_means(values := own.values(edges_hz, samples))
        return Fitted(cells, edges_hz, samples, means, *discriminant(filled(values, means), places))

    fits = [fitted(*pool) for pool in lender.pools(lender.cells, fewest, only_for)]
    return ContextLda(np.unique(every_place).tolist(), fits)


def probabilities(model: ContextLda, cases: Sequence[Case]) -> Floats:
    numbers = {cell: number for number, fitted in enumerate(model.fits) for cell in fitted.cells}
    served_by = np.array([numbers[Cell.of(case).among(numbers)] for case in cases])
    scores = np.empty((len(cases), len(model.places)))
    for number in np.unique(served_by):
        fitted, rows = model.fits[number], np.flatnonzero(served_by == number)
        values = Measurable.of([cases[row] for row in rows.tolist()]).values(fitted.edges_hz, fitted.samples)
        scores[rows] = filled(values, fitted.means) @ fitted.weights + fitted.offsets
    return from_scores(scores, model.places)


CLASSIFIER = Classifier(ContextLda, fit, probabilities, fit_for=fit)

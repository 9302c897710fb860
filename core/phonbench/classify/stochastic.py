"""The stochastic formant model as a classifier (Hasegawa-Johnson 1996, §5.3).

Each place has a chain for each formant, as the tracker has, and is scored by the tracker's forward algorithm.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from phonbench.analysis.formants.convexity import BINS_HZ
from phonbench.analysis.formants.hmm import forward, forward_backward, gauss_markov
from phonbench.analysis.formants.states import FORMANT_STATES, HMM_STEP_S, STATES_HZ
from phonbench.analysis.measures.located import Located
from phonbench.classify.cases import Array, Case, Classifier, Features, Marks, from_scores, places_of
from phonbench.classify.cells import Cell, Lender
from phonbench.classify.processes import Processes, frame_before
from phonbench.classify.releases import formants_hz, manner, spectra_after, vowel_level_db
from phonbench.evaluate.matching import match_events
from phonbench.records import Floats, Integers

FRAMES = 6
OFFSETS_MS = 1000 * HMM_STEP_S * np.arange(FRAMES)
MATCH_HZ = 400.0
LEAST_CONVEXITY = 2.0  # of a peak; 15% of formants then have none, where the thesis has 12–20%
BETWEEN_PEAKS = 0.003  # k of eq. 5.15, per dB: a usual peak three SDs from the expected frequency just wins
FEWEST_TOKENS = 30
FORMANT_BINS = [slice(*np.searchsorted(BINS_HZ, STATES_HZ[states][[0, -1]])) for states in FORMANT_STATES]
ABOVE_F3, ENERGY = 3, 4  # the levels are A1–A3 and then these


def describe(token: Located, _: Marks | None) -> Features:
    """The convex peaks of each frame, and for training the tracker's formants, each matched to a peak if it can be."""
    amplitudes_db, convexity, energy_db = spectra_after(token, FRAMES)
    inner_db = amplitudes_db[:, 1:-1]
    is_top = np.pad((inner_db > amplitudes_db[:, :-2]) & (inner_db >= amplitudes_db[:, 2:]), ((0, 0), (1, 1)))
    is_peak = is_top & (convexity > LEAST_CONVEXITY)
    peaks_db, bins = np.where(is_peak, amplitudes_db, np.nan), np.full((3, FRAMES), -1)
    for frame, tracked_hz in enumerate(formants_hz(token, OFFSETS_MS)):
        found = np.flatnonzero(is_peak[frame])
        bins[:, frame] = np.append(found, -1)[match_events(tracked_hz, BINS_HZ[found], MATCH_HZ)]
    return {"manner": manner(token), "peaks_db": peaks_db, "energy_db": energy_db - vowel_level_db(token), "bins": bins}


def _above_db(peaks_db: Floats) -> Floats:
    """At each frequency, the largest peak above it."""
    from_top_db = np.fmax.accumulate(peaks_db[:, :0:-1], axis=1)
    return np.pad(from_top_db[:, ::-1], ((0, 0), (0, 1)), constant_values=np.nan)


def _tracks(features: Features, bins: Integers) -> Floats:
    """F1–F3 and then the levels, along these DFT bins, of which -1 is a gap: shape (8, frames)."""
    peaks_db, frames = features["peaks_db"], range(FRAMES)
    frequencies_hz = np.where(bins < 0, np.nan, BINS_HZ[bins])
    return np.vstack(
        [frequencies_hz, peaks_db[frames, bins], _above_db(peaks_db)[frames, bins[2]], features["energy_db"]]
    )


class Fitted(msgspec.Struct):
    cells: list[Cell]  # all those that came to have the same tokens
    processes: list[Processes]  # for each place
    on_peak_p: Array  # eq. 5.14, of shape (places, 3, frames)


class StochasticModel(msgspec.Struct):
    """Frequencies are trained whatever the manner, and levels whatever the sex (§5.3.3)."""

    places: list[int]
    frequencies: list[Fitted]
    levels: list[Fitted]


def fit(cases: Sequence[Case], only_for: Sequence[Case] = ()) -> StochasticModel:
    tracks = np.stack([_tracks(case.features, case.features["bins"]) for case in cases], axis=1)
    lender, places = Lender(cases, np.hstack(list(tracks[:6]))), places_of(cases)

    def fits(cells: set[Cell], quantities: slice) -> Iterator[Fitted]:
        for members, sharing in lender.pools(cells, FEWEST_TOKENS, only_for):
            parts = [tracks[:, members[places[members] == place]] for place in np.unique(places)]
            on_peak_p = [((~np.isnan(part[:3])).sum(axis=1) + 1) / (part.shape[1] + 2) for part in parts]
            yield Fitted(sharing, [Processes.fitted(part[quantities]) for part in parts], np.array(on_peak_p))

    return StochasticModel(
        np.unique(places).tolist(),
        list(fits({cell._replace(manner="") for cell in lender.cells}, slice(0, 3))),
        list(fits({cell._replace(sex="") for cell in lender.cells}, slice(3, None))),
    )


class Hypothesis:
    """One place in one context."""

    def __init__(self, frequencies: Fitted, levels: Fitted, index: int) -> None:
        self.frequencies, self.levels = frequencies.processes[index], levels.processes[index]
        self._on_peak_p, self._steps = levels.on_peak_p[index], []
        of = self.frequencies
        for bins, means, sds, rhos in zip(FORMANT_BINS, of.means, of.sds, of.rhos, strict=True):
            steps = [
                gauss_markov(BINS_HZ[bins], means[t], sds[t], rhos[t], (means[t - 1], sds[t - 1]))
                for t in range(FRAMES)
            ]
            self._steps.append(np.array(steps))

    def chain(self, formant: int, features: Features) -> tuple[Floats, Floats, Integers]:
        """For the forward algorithm. A level depends on the one before, so its density joins the step (eq. 5.16)."""

        def densities(quantity: int, levels_db: Floats) -> Floats:
            levels_db = levels_db[:, FORMANT_BINS[formant]].T.astype(np.float32)
            logs = self.levels.log_densities(quantity, levels_db, frame_before(levels_db)[:, None])
            return np.where(np.isnan(logs), BETWEEN_PEAKS, np.exp(logs) + 1e-6).transpose(2, 0, 1)

        peaks_db, on_peak_p = features["peaks_db"], self._on_peak_p[formant][:, None]
        steps = self._steps[formant] * densities(formant, peaks_db)
        if formant == 2:
            steps *= densities(ABOVE_F3, _above_db(peaks_db))
        likelihoods = np.where(np.isnan(peaks_db[:, FORMANT_BINS[formant]]), 1 - on_peak_p, on_peak_p)
        return likelihoods.astype(np.float32), np.ascontiguousarray(steps, np.float32), np.arange(FRAMES)

    def log_likelihoods(self, features: Features) -> Floats:
        """What each frame adds, summed over every path that the formants could take (eq. 5.12)."""
        chains = np.log([forward(*self.chain(formant, features))[1] for formant in range(3)])
        return np.asarray(chains.sum(axis=0) + self.levels.along(ENERGY, features["energy_db"]))

    def likeliest_tracks(self, features: Features) -> Floats:
        bins = [forward_backward(*self.chain(n, features)).argmax(axis=1) + FORMANT_BINS[n].start for n in range(3)]
        return _tracks(features, np.array(bins))


def hypotheses(model: StochasticModel, cases: Sequence[Case]) -> Iterator[tuple[list[int], list[Hypothesis]]]:
    """Which of the cases share a context, and each place's model in it."""
    frequencies, levels = (
        {cell: one for one in fits for cell in one.cells} for fits in (model.frequencies, model.levels)
    )
    rows = defaultdict[Cell, list[int]](list)
    for row, case in enumerate(cases):
        rows[Cell.of(case)].append(row)
    for cell in rows:
        fits = frequencies[cell.among(frequencies)], levels[cell.among(levels)]
        yield rows[cell], [Hypothesis(*fits, index) for index in range(len(model.places))]


def probabilities(model: StochasticModel, cases: Sequence[Case]) -> Floats:
    scores = np.empty((len(cases), len(model.places)))
    for rows, places in hypotheses(model, cases):
        scores[rows] = [[place.log_likelihoods(cases[row].features).sum() for place in places] for row in rows]
    return from_scores(scores, model.places)


CLASSIFIER = Classifier(StochasticModel, fit, probabilities, fit_for=fit)

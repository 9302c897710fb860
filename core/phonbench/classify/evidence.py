"""Why the stochastic formant model prefers one place to another (Hasegawa-Johnson 1996, §5.3.2, table 5.11)."""

from typing import NamedTuple

import numpy as np

from phonbench.classify.cases import Case
from phonbench.classify.stochastic import Hypothesis, StochasticModel, hypotheses
from phonbench.formats.phones import PLACES, Place
from phonbench.records import Floats

# Each row's place among the tracks, which are F1–F3 and then the levels.
COMPONENTS = {"F1": 0, "A1": 3, "F2": 1, "A2": 4, "F3": 2, "A3": 5, "Above F3": 6, "Energy": 7}
TOTAL, WHOLE_MODEL = "Total", "Whole model"


class Evidence(NamedTuple):
    """Differences in log-likelihood, summed from the release to each frame. Positive favours `place`.

    The components follow the likeliest peaks, each on its own. The whole model sums over all paths, and decides.
    """

    place: Place
    rival: Place
    rows: dict[str, Floats]


def evidence_for(model: StochasticModel, case: Case, label: int | None = None) -> Evidence:
    """For the likeliest place against the label or, if that is the likeliest or is not given, against the next."""
    ((_, places),) = hypotheses(model, [case])
    frames = np.array([place.log_likelihoods(case.features) for place in places])
    best, *others = np.argsort(-frames.sum(axis=1)).tolist()
    rival = next((index for index in others if model.places[index] == label), others[0])
    tracks = places[best].likeliest_tracks(case.features)

    def component(place: Hypothesis, row: int) -> Floats:
        return place.frequencies.along(row, tracks[row]) if row < 3 else place.levels.along(row - 3, tracks[row])

    rows = {name: component(places[best], row) - component(places[rival], row) for name, row in COMPONENTS.items()}
    rows |= {TOTAL: np.sum(list(rows.values()), axis=0), WHOLE_MODEL: frames[best] - frames[rival]}
    cumulative: dict[str, Floats] = {name: np.cumsum(row) for name, row in rows.items()}
    return Evidence(PLACES[model.places[best]], PLACES[model.places[rival]], cumulative)

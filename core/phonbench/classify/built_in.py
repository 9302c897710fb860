"""The place classifier that needs no training: the networks' own opinion, calibrated on unseen speakers."""

from collections.abc import Sequence
from functools import cache

import msgspec
import numpy as np

from phonbench.analysis.measures.located import Located
from phonbench.analysis.nasals.learned import listen
from phonbench.analysis.network import MODELS
from phonbench.audio import Recording
from phonbench.classify.cases import Case, Classifier, Features, Marks, from_scores, network_version
from phonbench.classify.examples import examples_from
from phonbench.classify.methods import BUILT_IN
from phonbench.classify.model import answers, built_in_model
from phonbench.classify.stop_network import stop_scores
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Token

CALIBRATION = MODELS / "places.json"
SECOND_OPINION_WEIGHT = 0.5  # beside the landmark network's; chosen on the held-out speakers


class Calibration(msgspec.Struct):
    """Log odds are `scale` × the network's scores, plus `offsets`, which make the places equally likely beforehand."""

    scale: float
    offsets: tuple[float, float, float]


class Untrained(msgspec.Struct):
    pass


@cache
def _calibrations() -> dict[str, Calibration]:
    return msgspec.json.decode(CALIBRATION.read_bytes(), type=dict[str, Calibration])


def describe(token: Located, _marks: Marks | None) -> Features:
    audio, time_s = token.around.audio, token.landmark_s
    if token.kind == "stop_release":
        second = stop_scores(audio, time_s)
    else:
        second = listen(audio, time_s, closure=token.kind == "nasal_closure").scores
    return {"scores": token.around.detector.place_scores(token.kind, time_s) + SECOND_OPINION_WEIGHT * second}


def _probabilities(_: Untrained, cases: Sequence[Case]) -> Floats:
    calibrations = (_calibrations()[str(case.token.kind)] for case in cases)
    log_odds = [
        own.scale * case.features["scores"] + own.offsets for case, own in zip(cases, calibrations, strict=True)
    ]
    return from_scores(np.reshape(log_odds, (-1, len(PLACES))), range(len(PLACES)))


def _version() -> str:
    return " ".join(map(network_version, ("landmarks", "stops", "nasals")))


CLASSIFIER = Classifier(Untrained, lambda _: Untrained(), _probabilities, _version)


def place_probabilities(audio: Recording, tokens: Sequence[Token]) -> Floats:
    """A row for each token and a column for each of PLACES. A vowel, or a token that is not there, gets NaN."""
    found = answers(built_in_model(), examples_from(audio, tokens, [BUILT_IN]))
    return np.reshape([answer.probabilities for answer in found], (-1, len(PLACES)))

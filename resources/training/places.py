"""Calibrate the built-in place classifier, on speakers that the landmark model was not trained on."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from phonbench.analysis.landmarks.front_end import PLACED_KINDS, RATE_HZ
from phonbench.analysis.measures.located import ALIGNER_ERROR_S
from phonbench.audio import ArrayRecording
from phonbench.classify.built_in import CALIBRATION, Calibration
from phonbench.classify.examples import examples_from
from phonbench.classify.methods import BUILT_IN
from phonbench.formats.phones import PLACES
from phonbench.records import Floats, Integers, Token
from training.aligned import labels_of
from training.landmark_examples import tokens_of
from training.real_speech import Sentence, all_sentences

MOST_WEIGHT = 3.0  # a velar nasal is seldom released, and should not be expected as often as the others


def _scored(sentence: Sentence, rng: np.random.Generator) -> list[tuple[Token, int, Floats]]:
    """Each token, its place and its scores, starting from a time as rough as an aligner's."""
    tokens = [
        replace(token, time_s=(token.time_s or 0) + rng.uniform(-ALIGNER_ERROR_S, ALIGNER_ERROR_S))
        for token in tokens_of(sentence.phones, labels_of(sentence))
    ]
    examples = examples_from(ArrayRecording(sentence.samples(), RATE_HZ), tokens, [BUILT_IN])
    described = ((example, example.features(BUILT_IN)) for example in examples)
    return [(example.token, example.place, own["scores"]) for example, own in described if not isinstance(own, str)]


def _fitted(scores: Floats, places: Integers, weights: Floats) -> Calibration:
    def loss(constants: Floats) -> float:
        log_p = log_softmax(constants[0] * scores + constants[1:], axis=1)[np.arange(len(places)), places]
        return float(-np.average(log_p, weights=weights) + 1e-2 * np.square(constants[1:]).sum())

    scale, *offsets = minimize(loss, [1, 0, 0, 0]).x.round(3).tolist()
    return Calibration(scale, tuple(offsets))


def calibrate(speech: Path, packaged: Path) -> None:
    rng, by_kind = np.random.default_rng(10), defaultdict[str | None, list[tuple[Floats, int, str]]](list)
    for sentence in (sentence for sentence in all_sentences(speech, packaged) if sentence.held_out):
        for token, place, scores in _scored(sentence, rng):
            by_kind[token.kind].append(
                (scores, place, sentence.corpus if sentence.corpus == "crowd" else sentence.speaker)
            )
    calibrations = {}
    for kind in PLACED_KINDS:
        scores, places, voices = map(np.array, zip(*by_kind[kind], strict=True))
        counts = np.bincount(places, minlength=len(PLACES))
        weights = np.minimum(counts.mean() / counts[places], MOST_WEIGHT)
        own = calibrations[kind] = _fitted(scores, places, weights)
        chances = np.exp(log_softmax(own.scale * scores + own.offsets, axis=1))
        wrong, doubt = chances.argmax(axis=1) != places, 1 - chances.max(axis=1)
        print(kind, counts, own)
        for name, which in {"all": voices != "", **{voice: voices == voice for voice in sorted(set(voices))}}.items():
            error, expected = (np.average(values[which], weights=weights[which]) for values in (wrong, doubt))
            print(f"  {name}: {which.sum()} tokens, {error:.1%} wrong, {expected:.1%} expected")
    CALIBRATION.write_bytes(msgspec.json.format(msgspec.json.encode(calibrations)) + b"\n")

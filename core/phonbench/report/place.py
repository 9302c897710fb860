"""What measurement error does to a classifier of place, as charts and tables (Hasegawa-Johnson 1996, §5.1)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from phonbench.classify.examples import Example
from phonbench.classify.groups import HoldOut
from phonbench.classify.model import ANSWERS
from phonbench.classify.round_robin import winners
from phonbench.classify.trial import Trial, accuracy_of
from phonbench.classify.validation import interval_of
from phonbench.evaluate.measures import name_of, with_unit
from phonbench.formats.phones import PLACES
from phonbench.records import Floats
from phonbench.report.parts import (
    FAINT,
    INK,
    SERIES_COLOURS,
    Chart,
    Dots,
    Line,
    Part,
    Sheet,
    Spot,
    bars,
    range_of,
    strokes,
)
from phonbench.report.wording import amount, counted, number
from phonbench.study.marks import title_of

FEW_OF_A_PLACE, MOST_JOINED = 20, 150


class Experiment(NamedTuple):
    trial: Trial
    examples: Sequence[Example]
    hold_out: HoldOut
    judge: str
    formant_method: str
    origins: Counter[str]  # of the judge's values
    left_out: int
    set_aside: int  # tokens whose marks the headline leaves out


def spot_of(example: Example) -> Spot:
    token, time_s = example.token, example.landmark_s or 0.0
    description = f"{token.consonant} {token.context}".strip() + f", {example.recording} at {time_s:.3f} s"
    return Spot(example.recording, time_s, token.id, description)


def _points(share: float) -> str:
    return number(share, 1, 100)


def _matrix(title: str, confusion: Floats, trial: Trial, *, is_counted: bool = True) -> Sheet:
    counts, accuracy = np.bincount(trial.places), accuracy_of(confusion)
    columns = [*trial.present, len(PLACES)][: 2 if len(trial.present) == 2 else None]
    rows = [[f"{PLACES[p]} ({counts[p]})", *(number(confusion[p, c], 0, 100) for c in columns)] for p in trial.present]
    limits = " ({:.0f}–{:.0f})".format(*100 * np.array(interval_of(accuracy, counts))) if is_counted else ""
    return Sheet(
        f"{title}: {accuracy:.0%} right{limits}", ["Spoken", *(ANSWERS[c] for c in columns)], rows, beside=True
    )


def set_aside_told(count: int) -> str:
    told = (
        f"Left out, as from the error statistics, for their marks' origin or by the audit: {counted(count, 'token')}."
    )
    return told if count else ""


def _basis(experiment: Experiment) -> str:
    trial, origins = experiment.trial, experiment.origins
    kind = title_of(experiment.examples[0].token.kind or "")
    held_out = f"with whole {experiment.hold_out}s held out"
    if experiment.hold_out == "token":
        held_out = "with single tokens held out (too few speakers or recordings have each place)"
    said = [
        f"{counted(len(trial.places), kind)}. Round-robin discriminants are trained on the manual values "
        f"({experiment.judge}), {held_out}, and then given each token's manual and "
        f"automatic ({experiment.formant_method}) values. Rows are in percent. Accuracy weights the places equally, "
        "and has a 95% interval."
    ]
    if assisted := origins.total() - origins["blind"] - origins["synthetic"]:
        said.append(
            f"{assisted} of the {origins.total()} values were not marked blind, so the cost may be understated."
        )
    if origins["synthetic"]:
        said.append("The manual values are synthetic truth.")
    if experiment.left_out:
        said.append(f"Left out, for want of an automatic landmark or of others of their place: {experiment.left_out}.")
    if experiment.set_aside:
        said.append(set_aside_told(experiment.set_aside))
    if np.bincount(trial.places)[trial.present].min() < FEW_OF_A_PLACE:
        said.append(f"With fewer than {FEW_OF_A_PLACE} tokens of a place, all of this is rough.")
    return " ".join(said)


def _pair_names(trial: Trial) -> list[str]:
    return [f"{PLACES[first]} ↔ {PLACES[second]}" for first, second in combinations(trial.present, 2)]


def _plane(experiment: Experiment) -> Chart:
    """Figures 5-1 and 5-2 in one. Two places have one discriminant, so its two readings are set against each other."""
    trial, spots = experiment.trial, np.array([*map(spot_of, experiment.examples), None], object)[:-1]
    manual, automatic, names = trial.scores(trial.manual), trial.scores(trial.automatic), _pair_names(trial)
    layers: list[Dots | Line] = []
    if len(names) == 1:
        title, labels = f"The {names[0]} discriminant", ["manual (log odds)", "automatic (log odds)"]
        sides = [np.hstack([manual, automatic])]
    else:
        title, labels = "The discriminant plane: ● manual, ○ automatic", [f"{name} (log odds)" for name in names]
        sides = [manual[:, :2], automatic[:, :2]]
        joined = winners(manual, trial.present) != winners(automatic, trial.present)
        if len(joined) > MOST_JOINED:
            title += ", joined where the answer changes"
        joined |= len(joined) <= MOST_JOINED
        lines = strokes(manual[joined, 0], manual[joined, 1], automatic[joined, 0], automatic[joined, 1])
        layers.append(replace(lines, pale=True))
    x_range, y_range = (range_of(*(side[:, axis] for side in sides), [0]) for axis in (0, 1))
    layers.append(Line(np.r_[x_range, np.nan, 0, 0], np.r_[0, 0, np.nan, y_range], INK, dashed=True))
    for place in trial.present:
        own = trial.places == place
        for hollow, side in enumerate(sides):
            label = "" if hollow else PLACES[place]
            layers.append(
                Dots(side[own, 0], side[own, 1], SERIES_COLOURS[place], label, bool(hollow), list(spots[own]))
            )
    return Chart(title, labels[0], labels[1], layers, x_range, y_range, large=True)


def _costs(trial: Trial) -> Sheet:
    rows = []
    for measure, gain, predicted in trial.costs():
        name, mean, sd = trial.names[measure], trial.errors.means[measure], trial.errors.sds[measure]
        errors = (amount(float(value), name) for value in (mean, sd))
        rows.append(
            [
                with_unit(name_of(name), name),
                *errors,
                number(trial.errors.slopes[measure]),
                _points(predicted),
                _points(gain),
            ]
        )
    note = (
        "Points of accuracy won back by taking that one measure by hand. The slope is how the error follows the manual "
        "value. Amplitudes, and diffuseness as the peak count, are matched in their means first."
    )
    headers = ["Measure", "Bias", "SD", "Slope", "Predicted gain", "Counted gain"]
    return Sheet("Which measure's error costs the most", headers, rows, note)


def _predictions(trial: Trial) -> Sheet:
    """Table 5.3, for all four ways of predicting."""
    found, rows = trial.counted(trial.automatic), []
    for name, errors in (("heteroskedastic", trial.errors), ("homoskedastic", trial.errors.homoskedastic())):
        for joint in (True, False)[: len(trial.present) - 1]:
            predicted = trial.predicted(errors, joint=joint)
            misses = np.abs(predicted - found)[trial.present].mean(axis=0)
            cells = [" / ".join(number(share, 0, 100) for share in predicted[place]) for place in trial.present]
            votes = "joint" if joint else "independent"
            rows.append([name, votes, *cells, _points(accuracy_of(predicted)), *map(_points, misses)])
    note = (
        f"Each place's answers are in percent, as {' / '.join(ANSWERS)}. "
        "Δ is the mean distance, in points, from that column of the automatic matrix."
    )
    spoken, answered = (f"Spoken {PLACES[place]}" for place in trial.present), (f"Δ {answer}" for answer in ANSWERS)
    return Sheet("Ways to predict the automatic matrix", ["Error", "Votes", *spoken, "Right", *answered], rows, note, 2)


def _error_terms(trial: Trial) -> Iterator[Chart]:
    errors = trial.scores(trial.automatic) - trial.scores(trial.manual)
    for pair, name in enumerate(_pair_names(trial)):
        gaussian, mixture, outlier_p = trial.error_terms(pair)
        x_range = range_of(errors[:, pair], gaussian.means - 3 * gaussian.sds, gaussian.means + 3 * gaussian.sds)
        heights, edges = np.histogram(
            errors[:, pair], int(np.clip(2 * len(errors) ** 0.5, 8, 40)), x_range, density=True
        )
        fine, layers = np.linspace(*x_range, 201), list[Line]()
        for label, term, colour in (("Gaussian", gaussian, INK), ("mixture", mixture, SERIES_COLOURS[1])):
            if term:
                layers.append(
                    Line((fine[1:] + fine[:-1]) / 2, np.diff(term.below(fine)) / np.diff(fine), colour, label)
                )
        title = f"{name}: SD {gaussian.sds[0]:.1f}"
        x_label = "error in log odds" + ("" if outlier_p is None else f"; {outlier_p:.0%} have a wide term")
        top = range_of(heights, *(layer.ys for layer in layers))[1]
        yield Chart(f"Error of {title}", x_label, "density", [bars(edges, heights, FAINT), *layers], x_range, (0, top))


def error_parts(experiment: Experiment) -> list[Part]:
    trial = experiment.trial
    return [
        _basis(experiment),
        _matrix("Manual", trial.counted(trial.manual), trial),
        _matrix("Automatic", trial.counted(trial.automatic), trial),
        _matrix("Predicted", trial.predicted(trial.errors), trial, is_counted=False),
        _plane(experiment),
        _costs(trial),
        *_error_terms(trial),
        _predictions(trial),
    ]

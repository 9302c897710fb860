"""A speaker's model, kept up with their takes as they come."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonbench.analysis.takes.faults import check_take
from phonbench.api.batch import Monitor
from phonbench.api.examples import Source, find_sources
from phonbench.audio import Recording, find_recordings
from phonbench.classify.examples import Example, examples_from
from phonbench.classify.learning import GOAL, LearningCurve, learning_curve
from phonbench.classify.methods import SPEAKER_METHOD
from phonbench.classify.model import Model, answers, train_model
from phonbench.classify.model_file import write_model
from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.report.parts import FAINT, SERIES_COLOURS, Band, Chart, Dots, Line
from phonbench.study.sittings.cues import Heard
from phonbench.study.sittings.prompts import NASAL_KINDS, NASALS

MODEL_NAME = "nasals.model.json"


class Doubt(NamedTuple):
    token: Token
    sounds_like: str


@dataclass(frozen=True)
class Progress:
    curve: LearningCurve
    model: Model | None = None
    saved: bool = False
    doubts: dict[str, Doubt] = field(default_factory=dict)  # by recording, the token that looks most mislabelled
    marked_s: dict[str, list[float]] = field(default_factory=dict)  # by recording, the landmarks that judges corrected
    problems: tuple[str, ...] = ()

    @property
    def chart(self) -> Chart:
        labels = "", "Tokens trained on", "Right (%)"
        if not self.curve.points:
            return Chart(*labels, x_ticks={}, y_ticks={}, instead="The learning curve appears after the first round.")
        tokens, *shares = np.array(self.curve.points, float).T
        (right, low, high), colour, x_range = 100 * np.array(shares), SERIES_COLOURS[0], (0.0, 1.08 * tokens[-1])
        goal = Line(np.array(x_range), np.full(2, 100 * GOAL), FAINT, dashed=True)
        last_interval = Line(np.full(2, tokens[-1]), np.array([low[-1], high[-1]]), colour)  # one point has no band
        curve = Line(tokens, right, colour), Dots(tokens, right, colour)
        layers = Band(tokens, low, high, colour), last_interval, goal, *curve
        return Chart(*labels, layers, x_range, (min(10 * (low.min() // 10), 70.0) - 2, 102.0))


class Learner:
    """Trains as `phonbench train FOLDER` does, but reads each take's sound only once."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.model_path = folder, folder / MODEL_NAME
        self.progress = Progress(learning_curve([]))
        self._examples: dict[Hashable, list[Example]] = {}

    def update(self) -> Progress:
        monitor, sources = Monitor(notice=lambda _: None), []
        if find_recordings(self.folder):
            sources = list(find_sources(self.folder, NASAL_KINDS, monitor, labelled=True, marks="corrected"))
        examples = self._read(sources, monitor)
        curve = learning_curve(examples, SPEAKER_METHOD)
        model, saved = None, False
        try:
            model = train_model(examples, SPEAKER_METHOD)
            write_model(model, self.model_path)
            saved = True
        except InputError as error:
            if model:  # otherwise there are too few takes, as the curve says
                monitor.failures.insert(0, str(error))
        doubts = {
            self._name_of(one.recording): Doubt(one.token, NASALS[answer.place])
            for one, answer in reversed(curve.suspects)
            if answer.place in NASALS
        }
        marked_s = {
            self._name_of(source.path): times_s
            for source in sources
            if (times_s := [one.marks["landmark_s"] for one in source.listed if "landmark_s" in one.marks])
        }
        self.progress = Progress(curve, model, saved, doubts, marked_s, tuple(monitor.failures))
        return self.progress

    def _name_of(self, path: Path | str) -> str:
        return Path(path).relative_to(self.folder).as_posix()

    def _read(self, sources: list[Source], monitor: Monitor) -> list[Example]:
        examples = {}
        for source in sources:
            key = _what_matters(source)
            read = partial(source.examples, [SPEAKER_METHOD], NASAL_KINDS, "corrected")
            examples[key] = self._examples.get(key) or monitor.attempt(read)
        self._examples = {key: found for key, found in examples.items() if found}
        return [example for found in self._examples.values() for example in found]

    def recognise(self, audio: Recording) -> Heard:
        """The surest nasal landmark of a kind that the model knows, and the consonant that it hears there."""
        model = self.progress.model
        check = check_take(audio, [kind for kind in NASAL_KINDS if model and kind in model.kinds])
        if not model or not (landmark := check.landmark):
            return Heard(audio, check)
        token = Token("try", next(kind for kind in model.kinds if kind == landmark.kind), landmark.time_s)
        (answer,) = answers(model, examples_from(audio, [token], model.methods))
        return Heard(audio, check, None, NASALS.get(answer.place, ""), answer.confidence)


def _what_matters(source: Source) -> Hashable:
    return source.path, source.channel, tuple((one.token, one.marks.get("landmark_s")) for one in source.listed)

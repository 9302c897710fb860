"""The classifiers of Hasegawa-Johnson 1996, chapter 5, and the built-in one, on a study's labelled tokens."""

from dataclasses import replace

import numpy as np

from phonbench.api.batch import Monitor
from phonbench.api.examples import Listed, MarksFrom, described, find_sources
from phonbench.api.place import error_experiment
from phonbench.api.place_question import PlaceQuestion
from phonbench.classify.examples import Example
from phonbench.classify.methods import ALL_KINDS, BUILT_IN
from phonbench.classify.validation import Validation, method_table
from phonbench.errors import InputError
from phonbench.formats.phones import place_of
from phonbench.records import TokenKind
from phonbench.report.parts import Part, Section
from phonbench.report.place import error_parts
from phonbench.report.place_ranking import Heard, Ranking, ranking_parts
from phonbench.study.marks import title_of
from phonbench.study.study import Study

STOCHASTIC = "formant-hmm"
COMPARED = ("round-robin", "context-lda", STOCHASTIC, BUILT_IN)
MOST_TOKENS = 1000


def _heard(study: Study, tested: Validation) -> list[Heard]:
    """Each token with the stochastic model of the other folds; those that it thinks least like their label first."""
    names = {str(study.path_of(recording)): recording for recording in study.recordings}
    heard = [
        Heard(replace(one, recording=names[one.recording]), answer, model.parts[0].parameters)
        for one, answer, model in zip(tested.examples, tested.answers, tested.models, strict=True)
        if model and not answer.missing
    ]
    return sorted(heard, key=lambda one: one.answer.probabilities[one.example.place])


def classifier_ranking(question: PlaceQuestion, kind: TokenKind, monitor: Monitor) -> Ranking:
    """From automatic measures, and from the judge's where there are any. A large study is sampled."""
    study, judge = question.study, question.judge

    study.autosave.flush_or_raise("Some tokens are not saved yet: ")
    sources = list(find_sources(study.opened, [kind], monitor, labelled=True, marks="corrected", judge=judge))
    listed = [one for source in sources for one in source.listed if place_of(one.token.consonant)]
    numbers = [one.number for one in listed if question.keeps(one.token)]
    if not numbers:
        raise InputError(f"No {title_of(kind)} is labelled with a labial, alveolar or velar consonant.")
    chosen = set(np.random.default_rng(0).permutation(numbers)[:MOST_TOKENS].tolist())

    def examples(marks: MarksFrom, monitor: Monitor) -> list[Example]:
        def is_used(one: Listed) -> bool:
            return one.number in chosen and (marks == "automatic" or "landmark_s" in one.marks)

        used = [replace(source, listed=list(filter(is_used, source.listed))) for source in sources]
        return described([source for source in used if source.listed], COMPARED, [kind], marks, monitor)

    automatic, manual = examples("automatic", monitor.stage(0, 0.3)), examples("manual", monitor.stage(0.3, 0.5))
    rows = method_table(automatic, manual, COMPARED, step=monitor.stage(0.5, 0.95).progress)
    tested = next(row.automatic for row in rows if row.method == STOCHASTIC)
    return Ranking(rows, _heard(study, tested) if tested else [], len(numbers) - len(chosen))


def place_section(question: PlaceQuestion, monitor: Monitor) -> Section | None:
    """For a report: each kind of token of which the judge has measured enough."""
    parts: list[Part] = []
    for kind in ALL_KINDS:
        try:
            experiment = error_experiment(question, kind, monitor)
        except InputError:
            continue
        parts += [*error_parts(experiment), *ranking_parts(classifier_ranking(question, kind, monitor))]
    return Section("Place of articulation", parts) if parts else None

"""What automatic measurement costs a study's classification of place, and how well each classifier does on it."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from phonbench.analysis.measures.located import Missing, Surroundings, locate, search_span
from phonbench.analysis.measures.protocol import Protocol
from phonbench.analysis.methods import Method
from phonbench.api.batch import TOKENS_A_TASK, Batch, Monitor, Task
from phonbench.api.examples import origin_of
from phonbench.api.place_question import PlaceQuestion
from phonbench.audio import Recording
from phonbench.cache import sound_digest
from phonbench.classify.cases import folds_of
from phonbench.classify.examples import Example
from phonbench.classify.groups import HoldOut, groups_of, natural_hold_out
from phonbench.classify.releases import vowel_level_db
from phonbench.classify.round_robin import AMPLITUDES, automatic_values, measure_names, slot_for
from phonbench.classify.trial import Trial
from phonbench.errors import InputError
from phonbench.formats.phones import PLACES, place_of
from phonbench.records import Integers, Token, TokenKind
from phonbench.report.place import Experiment, set_aside_told
from phonbench.study.marks import Mark, title_of
from phonbench.study.offered import method_for
from phonbench.study.pooling import Pool, marks_of
from phonbench.study.slots import by_token

THESIS_OFFSETS_MS = (20, 50)
FEWEST_OF_A_PLACE = 4
_BASIS = ("landmark_s", "vowel_db")


def _measured(audio: Recording, tokens: Sequence[Token], method: Method, offsets_ms: Sequence[int]) -> pl.DataFrame:
    """A row for each token, which is empty if its landmark cannot be found."""
    rows = []
    for token in tokens:
        try:
            found = locate(token, span := search_span(token, audio), Surroundings(audio, span, method), ())
            found.around.focus_on([found], max(offsets_ms) / 1000)
            level_db = vowel_level_db(found)
            rows.append(
                automatic_values(found, level_db, offsets_ms) | {"landmark_s": found.landmark_s, "vowel_db": level_db}
            )
        except Missing:
            rows.append({})
    return pl.DataFrame(rows, dict.fromkeys([*_BASIS, *measure_names(offsets_ms)], pl.Float64))


def _folds(examples: Sequence[Example], places: Integers) -> tuple[Integers, HoldOut]:
    """Of whole speakers or recordings if that leaves every fold some of each place to train on, or else of tokens."""
    hold_out = natural_hold_out(examples)
    folds = folds_of(groups_of(examples, hold_out), places)
    if any(np.isin(places, places[folds != fold], invert=True).any() for fold in set(folds)):
        return folds_of(groups_of(examples, "token"), places), "token"
    return folds, hold_out


class _Marked(NamedTuple):
    example: Example
    values: dict[str, float]
    origins: list[str]


def _marked(
    recording: str, tokens: Iterable[Token], marks: Sequence[Mark], names: Sequence[str], *, latest: bool
) -> Iterator[_Marked]:
    """The tokens that have any of the named measures."""
    filled = by_token(marks)
    for token in tokens:
        slots = {slot: mark if latest else mark.first_blind or mark for slot, mark in filled.get(token.id, {}).items()}
        own = {
            name: slots[slot] for name in names if (slot := slot_for(name, list(slots), 0)) and slots[slot].measurable
        }
        if own:
            example = Example(replace(token, speaker=token.speaker or origin_of(recording)[0]), {}, None, recording)
            yield _Marked(example, {name: own[name].value for name in own}, [mark.origin for mark in own.values()])


def _offsets_ms(protocol: Protocol) -> list[int]:
    """Of the protocol's times, the nearest to the thesis's two."""
    offered_ms, (early_ms, late_ms) = sorted(protocol.formant_offsets_ms) or THESIS_OFFSETS_MS, THESIS_OFFSETS_MS
    early_ms = min(offered_ms, key=lambda ms: abs(ms - early_ms))
    return sorted({early_ms, min(reversed(offered_ms), key=lambda ms: abs(ms - late_ms))})


def _both_sides(
    question: PlaceQuestion, is_wanted: Callable[[Token], bool], monitor: Monitor
) -> tuple[list[_Marked], pl.DataFrame]:
    """A judge's values, and the program's in a table whose column `number` says which token each row is for."""
    study, judge, choices = question[:3]
    offsets_ms, pool, marked = _offsets_ms(study.protocol), Pool(study), list[_Marked]()

    def tasks_of(recording: str) -> list[Task]:
        wanted = list(filter(is_wanted, study.tokens(recording)))
        marks = marks_of(study, recording, judge, pool) if wanted else []
        if not (own := list(_marked(recording, wanted, marks, measure_names(offsets_ms), latest=question.latest))):
            return []
        audio, method = study.open_audio(recording), method_for(study, recording, "formants", choices.formants)
        method, tasks = method.with_lpc(choices.lpc if method.takes_lpc else None), []
        sound = sound_digest(audio.path), audio.channel
        for first in range(0, len(own), TOKENS_A_TASK):
            some = own[first : first + TOKENS_A_TASK]
            work = [one.example.token for one in some], method, offsets_ms
            numbers = pl.DataFrame({"number": range(len(marked), len(marked) + len(some))})
            share, key = len(some) / len(own) / len(study.recordings), ("place", sound, work)
            tasks.append(Task(audio.path, share, partial(_measured, audio, *work), key=key, given=numbers))
            marked.extend(some)
        return tasks

    def plan(monitor: Monitor) -> Iterator[Task]:
        for recording in study.recordings:
            yield from monitor.attempt(partial(tasks_of, recording)) or []

    schema = pl.Schema({"number": pl.Int64(), **dict.fromkeys([*_BASIS, *measure_names(offsets_ms)], pl.Float64())})
    return marked, Batch(schema, plan).collect(monitor).drop_nulls("landmark_s")


def error_experiment(question: PlaceQuestion, kind: TokenKind, monitor: Monitor) -> Experiment:
    """Hasegawa-Johnson 1996, §5.1, on the labelled tokens that a judge has measured."""
    set_aside = set[str]()

    def is_wanted(token: Token) -> bool:
        if token.kind != kind or not place_of(token.consonant) or not question.keeps(token):
            return False
        if token.id in question.set_aside:
            set_aside.add(token.id)
        return token.id not in set_aside

    marked, table = _both_sides(question, is_wanted, monitor)
    places = np.array([marked[number].example.place for number in table["number"]], int)
    counts = np.bincount(places, minlength=len(PLACES))
    if (counts >= FEWEST_OF_A_PLACE).sum() < 2:
        has = ", ".join(f"{count} {place}" for place, count in zip(PLACES, counts, strict=True))
        raise InputError(
            f"This needs {FEWEST_OF_A_PLACE} or more labelled {title_of(kind)}s of each of two places, with formant or "
            f"burst values marked in Transcribe. There are {has}. {set_aside_told(len(set_aside))}".strip()
        )
    enough = counts[places] >= FEWEST_OF_A_PLACE
    table, places = table.filter(enough), places[enough]
    used = [marked[number] for number in table["number"]]
    names = [name for name in table.columns if any(name in one.values for one in used)]
    manual = np.array([[one.values.get(name, np.nan) for name in names] for one in used])
    manual -= np.outer(table["vowel_db"], np.isin(names, list(AMPLITUDES)))
    examples = [replace(one.example, landmark_s=time_s) for one, time_s in zip(used, table["landmark_s"], strict=True)]
    folds, hold_out = _folds(examples, places)
    trial = Trial.of(names, places, manual, table.select(names).to_numpy(), folds)
    origins = Counter(origin for one in used for origin in one.origins)
    sides = question.judge, question.choices.formants
    return Experiment(trial, examples, hold_out, *sides, origins, len(marked) - len(used), len(set_aside))

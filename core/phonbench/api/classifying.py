"""Training classifiers of place, using them, and finding out how good they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import polars as pl
from xxhash import xxh3_128

from phonbench.api.batch import Batch, Monitor, Task
from phonbench.api.examples import (
    MarksFrom,
    Source,
    Tokens,
    described,
    examples_in_columns,
    find_sources,
    title_of_input,
)
from phonbench.classify.examples import Example
from phonbench.classify.groups import HoldOut
from phonbench.classify.methods import ALL_KINDS, methods_for, named
from phonbench.classify.model import Model, answers, built_in_model, chosen_methods, train_model
from phonbench.classify.model_file import encoded, read_model
from phonbench.classify.validation import MethodRow, method_table
from phonbench.errors import InputError
from phonbench.formats.phones import PLACES, place_of
from phonbench.records import TokenKind

_ANSWER_COLUMNS = pl.Schema(
    {"id": pl.String(), "place": pl.String(), "confidence": pl.Float64()}
    | {f"{place}_p": pl.Float64() for place in PLACES}
    | {"kind": pl.String(), "landmark_s": pl.Float64(), "place_missing": pl.String()}
)


def train(
    tokens: Tokens,
    *,
    method: str | None = None,
    features: Sequence[str] = (),
    marks: MarksFrom = "corrected",
    judge: str | None = None,
    channel: int | None = None,
    monitor: Monitor | None = None,
) -> Model:
    """Fit a classifier of place to labelled tokens: those of a table, a study, or a folder with TextGrids.

    With `features`, it is fitted to those columns of the table, and needs no sound.
    """
    monitor = monitor or Monitor()
    if method and not named(method).learns:
        raise InputError(f"the method {method} needs no training: use classify with no model")
    if features:
        examples = examples_in_columns(tokens, features)
    else:
        kinds = named(method).kinds if method else ALL_KINDS
        sources = _labelled_sources(tokens, kinds, monitor, marks, judge, channel)
        listed = [one.token for source in sources for one in source.listed]
        method_of = chosen_methods(method, from_columns=False)
        needed = {method_of[kind] for token in listed for kind in ([token.kind] if token.kind else kinds)}
        examples = described(sources, needed, kinds, marks, monitor)
    try:
        model = train_model(examples, method)
    except InputError as error:
        raise InputError(f"{title_of_input(tokens)}: {error}") from error
    for sentence in model.left_out:
        monitor.notice(f"{title_of_input(tokens)}: {sentence}")
    return model


def _labelled_sources(
    tokens: Tokens,
    kinds: Sequence[TokenKind],
    monitor: Monitor,
    marks: MarksFrom,
    judge: str | None,
    channel: int | None,
) -> list[Source]:
    found = find_sources(tokens, kinds, monitor, labelled=True, marks=marks, judge=judge, channel=channel)
    sources = [replace(source, listed=[one for one in source.listed if one.token.kind != "vowel"]) for source in found]
    if not any(place_of(one.token.consonant) for source in sources for one in source.listed):
        raise InputError(
            f"{title_of_input(tokens)}: no token has a consonant to learn from; "
            "give a table with a consonant column, or put an aligner's TextGrids beside the recordings"
        )
    return sources


def classify_tokens(
    tokens: Tokens,
    *,
    model: Model | Path | str | None = None,
    marks: MarksFrom = "automatic",
    judge: str | None = None,
    channel: int | None = None,
) -> Batch:
    """Name each token's place with a trained model, or else the built-in one. Its consonant is never read."""
    used = built_in_model() if model is None else model if isinstance(model, Model) else read_model(model)
    inputs = tuple(Path(path) for path in (tokens, used.path) if isinstance(path, Path | str))

    def from_columns(_: Monitor) -> Iterator[Task]:
        examples = examples_in_columns(tokens, used.columns)
        yield Task(Path(title_of_input(tokens)), 1.0, partial(_rows, used, examples, range(len(examples))))

    def from_sound(monitor: Monitor) -> Iterator[Task]:
        found = find_sources(tokens, used.kinds, monitor, labelled=False, marks=marks, judge=judge, channel=channel)
        answered, digest = partial(_answered, used, marks), xxh3_128(encoded(used)).hexdigest()
        for source in found:
            key = source.sound and ("classify", source.sound, digest, marks, source.listed)
            yield Task(source.path, source.share, partial(answered, source), partial(answered, source.unread()), key)

    def in_given_order(parts: Iterator[pl.DataFrame]) -> list[pl.DataFrame]:
        return [pl.concat(parts).sort("Row").drop("Row")]

    schema = pl.Schema({**_ANSWER_COLUMNS, **({} if used.columns else {"file": pl.String()}), "Row": pl.Int64()})
    return Batch(schema, from_columns if used.columns else from_sound, in_given_order, inputs)


def _answered(model: Model, marks: MarksFrom, source: Source) -> pl.DataFrame:
    return _rows(model, source.examples(model.methods, model.kinds, marks), [one.number for one in source.listed])


def _rows(model: Model, examples: Sequence[Example], numbers: Sequence[int]) -> pl.DataFrame:
    rows = [
        (
            one.token.id,
            answer.place,
            answer.confidence,
            *answer.probabilities,
            answer.kind,
            one.landmark_s,
            answer.missing,
        )
        for one, answer in zip(examples, answers(model, examples), strict=True)
    ]
    table = pl.DataFrame(rows, _ANSWER_COLUMNS, orient="row").fill_nan(None)
    return table.with_columns(Row=pl.Series(numbers, dtype=pl.Int64))


def validate(
    tokens: Tokens,
    *,
    methods: Sequence[str] = (),
    features: Sequence[str] = (),
    hold_out: HoldOut | None = None,
    judge: str | None = None,
    channel: int | None = None,
    monitor: Monitor | None = None,
) -> list[MethodRow]:
    """The methods (by default, all that fit) by cross-validated accuracy: from automatic marks, and from manual ones
    for the tokens that have them."""
    monitor = monitor or Monitor()
    automatic, manual = list[Example](), list[Example]()

    if features:
        automatic, methods = examples_in_columns(tokens, features), methods or methods_for((), from_columns=True)
    else:
        kinds = [kind for kind in ALL_KINDS if not methods or any(kind in named(name).kinds for name in methods)]
        sources = _labelled_sources(tokens, kinds, monitor, "corrected", judge, channel)
        present = {one.token.kind for source in sources for one in source.listed}
        methods = methods or methods_for(kinds if None in present else present)
        automatic = described(sources, methods, kinds, "automatic", monitor.stage(0, 0.5))
        marked = [replace(s, listed=[one for one in s.listed if "landmark_s" in one.marks]) for s in sources]
        marked = [source for source in marked if source.listed]
        manual = described(marked, methods, kinds, "manual", monitor.stage(0.5, 0.7))
    rows = method_table(automatic, manual, methods, hold_out, monitor.stage(0.7, 1).progress)
    if not any(row.automatic or row.manual for row in rows):
        raise InputError(f"{title_of_input(tokens)}: {rows[0].failure or 'there are no tokens'}")
    return rows

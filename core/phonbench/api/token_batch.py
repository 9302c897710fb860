"""Work on all of a study's own tokens, whatever has become of their recordings."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import polars as pl

from phonbench.analysis import methods
from phonbench.analysis.measures.protocol import Protocol
from phonbench.analysis.measures.rows import measure_tokens, schema_of, unmeasured
from phonbench.analysis.settings import LpcSettings
from phonbench.api.batch import TOKENS_A_TASK, Batch, Monitor, Task
from phonbench.audio import Recording
from phonbench.cache import sound_digest
from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study.offered import method_for
from phonbench.study.study import Study

Work = tuple[Callable[..., pl.DataFrame], *tuple[object, ...]]  # a function of the sound, and its further arguments


def over_tokens(
    study: Study, schema: pl.Schema, unusable: Mapping[str, object], work: Callable[[str, list[Token]], Work]
) -> Batch:
    """A row for each token, after its `recording`, `id` and `file`. A lost or replaced recording's are `unusable`."""
    keys = dict.fromkeys(("recording", "id"), pl.String())

    def tasks(recording: str, share: float, monitor: Monitor) -> Iterator[Task]:
        path, tokens = study.path_of(recording), monitor.attempt(partial(study.tokens, recording)) or []
        audio = monitor.attempt(partial(study.open_audio, recording)) if tokens else None
        sound = audio and (sound_digest(path), audio.channel)
        for first in range(0, len(tokens), TOKENS_A_TASK):
            some = tokens[first : first + TOKENS_A_TASK]
            function, *arguments = work(recording, some)
            given = pl.DataFrame({"recording": [recording] * len(some), "id": [token.id for token in some]}, keys)
            empty = partial(pl.DataFrame, [dict.fromkeys(schema) | dict(unusable)] * len(some), schema)
            compute, key = partial(function, audio, *arguments), (function.__name__, sound, arguments)
            yield Task(path, share * len(some) / len(tokens), compute if audio else empty, empty, sound and key, given)

    def plan(monitor: Monitor) -> Iterator[Task]:
        recordings, count = study.recordings + study.missing(), 0
        for recording in recordings:
            for task in tasks(recording, 1 / len(recordings), monitor):
                count += 1
                yield task
        if not count:
            raise InputError(f"{study.opened}: this study has no tokens yet")

    return Batch(pl.Schema({**keys, "file": pl.String(), **schema}), plan)


def automatic_rows(
    study: Study,
    method: str,
    lpc: LpcSettings | None,
    anchor_s: Callable[[str, Token], float | None] = lambda recording, token: None,
) -> Batch:
    """The study's protocol, measured on all its tokens, from any landmarks that people have fixed."""
    protocol = study.protocol

    def work(recording: str, tokens: list[Token]) -> Work:
        fixed_s = {token.id: time_s for token in tokens if (time_s := anchor_s(recording, token)) is not None}
        return _measured, tokens, protocol, method_for(study, recording, "formants", method).with_lpc(lpc), fixed_s

    return over_tokens(study, schema_of(protocol), unmeasured(protocol, "unusable recording"), work)


def _measured(
    audio: Recording, tokens: Sequence[Token], protocol: Protocol, method: methods.Method, fixed_s: Mapping[str, float]
) -> pl.DataFrame:
    return pl.DataFrame(measure_tokens(audio, tokens, protocol, method, fixed_s), schema_of(protocol))

"""A model on disk: JSON that holds only names and numbers, and is checked as it is read."""

from pathlib import Path
from typing import Annotated, Any, get_origin

import msgspec
import numpy as np

import phonbench
from phonbench.classify.methods import METHODS
from phonbench.classify.model import Model, Part
from phonbench.errors import InputError
from phonbench.formats.files import read_bytes, written
from phonbench.formats.phones import Place
from phonbench.records import TokenKind

FORMAT, FORMAT_VERSION = "phonbench model", 1


class _Header(msgspec.Struct):
    format: str
    format_version: int


class _StoredPart(msgspec.Struct, forbid_unknown_fields=True):
    method: str
    method_version: str
    kinds: Annotated[tuple[TokenKind | None, ...], msgspec.Meta(min_length=1)]
    counts: dict[Place, int]
    parameters: msgspec.Raw


class _Stored(_Header, forbid_unknown_fields=True):
    version: str
    speaker: tuple[str, ...]
    method: str
    columns: tuple[str, ...]
    parts: Annotated[list[_StoredPart], msgspec.Meta(min_length=1)]


def check_replaceable(path: Path) -> None:
    """A model may have any name, so only its content can keep one from being written over a table or a recording."""
    if path.is_file() and path.stat().st_size and FORMAT.encode() not in read_bytes(path)[:100]:
        raise InputError(f"{path}: this file is not a model, so it is left alone; choose another name for the output")


def encoded(model: Model) -> bytes:
    parts = [
        _StoredPart(
            part.method,
            METHODS[part.method].classifier.version(),
            part.kinds,
            part.counts,
            msgspec.Raw(msgspec.json.encode(part.parameters, enc_hook=lambda array: array.tolist())),
        )
        for part in model.parts
    ]
    stored = _Stored(FORMAT, FORMAT_VERSION, phonbench.__version__, model.speakers, model.method, model.columns, parts)
    return msgspec.json.encode(stored) + b"\n"


def write_model(model: Model, path: Path | str) -> None:
    check_replaceable(Path(path))
    with written(Path(path)) as file:
        file.write(encoded(model))


def read_model(path: Path | str) -> Model:
    path = Path(path)
    data = read_bytes(path)
    try:
        header = msgspec.json.decode(data, type=_Header)
        if header.format != FORMAT:
            raise InputError(f"{path}: not a Phonbench model")
        if header.format_version > FORMAT_VERSION:
            raise InputError(
                f"{path}: made by a newer Phonbench (model format {header.format_version}); update this one"
            )
        stored = msgspec.json.decode(data, type=_Stored)
        parts = tuple(_part(part, path, from_columns=bool(stored.columns)) for part in stored.parts)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not a Phonbench model, or a damaged one: {error}") from error
    return Model(parts, stored.speaker, stored.columns, path=path)


def _part(stored: _StoredPart, path: Path, *, from_columns: bool) -> Part:
    if (method := METHODS.get(stored.method)) is None:
        raise InputError(f"{path}: it needs the method {stored.method!r}, which this Phonbench does not have")
    if not (method.takes_columns if from_columns else set(stored.kinds) <= set(method.kinds)):
        raise ValueError(f"{stored.method} cannot serve such tokens")
    if stored.method_version != (version := method.classifier.version()):
        raise InputError(
            f"{path}: trained with version {stored.method_version} of {stored.method}, and this is {version}; "
            "train it again"
        )
    parameters = msgspec.json.decode(stored.parameters, type=method.classifier.parameters, dec_hook=_array)
    return Part(stored.method, stored.kinds, stored.counts, parameters)


def _array(wanted: Any, value: Any) -> Any:
    if (get_origin(wanted) or wanted) is not np.ndarray:
        raise NotImplementedError(wanted)
    try:
        return np.array(value, float)
    except OverflowError as error:
        raise ValueError(str(error)) from error

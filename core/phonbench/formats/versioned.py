"""Our own JSON files, each of which names its `format`."""

from pathlib import Path
from typing import TypeVar

import msgspec

from phonbench.errors import InputError
from phonbench.formats.files import read_bytes

Content = TypeVar("Content")


class Versioned(msgspec.Struct, omit_defaults=True):
    format: int


class Damaged(InputError):
    pass


def read_versioned(path: Path, kind: type[Content], newest_format: int) -> Content:
    return decode_versioned(path, read_bytes(path), kind, newest_format)


def decode_versioned(path: Path, data: bytes, kind: type[Content], newest_format: int) -> Content:
    try:
        if msgspec.json.decode(data, type=Versioned).format > newest_format:
            raise InputError(f"{path}: written by a newer Phonbench; it is left as it is")
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Damaged(f"{path}: damaged ({error}); it is left as it is") from error

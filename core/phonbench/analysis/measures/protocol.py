"""A protocol: a small TOML file that says what to measure on each token."""

from pathlib import Path
from typing import Annotated

import msgspec

import phonbench_resources
from phonbench.errors import InputError
from phonbench.formats.files import read_text
from phonbench.records import TokenKind

SHIPPED = Path(phonbench_resources.__file__).parent / "protocols"
DEFAULT_PROTOCOL = "releases"
OffsetMs = Annotated[int, msgspec.Meta(ge=0, le=200)]
Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class Protocol(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    kinds: Annotated[tuple[TokenKind, ...], msgspec.Meta(min_length=1)]
    measures: tuple[str, ...]
    formant_offsets_ms: Annotated[tuple[OffsetMs, ...], msgspec.Meta(max_length=100)] = ()
    formant_fractions: Annotated[tuple[Fraction, ...], msgspec.Meta(max_length=101)] = ()
    periods_each_side: Annotated[int, msgspec.Meta(ge=0, le=10)] = 2
    roots_when_blind: bool = False


def shipped_protocols() -> list[str]:
    return sorted((path.stem for path in SHIPPED.glob("*.toml")), key=lambda name: (name != DEFAULT_PROTOCOL, name))


def read_protocol(source: str | Path | Protocol) -> Protocol:
    """A shipped protocol by name, or any other by path."""
    if isinstance(source, Protocol):
        return source
    path = SHIPPED / f"{source}.toml" if source in shipped_protocols() else Path(source)
    if not path.exists():
        raise InputError(f"{source}: no such file, and not one of the protocols {', '.join(shipped_protocols())}")
    try:
        return msgspec.toml.decode(read_text(path), type=Protocol)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{path}: not a usable protocol: {error}") from error

"""Formant bands that were fitted to a study's own blind marks. Once stored, every use of the method has them."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated

import msgspec

from phonbench.analysis.methods import Method
from phonbench.errors import InputError
from phonbench.formats.stamps import Stamp, stamp_of
from phonbench.formats.versioned import Versioned
from phonbench.study.documents import FORMAT
from phonbench.study.store import Store
from phonbench.study.study import Study

FILE, STRETCHED = "bands.json", "formants.stretched:track"
Factor = Annotated[float, msgspec.Meta(ge=0.1, le=20)]


class Recalibration(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """For F1, F2 and F3. A formant that had too few marks keeps the factor 1."""

    factors: tuple[Factor, Factor, Factor]
    pairs: tuple[int, int, int]
    held_out_coverage: tuple[float | None, float | None, float | None]
    reference: str
    program: str


class BandsFile(Versioned, forbid_unknown_fields=True):
    methods: dict[str, Recalibration] = msgspec.field(default_factory=dict)


def stored(study: Study, recording: str = "") -> dict[str, Recalibration]:
    store = study.store_for(recording)
    return _read(store, stamp) if (stamp := stamp_of(f"{store.path}/{FILE}")) else {}


@lru_cache(maxsize=4)
def _read(store: Store, _: Stamp) -> dict[str, Recalibration]:
    return store.read(BandsFile(FORMAT), FILE).methods


def keep(study: Study, name: str, recalibration: Recalibration | None) -> None:
    """With None, the method has its own bands again."""

    def alter(file: BandsFile) -> None:
        others = {method: kept for method, kept in file.methods.items() if method != name}
        file.methods = others | ({name: recalibration} if recalibration else {})

    try:
        for store in {study.store_for(recording) for recording in study.recordings}:
            store.change(BandsFile(FORMAT), FILE, alter)
    except OSError as error:
        raise InputError(f"{store.path}: the recalibration cannot be saved: {error.strerror}") from error


def recalibrated(method: Method, name: str, study: Study, recording: str) -> Method:
    if (kept := stored(study, recording).get(name)) is None or method.takes_lpc:
        return method
    title = f"{method.title}, bands recalibrated ×{', '.join(f'{factor:.2f}' for factor in kept.factors)}"
    return replace(method, title=title, function=STRETCHED, options=(("original", method), ("factors", kept.factors)))


def original(method: Method) -> Method:
    """Bands are tested as they were before, since the marks that they were fitted to would flatter them."""
    inner = dict(method.options).get("original") if method.function == STRETCHED else None
    return inner if isinstance(inner, Method) else method

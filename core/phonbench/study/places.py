"""Where a study's own files are: in phonbench/ inside its folder or, if that is read-only, where the user chose."""

import hashlib
import os
import shutil
from contextlib import suppress
from pathlib import Path

import msgspec
import platformdirs

from phonbench.formats.files import replacing

STORE_NAME = "phonbench"
STUDY_FILE = "study.json"


def settings_folder() -> Path:
    return Path(os.environ.get("PHONBENCH_SETTINGS") or platformdirs.user_data_dir("phonbench"))


def _elsewhere() -> dict[str, str]:
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.json.decode((settings_folder() / "elsewhere.json").read_bytes(), type=dict[str, str])
    return {}


def store_of(folder: Path) -> Path:
    return Path(_elsewhere().get(str(folder), folder / STORE_NAME))


def has_study(folder: Path) -> bool:
    return os.path.isfile(store_of(folder) / STUDY_FILE)  # noqa: PTH113 - false, not an error, without permission


def can_write(store: Path) -> bool:
    nearest = next(path for path in (store, *store.parents) if path.exists())
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def keep_elsewhere(folder: Path, chosen: Path) -> None:
    """From now on keep this folder's study under `chosen`, starting from whatever it has already."""
    store = chosen / f"{STORE_NAME}-{folder.name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:6]}"
    if has_study(folder) and not store.exists():
        for source in store_of(folder).rglob("*.json"):
            copy = store / source.relative_to(store_of(folder))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    store.mkdir(parents=True, exist_ok=True)
    settings_folder().mkdir(parents=True, exist_ok=True)
    places = _elsewhere() | {str(folder): str(store)}
    with replacing(settings_folder() / "elsewhere.json") as file:
        file.write(msgspec.json.encode(places))

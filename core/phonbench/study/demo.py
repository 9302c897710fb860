"""The bundled study, copied to where it can be marked."""

import shutil
import tempfile
from pathlib import Path

import phonbench_resources
from phonbench.errors import InputError
from phonbench.study.places import settings_folder

BUNDLED = Path(phonbench_resources.__file__).parent / "demo"
REFERENCE_JUDGE = "synthetic truth"


def writable_demo() -> Path:
    """The copy is made once, so marks made in it are there the next time."""
    folder = settings_folder() / "demo"
    try:
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            partial = Path(tempfile.mkdtemp(dir=folder.parent))
            for source in (path for path in BUNDLED.rglob("*") if path.is_file()):
                copy = partial / source.relative_to(BUNDLED)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, copy)  # the contents only: an installed file may be read-only
            partial.rename(folder)
    except OSError as error:
        raise InputError(f"{folder}: the demo cannot be copied here: {error.strerror}") from error
    return folder

"""Files that lie beside a recording and share its name."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

# A file system may stamp two changes this close with the same time, so a younger listing is not trusted.
SETTLED_S = 2.0
Listing = dict[str, list[tuple[str, str]]]


def files_beside(path: Path, suffixes: Sequence[str]) -> list[Path]:
    """In the order of the suffixes, and in any letter case, unless the case tells two recordings apart."""
    wanted, namesakes = [suffix.lower() for suffix in suffixes], listing(path.parent).get(path.stem.casefold(), [])
    rivals = {stem for stem, suffix in namesakes if suffix.lower() == path.suffix.lower()} - {path.stem}
    found = [(stem, suffix) for stem, suffix in namesakes if suffix.lower() in wanted and stem not in rivals]
    found.sort(key=lambda name: (wanted.index(name[1].lower()), name[0] != path.stem, name))
    return [path.with_name(stem + suffix) for stem, suffix in found]


def listing(folder: Path) -> Listing:
    """The stems and suffixes of a folder's files, by stem without case. It is read again only once it has changed."""
    try:
        status = folder.stat()
        settled = abs(time.time() - status.st_mtime) > SETTLED_S
        return _remembered(folder.absolute(), status.st_mtime_ns, status.st_ino) if settled else _listed(folder)
    except OSError:
        return {}


@lru_cache(maxsize=4096)
def _remembered(folder: Path, *version: int) -> Listing:
    return _listed(folder)


def _listed(folder: Path) -> Listing:
    names = defaultdict(list)
    with os.scandir(folder) as entries:
        for entry in entries:
            stem, _, suffix = entry.name.rpartition(".")
            if stem and entry.is_file():
                names[stem.casefold()].append((stem, f".{suffix}"))
    return dict(names)

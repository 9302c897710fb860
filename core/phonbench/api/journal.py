"""The finished parts of a table that is still being written, so that an interrupted batch can go on.

They are kept apart from the cache, whose limit a large corpus would pass.
"""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from phonbench.cache import digest_of
from phonbench.formats.files import remove_partials
from phonbench.study.places import settings_folder

ABANDONED_AFTER_S = 14 * 24 * 3600


@contextmanager
def journal_for(output: Path) -> Iterator[Path]:
    """A folder that is removed once the output is written, and is there the next time if it was not."""
    journals = settings_folder() / "unfinished"
    journal = journals / digest_of(str(output.absolute()))
    with suppress(OSError):
        for other in journals.iterdir():
            if other == journal:
                remove_partials(output)
            elif time.time() - other.stat().st_mtime > ABANDONED_AFTER_S:
                shutil.rmtree(other)
    yield journal
    shutil.rmtree(journal, ignore_errors=True)

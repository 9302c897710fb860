"""What is done with an error that is the program's own fault: it is logged in full, and told in plain words."""

import logging
import platform
import sys
import time
import traceback
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path
from textwrap import shorten

import phonbench
from phonbench.study.places import settings_folder

LOG_BYTES = 250_000  # one older log is kept too
ENTRY_SIGNS, CAUSE_SIGNS = 10_000, 200


def log_path() -> Path:
    return settings_folder() / "errors.log"


def log_unexpected(error: BaseException) -> str:
    """Write the error to the log, and give the message for the user."""
    details = "".join(line[: ENTRY_SIGNS // 10] for line in traceback.format_exception(error))[-ENTRY_SIGNS:]
    versions = f"Phonbench {phonbench.__version__}, Python {platform.python_version()}, {platform.platform()}"
    entry = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {versions}\n{' '.join(sys.argv[1:])[:1000]}\n{details}\n"
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with closing(RotatingFileHandler(log_path(), "a", LOG_BYTES, 1, "utf-8", errors="backslashreplace")) as log:
            log.emit(logging.makeLogRecord({"msg": entry}))
        where = f"The details are in {log_path()}. Please include that file if you report this."
    except OSError:
        where = f"No log could be written, so here are the details:\n\n{details[-1500:]}"
    cause = shorten(f"{type(error).__name__}: {str(error)[:1000]}", CAUSE_SIGNS, placeholder="…")
    return f"Phonbench met an error of its own, and could not finish that ({cause}).\n\n{where}"

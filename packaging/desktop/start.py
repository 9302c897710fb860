"""What the desktop bundle runs."""

import ctypes.util
import os
import sys
from pathlib import Path

from phonbench.cli import main

find_installed = ctypes.util.find_library


def find_library(name: str) -> str | None:
    """sounddevice asks the system for PortAudio, and would not see the copy in the bundle."""
    return next(map(str, Path(__file__).parent.glob(f"lib{name}.so*")), None) or find_installed(name)


if sys.platform == "linux":
    ctypes.util.find_library = find_library
    # A program that this one starts, such as the browser for a report, must not load the bundle's libraries.
    os.environ.pop("LD_LIBRARY_PATH", None)
    if users_own := os.environ.get("LD_LIBRARY_PATH_ORIG"):
        os.environ["LD_LIBRARY_PATH"] = users_own
os.environ.pop("MPLCONFIGDIR", None)  # PyInstaller's is temporary, so every figure would list the fonts anew
main(prog_name="phonbench")

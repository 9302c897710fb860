"""The licences of everything in the desktop bundle that others wrote, as one text."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import distributions
from pathlib import Path

import phonbench_resources

ONLY_FOR_BUILDING = {"altgraph", "phonbench", "pip"}
LICENCE_FILE = re.compile(r"(^|/)(licen[cs]e|copying|notice)[^/]*$|\.dist-info/licenses/", re.IGNORECASE)
COMMON_LICENCES = Path("/usr/share/common-licenses")  # Debian's notices and Qt's only name these
HEADING = """Phonbench's desktop bundle holds the works below, unchanged, each under its own licence.

Qt, PySide6, libsndfile, soxr and some system libraries are under the LGPL. Each is a file of its own in _internal/,
which you may replace. Their source is at the address given with each, or else at https://sources.debian.org.
"""
Notice = tuple[str, str]  # title and text


def write_licences(path: Path, libraries: Iterable[Path]) -> None:
    notices = [*_speech(), *_python_packages(), *_system_libraries(libraries)]
    notices.append((f"Python {sys.version.split()[0]}", _text(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"))))
    notices += [(licence.name, _text(licence)) for licence in sorted(COMMON_LICENCES.glob("*-[0-9]*"))]
    sections = (f"{'=' * 100}\n{title}\n\n{text.strip()}\n" for title, text in notices)
    path.write_text("\n".join([HEADING, *sections]), encoding="utf-8")


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")


def _speech() -> Iterator[Notice]:
    resources = Path(phonbench_resources.__file__).parent
    yield "Speech in the demo", _text(resources / "demo/CREDITS.txt")
    yield "Speech that the models were trained on", _text(resources / "models/README.md")


def _python_packages() -> Iterator[Notice]:
    for package in sorted(distributions(), key=lambda package: package.name.lower()):
        if package.name not in ONLY_FOR_BUILDING:
            fields = ("License-Expression", "License", "Home-page", "Project-URL")
            facts = [value for field in fields for value in package.metadata.get_all(field) or []]
            files = [Path(file.locate()) for file in package.files or [] if LICENCE_FILE.search(file.as_posix())]
            texts = dict.fromkeys(_text(file) for file in files if file.suffix not in (".py", ".pyc"))
            yield f"{package.name} {package.version}", "\n\n".join(["\n".join(facts), *texts])


def _system_libraries(libraries: Iterable[Path]) -> Iterator[Notice]:
    names = [library.name for library in libraries if not library.is_relative_to(sys.prefix)]
    if not shutil.which("dpkg-query"):
        print("Add the licences of these system libraries by hand:", *names, file=sys.stderr)
        return
    # It fails for a library that is not from a package, such as Python's own, and lists the others all the same.
    listed = subprocess.run(
        ["dpkg-query", "--search", *(f"*/{name}" for name in names)], capture_output=True, text=True
    )
    for package in sorted({line.split(":")[0] for line in listed.stdout.splitlines()}):
        yield f"{package}, from Debian", _text(Path("/usr/share/doc", package, "copyright"))

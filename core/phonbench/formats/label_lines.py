"""Label files with one label a line: TIMIT's .phn and .wrd, and the dialects of .lab."""

import re
from pathlib import Path

from phonbench.errors import InputError
from phonbench.formats.files import read_text
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval

HTK_TICKS_HZ = 10_000_000
SHORTEST_HTK_FILE_S = 0.1
_TIME = r"[0-9]{1,15}(?:\.[0-9]*)?(?:[eE][-+]?[0-9]{1,2})?"
_HTS_PHONE = re.compile(r"[^-^]*\^[^-]*-([^+]+)\+[^=]*=")  # the middle of "left^left-phone+right=right…"
_HTK_SCORE = re.compile(r"\s-[0-9]+\.[0-9]+(\s|$)")


def read_timit(path: Path, rate_hz: int) -> list[Tier]:
    """Lines of first sample, end sample and label."""
    rows = _rows(path, read_text(path).splitlines(), "[0-9]{1,12}", "two sample numbers and a label")
    intervals = [Interval(int(first) / rate_hz, int(end) / rate_hz, label) for first, end, label in rows]
    return [Tier("words" if path.suffix.lower() == ".wrd" else "phones", intervals=intervals)]


def read_lab(path: Path) -> list[Tier]:
    """ESPS's dialect, or HTK's. A bare transcript, as aligners take under the same suffix, has no tier."""
    lines = [line.strip() for line in read_text(path).splitlines()]
    if "#" in lines:
        return [Tier("phones", intervals=_esps(path, lines, lines.index("#") + 1))]
    if not any(re.match(rf"{_TIME}\s+{_TIME}(\s|$)", line) for line in lines):
        return []
    rows = _rows(path, ["" if line == "." else line for line in lines], _TIME, "two times and a label")
    times = [time for row in rows for time in row[:2]]
    # HTK counts in whole ticks of 100 ns; WaveSurfer and Audacity write seconds with a point.
    in_ticks = all(map(str.isdigit, times))
    if in_ticks and max(map(int, times)) < SHORTEST_HTK_FILE_S * HTK_TICKS_HZ:
        raise InputError(f"{path}: its times are too small for HTK's 100 ns; write them as seconds, with a point")
    unit_hz = HTK_TICKS_HZ if in_ticks else 1
    intervals = [Interval(float(start) / unit_hz, float(end) / unit_hz, _phone(label)) for start, end, label in rows]
    return [Tier("phones", intervals=intervals)]


def _rows(path: Path, lines: list[str], time: str, expected: str) -> list[tuple[str, str, str]]:
    rows, pattern = [], re.compile(rf"({time})\s+({time})(?:\s+(.*))?")
    for number, line in enumerate(lines, 1):
        if fields := pattern.fullmatch(line.strip()):
            if float(fields[2]) < float(fields[1]):
                raise InputError(f"{path}: line {number} ends before it starts")
            rows.append((fields[1], fields[2], fields[3] or ""))
        elif line.strip():
            raise InputError(f"{path}: line {number} is not {expected}")
    return rows


def _phone(label: str) -> str:
    """Without the context that HTS puts round it, or the score that an HTK aligner puts after it."""
    in_context = _HTS_PHONE.match(label)
    return in_context[1] if in_context else _HTK_SCORE.split(label, maxsplit=1)[0].rstrip()


def _esps(path: Path, lines: list[str], first: int) -> list[Interval]:
    """After the header, lines of end time, colour and label. Each label starts where the last one ended."""
    intervals, start_s = [], 0.0
    for number, line in enumerate(lines[first:], first + 1):
        if fields := re.fullmatch(rf"({_TIME})\s+-?[0-9]+(?:\s+(.*))?", line):
            if float(fields[1]) < start_s:
                raise InputError(f"{path}: line {number} is earlier than the one before it")
            intervals.append(Interval(start_s, start_s := float(fields[1]), fields[2] or ""))
        elif line:
            raise InputError(f"{path}: line {number} is not a time, a colour number and a label")
    return intervals

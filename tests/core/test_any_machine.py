"""Faults that a developer's own Python and compiled code would hide."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DIGEST_OF_EVERY_METHOD = """
import hashlib
from support import audio_of, spoken
from phonbench.analysis.methods import FORMANTS, PULSES
audio = audio_of(spoken())
values = [FORMANTS[name](audio, audio.span).values_hz for name in ("learned", "hmm", "viterbi", "lpc")]
values += [method(audio, audio.span) for method in PULSES.values()]
print(*(hashlib.md5(each.tobytes()).hexdigest() for each in values))
"""


def test_no_pattern_is_possessive_or_atomic():
    """Before 3.11.5 Python can loop for ever on one, and Debian 12 has 3.11.2."""
    sources = [path for folder in ("core", "app") for path in (ROOT / folder).rglob("*.py")]
    assert len(sources) > 100
    assert [path.name for path in sources if re.search(r"[)\]][*+?]\+|\(\?>", path.read_text("utf-8"))] == []


@pytest.mark.long
def test_the_run_that_compiles_gives_the_same_bits_as_later_ones(tmp_path):
    command, cold = [sys.executable, "-c", DIGEST_OF_EVERY_METHOD], os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    first, second = (subprocess.check_output(command, cwd=ROOT / "tests", env=cold).split() for _ in range(2))
    assert (len(first), first) == (6, second)

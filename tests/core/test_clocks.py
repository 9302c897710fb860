"""What came later is known even if edits share a tick of the clock, or the clock goes back."""

import shutil
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from judging import RELEASES_S, at_token, give, study_with_tokens
from phonbench.study import marks
from phonbench.study.exposure import note_compared
from phonbench.study.study import Study
from phonbench.study.teamwork import Merger, open_copy

RELEASE_S = round(float(RELEASES_S[0]), 4)


@pytest.fixture(params=[1, 0, -1], ids=["running", "stopped", "going back"])
def study(request, monkeypatch, tmp_path):
    readings = (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(hours=hours) for hours in count(step=request.param))
    monkeypatch.setattr(marks, "datetime", type("Clock", (), {"now": lambda _: next(readings)}))
    return study_with_tokens(tmp_path / "ours")


def test_a_pin_moves_what_was_accepted_before_it(study):
    work = at_token(study, blind=False)
    work.accept()
    work.editor.put(work.editor.moved(work.filled["f2_35ms_hz"], 0, work.filled["f3_35ms_hz"].value))
    work.accept()
    assert work.filled["f2_55ms_hz"].origin == "retracked"
    steps = len(study.undoable)
    assert (work.accept(), len(study.undoable)) == (True, steps)


def test_a_merge_takes_the_correction_whichever_way_it_goes(study, tmp_path):
    give(at_token(study), landmark_s=RELEASE_S)
    laptop = Study(shutil.copytree(study.folder, tmp_path / "laptop"))
    work = at_token(laptop)
    work.editor.put(work.editor.moved(work.filled["landmark_s"], RELEASE_S + 0.002))
    assert laptop.autosave.flush()
    assert Merger(laptop, open_copy(study.folder)).edits == []
    Merger(study, open_copy(laptop.folder)).apply()
    assert [mark.time_s for mark in study.marks("a.wav")["ann"]] == pytest.approx([RELEASE_S + 0.002])


def test_only_marks_from_before_a_comparison_cannot_be_corrected_blind(study):
    give(give(at_token(study), landmark_s=RELEASE_S), f2_5ms_hz=1000)
    note_compared(study, "ann")
    later = give(give(at_token(study, number=2), landmark_s=RELEASES_S[1], f2_5ms_hz=1000), f2_5ms_hz=1100)
    earlier = give(at_token(study), f2_5ms_hz=1100)
    assert [work.filled["f2_5ms_hz"].origin for work in (earlier, later)] == ["assisted", "blind"]

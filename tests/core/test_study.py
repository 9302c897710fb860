import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

import phonbench
from phonbench import InputError
from phonbench.audio import open_recording
from phonbench.records import Span
from phonbench.study import store
from phonbench.study.editor import Editor
from phonbench.study.edits import Edit
from phonbench.study.marks import FREE_KINDS, Mark
from phonbench.study.study import Study
from support import saved


def add_pulse(study, name, recording="a.wav", judge="ann", time_s=0.5):
    study.do(Edit("add", recording, judge, added=(Mark(name, "pulse", time_s, "blind"),)))
    return study.autosave.flush()


def ids(path, recording="a.wav", judge="ann"):
    return sorted(mark.id for mark in Study(path).marks(recording).get(judge, []))


def test_nothing_is_written_before_the_first_edit_and_the_recording_never(tmp_path):
    sound = saved(tmp_path / "a.wav").read_bytes()
    study = Study(tmp_path)
    study.note_seen("a.wav", "ann", Span(0.1, 0.2))
    study.autosave.flush()
    assert [path.name for path in tmp_path.iterdir()] == ["a.wav"]
    add_pulse(study, "p")
    assert json.loads((tmp_path / "phonbench/judges/ann/a.wav.json").read_text()) == {
        "format": 1,
        "recording": "a.wav",
        "judge": "ann",
        "seen": [[0.1, 0.2]],
        "marks": [{"id": "p", "kind": "pulse", "time_s": 0.5, "origin": "blind"}],
    }
    assert (tmp_path / "a.wav").read_bytes() == sound


def test_marks_are_found_however_the_recording_is_opened_and_after_a_move(tmp_path):
    saved(tmp_path / "study/inner/a.wav")
    add_pulse(Study(tmp_path / "study"), "1", "inner/a.wav")
    add_pulse(Study(tmp_path / "study/inner/a.wav"), "2")
    (tmp_path / "study").rename(tmp_path / "moved")
    assert ids(tmp_path / "moved/inner") == ids(tmp_path, "moved/inner/a.wav") == ["1", "2"]


def test_two_windows_on_one_study_keep_each_others_marks(tmp_path):
    first, second = Study(saved(tmp_path / "a.wav")), Study(tmp_path)
    first.marks("a.wav"), second.marks("a.wav")
    add_pulse(first, "1"), add_pulse(second, "2"), add_pulse(first, "3")
    assert ids(tmp_path) == ["1", "2", "3"]


def test_judges_merge_by_copying_and_can_be_compared(tmp_path):
    add_pulse(Study(saved(tmp_path / "one/a.wav")), "1", time_s=0.5)
    add_pulse(Study(saved(tmp_path / "two/a.wav")), "2", judge="../bo: <b>é", time_s=0.501)
    shutil.copytree(tmp_path / "two/phonbench/judges", tmp_path / "one/phonbench/judges", dirs_exist_ok=True)
    errors = phonbench.compare("ann", "../bo: <b>é", study=tmp_path / "one").row(0, named=True)
    assert (errors["measure"], errors["n"], errors["mean"]) == ("pulse_s", 1, pytest.approx(0.001))


@pytest.mark.parametrize(
    ("content", "cause"), [('{"format": 1, "rec', "damaged"), ('{"format": 2}', "newer"), ("[" * 100_000, "damaged")]
)
def test_a_file_that_cannot_be_read_is_named_and_never_written_over(tmp_path, content, cause):
    study = Study(saved(tmp_path / "a.wav"))
    add_pulse(study, "1")
    (path := tmp_path / "phonbench/judges/ann/a.wav.json").write_text(content)
    path.with_name(".a.wav.json.spare").write_text(content)
    assert not add_pulse(study, "2")
    with pytest.raises(InputError, match=f"a.wav.json.*{cause}"):
        Study(tmp_path).marks("a.wav")
    assert path.read_text() == content


def test_edits_wait_out_a_full_disk(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    study = Study(saved(tmp_path / "a.wav"))
    add_pulse(study, "1")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        assert not add_pulse(study, "2")
        assert ("No space" in study.autosave.problem, study.autosave.saved, ids(tmp_path)) == (True, False, ["1"])
    assert study.autosave.flush()
    assert (study.autosave.problem, ids(tmp_path)) == (None, ["1", "2"])


def test_a_folder_that_cannot_be_written_keeps_its_marks_elsewhere(tmp_path):
    study = Study(saved(tmp_path / "corpus/a.wav"))
    (tmp_path / "corpus" / store.STUDY_FILE).with_name("phonbench").touch()  # permissions do not stop every user
    assert not study.can_save("a.wav")
    study.keep_elsewhere("a.wav", tmp_path / "mine")
    assert add_pulse(study, "1")
    assert ids(tmp_path / "corpus") == ["1"]


ENDLESS_EDITING = """
import itertools, sys, time
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench.study.study import Study
study = Study(sys.argv[1])
for number in itertools.count():
    study.do(Edit("add", "a.wav", "ann", added=(Mark(f"{sys.argv[2]}-{number:06}", "pulse", 0.5, "blind"),)))
    time.sleep(0.002)
    if not number:
        while not study.autosave.saved:
            time.sleep(0.01)
        print(flush=True)
"""


@pytest.mark.parametrize("kills", [3, pytest.param(100, marks=pytest.mark.long)])
def test_a_kill_leaves_every_saved_mark_and_no_damaged_file(tmp_path, kills):
    saved(tmp_path / "a.wav")
    rng, before = random.Random(0), []
    for run in range(kills):
        with subprocess.Popen(
            [sys.executable, "-c", ENDLESS_EDITING, tmp_path, f"{run:03}"], stdout=subprocess.PIPE
        ) as child:
            child.stdout.readline()
            time.sleep(rng.uniform(0, 0.4))
            child.kill()
        now = ids(tmp_path)
        assert now == before + [f"{run:03}-{number:06}" for number in range(max(len(now) - len(before), 1))]
        before = now


class Editing(RuleBasedStateMachine):
    """Any run of edits is on disk as it is in memory, and undoing them all restores the start."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.study = Study(saved(self.folder / "a.wav"))
        self.editor = Editor(self.study, "a.wav", open_recording(self.folder / "a.wav"), "ann")

    @rule(kind=st.sampled_from(FREE_KINDS), ms=st.integers(300, 400), judge=st.sampled_from(["ann", "bo"]))
    def add(self, kind, ms, judge):
        self.editor.judge = judge
        self.editor.put(self.editor.new_mark(kind, ms / 1000, 700))

    @precondition(lambda self: self.editor.marks)
    @rule(index=st.integers(0, 99), ms=st.integers(300, 400), remove=st.booleans())
    def change(self, index, ms, remove):
        self.editor.select(mark := self.editor.marks[index % len(self.editor.marks)])
        self.editor.delete([]) if remove else self.editor.put(self.editor.moved(mark, ms / 1000))

    @rule(step=st.sampled_from(["undo", "redo"]))
    def travel(self, step):
        getattr(self.study, step)()

    def teardown(self):
        def state(study):
            return study.marks("a.wav"), study.tokens("a.wav")

        assert self.study.autosave.flush()
        assert state(Study(self.folder)) == state(self.study)
        used = {mark.token for marks in self.study.marks("a.wav").values() for mark in marks}
        assert used - {None} <= {token.id for token in self.study.tokens("a.wav")}
        while self.study.undoable:
            self.study.undo()
        assert self.study.autosave.flush()
        assert state(Study(self.folder)) == state(self.study) == ({}, [])
        shutil.rmtree(self.folder)


TestEditing = Editing.TestCase
TestEditing.settings = settings(settings.get_profile("seeded"), max_examples=40, stateful_step_count=25)


def test_a_numpy_time_is_saved(tmp_path):
    assert add_pulse(Study(saved(tmp_path / "a.wav")), "1", time_s=np.float64(0.25))
    assert Study(tmp_path).marks("a.wav")["ann"][0].time_s == 0.25

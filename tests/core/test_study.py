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
import soundfile
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule

import phonbench
from phonbench import InputError, InputWarning
from phonbench.audio import open_recording
from phonbench.formats.textgrid import Tier
from phonbench.records import Interval, Span
from phonbench.study import store, token_edits
from phonbench.study.editor import Editor
from phonbench.study.edits import Edit
from phonbench.study.label_work import LabelWork
from phonbench.study.marks import FREE_KINDS, Mark
from phonbench.study.study import Study
from phonbench.study.teamwork import Merger, locking, open_copy, rescue
from phonbench.study.token_gestures import draw, type_value
from phonbench.study.token_work import TokenWork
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
    stored = json.loads((tmp_path / "phonbench/judges/ann/a.wav.json").read_text())
    assert stored.pop("sound")["duration_s"] == soundfile.info(tmp_path / "a.wav").duration
    assert stored == {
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
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench.study.study import Study
study = Study(sys.argv[1])
for number in itertools.count():
    name = f"{sys.argv[2]}-{number:06}"
    token = Token(name, "vowel", 1000 * int(sys.argv[2]) + number)
    study.do(Edit("add", "a.wav", "ann", added=(token, Mark(name, "pulse", 0.5, "blind", token=name))))
    study.set_desk("ann", token=name)
    print(time.monotonic(), flush=True)
    time.sleep(0.02)
"""


@pytest.mark.parametrize("kills", [3, pytest.param(200, marks=pytest.mark.long)])
def test_a_kill_leaves_no_damaged_file_and_loses_at_most_the_last_second(tmp_path, kills):
    rng, before = random.Random(0), []
    for run in range(kills):
        if not run % 20:  # so that kills also meet a study that is just being made
            folder, before = saved(tmp_path / str(run) / "a.wav").parent, []
        command = [sys.executable, "-c", ENDLESS_EDITING, folder, f"{run:03}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            edited_at = [child.stdout.readline()]
            time.sleep(rng.uniform(0.05, 1.6))
            killed_at = time.monotonic()
            child.kill()
            edited_at += child.stdout.readlines()
        for path in folder.glob("phonbench/**/*.json"):
            json.loads(path.read_text())
        now = ids(folder)
        assert now == before + [f"{run:03}-{number:06}" for number in range(len(now) - len(before))]
        assert set(now) <= {token.id for token in Study(folder).tokens("a.wav")}
        if kills > 3:  # a busy machine may be slow to save, so only the long run looks at the clock
            assert len(now) - len(before) >= sum(float(at) < killed_at - 1 for at in edited_at)
        before = now
    assert before


class Editing(RuleBasedStateMachine):
    """Any run of edits is on disk as it is in memory, and undoing them all restores the start."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.study = Study(saved(self.folder / "a.wav"))
        self.editor = Editor(self.study, "a.wav", open_recording(self.folder / "a.wav"), "ann")
        self.work, self.labels = TokenWork(self.editor), LabelWork(self.editor)
        self.labels.beside = [Tier("phones", intervals=[Interval(0.2, 0.33, "d"), Interval(0.33, 0.5, "aa")])]

    def attempt(self, step, *arguments, **options):
        """A refusal changes nothing."""
        before = self.state(self.study)
        try:
            step(*arguments, **options)
        except InputError:
            assert self.state(self.study) == before

    @rule(judge=st.sampled_from(["ann", "bo"]), blind=st.booleans())
    def sit_down(self, judge, blind):
        self.editor.judge, self.editor.blind = judge, blind
        if not blind:
            self.study.note_seen("a.wav", judge, Span(0, 1))

    @rule(kind=st.sampled_from([*FREE_KINDS, "stop_release", "stop_release"]), ms=st.integers(300, 400))
    def add(self, kind, ms):
        self.attempt(self.editor.put, self.editor.new_mark(kind, ms / 1000, 700))
        self.work.follow(self.editor.selected)

    @precondition(lambda self: self.editor.marks)
    @rule(
        index=st.integers(0, 99), later_ms=st.integers(-9, 9), higher_hz=st.sampled_from([0, 50]), remove=st.booleans()
    )
    def change(self, index, later_ms, higher_hz, remove):
        self.editor.select(self.editor.marks[index % len(self.editor.marks)])
        self.attempt(self.editor.delete, []) if remove else self.attempt(self.editor.nudge, later_ms / 1000, higher_hz)

    @precondition(lambda self: self.work.token)
    @rule(index=st.integers(0, 99), text=st.sampled_from(["0.35", "3", "-60", "1500", "x"]))
    def answer(self, index, text):
        self.work.lead_to(self.work.slots[index % len(self.work.slots)])
        self.attempt(self.work.cannot_measure) if text == "x" else self.attempt(type_value, self.work, text)

    @precondition(lambda self: self.work.token)
    @rule(step=st.integers(0, 5), on=st.booleans())
    def treat_token(self, step, on):
        work, judge = self.work, self.editor.judge
        self.attempt(
            [
                lambda: draw(work, "f2", [0.3, 0.45], [1200, 1900]),
                lambda: token_edits.set_note(work, flagged=on),
                lambda: token_edits.relabel(work, consonant="d" * on, context="", speaker="s", sex=""),
                lambda: token_edits.remove_token(work),
                lambda: self.study.do(*locking(self.study, judge, locked=on)),
                lambda: work.cannot_measure(rest=True),
            ][step]
        )

    @rule(step=st.integers(0, 4), ms=st.integers(150, 550), selected=st.booleans())
    def label(self, step, ms, selected):
        labels, time_s = self.labels, ms / 1000
        labels.chosen = next(iter(labels.tiers), None)
        self.editor.timeline.select(time_s, time_s + 0.04 * selected)
        if not labels.tiers:
            labels.add_tier(f"tier {len(self.study.undoable)}", holds_points=selected)
        edge_s = labels.at(time_s).start_s
        steps = [labels.add_boundary, lambda: labels.set_text("ŋ"), labels.remove, labels.remove_tier]
        self.attempt([*steps, lambda: labels.move_boundary(edge_s, time_s)][step])
        for tier in labels.tiers.values():
            edges_s = [s for interval in tier.intervals for s in (interval.start_s, interval.end_s)]
            assert edges_s == sorted(edges_s)

    @rule(step=st.sampled_from(["undo", "redo"]))
    def travel(self, step):
        getattr(self.study, step)()

    @staticmethod
    def state(study):
        files = [study.marks_file("a.wav", judge) for judge in ("ann", "bo")]
        return [
            study.tokens("a.wav"),
            *(items for f in files for items in (f.marks, f.withdrawn, f.notes, f.tiers, f.labels)),
        ]

    def teardown(self):
        assert self.study.autosave.flush()
        assert self.state(Study(self.folder)) == self.state(self.study)
        used = {mark.token for marks in self.study.marks("a.wav").values() for mark in marks}
        assert used - {None} <= {token.id for token in self.study.tokens("a.wav")}
        while self.study.undoable:
            self.study.undo()
        assert self.study.autosave.flush()
        assert self.state(Study(self.folder)) == self.state(self.study) == [[]] * 11
        shutil.rmtree(self.folder)


TestEditing = Editing.TestCase
TestEditing.settings = settings(settings.get_profile("seeded"), max_examples=60, stateful_step_count=30)


def test_a_damaged_file_is_made_good_from_its_spare_copy_and_kept(tmp_path):
    add_pulse(Study(saved(tmp_path / "a.wav")), "1")
    (path := tmp_path / "phonbench/judges/ann/a.wav.json").write_text("<<<<<<< conflict")
    with pytest.warns(InputWarning, match="json is damaged"):
        assert add_pulse(Study(tmp_path), "2")
    assert ids(tmp_path) == ["1", "2"]
    assert [kept.read_text() for kept in path.parent.glob("*.damaged-*")] == ["<<<<<<< conflict"]


def test_a_second_window_takes_in_what_the_first_saved(tmp_path):
    first, second = Study(saved(tmp_path / "a.wav")), Study(tmp_path)
    assert (second.marks("a.wav"), second.read_again("a.wav")) == ({}, False)
    add_pulse(first, "1")
    assert (second.read_again("a.wav"), second.marks("a.wav")) == (True, first.marks("a.wav"))


def test_a_study_that_is_moved_while_open_is_not_made_again_and_can_be_rescued(tmp_path):
    study = Study(saved(tmp_path / "here/a.wav"))
    add_pulse(study, "1")
    (tmp_path / "here").rename(tmp_path / "there")
    assert not add_pulse(study, "2", time_s=0.6)
    assert ("moved or renamed" in study.autosave.problem, (tmp_path / "here").exists()) == (True, False)
    moved = Study(tmp_path / "there")
    Merger(moved, open_copy(rescue(study, tmp_path))).apply()
    assert moved.autosave.flush()
    assert ids(tmp_path / "there") == ["1", "2"]
    (tmp_path / "there").rename(tmp_path / "here")
    assert study.autosave.flush()


def test_a_replaced_recording_is_noticed_but_one_saved_again_is_not(tmp_path):
    study = Study(path := saved(tmp_path / "a.wav"))
    study.check_sound("a.wav", open_recording(path))
    add_pulse(study, "1")
    samples, rate_hz = soundfile.read(path)
    soundfile.write(path, samples, rate_hz, "PCM_24")
    Study(tmp_path).open_audio("a.wav")
    soundfile.write(path, np.roll(samples, 80), rate_hz)
    with pytest.raises(InputError, match="wav is not the sound that ann marked"):
        (study := Study(tmp_path)).open_audio("a.wav")
    study.trust_sound("a.wav", open_recording(path))
    study.autosave.flush()
    assert (Study(tmp_path).open_audio("a.wav").length, ids(tmp_path)) == (len(samples), ["1"])


@pytest.mark.parametrize("opened_first", [True, False])
def test_a_recording_that_is_replaced_while_its_study_is_open_is_noticed(tmp_path, opened_first):
    study = Study(path := saved(tmp_path / "a.wav"))
    if opened_first:
        study.check_sound("a.wav", open_recording(path))
    add_pulse(study, "1")
    samples, rate_hz = soundfile.read(path)
    soundfile.write(path, samples[80:], rate_hz)
    study.read_again("a.wav")
    for each in (study, Study(tmp_path)):
        with pytest.raises(InputError, match="not the sound that ann marked"):
            each.open_audio("a.wav")


def test_merged_marks_keep_the_sound_that_they_were_made_on(tmp_path):
    theirs = Study(other := saved(tmp_path / "theirs/a.wav"))
    theirs.check_sound("a.wav", open_recording(other))
    add_pulse(theirs, "1")
    samples, rate_hz = soundfile.read(path := saved(tmp_path / "ours/a.wav"))
    soundfile.write(path, samples[80:], rate_hz)
    (ours := Study(path)).check_sound("a.wav", open_recording(path))
    Merger(ours, open_copy(other.parent)).apply()
    assert ours.autosave.flush()
    with pytest.raises(InputError, match="not the sound that ann marked"):
        Study(path).open_audio("a.wav")


def test_a_missing_recording_is_named(tmp_path):
    saved(tmp_path / "b.wav"), saved(tmp_path / "in/a.wav")
    add_pulse(Study(tmp_path), "1", "in/a.wav")
    assert Study(tmp_path).missing() == []
    (tmp_path / "in/a.wav").rename(tmp_path / "in/renamed.wav")
    assert (Study(tmp_path).missing(), Study(tmp_path / "in").missing()) == (["in/a.wav"], ["a.wav"])


def test_a_numpy_time_is_saved(tmp_path):
    assert add_pulse(Study(saved(tmp_path / "a.wav")), "1", time_s=np.float64(0.25))
    assert Study(tmp_path).marks("a.wav")["ann"][0].time_s == 0.25


def test_a_damaged_desk_keeps_nobody_from_the_marks(tmp_path):
    add_pulse(Study(saved(tmp_path / "a.wav")), "1")
    (path := tmp_path / "phonbench/judges/ann/desk.json").write_text("{")
    with pytest.warns(InputWarning, match="json is damaged"):
        (study := Study(tmp_path)).set_desk("ann", words="b")
        assert study.autosave.flush()
    assert (Study(tmp_path).desk("ann").blind, len(list(path.parent.glob("*.damaged-*")))) == (True, 1)

import numpy as np
import pytest

from phonbench import InputError
from phonbench.audio import open_recording
from phonbench.records import Span
from phonbench.study.editor import Editor
from phonbench.study.pairs import Pairer, summarise
from phonbench.study.study import Study
from phonbench.study.timeline import Timeline
from support import distances_s, saved, spoken, times_of, vowel_times_s

VOWEL_S = round(float(vowel_times_s(spoken())[4]), 2)


@pytest.fixture
def editor(tmp_path):
    editor = Editor(Study(saved(tmp_path / "a.wav")), "a.wav", open_recording(tmp_path / "a.wav"), "ann")
    editor.blind = True
    return editor


def pairs_of(editor):
    return Pairer("a.wav", editor.proposals).pairs(editor.study.marks("a.wav"), editor.study.tokens("a.wav"))


def test_a_mark_is_blind_only_until_proposals_are_seen_and_the_blind_one_is_kept(editor):
    editor.put(editor.new_mark("f2", VOWEL_S, 1200))
    (first,), editor.blind = editor.marks, False
    editor.study.note_seen("a.wav", "ann", seen := Span(VOWEL_S, VOWEL_S))
    for frequency_hz in (1250, 1300):
        editor.put(editor.moved(editor.selected, VOWEL_S, frequency_hz))
    (mark,) = editor.marks
    assert (first.origin, mark.origin, mark.method, mark.first_blind) == ("blind", "assisted", "learned", first)
    editor.study.autosave.flush()
    assert [Study(editor.study.folder).has_seen("a.wav", "ann", span, "formants") for span in (seen, Span(1, 2))] == [
        True,
        False,
    ]


def test_a_release_makes_a_token_that_its_formants_join(editor):
    editor.put(editor.new_mark("stop_release", 0.2))
    editor.put(editor.new_mark("f1", 0.25, 500))
    (token,) = editor.study.tokens("a.wav")
    assert [mark.token for mark in editor.marks] == [token.id] * 2
    editor.timeline.select(0, 1)
    editor.delete(["f1"])
    assert [mark.kind for mark in editor.marks] == ["stop_release"]
    editor.delete(["stop_release"])
    assert (editor.marks, editor.study.tokens("a.wav")) == ([], [])


def test_accepting_pulses_leaves_those_placed_by_hand(editor):
    true_s = spoken().pulses_s[Span(VOWEL_S - 0.02, VOWEL_S + 0.04).holds(spoken().pulses_s)]
    editor.put(editor.new_mark("pulse", true_s[2] + 0.001))
    editor.timeline.select(true_s[0] - 0.003, true_s[-1] + 0.003)
    editor.blind = False
    editor.accept(["pulse"])
    assert [mark.origin for mark in editor.marks] == ["accepted"] * 2 + ["blind"] + ["accepted"] * (len(true_s) - 3)
    assert [(summary.origin, summary.errors.n) for summary in summarise(pairs_of(editor))] == [
        ("blind", 1),
        ("accepted", len(true_s) - 1),
    ]
    with pytest.raises(InputError, match="no proposals"):
        editor.accept(["pulse"])


def test_filling_in_pulses_is_one_step_to_undo(editor):
    true_s = spoken().pulses_s[3:10]
    for time_s in true_s[[0, -1]]:
        editor.put(editor.new_mark("pulse", time_s))
    editor.blind = False
    editor.fill_in_pulses()
    np.testing.assert_allclose([mark.time_s for mark in editor.marks], true_s, atol=0.001)
    editor.study.undo()
    assert len(editor.marks) == 2


def test_what_follows_from_a_pin_is_never_scored_as_automatic(editor):
    _, f2_hz, f3_hz = spoken().formants_at(np.array([VOWEL_S]))[0]
    editor.put(editor.new_mark("f2", VOWEL_S, f3_hz))
    editor.timeline.select(VOWEL_S - 0.015, VOWEL_S + 0.025)
    editor.blind = False
    editor.accept(["f2"])
    pairs = pairs_of(editor)
    assert [pair.mark.origin for pair in pairs] == ["retracked", "blind", "retracked", "retracked"]
    np.testing.assert_allclose([(pair.manual, pair.other) for pair in pairs], [(f3_hz, f2_hz)] * 4, atol=120)
    assert len(editor.pins(Span(0, 9))) == 1


def test_what_cannot_be_measured_is_no_value_and_no_pin(editor):
    editor.put(editor.new_mark("f3", VOWEL_S, 2000))
    editor.toggle_measurable()
    assert (summarise(pairs_of(editor)), editor.pins(Span(0, 9))) == ([], [])


def test_a_landmark_with_no_automatic_one_near_is_unpaired(editor):
    release_s = times_of(spoken(), "stop_release")[0]
    for time_s in (release_s - 0.004, release_s + 0.08):
        editor.put(editor.new_mark("stop_release", time_s))
    errors = summarise(pairs_of(editor))[0].errors
    assert (errors.n, errors.unpaired, errors.mean) == (1, 1, pytest.approx(0.004, abs=0.0007))


def test_snapping_moves_the_selected_pulse(editor):
    editor.put(editor.new_mark("pulse", spoken().pulses_s[5] + 0.0007))
    editor.snap("zero crossing")
    samples = spoken().samples
    assert distances_s([editor.selected.time_s], np.flatnonzero(np.diff(np.sign(samples))) / 16000)[0] < 1 / 16000


def test_zooming_keeps_the_pointer_still_stays_inside_and_can_go_back():
    timeline = Timeline(60, lambda: None)
    timeline.zoom(0.5, about_s=2)
    assert timeline.view == (1, 6)
    timeline.place_cursor(3)
    timeline.extend_selection(4)
    timeline.extend_selection(2.5)
    timeline.zoom_to_selection()
    assert timeline.view == (2.5, 4)
    timeline.zoom(1000)
    assert timeline.view == (0, 60)
    timeline.zoom_back()
    timeline.scroll(-9)
    assert timeline.view == (0, 1.5)


def test_with_no_selection_one_key_accepts_the_nearest_proposal(editor):
    release_s = times_of(spoken(), "stop_release")[1]
    editor.timeline.place_cursor(release_s + 0.03)
    editor.blind = False
    editor.accept(["stop_release", "f2"])
    assert [(mark.kind, mark.origin) for mark in editor.marks] == [("stop_release", "accepted"), ("f2", "accepted")]
    assert [mark.time_s for mark in editor.marks] == pytest.approx([release_s, release_s + 0.03], abs=0.001)


def test_a_formant_point_needs_a_frequency_that_was_clicked(editor):
    editor.timeline.place_cursor(0.3, 1500)
    editor.timeline.frame(0.5)
    with pytest.raises(InputError, match="where F2 is"):
        editor.add_at_cursor("f2")


def test_a_judge_cannot_undo_anothers_edit(editor):
    editor.add_at_cursor("pulse")
    editor.judge = "bo"
    with pytest.raises(InputError, match="ann's"):
        editor.undo()
    assert len(editor.study.marks("a.wav")["ann"]) == 1

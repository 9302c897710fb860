import math

import numpy as np
import pytest
from msgspec.structs import replace

import phonbench
from judging import RELEASES_S, at_token, give, study_with_tokens
from phonbench import InputError
from phonbench.analysis.measures.protocol import read_protocol
from phonbench.api.candidates import candidates
from phonbench.records import Span, Token
from phonbench.study import token_edits
from phonbench.study.exposure import note_compared
from phonbench.study.slots import slots_of
from phonbench.study.study import Study
from phonbench.study.token_gestures import click, draw, set_at_cursor, type_value
from support import saved, spoken

RELEASE_S = round(float(RELEASES_S[0]), 4)


@pytest.fixture
def study(tmp_path):
    return study_with_tokens(tmp_path)


def values(work):
    return {name: mark.value for name, mark in work.filled.items()}


@pytest.mark.parametrize(
    ("protocol", "token", "count", "last"),
    [
        ("releases", Token("", "stop_release", consonant="d"), 24, ("f3_55ms_hz", 0.055)),
        ("releases", Token("", "stop_release", consonant="B"), 23, ("f3_55ms_hz", 0.055)),
        ("releases", Token("", "nasal_closure"), 19, ("f3_55ms_hz", -0.055)),
        ("nasals", Token("", "nasal_release"), 7, ("pulse6_s", 0)),
        ("vowels", Token("", "vowel", 1.1, 1.0, 1.2), 9, ("f3_80pct_hz", 0.16)),
    ],
)
def test_a_protocol_asks_for_the_values_that_apply(protocol, token, count, last):
    slots = slots_of(read_protocol(protocol), token)
    assert (len(slots), slots[-1].name, slots[-1].offset_s) == (count, last[0], pytest.approx(last[1]))


def test_a_blind_token_takes_one_gesture_a_value_and_one_stroke_a_formant(study):
    work = at_token(study)
    for time_s in (RELEASE_S, RELEASE_S + 0.02):
        click(work, time_s, None, "nothing")
    for frequency_hz in (3800, 2000, 4500):
        click(work, None, frequency_hz, "nothing")
    type_value(work, "4")
    for number in (1, 2, 3):
        draw(work, work.slot.kind, [RELEASE_S + 0.007, RELEASE_S + 0.057], [600 * number, 600 * number + 100])
    assert (work.slot, work.open, {mark.origin for mark in work.editor.marks}) == (None, [], {"blind"})
    assert [values(work)[f"f2_{ms}ms_hz"] for ms in (5, 15, 55)] == pytest.approx([1200, 1216, 1296])
    assert work.filled["low_amplitude_db"].level_db in work.burst_view()().spectrum.levels_db.round(1)
    assert all(mark.settings and mark.made_at and mark.method is None for mark in work.editor.marks)


@pytest.mark.parametrize(("snap", "origin"), [("peak", "blind"), ("LPC root", "snapped")])
def test_snapping_finds_the_true_formants_from_the_keyboard(study, snap, origin):
    work = give(at_token(study), landmark_s=RELEASE_S)
    work.lead_to(work.slots[-3])
    if snap == "LPC root":
        with pytest.raises(InputError, match="does not allow"):
            set_at_cursor(work, snap)
        study.set_protocol(replace(study.protocol, roots_when_blind=True))
    for _ in range(3):
        set_at_cursor(work, snap)
    marks = [work.filled[f"f{n}_55ms_hz"] for n in (1, 2, 3)]
    np.testing.assert_allclose(
        [m.value for m in marks], spoken().formants_at(np.array([RELEASE_S + 0.055]))[0], atol=90
    )
    assert {mark.origin for mark in marks} == {origin}


@pytest.mark.parametrize(
    ("text", "cause"), [("soon", "not a number"), ("nan", "not a number"), ("inf", "too far"), ("250", "too far")]
)
def test_a_typed_value_must_make_sense(study, text, cause):
    with pytest.raises(InputError, match=cause):
        type_value(at_token(study), text)


def test_one_step_accepts_what_measure_gives(study):
    work = at_token(study, blind=False)
    assert (work.accept(), len(study.undoable), len(work.filled)) == (True, 2, 24)
    row = phonbench.measure(study.folder).collect().row(0, named=True)
    for name, value in values(work).items():
        assert name == "diffuseness" or value == pytest.approx(row[name], abs=0.0002 if name.endswith("_s") else 2)


def test_a_pin_and_one_key_correct_a_track_even_after_accepting(study):
    work = at_token(study, blind=False)
    work.accept()
    before = values(work)
    work.editor.put(work.editor.moved(work.filled["f2_35ms_hz"], 0, before["f3_35ms_hz"]))
    work.accept()
    assert values(work)["f2_55ms_hz"] == pytest.approx(before["f3_55ms_hz"], abs=150)
    assert [work.filled[n].origin for n in ("f2_35ms_hz", "f2_55ms_hz", "landmark_s")] == [
        "adjusted",
        "retracked",
        "accepted",
    ]


def test_moving_the_release_flags_what_was_taken_from_it(study):
    work = give(at_token(study), landmark_s=RELEASE_S, voice_onset_s=RELEASE_S + 0.02, f1_5ms_hz=400, diffuseness=2)
    give(work, landmark_s=RELEASE_S + 0.003)
    assert work.stale_slots() == {"f1_5ms_hz", "diffuseness"}
    assert {"f1_5ms_hz", "diffuseness"} < {slot.name for slot in work.open}
    give(work, f1_5ms_hz=410)
    assert (work.stale_slots(), work.filled["f1_5ms_hz"].time_s) == ({"diffuseness"}, pytest.approx(RELEASE_S + 0.008))


def test_formants_wait_for_the_release_and_a_token_without_one_is_done(study):
    work = at_token(study)
    with pytest.raises(InputError, match="Mark the stop release first"):
        give(work, f1_5ms_hz=400)
    work.cannot_measure(rest=True)
    assert (list(values(work)), work.token.id in work.editor.sheet.done) == (["landmark_s"], True)


def test_a_blind_view_does_not_give_the_tokens_time_away(study):
    shifts_s = []
    for number in range(1, 5):
        for judge in "abcdefgh":
            timeline = (work := at_token(study, judge, number)).editor.timeline
            assert timeline.cursor_s - timeline.view.start_s == pytest.approx(0.07)
            shifts_s.append(timeline.cursor_s - work.token.time_s)
    assert (work.proposals, max(np.abs(shifts_s)) <= 0.03, np.std(shifts_s) > 0.012) == (None, True, True)


def test_a_token_that_was_seen_is_not_blind_for_that_judge_or_their_repeat(study):
    study.note_seen("a.wav", "ann", Span(RELEASE_S, RELEASE_S + 0.001))
    study.autosave.flush()
    again = Study(study.folder)
    seen = [give(at_token(again, judge), landmark_s=RELEASE_S - 0.02) for judge in ("ann", "ann (again)", "bo")]
    unseen = give(at_token(again, "ann", 2), landmark_s=RELEASES_S[1])
    assert [work.filled["landmark_s"].origin for work in (*seen, unseen)] == ["assisted", "assisted", "blind", "blind"]


def test_what_a_judge_saw_in_another_window_is_not_blind_in_this_one(study):
    work, other = at_token(study), Study(study.folder)
    at_token(other, blind=False)
    assert other.autosave.flush()
    study.read_again("a.wav")
    assert give(work, landmark_s=RELEASE_S).filled["landmark_s"].origin == "assisted"


def test_the_last_blind_value_outlasts_revision_and_removal(study):
    work = give(give(at_token(study), landmark_s=RELEASE_S, f2_5ms_hz=1000), f2_5ms_hz=1100)
    assert work.filled["f2_5ms_hz"].first_blind is None
    note_compared(study, "ann")
    mark = give(work, f2_5ms_hz=1500).filled["f2_5ms_hz"]
    assert (mark.origin, mark.first_blind.value) == ("assisted", 1100)
    work.editor.commit("remove", [], [mark])
    assert [blind.value for blind in study.withdrawn("a.wav", "ann")] == [1100]
    assert (give(work, f2_5ms_hz=1600).filled["f2_5ms_hz"].first_blind.value, study.withdrawn("a.wav", "ann")) == (
        1100,
        [],
    )


def test_a_token_that_another_judge_marked_cannot_be_removed(study):
    give(at_token(study, "bo"), landmark_s=RELEASE_S)
    with pytest.raises(InputError, match="bo has marked"):
        token_edits.remove_token(at_token(study))


def test_the_final_table_says_where_each_value_came_from(study):
    early_s = RELEASE_S - 0.01
    work = give(at_token(study), landmark_s=early_s + 0.002, f3_5ms_hz=2400)
    give(work, landmark_s=early_s, voice_onset_s=early_s - 0.05, f1_5ms_hz=400, f2_5ms_hz=math.nan)
    token_edits.set_note(work, flagged=True, text="=creak")
    at_token(study, number=2).cannot_measure()
    study.autosave.flush()
    table = phonbench.final_table(study.folder, "ann").collect()
    first, nasal, given_up = table.head(3).to_dicts()

    def pair(row, name):
        return row[name], row[f"{name}_source"]

    assert [pair(first, name) for name in ("f1_5ms_hz", "f2_5ms_hz", "f3_5ms_hz", "vot_ms")] == [
        (400, "manual"),
        (None, "cannot be measured"),
        (2400, "manual, before the landmark moved"),
        (pytest.approx(-50), "manual"),
    ]
    automatic = phonbench.measure(study.folder).collect()
    # The judge's release is 10 ms early, so the automatic values are taken 10 ms early too.
    assert pair(first, "f2_25ms_hz") == (pytest.approx(automatic["f2_15ms_hz"][0], abs=15), "automatic")
    assert (first["flagged"], first["note"], len(table)) == (1, "=creak", 6)
    assert [pair(nasal, "landmark_s")[1], pair(nasal, "vot_ms")] == ["automatic", (None, "not applicable")]
    assert {pair(given_up, name) for name in ("landmark_s", "f0_hz", "f2_55ms_hz")} == {(None, "cannot be measured")}
    long = phonbench.final_table(study.folder, "ann", long=True).collect().filter(id=first["id"], place="5ms")
    assert long.select("measure", "value", "origin").rows() == [
        ("f1_hz", 400, "blind"),
        ("f2_hz", None, "blind"),
        ("f3_hz", 2400, "blind"),
    ]


@pytest.mark.parametrize("long", [False, True])
def test_either_form_of_the_final_table_compares_its_manual_values(study, tmp_path_factory, long):
    folder = tmp_path_factory.mktemp("tables")
    give(at_token(study), landmark_s=RELEASE_S, f2_5ms_hz=1500, front_cavity_hz=3000)
    phonbench.final_table(study.folder, long=long).write(folder / "final.csv")
    (folder / "other.csv").write_text(f"id,f2_5ms_hz,front_cavity_hz\n{study.tokens('a.wav')[0].id},1520,2900")
    compared = phonbench.compare(folder / "final.csv", folder / "other.csv")
    assert dict(compared["measure", "mean"].iter_rows()) == {"f2_5ms_hz": 20, "front_cavity_hz": -100}


def test_a_missing_recordings_marks_stay_in_the_final_table(tmp_path):
    give(at_token(study_with_tokens(tmp_path, ("a.wav", "b.wav"))), landmark_s=RELEASE_S)
    (tmp_path / "a.wav").unlink()
    monitor = phonbench.Monitor(notice=lambda _: None)
    row = phonbench.final_table(tmp_path).collect(monitor).row(6, named=True)
    assert (row["landmark_s"], row["f1_5ms_hz_source"], "a.wav" in monitor.failures[0]) == (
        RELEASE_S,
        "unusable recording",
        True,
    )


def test_pulses_must_be_in_order(study):
    study.set_protocol(read_protocol("nasals"))
    time_s = (work := at_token(study, number=1)).token.time_s
    with pytest.raises(InputError, match="after the one before"):
        give(work, landmark_s=time_s, pulse1_s=time_s - 0.02, pulse2_s=time_s - 0.02)


def test_the_vowel_of_an_unlabelled_word_is_its_voiced_stretch(tmp_path):
    word = spoken(phones="sil s aa s sil")
    (study := Study(saved(tmp_path / "a.wav", word))).set_protocol(read_protocol("vowels"))
    ((_, token),), vowel = candidates(study, ["a.wav"], "ann", phonbench.Monitor()), word.segments[2]
    assert (token.start_s, token.end_s) == pytest.approx((vowel.start_s, vowel.end_s), abs=0.04)

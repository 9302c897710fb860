import math
import shutil
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import phonbench
from judging import RELEASES_S, at_token, give, study_with_tokens
from phonbench import InputError
from phonbench.records import Span, Token
from phonbench.study import adjudication, token_edits
from phonbench.study.audit import draw_audit
from phonbench.study.documents import Desk
from phonbench.study.edits import Edit
from phonbench.study.pooling import ADJUDICATED, Pool
from phonbench.study.sheets import Sheets
from phonbench.study.spans import joined, touching
from phonbench.study.study import Study
from phonbench.study.teamwork import Merger, locking, open_copy
from phonbench.study.worklist import worklist
from support import saved

RELEASE_S, SECOND_S = RELEASES_S[:2].round(4).tolist()


@pytest.fixture
def study(tmp_path):
    return study_with_tokens(tmp_path / "ours")


def listed(study, judge="ann", doubts=None, **desk):
    return [e.token.consonant for e in worklist(study, Sheets(study), judge, Desk(1, **desk), doubts or {}, print)]


def test_pooling_averages_and_matches_the_amplitudes_first(study):
    give(at_token(study, "ann"), landmark_s=RELEASE_S, f2_5ms_hz=1500, f3_5ms_hz=math.nan, low_amplitude_db=-70)
    give(at_token(study, "bo"), landmark_s=RELEASE_S + 0.001, f2_5ms_hz=1600, f3_5ms_hz=2500, low_amplitude_db=-52)
    give(at_token(study, "ann", 2), landmark_s=SECOND_S, low_amplitude_db=-80)
    give(at_token(study, "bo", 2), landmark_s=SECOND_S, low_amplitude_db=-66)
    give(at_token(study, "ann (again)"), landmark_s=RELEASE_S, f2_5ms_hz=9000)
    marks = Pool(study).marks("a.wav")
    # Bo reads 16 dB higher on average.
    assert [m.value for m in marks if m.kind == "low_amplitude"] == [-69, -81]
    assert sorted(m.value for m in marks if m.slot.startswith("f")) == [1550, 2500]
    assert ({m.origin for m in marks}, marks[0].time_s) == ({"blind"}, pytest.approx(RELEASE_S + 0.0005))


def test_adjudication_visits_only_disagreements_and_leaves_the_judges_marks(study):
    give(at_token(study, "ann"), landmark_s=RELEASE_S, f1_5ms_hz=400, f2_5ms_hz=1500, f3_5ms_hz=2500, f3_15ms_hz=2500)
    give(
        at_token(study, "bo"), landmark_s=RELEASE_S, f1_5ms_hz=440, f2_5ms_hz=2400, f3_5ms_hz=math.nan, f3_15ms_hz=2900
    )
    before, work = study.marks("a.wav"), at_token(study, ADJUDICATED, blind=False)
    assert (listed(study, status="disagreements"), [s.name for s in work.open]) == (
        ["d"],
        ["f2_5ms_hz", "f3_5ms_hz", "f3_15ms_hz"],
    )
    adjudication.take_vote(work, 1)
    adjudication.take_vote(work, 2)
    adjudication.take_means(work)
    after = {m.slot: m for m in Pool(study).marks("a.wav")}
    assert [after[f"f{n}ms_hz"].value for n in ("1_5", "2_5", "3_15")] == [420, 1500, 2700]
    assert (after["f3_5ms_hz"].measurable, after["f2_5ms_hz"].first_blind.value, work.open) == (False, 1950, [])
    assert {m.slot: m.value for m in Pool(study, adjudicated=False).marks("a.wav")}["f2_5ms_hz"] == 1950
    assert {judge: study.marks("a.wav")[judge] for judge in before} == before


def test_locked_releases_put_every_judges_formants_at_the_same_instants(study):
    for judge, time_s in (("ann", RELEASE_S), ("bo", RELEASE_S + 0.002)):
        give(at_token(study, judge), landmark_s=time_s)
    study.do(*locking(study, "ann", locked=True))
    works = [at_token(study, judge) for judge in ("ann", "bo", "cy")]
    assert {work.slot.name for work in works} == {"voice_onset_s"}
    assert {give(work, f1_5ms_hz=400).filled["f1_5ms_hz"].time_s for work in works} == {round(RELEASE_S + 0.006, 6)}
    with pytest.raises(InputError, match="locked"):
        works[0].editor.put(works[0].editor.moved(works[0].filled["landmark_s"], RELEASE_S - 0.01))


@pytest.mark.parametrize("how", ["copying", "the menu"])
def test_separate_copies_merge_with_the_tokens_that_each_judge_added(study, tmp_path, how):
    theirs = Study(shutil.copytree(study.folder, tmp_path / "theirs"))
    for copy, judge, times_s in ((study, "ann", [0.02]), (theirs, "bo", [0.023, 0.12])):
        editor = give(at_token(copy, judge), landmark_s=RELEASE_S).editor
        for time_s in times_s:
            editor.put(editor.new_mark("nasal_closure", time_s))
        copy.autosave.flush()
    if how == "copying":
        shutil.copytree(theirs.folder / "phonbench/judges", study.folder / "phonbench/judges", dirs_exist_ok=True)
    else:
        Merger(study, open_copy(theirs.folder)).apply()
        assert (Merger(study, open_copy(theirs.folder)).edits, study.autosave.flush()) == ([], True)
    merged = Study(study.folder)
    assert len(merged.tokens("a.wav")) == 8
    assert [mark.time_s for mark in Pool(merged).marks("a.wav")] == pytest.approx([0.0215, 0.12, RELEASE_S])


def test_the_list_is_filtered_and_ordered(study):
    at_token(study, number=2).cannot_measure()
    token_edits.set_note(at_token(study, number=4), flagged=True, text="Creaky voice")
    assert listed(study) == list("dnkmbt")
    assert [listed(study, words=words) for words in ("B, d,k", "d,k AE", "nasal", "creak", "a")] == [
        list("dkb"),
        ["k"],
        list("nm"),
        ["b"],
        [],
    ]
    assert [listed(study, status=status) for status in ("done", "to do", "flagged")] == [["k"], list("dnmbt"), ["b"]]
    assert listed(study, order="doubt", doubts={study.tokens("a.wav")[3].id: 0.9})[:2] == ["m", "d"]
    shuffles = {"".join(listed(study, judge, order="shuffled")) for judge in ("ann", "ann", "bo")}
    assert (len(shuffles), {"".join(sorted(each)) for each in shuffles}) == (2, {"bdkmnt"})


def test_an_audit_sample_is_seeded_proportional_nested_and_fair(tmp_path):
    study = Study(saved(tmp_path / "a.wav"))
    tokens = [Token(f"t{n}", "stop_release", n, speaker="x" if n < 60 else "y" if n < 90 else "z") for n in range(100)]
    study.do(Edit("add", "a.wav", "ann", added=tuple(tokens)))
    audit = draw_audit(study, 20, seed=1, strata=["speaker"], judge="bo", share=0.5)
    speaker = {token.id: token.speaker for token in tokens}
    assert [Counter(map(speaker.get, ids)) for ids in (audit.tokens, audit.shares["bo"])] == [
        dict(x=12, y=6, z=2),
        dict(x=6, y=3, z=1),
    ]
    assert draw_audit(study, 50, seed=1, strata=["speaker"]).tokens[:20] == audit.tokens
    counts = Counter(
        name for seed in range(400) for name in draw_audit(study, 25, seed=seed, strata=["speaker"]).tokens
    )
    assert 65 < min(counts[name] for name in speaker) <= max(counts.values()) < 135  # 100 ± 4 SD
    study.set_audit(audit)
    study.autosave.flush()
    again = Study(tmp_path)
    assert [len(listed(again, judge, status="my share")) for judge in ("ann", "bo")] == [20, 10]
    with pytest.raises(InputError, match="101 cannot be drawn from 100"):
        draw_audit(study, 101, seed=1)


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 6))), st.integers(0, 92))
def test_seen_stretches_hold_just_what_was_seen(pieces, half):
    spans, at = [Span(start, start + length) for start, length in pieces], half / 2
    seen = joined([], spans)
    assert bool(seen[touching(seen, Span(at, at))]) == any(start <= at <= end for start, end in spans)


def test_settling_the_release_does_not_make_the_judges_values_stale(study):
    give(at_token(study, "ann"), landmark_s=RELEASE_S, f1_5ms_hz=400, f2_5ms_hz=1500)
    give(give(at_token(study, "bo"), landmark_s=RELEASE_S, f2_5ms_hz=1500), landmark_s=RELEASE_S + 0.004, f1_5ms_hz=420)
    adjudication.take_vote(at_token(study, ADJUDICATED), 2)
    study.autosave.flush()
    row = phonbench.final_table(study).collect().row(0, named=True)
    assert (row["f1_5ms_hz_source"], row["f2_5ms_hz_source"]) == ("manual", "manual, before the landmark moved")

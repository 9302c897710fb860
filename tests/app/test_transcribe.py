import csv

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QCheckBox, QDialog, QFileDialog, QLabel, QLineEdit, QMessageBox, QSpinBox, QToolButton

from judging import RELEASES_S, at_token, give, study_with_tokens
from phonbench.formats.textgrid import Tier, write_textgrid
from phonbench.records import Span
from phonbench.study import token_edits, token_proposals
from phonbench.study.results import Proposals
from phonbench.study.study import Study
from phonbench_app.errands import batches
from phonbench_app.panels.forms import Form
from support import saved, spoken

RELEASE_S = float(RELEASES_S[0])


@pytest.fixture
def forms(monkeypatch):
    """Functions that fill in the next dialogs, each of which is then accepted."""
    fillers = []
    monkeypatch.setattr(Form, "exec", lambda form: [fillers.pop(0)(form), QDialog.DialogCode.Accepted][1])
    return fillers


def typing(*texts):
    return lambda form: [box.setText(text) for box, text in zip(form.findChildren(QLineEdit), texts, strict=False)]


def with_labels(path):
    saved(path)
    write_textgrid(
        [Tier("phones", intervals=spoken().segments)],
        path.with_suffix(".TextGrid"),
        Span(0, spoken().segments[-1].end_s),
    )


@pytest.fixture
def open_as(launch, tmp_path):
    study = study_with_tokens(tmp_path, ("a.wav", "b.wav"))

    def start(judge="ann", *, blind=False):
        study.set_desk(judge, blind=blind)
        study.autosave.flush()
        user = launch()
        user.session.set_judge(judge)
        user.session.open(tmp_path)
        user.settle()
        return user

    start.study = study
    return start


def own(user):
    return {name: mark.value for name, mark in user.session.work.filled.items()}


def test_a_study_is_started_blind_from_a_folder_and_reopens_where_it_stopped(
    launch, tmp_path, forms, monkeypatch, qtbot
):
    with_labels(tmp_path / "s1/a.wav"), with_labels(tmp_path / "s2/a.wav")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    forms.append(lambda form: (typing("Ann")(form), form.findChild(QCheckBox).setChecked(True)))
    forms.append(lambda chooser: chooser.lists[0].item(0).setCheckState(Qt.CheckState.Unchecked))
    user = launch()
    user.keys("Ctrl+Shift+N")
    qtbot.waitUntil(lambda: bool(user.window.queue.entries))
    user.keys(*["Ctrl+Right"] * 5, "X", "Ctrl+Q")
    again = launch(tmp_path)
    assert [row[1:] for row in again.cells(again.page.token_list.tokens)[3:6]] == [
        ["s1", "t ow", ""],
        ["s2", "d aa", ""],
        ["s2", "k ae", "✓"],
    ]
    assert (again.session.judge, again.session.blind, again.window.queue.row) == ("Ann", True, 5)
    assert (again.editor.marks[0].origin, again.page.token_list.count.text()) == ("blind", "1 of 8 done")


def test_a_blind_token_by_mouse_asks_for_nothing_automatic(open_as, monkeypatch, tmp_path):
    with_labels(tmp_path / "a.wav")
    give(at_token(open_as.study, "bo"), landmark_s=RELEASE_S, f2_5ms_hz=3333)
    asked = []
    for name in ("drawn_formants", "roots"):
        monkeypatch.setattr(Proposals, name, lambda *_, name=name: asked.append(name))
    monkeypatch.setattr(token_proposals, "_row", lambda *_: asked.append("row"))
    user = open_as(blind=True)
    page = user.page
    user.click(page.waveform, RELEASE_S)
    user.click(page.spectrogram, RELEASE_S + 0.02, 3000)
    for frequency_hz in (3800, 2000, 4500):
        user.click(page.spectra.burst, frequency_hz, page.spectra.burst.y_range[0] + 30)
    user.keys("4")
    user.click(page.spectra.cursor_spectrum, 450, page.spectra.cursor_spectrum.y_range[0] + 30)
    assert own(user)["f1_5ms_hz"] == pytest.approx(450, abs=20)
    for _ in range(3):
        hz = 700 * int(user.session.work.slot.kind[1])
        user.drag(page.spectrogram, (RELEASE_S + 0.002, hz), (RELEASE_S + 0.06, hz))
    assert (len(own(user)), own(user)["f3_25ms_hz"], {m.origin for m in user.editor.marks}) == (
        24,
        pytest.approx(2100, abs=20),
        {"blind"},
    )
    assert (asked, user.session.labels.tiers, page.spectra.burst.view.burst, page.spectrogram.others_marks()) == (
        [],
        {},
        None,
        [],
    )
    assert (user.cells(page.statistics), len(user.cells(page.values)[0]), user.window.tabs.isTabEnabled(2)) == (
        [],
        2,
        False,
    )
    assert {row[3] for row in user.cells(page.marks)[1:]} == {"hidden"}
    assert not user.window.menus.actions["Save the final table…"].isEnabled()


def test_a_whole_token_from_the_keyboard(open_as):
    user = open_as(blind=True)
    start_s = user.editor.timeline.cursor_s
    user.keys(
        "Shift+Left",
        "Right",
        "Return",
        "Shift+Right",
        "Return",
        "X",
        "P",
        "P",
        "3",
        *"410",
        "Return",
        "Shift+Up",
        "Return",
    )
    user.keys(",", "Down", ".", "P", "Shift+X", "G")
    assert own(user)["landmark_s"] == pytest.approx(start_s - 0.0045, abs=1e-6)
    assert [own(user)[name] for name in ("diffuseness", "f1_5ms_hz", "f2_5ms_hz")] == [3, 410, 1590]
    assert user.cells(user.page.token_list.tokens)[0][3] == "⚑✓"
    user.keys("Space", "Ctrl+Z", "Ctrl+Z")
    assert (user.window.queue.row, user.session.work.slot.name) == (0, "f1_15ms_hz")


def test_one_key_for_a_right_token_and_one_drag_more_for_a_wrong_track(open_as, forms, monkeypatch, tmp_path, qtbot):
    user = open_as()
    _, f2_hz, f3_hz = spoken().formants_at(np.array([RELEASE_S + 0.04]))[0]
    user.drag(user.page.spectrogram, (RELEASE_S + 0.04, f2_hz), (RELEASE_S + 0.04, f3_hz))
    user.keys(*["Space"] * 7)
    assert (user.editor.recording, user.page.token_list.count.text()) == ("b.wav", "7 of 12 done")
    forms.append(lambda form: None)
    monkeypatch.setattr(batches, "ask_for_table", lambda *_: tmp_path / "table.csv")
    user.keys("Ctrl+E")
    qtbot.waitUntil((tmp_path / "table.csv").exists, timeout=60_000)
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["f2_45ms_hz_source"] for row in rows] == ["manual"] + ["accepted"] * 6 + ["automatic"] * 5
    assert float(rows[0]["f2_45ms_hz"]) == pytest.approx(f3_hz, abs=150)
    user.page.token_list.blind.click()
    user.settle()
    assert "not blind" in user.page.prompt.remark.text()


def test_ordering_by_doubt_is_given_up_in_blind_mode(open_as, qtbot):
    user = open_as()
    user.page.token_list.order.activated.emit(2)
    qtbot.waitUntil(lambda: "doubted" in user.window.statusBar().currentMessage(), timeout=60_000)
    user.settle()
    tokens = [entry.token for entry in user.window.queue.entries]
    assert (tokens[0].consonant == tokens[1].consonant, user.session.work.token) == (True, tokens[0])
    user.page.token_list.blind.click()
    assert user.page.token_list.order.currentText() == "Shuffled"


def test_a_wrong_label_is_brought_forward_and_the_guess_is_hidden_when_blind(open_as, qtbot):
    token_edits.relabel(at_token(open_as.study, number=4), consonant="g", context="eh", speaker="", sex="")
    user = open_as()
    user.page.token_list.order.activated.emit(3)
    qtbot.waitUntil(lambda: "doubted" in user.window.statusBar().currentMessage(), timeout=60_000)
    user.settle()
    remark = user.page.prompt.remark.text()
    assert (user.page.prompt.title.text(), remark[:13], "unlike its label" in remark) == ("g eh", "sounds labial", True)
    user.page.token_list.blind.click()
    user.settle()
    assert "sounds" not in user.page.prompt.remark.text()


def test_an_audit_sample_is_shared_with_a_second_judge(open_as, forms):
    user = open_as()
    forms.append(lambda form: (form.findChild(QSpinBox).setValue(6), typing("6", "1", "<b>Bo")(form)))
    user.window.menus.actions["Draw an audit sample…"].trigger()
    user.settle()
    sample = {entry.token.id for entry in user.window.queue.entries}
    assert (len(sample), user.session.blind) == (6, True)
    user.session.set_judge("<b>Bo")
    user.settle()
    assert {entry.token.id for entry in user.window.queue.entries} < sample
    assert len(user.window.queue.entries) == 2


def test_adjudication_steps_through_disagreements(open_as):
    for judge, f2_hz in (("ann", 1500), ("bo", 2400)):
        give(at_token(open_as.study, judge, 2), landmark_s=RELEASES_S[1], f1_5ms_hz=400, f2_5ms_hz=f2_hz)
    user = open_as()
    user.window.menus.actions["Adjudicate"].trigger()
    user.settle()
    assert ["≠ F2 at 5 ms", "", "1500", "2400"] in user.cells(user.page.values)
    user.keys("Ctrl+2")
    assert (own(user), user.page.token_list.count.text()) == ({"f2_5ms_hz": 2400}, "1 of 1 done")


def test_tokens_and_tiers_are_made_by_hand_with_ipa(launch, tmp_path, forms):
    with_labels(tmp_path / "a.wav")
    grid, user = (tmp_path / "a.TextGrid").read_bytes(), launch(tmp_path)
    tier, nasal = user.page.tier, spoken().segments[3]

    def press_eng(form):
        form.findChild(QLineEdit).setFocus()
        next(key for key in form.findChildren(QToolButton) if key.text() == "ŋ").click()

    forms += [press_eng, typing("<i>notes"), typing("=ʔ"), typing("ɖ", "ɑ̃", "S1")]
    user.double_click(tier, (nasal.start_s + nasal.end_s) / 2, 0.5)
    user.drag(tier, (nasal.end_s, 0.5), (nasal.end_s + 0.04, 0.5))
    user.window.menus.actions["Add a tier…"].trigger()
    user.editor.timeline.select(0.3, 0.4)
    user.keys("T", "Esc")
    user.click(user.page.waveform, RELEASE_S)
    user.keys("K", "Ctrl+Q")
    study = Study(tmp_path)
    notes, phones = study.tiers("a.wav", user.session.judge)
    assert (phones.intervals[3].label, phones.intervals[4].start_s) == (
        "ŋ",
        pytest.approx(nasal.end_s + 0.04, abs=0.004),
    )
    assert (notes.name, notes.intervals[0].label, (tmp_path / "a.TextGrid").read_bytes()) == ("<i>notes", "=ʔ", grid)
    assert [(token.consonant, token.context, token.speaker) for token in study.tokens("a.wav")] == [("ɖ", "ɑ̃", "S1")]


def test_a_right_drag_draws_a_formant_anywhere(launch, tmp_path):
    user = launch(saved(tmp_path / "a.wav"))
    user.window.menus.kinds["f3"].trigger()
    plot = user.page.spectrogram
    QTest.mousePress(plot.viewport(), Qt.MouseButton.RightButton, pos=user.point(plot, 0.3, 2000))
    QTest.mouseMove(plot.viewport(), user.point(plot, 0.4, 3000))
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.RightButton, pos=user.point(plot, 0.4, 3000))
    np.testing.assert_allclose([mark.frequency_hz for mark in user.editor.marks], np.linspace(2000, 3000, 11), atol=40)


def test_a_replaced_and_a_missing_recording_are_told_and_nothing_is_lost(open_as, tmp_path):
    user = open_as()
    user.keys("Space", "Ctrl+Q")
    soundfile.write(tmp_path / "a.wav", spoken().samples[800:], 16000)
    (tmp_path / "b.wav").unlink()
    user = open_as()
    texts = " ".join(box.text() for box in user.window.findChildren(QMessageBox))
    assert ("a.wav is not the sound that ann marked" in texts, "are missing: b.wav" in texts) == (True, True)
    user.window.menus.actions["Accept and go on"].trigger()
    assert (len(user.editor.marks), "replaced" in user.window.statusBar().currentMessage()) == (24, True)
    user.window.menus.actions["Use the marks with this sound"].trigger()
    user.window.menus.actions["Add stop release"].trigger()
    assert len(user.editor.marks) == 25


def test_one_key_shows_all_the_keys(launch):
    user = launch()
    user.keys("F1")
    text = user.window.findChild(QDialog).findChild(QLabel).text()
    keyed = [title for title, action in user.window.menus.actions.items() if not action.shortcut().isEmpty()]
    assert [title for title in keyed if title.replace("'", "&#x27;") not in text and not title.startswith("Nudge")] == [
        "Keys"
    ]
    keys = [keys.toString() for action in user.window.menus.actions.values() for keys in action.shortcuts()]
    assert len(keys) == len(set(keys))


def test_agreeing_on_releases_leaves_the_formants_blind_but_not_the_release(open_as):
    for judge, time_s in (("ann", RELEASE_S), ("bo", RELEASE_S + 0.005)):
        give(at_token(open_as.study, judge), landmark_s=time_s)
    give(at_token(open_as.study, "bo", 2), landmark_s=RELEASES_S[1], f1_5ms_hz=400)
    user = open_as(blind=True)
    user.window.menus.actions["Adjudicate"].trigger()
    user.settle()
    assert user.session.layers == {"spectrogram", "judges"}
    user.keys("Ctrl+1")
    user.window.queue.choose(status="all")
    user.settle()
    user.window.queue.go_to(user.window.queue.entries[2])  # shows what only Bo has marked
    user.settle()
    user.window.menus.actions["Lock the landmarks"].trigger()
    user.session.set_judge("ann")
    study = user.editor.study
    assert [give(at_token(study, "ann", n), f2_5ms_hz=1500).filled["f2_5ms_hz"].origin for n in (0, 2)] == [
        "blind",
        "assisted",
    ]
    user.window.menus.actions["Unlock the landmarks"].trigger()
    assert give(at_token(study, "bo"), landmark_s=RELEASE_S).filled["landmark_s"].origin == "assisted"


def test_a_judge_who_is_new_to_a_study_with_blind_work_starts_blind(open_as, launch, tmp_path):
    open_as(blind=True).keys("X", "Ctrl+Q")
    user = launch()
    user.session.set_judge("cy")
    user.session.open(tmp_path)
    user.settle()
    assert (user.session.blind, user.editor.study.marks_file("a.wav", "cy").seen) == (True, [])


def test_starting_with_proposals_spoils_only_the_first_token(launch, tmp_path, forms, monkeypatch, qtbot):
    with_labels(tmp_path / "a.wav")
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    forms += [typing("Ann"), typing()]
    user = launch()
    user.keys("Ctrl+Shift+N")
    qtbot.waitUntil(lambda: bool(user.window.queue.entries) and not user.session.blind)
    user.settle()
    assert sum(span.duration_s for span in user.editor.study.marks_file("a.wav", "Ann").seen) < 0.45


def test_a_tier_stays_in_hand_over_the_waveform_and_an_edited_one_is_hidden_when_blind(launch, tmp_path):
    with_labels(tmp_path / "a.wav")
    user = launch(tmp_path)
    user.click(user.page.tier, 0.05, 0.5)
    user.click(user.page.waveform, 0.05)
    user.keys("Return")
    assert (user.editor.marks, len(user.session.labels.tiers["phones"].intervals)) == ([], len(spoken().segments) + 1)
    user.keys("Ctrl+Shift+B")
    assert user.session.labels.tiers == {}


def test_an_arrow_in_an_open_menu_moves_no_mark(open_as):
    user = open_as()
    user.keys("R")
    marks, menu = user.editor.marks, user.window.menuBar().actions()[2].menu()
    menu.popup(user.window.pos())
    QTest.keyClick(menu, Qt.Key.Key_Down)
    QTest.keyClick(menu, Qt.Key.Key_Left)
    menu.close()
    assert user.editor.marks == marks

"""The Record workspace with a stand-in for the sound library, so that devices can come and go at will."""

import builtins
from functools import partial

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QFileDialog, QMessageBox, QTableWidgetItem

from booth import RATE_HZ, in_room, phones_of, room, said, without_nasal
from phonbench.api.learner import Doubt
from phonbench.classify.methods import SPEAKER_METHOD
from phonbench.study.sittings.log import Input
from phonbench.study.sittings.prompts import Prompt, read_prompts
from phonbench_app.devices import capture
from phonbench_app.errands import speakers
from phonbench_app.panels import dialogs
from phonbench_app.panels.forms import Form
from phonbench_app.panels.method_table import MethodTable
from phonbench_app.panels.record.prompt_editor import PromptEditor
from recorder import Library, Recorder


@pytest.fixture
def library(monkeypatch):
    return Library(monkeypatch)


@pytest.fixture
def user(library, launch, qtbot, tmp_path):
    """At the first prompt, on the second channel of a microphone that was plugged in late."""
    user = Recorder(launch(), qtbot, tmp_path)
    chooser = user.page.setup.input
    library.plugged.append("<b>USB</b>")
    chooser.rescan.click()
    user.settle()
    user.choose(chooser.device, "<b>USB</b>")
    user.choose(chooser.channel, "Channel 2")
    user.keys("S01", Qt.Key.Key_Return)
    user.until(lambda: user.page.booth.seated.source)
    QTest.mouseClick(user.page.steps, Qt.MouseButton.LeftButton, pos=user.page.steps.tabRect(2).center())
    user.keys(" ")
    return user


def answer(user, library, speech=None):
    conductor = user.page.booth.seated
    before, prompt = conductor.heard, conductor.cue.prompt
    assert user.page.stage.large.text() == prompt.text
    library.send(in_room(said(phones_of(prompt))[0] if speech is None else speech, after_s=0.44))
    user.until(lambda: conductor.heard is not before)
    user.settle()
    return conductor.heard.take


def test_a_take_is_shown_retaken_and_corrected_in_transcribe(user, library):
    page, first = user.page, answer(user, library)
    assert first.input == Input("<b>USB</b>", 2, RATE_HZ)
    assert page.review.verdict.text() == f"Take 1 ({first.prompt.text}): kept. Good."
    assert page.review.near.x_range == pytest.approx((first.landmark_s - 0.06, first.landmark_s + 0.06), abs=1e-5)
    page.grab()
    user.keys("r")
    second = answer(user, library)
    assert [page.takes.topLevelItem(row).text(2) for row in range(2)] == ["kept", "set aside"]

    user.keys("t")
    user.until(user.window.transcribe.isVisible)
    user.until(lambda: library.stream is None)
    editor, corrected_s = (
        user.window.editor,
        second.landmark_s + (0.06 if second.prompt.position == "initial" else -0.06),
    )
    assert (editor.recording, editor.study.recordings) == (second.recording, [second.recording])
    user.driver.click(user.window.transcribe.waveform, corrected_s)
    user.driver.keys("N" if second.prompt.position == "initial" else "C")
    user.window.switch_to("Record")
    user.settle()
    assert page.booth.marked_s(second) == pytest.approx([corrected_s], abs=0.002)
    assert page.takes.topLevelItem(0).text(2) == "kept, as corrected"

    study = user.window.session.study
    user.keys("r")
    third = answer(user, library)
    user.window.switch_to("Transcribe")
    user.settle()
    assert (user.window.editor.recording, study.recordings) == (third.recording, [third.recording])
    user.window.switch_to("Record")
    user.keys(Qt.Key.Key_Down, "t")
    user.until(user.window.transcribe.isVisible)
    assert (user.window.editor.study, user.window.editor.recording) == (study, second.recording)
    user.driver.keys("Ctrl+Z")
    assert study.marks(second.recording) == {}


def test_quick_keys_act_on_the_row_that_they_lead_to(user, library):
    takes = [answer(user, library) for _ in range(3)]
    user.page.takes.step(1)
    user.page.takes.step(1)
    user.page.review.keep.click()
    user.settle()
    assert (user.page.booth.seated.speaker.kept_takes, user.page.takes.currentIndex().row()) == (takes[1:], 2)
    assert user.page.stage.large.text() == "Paused"


def test_blind_mode_hides_what_was_found_in_a_take(user, library):
    take, page = answer(user, library), user.page
    user.window.switch_to("Transcribe")
    user.settle()
    user.window.switch_to("Record")
    user.settle()
    page.booth.learner.progress.doubts[take.recording] = Doubt(take.token("S01"), "ng")
    for blind in (True, False):
        user.window.session.set_blind(blind)
        said_of_it = page.review.verdict.text(), page.takes.topLevelItem(0).text(2)
        assert ["sounds like ng" in text for text in said_of_it] == [not blind] * 2
        assert (page.review.near.x_range == pytest.approx((0, 1))) == blind


def test_a_take_that_was_shown_cannot_be_marked_blind_by_whoever_saw_it(user, library):
    take, session = answer(user, library), user.window.session
    user.window.switch_to("Transcribe")
    user.settle()

    def has_seen(judge):
        return session.study.has_seen(take.recording, judge, take.speech, "landmarks")

    assert has_seen(session.judge)
    session.set_blind(True)
    session.set_judge("bo")
    user.window.switch_to("Record")
    user.settle()
    assert not has_seen("bo")
    session.set_blind(False)
    assert has_seen("bo")


def test_an_input_that_falls_silent_is_given_up(user, monkeypatch):
    warnings = []
    user.page.booth.changed.connect(lambda: warnings.append(user.page.stage.warning.text()))
    monkeypatch.setattr(capture, "DEAD_AFTER_S", 0.2)
    user.until(lambda: any("has stopped" in warning for warning in warnings))
    assert not user.page.booth.seated.running


def test_a_chosen_input_that_is_missing_is_not_replaced_silently(user, library):
    library.plugged.pop()
    user.page.change.click()
    user.until(lambda: "“<b>USB</b>”, which you chose last time, is not there" in user.page.setup.input.note.text())


def test_a_list_that_cannot_be_read_says_why_before_the_sitting(library, launch, qtbot, tmp_path):
    setup = Recorder(launch(), qtbot, tmp_path).page.setup
    setup.code.setText("S01")
    (path := tmp_path / "mine.csv").write_text("text,consonant\nma,m")
    setup.prompts.choose(path)
    assert ("column named position" in setup.prompts.note.text(), setup.start.isEnabled()) == (True, False)
    path.write_text("text,consonant,position\nma,m,initial\nna,n,initial")
    QApplication.sendEvent(setup.window(), QEvent(QEvent.Type.WindowActivate))
    assert (setup.prompts.note.text(), setup.start.isEnabled()) == ("A round has 1 initial m, 1 initial n.", True)


def test_a_nasal_that_was_not_found_can_be_marked(user, library):
    take = answer(user, library, without_nasal())
    assert (take.faults, "No nasal was found" in user.page.stage.warning.text()) == (("no nasal",), True)
    user.keys("t")
    user.until(user.window.transcribe.isVisible)
    user.driver.settle()
    user.driver.click(user.window.transcribe.waveform, 0.66)
    user.driver.keys("N" if take.prompt.position == "initial" else "C")
    user.window.switch_to("Record")
    user.settle()
    assert user.page.booth.marked_s(take) == pytest.approx([0.66], abs=0.005)
    assert user.page.review.verdict.text().endswith("kept, as corrected. Good.")
    assert [token.consonant for token in user.window.editor.study.tokens(take.recording)] == [take.prompt.consonant]


def test_an_unplugged_input_keeps_its_take_and_is_reopened(user, library):
    page, conductor = user.page, user.page.booth.seated
    turn, speech = conductor.cue.turn, in_room(said("m aa")[0], after_s=0.1)
    library.send(speech)
    library.plugged, library.stream.opened.active = ["Built-in"], False
    user.until(lambda: "is not there" in page.stage.warning.text())
    user.settle()
    (take,) = conductor.speaker.log.takes
    assert (take.faults[0], soundfile.info(conductor.speaker.path_of(take)).frames) == ("interrupted", len(speech))
    assert not page.stage.go.isEnabled()
    library.plugged = ["Webcam", "<b>USB</b>", "Built-in"]
    user.until(page.stage.go.isEnabled)
    user.keys(" ")
    assert answer(user, library).turn == turn


def test_a_sitting_resumes_in_a_new_window(user, library, launch, qtbot, tmp_path):
    answer(user, library)
    waiting = user.page.booth.seated.cue
    user.window.close()
    again = Recorder(launch(tmp_path / "S01"), qtbot, tmp_path)
    assert again.page.setup.resume.text() == "Resume sitting 1"
    again.keys(Qt.Key.Key_Return)
    again.until(lambda: again.page.booth.seated.source)
    again.keys(" ")
    library.send(room(2))
    again.until(lambda: again.page.stage.large.text() == "The room is fine")
    again.keys(" ", " ")
    assert (again.page.booth.seated.cue, again.page.round.text()) == (waiting, "Round 1: 1 of 24")


def test_without_portaudio_existing_recordings_still_give_a_model(launch, qtbot, tmp_path, monkeypatch):
    def without_portaudio(name, *rest, usual=builtins.__import__, **options):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return usual(name, *rest, **options)

    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    files = {tmp_path / f"{c}ah-{seed}.wav": said(f"{c} aa", seed)[0] for c in "mn" for seed in range(6)}
    for path, samples in files.items():
        soundfile.write(path, np.c_[0 * samples, samples] if "3" in path.name else samples, RATE_HZ)
    (tmp_path / "mah-broken.wav").write_text("no sound")
    chosen = [str(path) for path in (tmp_path / "mah-broken.wav", *files)]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: (chosen, ""))
    monkeypatch.setattr(Form, "ask", lambda form: form.findChildren(QComboBox)[1].setCurrentIndex(2) or True)

    monkeypatch.setattr(speakers, "validate", partial(speakers.validate, methods=[SPEAKER_METHOD]))
    user = Recorder(launch(), qtbot, tmp_path / "speakers")
    assert "PortAudio library is not installed" in user.page.setup.input.note.text()
    user.keys("S01", Qt.Key.Key_Return)
    assert user.page.stage.large.text() == "No microphone"
    user.page.add.click()
    user.settle()
    box = user.window.findChild(QMessageBox)
    assert ("Added 12 of 13" in box.text(), "mah-broken.wav" in box.text()) == (True, True)
    box.close()
    assert "(nah-5, initial n): kept" in user.page.review.verdict.text()
    assert ((tmp_path / "speakers/S01/nasals.model.json").exists(), bool(user.page.curve.chart.layers)) == (True, True)
    user.page.methods.click()
    user.until(lambda: user.window.findChild(MethodTable))


def test_a_prompt_list_is_edited_saved_and_used(library, launch, qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs, "ask_for_table", lambda parent, title, suggested: suggested)
    user = Recorder(launch(), qtbot, tmp_path)
    user.page.setup.prompts.edit.click()
    editor = user.page.findChild(PromptEditor)
    for column, text in enumerate(["<i>ahng</i>", "ng", "last"]):
        editor.table.setItem(24, column, QTableWidgetItem(text))
    editor.save()
    assert "prompt 25 (<i>ahng</i>) has the position 'last'" in editor.problem.text()
    editor.table.item(24, 2).setText("final")
    editor.save()
    user.page.setup.code.setText("S01")
    user.page.setup.start.click()
    prompts = user.page.booth.seated.speaker.sitting.prompts
    assert (prompts, prompts[24:]) == (read_prompts(tmp_path / "prompts.csv"), [Prompt("<i>ahng</i>", "ng", "final")])

"""Random clicks, keys, speech and unplugging in the Record workspace. pytest-qt fails a test on any exception."""

import random

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox, QPushButton

from booth import in_room, phones_of, room, said
from phonbench.study.sittings.prompts import Prompt, write_prompts
from phonbench.study.sittings.speaker import SpeakerFolder
from recorder import Library, Recorder

LEFT = Qt.MouseButton.LeftButton
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in ("Escape", "S", "Tab", "R", "K", "T", "Up", "Down", "Down")]


@pytest.mark.parametrize(
    ("seed", "count"), [(0, 120), *(pytest.param(seed, 1000, marks=pytest.mark.long) for seed in (1, 2, 3))]
)
def test_nothing_fails_and_no_take_is_lost(launch, qtbot, tmp_path, monkeypatch, seed, count):
    rng, library, user = random.Random(seed), Library(monkeypatch), Recorder(launch(), qtbot, tmp_path)
    page, window, booth, sounds = user.page, user.window, user.page.booth, {}
    write_prompts([Prompt(c + "ah", c, "initial", "aa") for c in "mn"], tmp_path / "prompts.csv")
    page.setup.prompts.choose(tmp_path / "prompts.csv")
    page.setup.code.setText("S01")

    def speak():
        if booth.conductor and booth.conductor.source:
            cue = booth.conductor.cue
            phones = phones_of(cue.prompt) if cue and cue.prompt.consonant else "n aa"
            speech = in_room(rng.choice([1, 1, 1, 6]) * said(phones, rng.randrange(4))[0], 1.6, 0.5).clip(-1, 1)
            booth.conductor.hear(rng.choice([speech, speech, speech, speech[:-30_000], room(0.1)]))

    def press(key):
        if page.sitting.isVisible():
            QTest.keyClick(page.sitting, key)

    def read_a_prompt():
        user.until(lambda: window.session.settled)  # an earlier T may still be on its way to Transcribe
        window.switch_to("Record")
        if not booth.conductor:
            rng.choice([button for button in (page.setup.start, page.setup.resume) if button.isVisible()]).click()
        user.until(lambda: window.switch_to("Record") or booth.seated.source)
        if booth.seated.step != "takes":
            QTest.mouseClick(page.steps, LEFT, pos=page.steps.tabRect(2).center())
        press(Qt.Key.Key_Space)
        user.until(lambda: not booth.seated.clerk.busy)
        speak()

    def click_a_button():
        buttons = [one for one in page.sitting.findChildren(QPushButton) if one.isVisible()]
        if buttons := [one for one in buttons if one not in (page.add, page.methods)]:  # which open dialogs
            QTest.mouseClick(rng.choice(buttons), LEFT)

    def click_a_step_or_take():
        if page.sitting.isVisible():
            widget = rng.choice([page.steps, page.takes.viewport()])
            QTest.mouseClick(widget, LEFT, pos=QPoint(rng.randrange(widget.width()), rng.randrange(widget.height())))

    def unplug():
        if stream := library.stream:
            stream.opened.active = False

    def use_transcribe():
        if window.transcribe.isVisible():
            user.driver.keys(rng.choice(["N", "N", "Ctrl+Z", "Space", "Ctrl+Shift+B"]))
        window.switch_to(rng.choice(["Transcribe", "Record", "Record"]))

    acts = [read_a_prompt, lambda: press(rng.choice(KEYS))] * 3 + [speak, click_a_button, use_transcribe] * 2
    acts += [lambda: press(Qt.Key.Key_Space), click_a_step_or_take, unplug]
    for _ in range(count):
        rng.choice(acts)()
        QApplication.processEvents()
        if rng.random() < 0.3:  # otherwise the next act finds the work of this one under way
            user.settle()
            if conductor := booth.conductor:
                fresh = [take for take in conductor.speaker.log.takes if take.is_listed and take.number not in sounds]
                sounds |= {take.number: conductor.speaker.path_of(take).read_bytes() for take in fresh}
        for box in window.findChildren(QMessageBox):
            assert "No such file" in box.text()  # going to a take that has been set aside since, as by undoing
            box.close()
    window.close()

    speaker = SpeakerFolder(tmp_path / "S01", "S01")
    speaker.recover()
    paths, turns = (
        {take.number: speaker.path_of(take) for take in speaker.log.takes},
        [t.turn for t in speaker.kept_takes],
    )
    assert sorted(speaker.folder.rglob("*.wav")) == sorted(paths.values())
    assert all(paths[number].read_bytes() == sound for number, sound in sounds.items())
    assert len(set(turns)) == len(turns)
    assert sounds

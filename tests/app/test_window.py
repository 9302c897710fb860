import csv
import random
import sys
import types

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMessageBox

from phonbench.records import Span
from phonbench.study.demo import writable_demo
from phonbench.study.study import Study
from phonbench_app.actions import MENUS
from phonbench_app.bridge.state import LAYERS
from phonbench_app.errands import batches
from phonbench_app.panels import dialogs
from phonbench_app.panels.forms import Form
from support import saved, spoken, times_of, vowel_times_s

SPEECH = spoken()
RELEASE_S, VOWEL_S = times_of(SPEECH, "stop_release")[0], round(float(vowel_times_s(SPEECH)[4]), 2)
FORMANTS_HZ = SPEECH.formants_at(np.array([VOWEL_S]))[0]


@pytest.fixture
def user(launch, tmp_path):
    """A window on synthetic speech, zoomed in on its first syllable."""
    driver = launch(saved(tmp_path / "a.wav"))
    driver.drag(driver.page.waveform, (RELEASE_S - 0.05, 0), (RELEASE_S + 0.15, 0))
    driver.keys("Ctrl+N")
    return driver


def pixels(widget):
    image = widget.grab().toImage()
    return np.array(image.constBits()).copy()


def test_mark_quit_reopen_and_read_the_errors(user, launch, tmp_path, monkeypatch):
    page = user.page
    user.click(page.waveform, RELEASE_S - 0.003)
    user.keys("Return")
    for time_s in SPEECH.pulses_s[3:6]:
        user.click(page.waveform, time_s)
        user.keys("Ctrl+P")
    for key, frequency_hz in zip("123", FORMANTS_HZ + 100, strict=True):
        user.click(page.spectrogram, VOWEL_S, frequency_hz)
        user.keys(key)
    marks = user.editor.marks
    assert sorted(mark.kind for mark in marks) == ["f1", "f2", "f3", "pulse", "pulse", "pulse", "stop_release"]
    user.keys("Ctrl+Q")
    assert not user.window.isVisible()

    again = launch(tmp_path)
    assert again.editor.marks == marks
    heading, *rows = again.cells(again.page.statistics)
    errors = {row[0]: row[1:] for row in rows}
    assert heading == [f"{again.session.judge}: assisted marks"]
    assert (errors["stop release (ms)"][0], float(errors["stop release (ms)"][2])) == ("1", pytest.approx(3, abs=0.8))
    assert (errors["pulse (ms)"][0], float(errors["pulse (ms)"][4]) < 0.8) == ("3", True)
    assert [float(errors[f"F{n} (Hz)"][2]) for n in (1, 2, 3)] == pytest.approx([-100] * 3, abs=60)
    assert len(again.cells(again.page.marks)) == 8

    monkeypatch.setattr(batches, "ask_for_table", lambda *_: tmp_path / "marks.csv")
    again.window.menus.actions["Export marks beside automatic values…"].trigger()
    again._qtbot.waitUntil((tmp_path / "marks.csv").exists)
    with (tmp_path / "marks.csv").open(encoding="utf-8-sig") as file:
        (f2,) = (row for row in csv.DictReader(file) if row["measure"] == "f2_hz")
    assert float(f2["difference"]) == pytest.approx(float(errors["F2 (Hz)"][2]), abs=0.6)


def test_drag_delete_undo_and_redo(user):
    user.click(user.page.spectrogram, VOWEL_S, 1800)
    user.keys("2")
    user.drag(user.page.spectrogram, (VOWEL_S, 1800), (VOWEL_S + 0.02, 2000))
    (mark,) = user.editor.marks
    assert (mark.time_s, mark.frequency_hz) == (pytest.approx(VOWEL_S + 0.02, abs=0.001), pytest.approx(2000, abs=20))
    user.keys("Alt+Backspace")
    assert user.editor.marks == []
    user.keys("Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z")
    assert user.editor.marks == [mark]


def test_dragging_a_track_pins_it_and_a_sideways_drag_selects(user):
    def drawn_f2_hz():
        track, _ = user.editor.results.ready(user.editor.drawn_formants(Span(0, 2)))
        return track.at(np.array([VOWEL_S + 0.03]), track.values_hz)[0, 1]

    f2_hz = drawn_f2_hz()
    user.drag(user.page.spectrogram, (VOWEL_S + 0.03, f2_hz), (VOWEL_S + 0.06, f2_hz))
    assert (user.editor.marks, user.editor.timeline.selection.duration_s) == ([], pytest.approx(0.03, abs=0.001))
    user.drag(user.page.spectrogram, (VOWEL_S, FORMANTS_HZ[1]), (VOWEL_S, FORMANTS_HZ[2]))
    assert [(mark.kind, mark.origin) for mark in user.editor.marks] == [("f2", "adjusted")]
    assert drawn_f2_hz() == pytest.approx(FORMANTS_HZ[2], abs=120)
    assert float(user.cells(user.page.marks)[1][3]) == pytest.approx(FORMANTS_HZ[1], abs=60)


def test_pulses_are_dragged_filled_in_and_accepted(user):
    pulses_s, waveform = SPEECH.pulses_s, user.page.waveform
    user.drag(waveform, (pulses_s[2], "handle"), (pulses_s[2] + 0.002, "handle"))
    user.window.menus.kinds["pulse"].trigger()
    user.double_click(waveform, pulses_s[6] + 0.002)
    user.keys("F")
    np.testing.assert_allclose([mark.time_s for mark in user.editor.marks], pulses_s[2:7] + 0.002, atol=0.0008)
    user.click(waveform, pulses_s[7] + 0.004)
    user.click(waveform, pulses_s[10] + 0.004, modifier=Qt.KeyboardModifier.ShiftModifier)
    user.keys("A")
    assert [mark.origin for mark in user.editor.marks[4:]] == ["assisted", "accepted", "accepted", "accepted"]


def test_praats_zoom_keys_and_the_wheel(user):
    def widths_after(*keys):
        return [user.keys(key) or user.editor.timeline.view.duration_s for key in keys]

    duration_s, plot = user.editor.audio.duration_s, user.page.spectrogram
    assert widths_after("Ctrl+I", "Ctrl+O", "Ctrl+A", "Ctrl+B") == pytest.approx([0.1, 0.2, duration_s, 0.2], abs=0.004)
    at = QPointF(user.point(plot, VOWEL_S, 1000))
    wheel = QWheelEvent(
        at,
        at,
        QPoint(),
        QPoint(0, 120),
        Qt.MouseButton.NoButton,
        Qt.KeyboardModifier.ControlModifier,
        Qt.ScrollPhase.NoScrollPhase,
        False,
    )
    QApplication.sendEvent(plot.viewport(), wheel)
    user.settle()
    assert (user.editor.timeline.view.duration_s, plot.x_px(VOWEL_S)) == (
        pytest.approx(0.16, abs=0.004),
        pytest.approx(at.x(), abs=1),
    )


@pytest.mark.parametrize("layer", [name for name in LAYERS if name != "f0"])
def test_each_layer_draws_something_and_can_be_switched_off(launch, layer):
    user = launch(writable_demo())
    before = pixels(user.page.plots)
    user.window.menus.layers[layer].trigger()
    user.settle()
    assert (pixels(user.page.plots) != before).sum() > 300


@pytest.mark.parametrize("method", ["hmm", "viterbi", "lpc"])
def test_every_formant_method_is_in_the_menu(user, method):
    before = pixels(user.page.spectrogram)
    user.window.menus.list_methods("formants")
    next(a for a in user.window.menus.methods["formants"].actions() if a.text().startswith(f"{method}:")).trigger()
    user.settle()
    assert (user.page.settings.method.currentText(), (pixels(user.page.spectrogram) != before).any()) == (method, True)


def test_typing_an_lpc_order_moves_the_roots_and_adds_no_mark(user):
    before, box = pixels(user.page.spectrogram), user.page.settings.order
    box.setFocus()
    box.selectAll()
    user.keys("1", "3", "Return")
    assert (user.session.choices.lpc.order, user.editor.marks, user.page.plots.hasFocus()) == (13, [], True)
    assert (pixels(user.page.spectrogram) != before).any()


def test_the_burst_panel_shows_the_nearest_release(user):
    user.keys("B")
    assert user.page.spectra.burst.view.release_s == pytest.approx(RELEASE_S, abs=0.001)
    assert "cavity" in user.page.spectra.finding.text()


def test_a_dropped_folder_opens_and_joins_the_recent_list(launch, tmp_path):
    saved(tmp_path / "R&D" / "<b>b.wav")
    (tmp_path / "R&D" / "<a>bad.wav").write_text("not sound")
    user, dropped = launch(), QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(tmp_path / "R&D")])
    user.window.dropEvent(
        QDropEvent(
            QPointF(), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        )
    )
    user.settle()
    box = user.window.findChild(QMessageBox)
    assert (user.editor.recording, "<a>bad.wav" in box.text(), box.textFormat()) == (
        "<b>b.wav",
        True,
        Qt.TextFormat.PlainText,
    )
    user.window.close()
    again = launch()
    again.window.menus.list_recent()
    again.window.menus.recent.actions()[0].trigger()
    again.settle()
    assert again.editor.recording == "<b>b.wav"


def test_a_folder_that_cannot_be_written_asks_where(user, tmp_path, tmp_path_factory):
    (tmp_path / "phonbench").touch()
    answers = [None, tmp_path_factory.mktemp("elsewhere")]
    user.session.ask_where_to_save = lambda folder: answers.pop(0)
    user.keys("R")
    assert (user.editor.marks, "nowhere to save" in user.window.statusBar().currentMessage()) == ([], True)
    user.keys("R", "Ctrl+Q")
    assert len(Study(tmp_path).marks("a.wav")[user.session.judge]) == 1


def test_the_window_does_not_close_on_unsaved_marks(user, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        patch.setattr(QMessageBox, "exec", lambda _: QMessageBox.StandardButton.Cancel)
        patch.setattr(dialogs, "warn", lambda *_: None)
        user.keys("R", "Ctrl+Q")
        assert user.window.isVisible()
    assert user.window.close()


def test_a_second_channel_can_be_chosen(launch, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.stack([0 * SPEECH.samples, SPEECH.samples], axis=1), 16000)
    user = launch(tmp_path)
    user.page.settings.channel.activated.emit(1)
    user.settle()
    assert user.editor.audio.excerpt(Span(0, 1)).any()


def test_playback_sends_the_selection_to_its_last_sample(user, monkeypatch, qtbot):
    class Stream(list):
        samplerate, latency, write = 16000, 0.0, list.append

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.closed = True

    stream = Stream()
    monkeypatch.setitem(
        sys.modules, "sounddevice", types.SimpleNamespace(OutputStream=lambda **_: stream, PortAudioError=OSError)
    )
    user.keys("Tab")
    qtbot.waitUntil(lambda: hasattr(stream, "closed"))
    sent, expected = np.concatenate(stream), user.editor.audio.excerpt(user.editor.timeline.selection)
    np.testing.assert_array_equal(sent, np.pad(expected, (0, len(sent) - len(expected))))


def test_without_a_sound_device_only_playback_fails(user, monkeypatch, qtbot):
    def no_device(**_):
        raise LookupError("no device")

    fake = types.SimpleNamespace(OutputStream=no_device, PortAudioError=LookupError, _terminate=list, _initialize=list)
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    user.keys("Tab")
    qtbot.waitUntil(lambda: "no usable sound device" in user.window.statusBar().currentMessage())
    user.keys("R")
    assert len(user.editor.marks) == 1


@pytest.mark.parametrize("samples", [1, 320, 16000])
def test_a_tiny_or_silent_recording_is_drawn(launch, tmp_path, samples, caplog):
    soundfile.write(tmp_path / "a.wav", np.zeros(samples), 16000)
    user = launch(tmp_path)
    user.click(user.page.spectrogram, samples / 32000, 500)
    user.keys("Ctrl+I", "1", "R", "B")
    user.window.grab()
    assert (len(user.cells(user.page.marks)), caplog.records) == (3, [])


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 150), *(pytest.param(n, 1500, marks=pytest.mark.long) for n in (1, 2, 3))]
)
def test_random_clicks_and_keys_raise_nothing_and_lose_nothing(launch, seed, steps, caplog, monkeypatch):
    def fill_in(form):
        for box in form.findChildren(QLineEdit):
            box.setText(rng.choice(["", "b", "<b>ɑ̃", "=1+1", "12"]))
        return rng.random() < 0.8

    user, rng = launch(writable_demo()), random.Random(seed)
    page, menus = user.page, user.window.menus
    monkeypatch.setattr(Form, "exec", fill_in)
    monkeypatch.setattr(dialogs, "warn", lambda *_: None)
    entries = [
        entry for title, menu in MENUS.items() if title not in ("&File", "&Analyse", "&Help") for entry in menu if entry
    ]
    entries = [entry for entry in entries if not entry.title.startswith(("Play", "Merge", "Choose"))]
    keys = [entry.keys.split()[0] for entry in entries if entry.keys] + ["Space", ".", "Return", "P", "4", "7"] * 3
    plots = [page.waveform, page.spectrogram, page.spectrogram, page.tier, page.overview, page.spectra.cursor_spectrum]
    widgets = [*plots, page.spectra.burst, page.values, page.marks, page.token_list.tokens, page.token_list.recordings]
    for _ in range(steps):
        if (roll := rng.random()) < 0.5:
            user.keys(rng.choice(keys))
        elif roll < 0.54:
            menus.actions[rng.choice([entry.title for entry in entries if not entry.keys])].trigger()
        elif roll < 0.57:
            menus.list_methods(subject := rng.choice(list(menus.methods)))
            rng.choice([*menus.layers.values(), *menus.methods[subject].actions()]).trigger()
        elif roll < 0.59:
            user.session.set_judge(rng.choice(["ann", "bo"]))
        elif roll < 0.62:
            rng.choice([page.tables, page.spectra]).setCurrentIndex(rng.randrange(3))
            page.token_list.status.activated.emit(rng.choice([0, 0, 0, 1, 2, 3]))
        else:
            view = rng.choice(widgets).viewport()
            start, end = (QPoint(rng.randrange(-20, view.width() + 20), rng.randrange(view.height())) for _ in range(2))
            QTest.mousePress(
                view, button := rng.choice([Qt.MouseButton.LeftButton] * 5 + [Qt.MouseButton.RightButton]), pos=start
            )
            QTest.mouseMove(view, end := rng.choice([start, end]))
            QTest.mouseRelease(view, button, pos=end)
        QApplication.processEvents()
    user.settle()
    study = user.editor.study
    assert (user.window.close(), caplog.records, len(study.undoable) > steps / 30) == (True, [], True)
    assert all(Study(study.folder).marks(name) == study.marks(name) for name in study.recordings)


def test_every_batch_delivers_its_outcome_however_soon_it_ends(launch, qtbot):
    window, delivered = launch().window, []
    for number in range(1, 101):
        window.run_batch("", lambda monitor: "done", then=lambda: delivered.append(True))
        qtbot.waitUntil(lambda number=number: len(delivered) == number)
    qtbot.waitUntil(lambda: not window.findChildren(dialogs.BatchDialog))

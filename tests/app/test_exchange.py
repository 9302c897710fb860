import numpy as np
import pytest
from PySide6.QtWidgets import QFileDialog, QMessageBox

from phonbench.api import drawing
from phonbench.formats.praat_tracks import read_point_process, write_point_process
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench_app.panels.dialogs import BatchDialog
from phonbench_app.panels.exchange import ExportForm, FigureForm, ImportForm
from support import saved


@pytest.fixture
def user(launch, tmp_path):
    return launch(saved(tmp_path / "study/a.wav").parent)


@pytest.fixture
def run(user, qtbot, monkeypatch):
    """Choose a menu entry, fill in its form, and wait for the work."""

    def choose(title, form, fill=lambda form: None, file=""):
        monkeypatch.setattr(form, "exec", lambda self: fill(self) or True)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (str(file), ""))
        user.window.menus.actions[title].trigger()
        qtbot.waitUntil(lambda: not user.window.findChildren(BatchDialog), timeout=60_000)
        user.settle()

    return choose


@pytest.mark.parametrize("role", ["method", "judge"])
def test_an_import_shows_at_once(user, run, tmp_path, role):
    def fill(form):
        form.source.setText(str(tmp_path / "untitled.PointProcess"))
        form.role.setCurrentIndex(form.role.findData(role))

    write_point_process(np.array([0.25, 0.26]), tmp_path / "untitled.PointProcess")
    run("Import another tool's results…", ImportForm, fill)
    proposals, marks = user.editor.proposals, user.editor.study.marks("a.wav").get("Praat", [])
    found_s = proposals.pulses(proposals.audio.span)() if role == "method" else [mark.time_s for mark in marks]
    assert list(found_s) == [0.25, 0.26]


@pytest.mark.parametrize("answer", ["Cancel", "Replace"])
def test_an_export_asks_before_it_replaces_a_file(user, run, tmp_path, monkeypatch, answer):
    def press(box):
        next(button for button in box.buttons() if answer in button.text()).click()

    user.editor.study.do(Edit("", "a.wav", user.editor.judge, (), (Mark("1", "pulse", 0.3, "blind"),)))
    write_point_process(np.array([0.1]), theirs := tmp_path / "a.PointProcess")
    monkeypatch.setattr(QMessageBox, "exec", press)
    run("Export for Praat…", ExportForm, lambda form: form.content.setCurrentIndex(1), tmp_path / "a")
    assert read_point_process(theirs)[0]["time_s"].to_list() == [0.3 if answer == "Replace" else 0.1]


def test_a_figure_shows_the_view_and_when_blind_nothing_automatic_gets_out(user, run, tmp_path, monkeypatch):
    scenes, offered, save = [], [], drawing.save_figure
    monkeypatch.setattr(drawing, "save_figure", lambda scene, *a, **k: scenes.append(scene) or save(scene, *a, **k))
    user.keys("Ctrl+I")
    for blind in (False, True):
        user.session.set_blind(blind)
        run("Save the view as a figure…", FigureForm, lambda form: form.dpi.setValue(72), tmp_path / f"{blind}")
        run("Export for Praat…", ExportForm, lambda form: offered.append(form.content.count()))
    assert (scenes[0].view, "tracks" in scenes[0].layers) == (user.editor.timeline.view, True)
    assert ({*scenes[1].layers}, offered) == ({"waveform", "spectrogram"}, [6, 3])
    assert (tmp_path / "True.pdf").read_bytes().startswith(b"%PDF")

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from driver import LEFT, PLAIN
from marked import marked_study
from phonbench.records import Span
from phonbench.report.parts import Dots
from phonbench_app.errands import statistics
from phonbench_app.views import theme
from support import saved


def compare_page(user):
    user.window.switch_to("Compare")
    settle(user, page := user.window.workspace("Compare"))
    return page


def settle(user, page):
    user._qtbot.waitUntil(lambda: page.comparing.settled, timeout=120_000)


def column(page, name):
    sheet = page.measures.sheet
    return [row[sheet.headers.index(name)] for row in sheet.rows]


@pytest.fixture
def user(tmp_path, launch):
    rng = np.random.default_rng(0)
    marked_study(tmp_path, ("a.wav", "b.wav"), lambda: rng.normal(0, 70))
    user = launch(tmp_path)
    user.session.set_judge("ann")
    return user


def test_a_dot_opens_its_value_and_a_revision_shows_beside_the_first_mark(user):
    page = compare_page(user)
    bias, plot = column(page, "Bias"), page.pages["Errors"].views[1]
    dots = plot.chart.layers[0]
    index = 18 + int(np.abs(dots.ys[18:]).argmax())
    spot = dots.spots[index]
    QTest.mouseClick(
        plot.viewport(), LEFT, PLAIN, QPoint(round(plot.x_px(dots.xs[index])), round(plot.y_px(dots.ys[index])))
    )
    user.settle()
    mark = user.editor.selected
    assert (user.page.isVisible(), user.editor.recording, mark.token, mark.slot) == (
        True,
        "b.wav",
        spot.token,
        spot.slot,
    )

    user.drag(user.page.spectrogram, (mark.time_s, mark.frequency_hz), (mark.time_s, mark.frequency_hz + 400))
    compare_page(user)
    (ring,) = (each for each in page.pages["Errors"].views[1].chart.layers if isinstance(each, Dots) and each.hollow)
    assert ring.ys == pytest.approx([dots.ys[index] - 400], abs=25)
    assert (column(page, "Bias"), "1 revised" in page.basis.text()) == (bias, True)


def test_a_filter_applies_to_every_tab_and_to_the_report(user, tmp_path, monkeypatch):
    page = compare_page(user)
    page.form.filters["context"].picked.emit(("<b>x", "aa"))
    page.form.beside.picked.emit(("formants:lpc",))
    shown = {}
    for index, (name, view) in enumerate(page.pages.items()):
        page.tabs.setCurrentIndex(index)
        settle(user, page)
        shown[name] = view.parts
        assert not page.grab().isNull()
    assert column(page, "n") == ["12"] * 3
    assert [row[1:3] for row in shown["Methods"][0].rows] == [["automatic", "12"], ["formants:lpc", "12"]]
    assert len(shown["F1 × F2"][0].layers[-1].xs) == 4
    monkeypatch.setattr(statistics, "_ask", lambda *_: tmp_path / "report.html")
    page.buttons["Save a report…"].click()
    user._qtbot.waitUntil((tmp_path / "report.html").exists, timeout=120_000)
    cells = [cell.text for cell in BeautifulSoup((tmp_path / "report.html").read_bytes(), "html.parser").select("td")]
    assert cells[: len(page.measures.sheet.headers)] == page.measures.sheet.rows[0]


def test_one_button_recalibrates_the_bands_that_transcribe_draws(user):
    def width_hz():
        track = user.editor.proposals.formants(Span(0, 2))()
        frame = np.abs(track.times_s - user.editor.marks[0].time_s).argmin()
        return track.high_hz[frame, 0] - track.low_hz[frame, 0]

    page, before_hz = compare_page(user), width_hz()
    factor = page.comparing.points.comparison.figures("f1_hz").recalibration.factor
    page.buttons["Recalibrate the bands"].click()
    user._qtbot.waitUntil(page.buttons["Use the original bands"].isVisible, timeout=120_000)
    assert (factor > 1.5, width_hz()) == (True, pytest.approx(factor * before_hz, rel=0.01))
    page.buttons["Use the original bands"].click()
    assert width_hz() == before_hz


def test_with_no_marks_it_says_what_to_do(tmp_path, launch):
    page = compare_page(launch(saved(tmp_path / "a.wav")))
    assert ("Mark some tokens in Transcribe" in page.notice.text(), page.measures.isVisible()) == (True, False)
    assert (page.form.options["level"].currentText(), page.buttons["Use the original bands"].isVisible()) == (
        "95%",
        False,
    )


def test_a_filter_is_ticked_with_the_mouse_and_every_label_follows_the_theme(user):
    page = compare_page(user)
    QTest.mouseClick(picker := page.form.filters["speaker"], LEFT)
    QTest.mouseClick(picker.list.viewport(), LEFT, PLAIN, picker.list.visualItemRect(picker.list.item(1)).center())
    picker.list.window().close()
    settle(user, page)
    assert (picker.currentText(), column(page, "n")) == ("b", ["18"] * 3)
    user.window.switch_theme()
    QApplication.processEvents()
    inks = {
        widget.palette().windowText().color().name().upper()
        for widget in page.findChildren(QLabel)
        if widget.isEnabled()
    }
    assert inks == {theme.current().ink.upper()}

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from driver import LEFT, PLAIN
from phonbench.api.place_question import PlaceQuestion
from phonbench.report.parts import Dots
from phonbench_app.panels.place import PlacePage
from phonbench_app.views.chart import ChartView
from syllables import marked_study

FIT = "Fit the phoneme-dependent tracker"


def shown(user, qtbot):
    page = PlacePage(user.session)
    qtbot.addWidget(page)
    page.resize(1100, 700)
    page.show()
    page.show_for(PlaceQuestion(user.session.study, "ann", user.session.choices))
    user.settle()
    return page


def test_a_dot_and_a_listed_token_each_open_their_token(launch, qtbot, tmp_path):
    user = launch(marked_study(tmp_path, (0, 1, 2)).folder)
    page = shown(user, qtbot)
    (plane,) = (view for view in page.errors.findChildren(ChartView) if view.chart.large)
    dots = [layer for layer in plane.chart.layers if isinstance(layer, Dots)][-1]
    QTest.mouseClick(plane.viewport(), LEFT, PLAIN, point := user.point(plane, dots.xs[-1], dots.ys[-1]))
    user.settle()
    assert (user.editor.recording, user.session.work.token.id) == ("2.wav", plane.spot_at(point).token)

    page.setCurrentWidget(tab := page.classifiers)
    user.settle()
    assert len(tab.methods.rows) >= 3
    tab.tokens.selectRow(20)
    evidence, description = tab.evidence.views[0].table.sheet, tab.tokens.item(20, 2).text()
    assert evidence.note.startswith(description)
    QTest.keyClick(tab.tokens, Qt.Key.Key_Return)
    user.settle()
    assert f"{user.editor.recording} at" in description
    assert user.session.work.token.time_s == pytest.approx(float(description.split()[-2]), abs=0.01)

    page.hide()
    page.show()
    page.show_for(PlaceQuestion(user.session.study, "ann", user.session.choices))
    assert (tab.tokens.currentRow(), tab.tokens.isVisible()) == (20, True)  # it is not worked out again

    page.kind.setCurrentIndex(1)
    user.settle()
    assert "No nasal release is labelled" in tab.methods.note.text()
    page.setCurrentIndex(0)
    user.settle()
    assert "0 labial, 0 alveolar, 0 velar" in page.errors.views[0].text()


@pytest.mark.parametrize(("consonants", "method"), [("b d g", "phoneme"), ("b d", "learned")])
def test_fitting_the_tracker_puts_it_to_use_or_says_what_is_lacking(launch, qtbot, tmp_path, consonants, method):
    user, told = launch(marked_study(tmp_path, (0,), consonants).folder), []
    user.session.message.connect(told.append)
    user.window.menus.actions[FIT].trigger()
    qtbot.waitUntil(lambda: bool(told or user.window.findChildren(QMessageBox)), timeout=60_000)
    user.settle()
    assert user.session.choices.formants == method
    told += [box.text() for box in user.window.findChildren(QMessageBox)]
    assert ("fitted to 12 releases" if method == "phoneme" else "F1 has 8") in told[-1]

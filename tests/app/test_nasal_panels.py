import numpy as np
import pytest

from phonbench.classify.examples import Example
from phonbench.classify.model import ANSWERS, Answer
from phonbench.classify.validation import MethodRow, Validation
from phonbench.records import Token
from phonbench.study.edits import Edit
from phonbench.study.marks import Mark
from phonbench_app.panels.method_table import MethodTable
from phonbench_app.panels.nasal_features import VIEWS, NasalFeatures
from support import saved, spoken, times_of

SPEECH = spoken(phones="sil m aa sil")
RELEASE_S = float(times_of(SPEECH, "nasal_release")[0])


@pytest.fixture
def shown(launch, qtbot, tmp_path):
    user = launch(saved(tmp_path / "ma.wav", SPEECH))
    qtbot.addWidget(panel := NasalFeatures(user.session))
    user.editor.timeline.place_cursor(RELEASE_S + 0.03)
    user.settle()
    assert not panel.plot.chart.layers  # nothing is worked out while it is hidden
    panel.show()
    user.settle()
    return user, panel


def test_every_view_draws_the_nasal_near_the_cursor(shown):
    user, panel = shown
    titles = set()
    for view in VIEWS:
        panel.view.setCurrentText(view)
        user.settle()
        panel.grab()
        assert panel.plot.chart.layers
        titles.add(panel.plot.chart.title)
    assert len(titles) == len(VIEWS)
    assert float(panel.basis.text().split()[0]) == pytest.approx(RELEASE_S, abs=0.02)


def test_a_blind_judge_sees_only_what_their_own_marks_give(shown):
    user, panel = shown
    user.session.blind = True
    user.session.redraw()
    user.settle()
    assert (panel.plot.chart.layers, panel.basis.text()) == ((), "")

    def mark(*marks):
        user.session.study.do(Edit("", user.editor.recording, user.session.judge, added=marks))
        user.settle()

    mark(Mark("r", "nasal_release", RELEASE_S, "blind"))
    assert "six pulses" in panel.plot.chart.instead
    mark(*(Mark(f"p{n}", "pulse", RELEASE_S + 0.006 * n, "blind") for n in range(-2, 4)))
    assert "your landmark and pulses" in panel.basis.text()
    assert np.unique(panel.plot.chart.layers[0].xs)[:6] == pytest.approx([-12, -6, 0, 6, 12, 18], abs=0.05)


def validation(*trials):
    examples = [Example(Token("", kind, consonant=spoken), {}) for kind, spoken, _ in trials]
    return Validation(examples, [Answer(ANSWERS[heard], 1, np.zeros(3), None) for *_, heard in trials], "round")


def test_the_table_ranks_by_the_chosen_kind_and_keeps_the_chosen_method(qtbot):
    release, closure = "nasal_release", "nasal_closure"
    lda = validation((release, "m", 0), (release, "n", 1), (closure, "m", 1), (closure, "n", 1))
    svm = validation((release, "m", 1), (release, "n", 3), (closure, "m", 0), (closure, "n", 1))
    rows = [MethodRow("lda", lda, svm), MethodRow("svm", svm, None)]
    qtbot.addWidget(table := MethodTable())
    table.show()
    table.show_rows(rows)
    assert [row[1][:5] for row in table.table.sheet.rows] == ["75.0%", "50.0%"]
    assert table.manual.counts.tolist() == [[1, 1, 0, 0], [0, 1, 0, 1], [0, 0, 0, 0]]
    table.table.selectRow(1)
    table.kind.setCurrentText("Nasal closures")
    table.kind.activated.emit(2)
    table.show_rows(rows)
    table.grab()
    assert (table.chosen.method, table.table.currentRow()) == ("svm", 0)
    assert (table.automatic.counts.trace(), table.manual.counts.sum()) == (2, 0)
    table.show_message("Too few")
    assert not table.table.isVisible()


def test_a_locked_landmark_is_the_one_that_is_drawn(shown):
    user, panel = shown
    token = Token("ma", "nasal_release", RELEASE_S, agreed_s=round(RELEASE_S + 0.011, 3))
    user.editor.study.do(Edit("lock", "ma.wav", user.editor.judge, added=(token,)))
    user.session.redraw()
    user.settle()
    assert panel.basis.text() == f"{token.agreed_s:.3f} s, your landmark"

"""Whatever is clicked, pressed or chosen in Compare, nothing raises and the table is that of the settings on show."""

import random

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTableWidget

from driver import LEFT, PLAIN
from marked import formant_marks, marked_study, put, tokens_of
from phonbench.api.batch import Monitor
from phonbench.api.comparer import Comparer
from phonbench.api.sides import usual_reference
from phonbench.report.error_sheets import measures_sheet
from phonbench.report.parts import Dots
from phonbench.study.marks import Mark
from phonbench_app.views.chart import ChartView

KEYS = [Qt.Key.Key_Down, Qt.Key.Key_Up, Qt.Key.Key_End, Qt.Key.Key_Home, Qt.Key.Key_Return, Qt.Key.Key_Tab]


def two_judges(folder):
    rng = np.random.default_rng(0)
    study = marked_study(folder, ("a.wav", "b.wav"), lambda: rng.normal(0, 70))
    for token, origin in zip(tokens_of("a.wav"), ("blind", "blind", "blind", "accepted"), strict=False):
        marks = formant_marks(token, lambda: rng.normal(0, 30), origin)
        landmark = Mark(token.id, token.kind, token.time_s, origin, token=token.id, slot="landmark_s")
        put(study, "bo", [replace(marks[0], measurable=False), *marks[1:], landmark])
    put(study, "bo", [Mark(f"pulse {n}", "pulse", 0.3 + n / 120, "blind") for n in range(4)])


class Fiddler:
    def __init__(self, user, seed):
        self.user, self.page, self.rng = user, user.window.workspace("Compare"), random.Random(seed)

    def _showing(self, kind):
        return [widget for widget in self.page.findChildren(kind) if widget.isVisible()]

    def tab(self):
        tabs = self.rng.choice([self.page.tabs] * 4 + [self.page.place.tabBar()])
        QTest.mouseClick(tabs, LEFT, PLAIN, tabs.tabRect(self.rng.randrange(tabs.count())).center())

    def table(self):
        for table in self.rng.sample(tables := self._showing(QTableWidget), min(len(tables), 2)):
            QTest.mouseClick(table.viewport(), LEFT, PLAIN, QPoint(20, self.rng.randrange(100)))
            QTest.keyClick(table, self.rng.choice(KEYS))

    def option(self):
        combo = self.rng.choice([*self.page.form.options.values(), self.page.place.kind])
        QTest.keyClick(combo, self.rng.choice(KEYS[:4]))

    def side(self):
        combo = self.rng.choice(list(self.page.form.sides.values()))
        if combo.count():  # the last entry opens a dialog
            last = combo.count() - 1 if self.rng.random() < 0.3 else 4
            combo.activated.emit(self.rng.randrange(min(last, combo.count() - 1)))

    def pick(self):
        picker = self.rng.choice([*self.page.form.filters.values(), self.page.form.beside])
        picker.picked.emit(tuple(self.rng.sample(picker.offered, min(len(picker.offered), self.rng.randrange(3)))))

    def size(self):
        self.rng.choice(list(self.page.form.sizes.values())).setValue(self.rng.choice([0, 0.01, 3, 10_000]))

    def dot(self):
        """Open one, and perhaps change its mark."""
        for view in self.rng.sample(views := self._showing(ChartView), min(len(views), 1)):
            for dots in [layer for layer in view.chart.layers if isinstance(layer, Dots) and len(layer.xs)][:1]:
                index = self.rng.randrange(len(dots.xs))
                QTest.mouseClick(view.viewport(), LEFT, PLAIN, self.user.point(view, dots.xs[index], dots.ys[index]))
        if self.user.page.isVisible():
            self.user.settle()
            self.user.keys(self.rng.choice(["Up", "Delete", "X", "Ctrl+Z", "Space"]))

    def look(self):
        if self.rng.random() < 0.3:
            self.user.window.switch_theme()
        self.page.grab()

    def step(self):
        self.user.window.switch_to("Compare")
        self.rng.choice([self.tab, self.tab, self.table, self.option, self.side, self.pick, self.size, self.dot])()
        if self.rng.random() < 0.7:
            self.settle()
            self.look()

    def settle(self):
        self.user._qtbot.waitUntil(lambda: self.page.comparing.settled, timeout=120_000)


@pytest.mark.parametrize(
    ("seed", "steps"), [(0, 25), *(pytest.param(seed, 500, marks=pytest.mark.long) for seed in range(1, 7))]
)
def test_random_use(launch, tmp_path, seed, steps):
    two_judges(tmp_path)
    user = launch(tmp_path)
    user.session.set_judge("ann")
    user.window.switch_to("Compare")
    (fiddler := Fiddler(user, seed)).settle()
    for _ in range(steps):
        fiddler.step()

    comparing, study = fiddler.page.comparing, user.session.study
    user.window.switch_to("Compare")
    comparing.choose(reference="", other="automatic")
    fiddler.settle()
    afresh = Comparer(study, usual_reference(study), ["automatic"], user.session.choices)
    afresh.refresh(Monitor())
    comparison = afresh.comparison(comparing.setup.settings)
    assert fiddler.page.measures.sheet == measures_sheet(comparison, comparison.measures())

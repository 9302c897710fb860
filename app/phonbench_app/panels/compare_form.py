"""What to compare, on which marks, and with which filters."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QDoubleSpinBox, QFileDialog, QFormLayout, QSizePolicy, QWidget

from phonbench.evaluate.measures import unit_of
from phonbench_app.bridge.comparing import Comparing, Fits
from phonbench_app.panels.parts import heading
from phonbench_app.panels.picker import Picker

A_TABLE = "A table…"
FILTERS = {
    "speaker": "Speaker",
    "sex": "Sex",
    "consonant": "Consonant",
    "context": "Context",
    "offset_ms": "Time (ms)",
    "origin": "Origin",
}
OPTIONS: dict[str, dict[str | float, str]] = {
    "marks": {"first": "first blind", "latest": "all, as they are now"},
    "intervals": {
        "auto": "tokens or speakers",
        "tokens": "tokens",
        "speakers": "speakers",
        "thesis": "thesis's formulas",
    },
    "level": {0.9: "90%", 0.95: "95%", 0.99: "99%"},
}


def _title_of(side: str) -> str:
    subject, _, method = side.partition(":")
    return Path(side).name if Path(side).is_absolute() else f"{method} ({subject})" if method else side


def _combo() -> QComboBox:
    combo = QComboBox(maxVisibleItems=25)
    combo.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return combo


class CompareForm(QWidget):
    def __init__(self, comparing: Comparing) -> None:
        super().__init__()
        self._comparing, self._sides, self._tables = comparing, list[str](), list[str]()
        self.sides = {name: _combo() for name in ("reference", "other")}
        self.beside = Picker("nothing", _title_of)
        self.options = {name: _combo() for name in OPTIONS}
        self.filters = {name: Picker("all") for name in FILTERS}
        self.sizes = {name: QDoubleSpinBox(maximum=10_000) for name in ("outliers", "precision")}
        self.sizes["outliers"].setSpecialValueText("usual")
        self.sizes["precision"].setSpecialValueText("not set")
        self.sizes["outliers"].setToolTip("For the chosen measure: how far off a value must be to count as an outlier.")
        self.sizes["precision"].setToolTip("For the chosen measure: Planning says how many tokens would give this.")
        self.options["intervals"].setToolTip("What the confidence limits resample. Speakers are used if there are ten.")

        self._form = form = QFormLayout(self)
        form.setContentsMargins(8, 8, 6, 4)
        form.setVerticalSpacing(4)
        rows: dict[str, dict[str, QWidget]] = {
            "Compare": {"Reference": self.sides["reference"], "With": self.sides["other"], "Beside it": self.beside},
            "Statistics": dict(
                zip(
                    ("Marks", "Limits by", "Level", "Outlier over", "Bias within"),
                    (*self.options.values(), *self.sizes.values()),
                    strict=True,
                )
            ),
            "Filters": {title: self.filters[name] for name, title in FILTERS.items()},
        }
        for group, fields in rows.items():
            form.addRow(label := heading(group))
            label.setContentsMargins(0, 4, 0, 0)
            for title, field in fields.items():
                form.addRow(title, field)

        for name, combo in self.sides.items():
            combo.activated.connect(partial(self._choose_side, name))
        for name, combo in self.options.items():
            combo.addItems(list(OPTIONS[name].values()))
            combo.activated.connect(lambda index, name=name: comparing.set(**{name: list(OPTIONS[name])[index]}))
        for name, picker in self.filters.items():
            picker.picked.connect(partial(self._filter, name))
        for name, box in self.sizes.items():
            box.setKeyboardTracking(False)
            box.valueChanged.connect(partial(self._size, name))
        self.beside.picked.connect(lambda chosen: comparing.choose(beside=tuple(chosen)))
        comparing.sides_listed.connect(self._list_sides)
        comparing.fits_ready.connect(self._show)
        comparing.sides_listed.connect(self._show_options)
        self._show_options()

    def _show_options(self, *_: object) -> None:
        for name, combo in self.options.items():
            combo.setCurrentIndex(list(OPTIONS[name]).index(getattr(self._comparing.setup.settings, name)))

    def _list_sides(self, sides: list[str]) -> None:
        self._sides, setup, points = sides, self._comparing.setup, self._comparing.points
        offered = [*sides, *self._tables]
        chosen = setup.reference or (points.comparer.reference.name if points else ""), setup.other
        for combo, side in zip(self.sides.values(), chosen, strict=True):
            titles = [*map(_title_of, offered), A_TABLE]
            if titles != [combo.itemText(index) for index in range(combo.count())]:
                combo.clear()
                combo.addItems(titles)
                combo.view().setMinimumWidth(combo.view().sizeHintForColumn(0) + 24)
            combo.setCurrentIndex(offered.index(side) if side in offered else -1)
        self.beside.offer([side for side in offered if side not in chosen], setup.beside)

    def _choose_side(self, name: str, index: int) -> None:
        if index < len(offered := [*self._sides, *self._tables]):
            self._comparing.choose(**{name: offered[index]})
            return
        if path := QFileDialog.getOpenFileName(self, "Choose a table", "", "Tables (*.csv *.tsv *.txt *.parquet)")[0]:
            self._tables = list(dict.fromkeys([*self._tables, path]))
            self._comparing.choose(**{name: path})
        self._list_sides(self._sides)

    def _filter(self, name: str, chosen: tuple[str, ...]) -> None:
        where = {**self._comparing.setup.settings.where, name: tuple(chosen)}
        self._comparing.set(where={column: values for column, values in where.items() if values})

    def _size(self, name: str, value: float) -> None:
        if points := self._comparing.points:
            sizes = {
                **getattr(self._comparing.setup.settings, name),
                points.measure: value / unit_of(points.measure).scale,
            }
            self._comparing.set(**{name: {measure: size for measure, size in sizes.items() if size}})

    def _show(self, fits: Fits) -> None:
        settings, points = self._comparing.setup.settings, self._comparing.points
        assert points
        self._list_sides(self._sides)
        for name, picker in self.filters.items():
            picker.offer(fits.labels[name], settings.where.get(name, ()))
            picker.setEnabled(len(fits.labels[name]) > 1 or bool(picker.chosen))
        unit = unit_of(points.measure)
        for name, size in (
            ("outliers", fits.outlier_threshold),
            ("precision", settings.precision.get(points.measure, 0)),
        ):
            box = self.sizes[name]
            box.blockSignals(True)
            box.setDecimals(unit.places)
            box.setSuffix(f" {unit.shown}")
            box.setSingleStep(unit.scale * unit.outlier / (20 if name == "outliers" else 100))
            box.setValue(unit.scale * size)
            box.blockSignals(False)

"""The questions asked before an import, an export or a figure."""

from pathlib import Path

from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QFileDialog,
    QHBoxLayout,
    QLineEdit,
    QMessageBox,
    QPushButton,
    QSpinBox,
    QWidget,
)

from phonbench.study.marks import FREE_KINDS, title_of
from phonbench_app.panels.dialogs import message_box
from phonbench_app.panels.forms import Form

POINTS_AND_TRACKS = "Points and tracks (*.Formant *.PointProcess *.TextGrid *.csv *.tsv *.txt);;All files (*)"


def _choice(options: dict[str, object]) -> QComboBox:
    box = QComboBox()
    for text, value in options.items():
        box.addItem(text, value)
    return box


class ImportForm(Form):
    def __init__(self, parent: QWidget, folder: Path) -> None:
        row = QHBoxLayout(source_row := QWidget())
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(source := QLineEdit())
        for title, ask in {
            "File…": lambda: QFileDialog.getOpenFileName(self, "Import a file", str(folder), POINTS_AND_TRACKS)[0],
            "Folder…": lambda: QFileDialog.getExistingDirectory(self, "Import a folder", str(folder)),
        }.items():
            row.addWidget(button := QPushButton(title, autoDefault=False))
            button.clicked.connect(lambda _=False, ask=ask: source.setText(ask() or source.text()))
        role = _choice({"a method, shown and scored like Phonbench's own": "method", "a judge, with marks": "judge"})
        kind = _choice({"what their tier or label says": None, **{title_of(kind): kind for kind in FREE_KINDS}})
        name, tier = QLineEdit("Praat"), QLineEdit(placeholderText="all")
        advice = (
            "Formant, PointProcess, TextGrid or CSV files go to the recordings of the same names. "
            "A single file with another name goes to the recording that is open."
        )
        rows = {"From": source_row, "As": role, "Named": name, "Point tier": tier, "Points are": kind}
        super().__init__(parent, "Import another tool's results", rows, advice, "Import")
        self.source, self.role, self.name, self.tier, self.kind = source, role, name, tier, kind
        self.setMinimumWidth(540)
        self.ok.setEnabled(False)
        for box in (source, name):
            box.textChanged.connect(lambda: self.ok.setEnabled(bool(source.text() and name.text().strip())))


class ExportForm(Form):
    def __init__(self, parent: QWidget, contents: dict[str, object], recordings: int) -> None:
        content = _choice(contents)
        whole = _choice({"this recording": False, f"all {recordings} recordings, into a folder": True})
        super().__init__(parent, "Export for Praat", {"Export": content, "Of": whole}, verb="Export…")
        self.content, self.whole = content, whole
        self.rows.setRowVisible(whole, recordings > 1)


class FigureForm(Form):
    def __init__(self, parent: QWidget) -> None:
        suffix = _choice({"PDF": ".pdf", "SVG": ".svg", "PNG": ".png"})
        width_cm = QDoubleSpinBox(minimum=6, maximum=50, value=16, decimals=1, suffix=" cm")
        height_cm = QDoubleSpinBox(minimum=4.9, maximum=50, value=4.9, decimals=1, suffix=" cm")
        height_cm.setSpecialValueText("to suit the layers")
        dpi = QSpinBox(minimum=72, maximum=600, value=300, singleStep=50, suffix=" dpi")
        rows = {"Format": suffix, "Width": width_cm, "Height": height_cm, "Resolution": dpi}
        advice = "The figure shows the stretch, the layers and the tiers that are in view."
        super().__init__(parent, "Save the view as a figure", rows, advice, "Save…")
        self.suffix, self.width_cm, self.height_cm, self.dpi = suffix, width_cm, height_cm, dpi

    def height_wanted_cm(self) -> float | None:
        return None if self.height_cm.value() == self.height_cm.minimum() else self.height_cm.value()


def ask_for_file(parent: QWidget, title: str, suggested: Path) -> Path | None:
    """The name always gets the suggested suffix, so that no recording can be chosen. Ask `may_replace` next."""
    suffix = suggested.suffix
    options = QFileDialog.Option.DontConfirmOverwrite
    chosen = QFileDialog.getSaveFileName(parent, title, str(suggested), f"{suffix[1:]} (*{suffix})", options=options)[0]
    return Path(chosen if chosen.lower().endswith(suffix.lower()) else chosen + suffix) if chosen else None


def may_replace(parent: QWidget, existing: list[Path]) -> bool:
    if not existing:
        return True
    subject = f"{existing[0]} and {len(existing) - 1} more exist" if existing[1:] else f"{existing[0]} exists"
    text = f"{subject} already. What is replaced cannot be brought back."
    box = message_box(parent, text, QMessageBox.StandardButton.Cancel)
    replace = box.addButton("Replace", QMessageBox.ButtonRole.DestructiveRole)
    box.setDefaultButton(QMessageBox.StandardButton.Cancel)
    box.exec()
    return box.clickedButton() is replace

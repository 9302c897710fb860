"""The spectrum at the cursor and the burst spectrum, as two tabs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QLabel, QTabWidget, QVBoxLayout, QWidget

from phonbench.analysis.burst.tubes import front_cavity_length_cm
from phonbench_app.bridge.session import Session
from phonbench_app.views.spectrum import BurstSpectrum, CursorSpectrum


class SpectrumPanel(QTabWidget):
    def __init__(self, session: Session, plots: QWidget) -> None:
        super().__init__(documentMode=True)
        self.cursor_spectrum, self.burst = CursorSpectrum(session), BurstSpectrum(session)
        self.finding = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.front = QDoubleSpinBox(
            minimum=0.8, maximum=10, singleStep=0.1, decimals=1, suffix=" cm", value=self.burst.front_cm
        )
        self.tract = QDoubleSpinBox(
            minimum=10, maximum=21, singleStep=0.5, decimals=1, suffix=" cm", value=self.burst.tract_cm
        )
        lengths, page = QHBoxLayout(), QWidget()
        for title, box in (("Front cavity", self.front), ("Whole tract", self.tract)):
            lengths.addWidget(QLabel(title))
            lengths.addWidget(box, 1)
            box.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            box.valueChanged.connect(self._refresh_burst)
            box.editingFinished.connect(plots.setFocus)
        layout = QVBoxLayout(page)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        layout.addWidget(self.burst, 1)
        layout.addWidget(self.finding)
        layout.addLayout(lengths)
        self.addTab(self.cursor_spectrum, "Spectrum at the cursor")
        self.addTab(page, "Burst")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.currentChanged.connect(self._refresh_burst)
        session.changed.connect(self._refresh_burst)

    def _refresh_burst(self) -> None:
        if self.currentWidget() is self.cursor_spectrum:
            return
        self.burst.front_cm, self.burst.tract_cm = self.front.value(), self.tract.value()
        self.burst.refresh()
        view, text = self.burst.view, ""
        if view and (peak := view.burst.front_cavity_resonance()):
            chance, length_cm = view.burst.front_cavity_posterior()[peak], front_cavity_length_cm(peak.frequency_hz)
            text = f"{view.release_s:.3f} s: {peak.frequency_hz:.0f} Hz (p {chance:.2f}), cavity {length_cm:.1f} cm"
        self.finding.setText(text)

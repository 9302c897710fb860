"""The spectrum at the cursor, the burst spectrum and the nasal features, as tabs."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QHBoxLayout, QLabel, QTabWidget, QVBoxLayout, QWidget

from phonbench.analysis.burst.tubes import front_cavity_length_cm
from phonbench.study.marks import subject_of
from phonbench.study.results import Request
from phonbench.study.token_work import TokenWork
from phonbench_app.bridge.session import Session
from phonbench_app.panels.nasal_features import NasalFeatures
from phonbench_app.views.spectrum import BurstSpectrum, CursorSpectrum, cursor_request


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
        self.addTab(self.cursor_spectrum, "Spectrum")
        self.addTab(page, "Burst")
        self.addTab(NasalFeatures(session), "Nasal")
        self._session, self._led_by = session, ""
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.currentChanged.connect(self._refresh_burst)
        session.changed.connect(self._follow_the_protocol)
        session.changed.connect(self._refresh_burst)

    def needs(self, work: TokenWork) -> list[Request[Any]]:
        return [cursor_request(work.editor)]

    def _follow_the_protocol(self) -> None:
        """Turn to the spectrum in which the value in hand is read."""
        slot = self._session.work.slot
        subject = subject_of(slot.kind) if slot else self._led_by
        if subject != self._led_by and "burst" in (subject, self._led_by):
            self.setCurrentIndex(int(subject == "burst"))
        self._led_by = subject

    def _refresh_burst(self) -> None:
        if self.currentIndex() != 1:
            return
        self.burst.front_cm, self.burst.tract_cm = self.front.value(), self.tract.value()
        self.burst.refresh()
        view, text = self.burst.view, ""
        if view and view.burst and (peak := view.burst.front_cavity_resonance()):
            chance, length_cm = view.burst.front_cavity_posterior()[peak], front_cavity_length_cm(peak.frequency_hz)
            text = f"{view.release_s:.3f} s: {peak.frequency_hz:.0f} Hz (p {chance:.2f}), cavity {length_cm:.1f} cm"
        self.finding.setText(text)
        self.finding.setVisible(not self._session.blind)

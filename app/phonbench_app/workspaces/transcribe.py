"""Marking by hand: recordings on the left, the plots on one time axis, and the spectrum and tables on the right."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLabel, QSplitter, QVBoxLayout, QWidget

from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import LAYERS, Session
from phonbench_app.panels.recordings import RecordingList
from phonbench_app.panels.settings import SettingsForm
from phonbench_app.panels.spectra import SpectrumPanel
from phonbench_app.panels.statistics import StatisticsTable
from phonbench_app.panels.tables import MarksTable
from phonbench_app.views.spectrogram import Spectrogram
from phonbench_app.views.tier import PhoneTier
from phonbench_app.views.waveform import Overview, PitchStrip, Waveform


def _column(*parts: tuple[QWidget, int]) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget, stretch in parts:
        layout.addWidget(widget, stretch)
    return column


class Transcribe(QSplitter):
    def __init__(self, session: Session, book: PairBook, layer_actions: Mapping[str, QAction]) -> None:
        super().__init__(childrenCollapsible=False)
        self._session = session
        self.overview, self.waveform, self.pitch = Overview(session), Waveform(session), PitchStrip(session)
        self.spectrogram, self.tier = Spectrogram(session, book), PhoneTier(session)
        for plot, height in ((self.overview, 34), (self.pitch, 62), (self.tier, 50)):
            plot.setFixedHeight(height)
        self.plots = _column(
            (self.overview, 0), (self.waveform, 3), (self.pitch, 0), (self.spectrogram, 7), (self.tier, 0)
        )
        self.plots.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.recordings, self.settings = RecordingList(session), SettingsForm(session, self.plots)
        self.spectra = SpectrumPanel(session, self.plots)
        self.marks, self.statistics = MarksTable(session, book), StatisticsTable(session, book)

        right = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for widget in (self.spectra, self.marks, self.statistics):
            right.addWidget(widget)
        right.setSizes([290, 200, 200])
        self.addWidget(_column((self.recordings, 1), (self.settings, 0)))
        self.addWidget(_column((self.plots, 1), (self._layer_switches(layer_actions), 0)))
        self.addWidget(right)
        self.setStretchFactor(1, 1)
        self.setSizes([190, 770, 400])

        self._playhead = QTimer(self, interval=30)
        self._playhead.timeout.connect(self._follow_playback)
        session.edited.connect(lambda: self.pitch.setVisible("f0" in session.layers))

    def _layer_switches(self, actions: Mapping[str, QAction]) -> QWidget:
        row = QWidget()
        layout = QHBoxLayout(row)
        layout.setContentsMargins(6, 2, 0, 2)
        layout.addWidget(QLabel("Show"))
        for name, action in actions.items():
            switch = QCheckBox(LAYERS[name][0])
            switch.setChecked(action.isChecked())
            switch.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            switch.clicked.connect(action.trigger)
            action.toggled.connect(switch.setChecked)
            layout.addWidget(switch)
        layout.addStretch()
        return row

    def play(self, *, whole_view: bool = False) -> None:
        """Or stop, if something is playing."""
        editor, player = self._session.editor, self._session.player
        if player.playing and not whole_view:
            player.stop()
        elif editor:
            player.play(editor.audio, editor.timeline.view if whole_view else editor.timeline.to_play())
            self._playhead.start()

    def _follow_playback(self) -> None:
        for plot in (self.waveform, self.pitch, self.spectrogram, self.tier):
            plot.viewport().update()
        if not self._session.player.playing:
            self._playhead.stop()

"""Marking by hand: tokens on the left, the plots on one time axis, and the spectrum and values on the right."""

from collections.abc import Iterator, Mapping
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QSplitter, QTabWidget, QVBoxLayout, QWidget

from phonbench.study.results import Request
from phonbench.study.token_work import TokenWork
from phonbench_app.bridge.pair_book import PairBook
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.token_queue import TokenQueue
from phonbench_app.panels.prompt import Prompt
from phonbench_app.panels.settings import SettingsRow
from phonbench_app.panels.spectra import SpectrumPanel
from phonbench_app.panels.statistics import StatisticsTable
from phonbench_app.panels.tables import MarksTable
from phonbench_app.panels.token_list import TokenList
from phonbench_app.panels.token_values import TokenValues
from phonbench_app.views.spectrogram import Spectrogram
from phonbench_app.views.tier import Tiers
from phonbench_app.views.token_guides import token_requests
from phonbench_app.views.waveform import Overview, PitchStrip, Waveform


def _stack(column: QWidget, *parts: tuple[QWidget, int]) -> QWidget:
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget, stretch in parts:
        layout.addWidget(widget, stretch)
    return column


class Transcribe(QWidget):
    def __init__(
        self, session: Session, queue: TokenQueue, book: PairBook, layer_actions: Mapping[str, QAction]
    ) -> None:
        super().__init__()
        self._session, self.plays_tokens = session, False
        self.overview, self.waveform, self.pitch = Overview(session), Waveform(session), PitchStrip(session)
        self.spectrogram, self.tier = Spectrogram(session, book), Tiers(session)
        self.overview.setFixedHeight(30)
        self.pitch.setFixedHeight(58)
        self.plots = _stack(
            QWidget(), (self.overview, 0), (self.waveform, 3), (self.pitch, 0), (self.spectrogram, 8), (self.tier, 0)
        )
        self.plots.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.prompt, self.settings = Prompt(session, self.plots), SettingsRow(session, self.plots, layer_actions)
        self.token_list, self.spectra = TokenList(session, queue, self.plots), SpectrumPanel(session, self.plots)
        self.values, self.marks = TokenValues(session), MarksTable(session, book)
        self.statistics, self.tables = StatisticsTable(session, book), QTabWidget(documentMode=True)
        self.tables.addTab(self.values, "This token")
        self.tables.addTab(self.marks, "Marks in view")
        self.tables.addTab(self.statistics, "Errors")
        self.tables.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tables.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)

        right, columns = (
            QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False),
            QSplitter(childrenCollapsible=False),
        )
        right.addWidget(self.spectra)
        right.addWidget(self.tables)
        right.setSizes([300, 350])
        for widget in (self.token_list, _stack(QWidget(), (self.prompt, 0), (self.plots, 1)), right):
            columns.addWidget(widget)
        columns.setStretchFactor(1, 1)
        columns.setSizes([270, 720, 370])
        _stack(self, (columns, 1), (self.settings, 0))

        self._playhead = QTimer(self, interval=30)
        self._playhead.timeout.connect(self._follow_playback)
        self._arriving = False
        queue.needs = self._needs
        queue.arrived.connect(lambda: setattr(self, "_arriving", True))
        session.changed.connect(self._play_on_arrival)
        session.edited.connect(lambda: self.pitch.setVisible("f0" in session.layers))
        session.on_show = self.isVisible

    def _needs(self, work: TokenWork) -> Iterator[Request[Any]]:
        yield from token_requests(work)
        for plot in (self.waveform, self.spectrogram, self.spectra, self.overview):
            yield from plot.needs(work)
        if proposals := work.proposals:
            yield proposals.guess_request()

    def _play_on_arrival(self) -> None:
        if self._arriving and self._session.has_arrived:
            self._arriving = False
            if self.plays_tokens:
                self.play(whole_view=True)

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

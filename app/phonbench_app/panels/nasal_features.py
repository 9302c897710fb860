"""Wang's features of the nasal landmark nearest the cursor."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QLabel, QSizePolicy, QVBoxLayout, QWidget

from phonbench.analysis.pulses.periods import LONGEST_PERIOD_S
from phonbench.audio import Recording
from phonbench.records import SAME_TOKEN_S, Landmark, LandmarkKind, Span
from phonbench.report.parts import Chart
from phonbench.study.editor import Editor
from phonbench.study.marks import Subject, between
from phonbench.study.results import Request
from phonbench_app.bridge.session import Session
from phonbench_app.views.chart import ChartView

WITHIN_S = 0.2
PULSES, PERIODS_AFTER = 6, 3
VIEWS = {
    "Two windows": "windows",
    "Bark spectra": "bark",
    "Moment space": "moments",
    "Singular values (I)": "test 1",
    "Singular moments (II)": "test 2",
    "Averaged moments (III)": "test 3",
    "Distance (IV)": "test 4",
}
_KINDS: tuple[LandmarkKind, ...] = ("nasal_release", "nasal_closure")


def _chart(view: str, audio: Recording, landmark: Landmark, pulses_s: tuple[float, ...]) -> Chart:
    from phonbench.report.nasals import nasal_chart  # slow to import, so left to a worker

    return nasal_chart(VIEWS[view], audio, landmark, pulses_s)


class NasalFeatures(QWidget):
    """The judge's own landmark and pulses come first. Automatic ones serve only while their layers are on show."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.view, self.plot = QComboBox(), ChartView(lambda _: None)
        self.basis = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.basis.setForegroundRole(self.palette().ColorRole.PlaceholderText)
        self.basis.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.view.addItems(list(VIEWS))
        self.view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout, foot = QVBoxLayout(self), QHBoxLayout()
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(2)
        foot.setSpacing(8)
        foot.addWidget(self.view)
        foot.addWidget(self.basis, 1)
        layout.addWidget(self.plot, 1)
        layout.addLayout(foot)
        self._shown: object = None
        self.view.currentIndexChanged.connect(self.refresh)
        session.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.refresh()

    def _may_use(self, subject: Subject) -> bool:
        return not self._session.blind and subject in self._session.subjects_shown()

    def _landmark(self, editor: Editor) -> tuple[Landmark | None, bool]:
        """The nearest one, and whether it is the judge's. A locked one counts as theirs."""
        cursor_s = editor.timeline.cursor_s
        near = Span(cursor_s, cursor_s).widened(WITHIN_S)
        blocks = editor.proposals.blocks(near) if self._may_use("landmarks") else []
        found = self._session.answers.fetch("nasals", {block: editor.proposals.landmarks(block) for block in blocks})
        marks = [mark for mark in editor.marks_in(near) if mark.measurable]
        tokens = between(editor.study.tokens(editor.recording), near.widened(WITHIN_S))
        agreed = {t.id: Landmark(t.agreed_s, kind) for t in tokens for kind in _KINDS if t.kind == kind and t.agreed_s}
        own = [Landmark(m.time_s, kind) for m in marks for kind in _KINDS if m.kind == kind and m.token not in agreed]
        own += [landmark for landmark in agreed.values() if near.start_s < landmark.time_s < near.end_s]
        proposed = [
            mark
            for block in found.values()
            for mark in block
            if mark.kind in _KINDS and near.start_s < mark.time_s < near.end_s
            if not any(one.kind == mark.kind and abs(one.time_s - mark.time_s) <= SAME_TOKEN_S for one in own)
        ]
        nearest = min(own + proposed, key=lambda mark: abs(mark.time_s - cursor_s), default=None)
        return nearest, nearest in own

    def _pulses_s(self, editor: Editor, time_s: float) -> tuple[tuple[float, ...] | None, bool]:
        """Those around a time, or None while they are being found, and whether they are the judge's."""
        near = Span(time_s, time_s).widened((PERIODS_AFTER + 0.5) * LONGEST_PERIOD_S)
        own_s = tuple(mark.time_s for mark in editor.marks_in(near) if mark.kind == "pulse" and mark.measurable)
        if len(own_s) >= PULSES or not self._may_use("pulses"):
            return own_s, True
        blocks = editor.proposals.blocks(near)
        found = self._session.answers.fetch("nasal pulses", {block: editor.proposals.pulses(block) for block in blocks})
        times_s = sorted(float(t) for block in found.values() for t in block[near.holds(block)])
        return tuple(times_s) if len(found) == len(blocks) else None, False

    def refresh(self) -> None:
        if not self.isVisible() or not (editor := self._session.editor):
            return
        landmark, own_landmark = self._landmark(editor)
        pulses_s, own_pulses = self._pulses_s(editor, landmark.time_s) if landmark else (None, False)
        requests, instead, basis = {}, "Working…", ""
        if landmark is None:
            instead = "Put the cursor near a nasal release or closure, or mark one."
        elif own_pulses and len(pulses_s or ()) < PULSES:
            instead = "Mark six pulses with Ctrl+P: the one at the landmark, two before it and three after it."
        elif pulses_s is not None:
            # Another token's chart must not stand in for this one's meanwhile, nor an automatic one for a manual one.
            slot = (self.view.currentText(), round(landmark.time_s, 2), own_landmark, own_pulses)
            requests[slot] = Request(_chart, (self.view.currentText(), editor.audio, landmark, pulses_s))
        if landmark:
            yours = [name for name, own in (("landmark", own_landmark), ("pulses", own_pulses)) if own]
            basis = f"{landmark.time_s:.3f} s, " + (f"your {' and '.join(yours)}" if yours else "automatic")
        chart = next(iter(self._session.answers.fetch("nasal chart", requests).values()), None)
        self.basis.setText(basis)
        if (chart or instead) is not self._shown:
            self._shown = chart or instead
            self.plot.show_chart(chart or Chart("", instead=instead))

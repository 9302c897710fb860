"""The phone labels found beside a recording, above the time axis. Clicking a phone selects it."""

from bisect import bisect
from pathlib import Path

from PySide6.QtCore import QPointF, QRectF

from phonbench.formats.labels import labels_beside, read_phone_tiers
from phonbench.records import Interval
from phonbench.study.results import Request
from phonbench_app.bridge.session import Session
from phonbench_app.views.plot import Canvas
from phonbench_app.views.time_plot import Grip, TimePlot

MOST_PHONES = 400


def _phones(recording: Path, rate_hz: int) -> list[Interval]:
    labels = labels_beside(recording)
    return sorted(read_phone_tiers(labels, rate_hz)[0].intervals, key=lambda phone: phone.start_s) if labels else []


class PhoneTier(TimePlot):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "", "")
        self.hide_left_values()
        self._phones: list[Interval] = []

    def refresh(self) -> tuple[float, float]:
        audio, view = self.editor.audio, self.editor.timeline.view
        phones = self.session.answers.fetch("phones", {0: Request(_phones, (audio.path, audio.rate_hz))}).get(0, [])
        first, stop = (bisect(phones, edge_s, key=lambda phone: phone.start_s) for edge_s in view)
        self._phones = phones[max(first - 1, 0) : stop] if stop - first < MOST_PHONES else []
        return 0.0, 1.0

    def draw_content(self, canvas: Canvas) -> None:
        font = self.font()
        font.setFamilies(["Charis SIL", "Charis", "Doulos SIL", font.family()])
        font.setPointSizeF(font.pointSizeF() * 1.2)
        canvas.painter.setFont(font)
        canvas.uprights(
            [edge_s for phone in self._phones for edge_s in (phone.start_s, phone.end_s)], canvas.theme.rule
        )
        for phone in self._phones:
            left, right = (
                max(canvas.x(phone.start_s), canvas.rect.left()),
                min(canvas.x(phone.end_s), canvas.rect.right()),
            )
            if right - left > 8 and canvas.text_width(phone.label) < right - left:
                canvas.write(
                    QRectF(left, canvas.rect.top(), right - left, canvas.rect.height()), phone.label, canvas.theme.ink
                )

    def click(self, position: QPointF, grip: Grip | None) -> None:
        time_s = self.data_at(position)[0]
        if phone := next((phone for phone in self._phones if phone.start_s <= time_s < phone.end_s), None):
            self.editor.timeline.select(phone.start_s, phone.end_s)
        else:
            super().click(position, grip)

"""What all plots on the time axis share: the cursor, the selection, zooming, and dragging marks."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent, QResizeEvent, QWheelEvent

from phonbench.records import Span
from phonbench.study import token_gestures
from phonbench.study.editor import Editor
from phonbench.study.marks import FORMANT_KINDS, Mark, between, title_of
from phonbench.study.results import Request
from phonbench_app.bridge.session import Session
from phonbench_app.views.plot import Canvas, Plot
from phonbench_app.views.theme import translucent

GRIP_PX, DRAG_FROM_PX, LANE_PX = 7, 4, 17
Value = TypeVar("Value")


class Grip(NamedTuple):
    """Something under the pointer that can be dragged. A proposal's mark does not exist until it is dropped."""

    distance_px: float
    mark: Mark
    proposed: bool


class TimePlot(Plot):
    def __init__(self, session: Session, left: str, bottom: str | None = None) -> None:
        super().__init__(left, bottom)
        self.session = session
        self.hovered: Grip | None = None
        self._pressed: tuple[QPointF, Grip | None] | None = None
        self._dragging = self._last_click_set_a_value = False
        self.setMouseTracking(True)
        session.changed.connect(self._refresh)

    @property
    def editor(self) -> Editor:
        assert self.session.editor
        return self.session.editor

    @property
    def pressed_at(self) -> QPointF | None:
        return self._pressed[0] if self._pressed else None

    @property
    def holds_a_mark(self) -> bool:
        return bool(self._pressed and self._pressed[1])

    def refresh(self) -> tuple[float, float]:
        """Fetch what is to be drawn, and give the vertical range."""
        return 0.0, 1.0

    def draw_content(self, canvas: Canvas) -> None:
        raise NotImplementedError

    def grips(self, position: QPointF, near: Span) -> Iterator[Grip]:
        """Marks and proposals at times `near` the pointer."""
        return iter(())

    def frequency_at(self, position: QPointF) -> float | None:
        return None

    def fetch_blocks(self, name: str, request: Callable[[Span], Request[Value]], wanted: bool) -> dict[Span, Value]:
        """Results for the blocks in view, in time order, with the blocks on either side made ready for a scroll."""
        blocks, view = self.editor.blocks_in_view() if wanted else [], self.editor.timeline.view
        beside = self.editor.proposals.blocks(view.widened(min(view.duration_s, 2))) if blocks else []
        ahead = {block: request(block) for block in beside if block not in blocks}
        answers = self.session.answers.fetch(name, {block: request(block) for block in blocks}, ahead=ahead)
        return dict(sorted(answers.items(), key=lambda item: item[0]))

    def others_marks(self) -> list[Mark]:
        shown = self.editor.study.marks(self.editor.recording) if "judges" in self.session.layers else {}
        view = self.editor.timeline.view
        return [mark for judge, own in shown.items() if judge != self.editor.judge for mark in between(own, view)]

    def active(self, marks: Sequence[Mark]) -> list[Mark]:
        """Those that are selected or under the pointer."""
        ids = (self.editor.selected_id, self.hovered and self.hovered.mark.id)
        return [mark for mark in marks if mark.id in ids]

    def _refresh(self) -> None:
        # Dragging a formant point changes no other plot, and the time is better spent on retracking.
        if (editor := self.session.editor) and not (
            editor.dragged and editor.dragged.frequency_hz and not self._pressed
        ):
            self.show_ranges(editor.timeline.view, self.refresh())

    def draw(self, canvas: Canvas) -> None:
        if not self.session.editor:
            return
        self.draw_content(canvas)
        timeline = self.editor.timeline
        # A tint over the whole view would only muddy it.
        if (span := timeline.selection) and (
            span.start_s > timeline.view.start_s + 1e-9 or span.end_s < timeline.view.end_s - 1e-9
        ):
            canvas.shade(*span, translucent(canvas.theme.cursor, 0.14))
        canvas.uprights(timeline.selection or [timeline.cursor_s], canvas.theme.cursor)
        if self.session.player.playing and (position_s := self.session.player.position_s) is not None:
            canvas.uprights([position_s], canvas.theme.accent, bold=True)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if "session" in vars(self):
            self.session.redraw()

    def sets_value(self, position: QPointF) -> bool:
        """Whether a click here answers the token's value in hand."""
        return False

    def _grip_at(self, position: QPointF) -> Grip | None:
        near = Span(*(self.data_at(position + QPointF(side * GRIP_PX, 0))[0] for side in (-1, 1)))
        within = [grip for grip in self.grips(position, near) if grip.distance_px <= GRIP_PX]
        if self.sets_value(position):  # then only that kind of mark can get in a click's way
            slot = self.session.work.slot
            within = [grip for grip in within if slot and grip.mark.slot == slot.name]
        return min(within, key=lambda grip: (grip.proposed, grip.distance_px), default=None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.parentWidget().setFocus()
        if self.session.editor and event.button() == Qt.MouseButton.LeftButton:
            if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
                self.editor.timeline.extend_selection(self.data_at(event.position())[0])
            else:
                self._pressed, self._dragging = (event.position(), self._grip_at(event.position())), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.session.editor:
            return
        position = event.position()
        if self._pressed is None:
            self._hover(self._grip_at(position))
            return
        start, grip = self._pressed
        moved = position - start
        if not self._dragging and moved.manhattanLength() >= DRAG_FROM_PX:
            self._dragging = True
            # A track runs along the time axis, so a sideways drag that starts on it is a selection.
            if grip and grip.proposed and grip.mark.kind in FORMANT_KINDS and abs(moved.x()) > abs(moved.y()):
                self._pressed, grip = (start, None), None
        if self._dragging and grip:
            time_s = grip.mark.time_s + self.data_at(position)[0] - self.data_at(start)[0]
            if grip.mark.kind in FORMANT_KINDS and abs(moved.x()) < GRIP_PX:
                time_s = grip.mark.time_s  # a shaky hand must not move a point that is being dragged up or down
            self.editor.drag(self.editor.moved(grip.mark, time_s, self.frequency_at(position)))
        elif self._dragging:
            self.editor.select(None)
            self.editor.timeline.select(self.data_at(start)[0], self.data_at(position)[0])

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._pressed is None or event.button() != Qt.MouseButton.LeftButton:
            return
        (start, grip), self._pressed, self.hovered = self._pressed, None, None
        self._last_click_set_a_value = not self._dragging and self.sets_value(start)
        if grip and (self._dragging or not grip.proposed):
            self.session.labels.chosen = None
        if self.editor.dragged:
            with self.session.explaining():
                self.editor.put(self.editor.dragged)
                self.session.work.take_up(self.editor.selected)
        elif self._last_click_set_a_value:
            with self.session.explaining():
                token_gestures.click(
                    self.session.work, self.data_at(start)[0], self.frequency_at(start), self.session.snap
                )
        elif not self._dragging and grip and not grip.proposed:
            self.editor.select(grip.mark)
            self.session.work.take_up(grip.mark)
        elif not self._dragging:
            self.editor.select(None)
            self.click(start, grip)
        self.session.redraw()

    def click(self, position: QPointF, grip: Grip | None) -> None:
        time_s = grip.mark.time_s if grip else self.data_at(position)[0]
        self.editor.timeline.place_cursor(time_s, self.frequency_at(position))
        self.session.work.follow()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self.session.editor or event.button() != Qt.MouseButton.LeftButton or self.editor.selected:
            return
        if self.session.work.slot or self.session.labels.chosen or self._last_click_set_a_value:
            return
        with self.session.explaining():
            self.editor.add_at_cursor(self.session.kind)
            self.session.work.follow(self.editor.selected)

    def _hover(self, grip: Grip | None) -> None:
        if grip or self.hovered:
            self.viewport().update()
        self.hovered, shapes = grip, Qt.CursorShape
        if grip is None:
            self.viewport().setCursor(shapes.CrossCursor)
            self.session.hint.emit("")
            return
        self.viewport().setCursor(shapes.SizeVerCursor if grip.mark.kind in FORMANT_KINDS else shapes.SizeHorCursor)
        name = title_of(grip.mark.kind)
        if grip.proposed:
            self.session.hint.emit(f"Automatic {name}: drag to correct  ·  Space accepts the whole token")
        else:
            self.session.hint.emit(
                f"Your {name} ({grip.mark.origin}): drag to move  ·  click, then Alt+Backspace, to remove"
            )

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.session.editor:
            notches = (event.angleDelta().y() or event.angleDelta().x()) / 120
            if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
                self.editor.timeline.zoom(0.8**notches, self.data_at(event.position())[0])
            else:
                self.editor.timeline.scroll(-0.1 * notches)

"""The view, cursor and selection that run through every plot of a recording."""

from collections.abc import Callable

from phonbench.records import Span

NARROWEST_S = 0.002
FIRST_VIEW_S = 10.0
TOKEN_VIEW = Span(-0.07, 0.23)


class Timeline:
    def __init__(self, duration_s: float, changed: Callable[[], None]) -> None:
        self.duration_s, self._changed = duration_s, changed
        self.view = Span(0.0, min(duration_s, FIRST_VIEW_S))
        self.cursor_s = self.view.duration_s / 2
        self.cursor_hz: float | None = None  # only where the last click had a frequency
        self.selection: Span | None = None
        self._earlier_views: list[Span] = []

    def inside(self, time_s: float) -> float:
        return min(max(time_s, 0.0), self.duration_s)

    def show(self, span: Span, *, remember: bool = True) -> None:
        width_s = min(max(span.duration_s, NARROWEST_S), self.duration_s)
        start_s = min(max((span.start_s + span.end_s - width_s) / 2, 0.0), self.duration_s - width_s)
        if remember:
            self._earlier_views.append(self.view)
        self.view = Span(start_s, start_s + width_s)
        self._changed()

    def zoom(self, factor: float, about_s: float | None = None) -> None:
        """Widen the view by `factor`, about a pointer or else about the cursor, if that is in view."""
        start_s, end_s = self.view
        fixed_s = about_s
        if fixed_s is None:
            fixed_s = self.cursor_s if start_s <= self.cursor_s <= end_s else (start_s + end_s) / 2
        factor = max(factor, NARROWEST_S / self.view.duration_s)
        self.show(Span(*(fixed_s + (edge_s - fixed_s) * factor for edge_s in self.view)), remember=about_s is None)

    def zoom_to_selection(self) -> None:
        if self.selection:
            self.show(self.selection)

    def zoom_to_all(self) -> None:
        self.show(Span(0.0, self.duration_s))

    def zoom_back(self) -> None:
        if self._earlier_views:
            self.show(self._earlier_views.pop(), remember=False)

    def scroll(self, views: float) -> None:
        self.centre_on(sum(self.view) / 2 + views * self.view.duration_s)

    def centre_on(self, time_s: float) -> None:
        self.show(Span(time_s, time_s).widened(self.view.duration_s / 2), remember=False)

    def frame(self, time_s: float) -> None:
        """Show a token with its closure and its vowel."""
        self.show(Span(time_s + TOKEN_VIEW.start_s, time_s + TOKEN_VIEW.end_s))
        self.place_cursor(time_s)

    def place_cursor(self, time_s: float, frequency_hz: float | None = None) -> None:
        self.cursor_s, self.selection = self.inside(time_s), None
        self.cursor_hz = frequency_hz
        if not self.view.start_s <= self.cursor_s <= self.view.end_s:
            self.centre_on(self.cursor_s)
        self._changed()

    def select(self, from_s: float, to_s: float) -> None:
        span = Span(*sorted((self.inside(from_s), self.inside(to_s))))
        self.selection, self.cursor_s, self.cursor_hz = span if span.duration_s else None, sum(span) / 2, None
        self._changed()

    def extend_selection(self, time_s: float) -> None:
        """Move the selection's nearer edge, or select from the cursor."""
        self.select(max(self.selection or [self.cursor_s], key=lambda edge_s: abs(edge_s - time_s)), time_s)

    def to_play(self) -> Span:
        """The selection, or from the cursor to the end of the view."""
        in_view = self.view.start_s <= self.cursor_s < self.view.end_s
        return self.selection or Span(self.cursor_s if in_view else self.view.start_s, self.view.end_s)

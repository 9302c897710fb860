"""Everything that a menu or a key does, as data. Menus, shortcuts and the list of keys all follow from it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from phonbench.study.editor import Editor
from phonbench.study.marks import FREE_KINDS, MarkKind, title_of
from phonbench_app.errands import batches, exchange, statistics, tracker
from phonbench_app.errands.action import Action

if TYPE_CHECKING:
    from phonbench_app.window import Window

KIND_KEYS: dict[MarkKind, str] = dict(zip(FREE_KINDS, ("R", "V", "N", "C", "Ctrl+P", "1", "2", "3"), strict=True))


def _editing(title: str, keys: str, run: Callable[[Editor], object]) -> Action:
    return Action(title, keys, lambda window: run(window.editor))


def _add(kind: MarkKind, window: "Window") -> None:
    window.choose_kind(kind)
    window.editor.add_at_cursor(kind)


def _turn_kind(step: int, window: "Window") -> None:
    window.choose_kind(FREE_KINDS[(FREE_KINDS.index(window.session.kind) + step) % len(FREE_KINDS)])


# None draws a line in the menu.
MENUS: dict[str, list[Action | None]] = {
    "&File": [
        Action("Open a recording…", "Ctrl+Shift+O", lambda w: w.ask_to_open(folder=False), needs_recording=False),
        Action("Open a folder…", "Ctrl+Shift+F", lambda w: w.ask_to_open(folder=True), needs_recording=False),
        Action("Open the demo", "", lambda w: w.open_demo(), needs_recording=False),
        None,
        *statistics.ACTIONS,
        *exchange.ACTIONS,
        None,
        Action("Quit", "Ctrl+Q", lambda w: w.close(), needs_recording=False),
    ],
    "&Edit": [
        _editing("Undo", "Ctrl+Z", lambda e: e.undo()),
        _editing("Redo", "Ctrl+Shift+Z Ctrl+Y", lambda e: e.redo()),
    ],
    "&Mark": [
        Action("Add the chosen kind of mark", "Return Enter", lambda w: w.editor.add_at_cursor(w.session.kind)),
        *(Action(f"Add {title_of(kind)}", keys, partial(_add, kind)) for kind, keys in KIND_KEYS.items()),
        None,
        Action("Remove", "Alt+Backspace Del", lambda w: w.editor.delete([w.session.kind])),
        _editing("Cannot be measured", "X", lambda e: e.toggle_measurable()),
        _editing("To the nearest zero crossing", "Ctrl+0", lambda e: e.snap("zero crossing")),
        _editing("To the nearest peak", "P", lambda e: e.snap("peak")),
        Action("Accept proposals of the chosen kind", "A", lambda w: w.accept_proposals()),
        _editing("Fill in pulses between two", "F", lambda e: e.fill_in_pulses()),
    ],
    "&Go": [
        _editing("Previous mark", "Alt+Left", lambda e: e.select_next(-1)),
        _editing("Next mark", "Alt+Right", lambda e: e.select_next(1)),
        Action("Previous kind of mark", "Alt+Up", partial(_turn_kind, -1)),
        Action("Next kind of mark", "Alt+Down", partial(_turn_kind, 1)),
        _editing("Previous token", "Ctrl+Left", lambda e: e.go_to_token(-1)),
        _editing("Next token", "Ctrl+Right", lambda e: e.go_to_token(1)),
        Action("Previous recording", "Ctrl+Up", lambda w: w.session.step_recording(-1)),
        Action("Next recording", "Ctrl+Down", lambda w: w.session.step_recording(1)),
        None,
        Action("Play or stop the selection", "Tab", lambda w: w.transcribe.play()),
        Action("Play the view", "Shift+Tab Shift+Backtab", lambda w: w.transcribe.play(whole_view=True)),
        Action("Stop", "Esc", lambda w: w.session.player.stop()),
    ],
    "&View": [
        _editing("Zoom in", "Ctrl+I", lambda e: e.timeline.zoom(0.5)),
        _editing("Zoom out", "Ctrl+O", lambda e: e.timeline.zoom(2)),
        _editing("Zoom to the selection", "Ctrl+N", lambda e: e.timeline.zoom_to_selection()),
        _editing("Show all", "Ctrl+A", lambda e: e.timeline.zoom_to_all()),
        _editing("Zoom back", "Ctrl+B", lambda e: e.timeline.zoom_back()),
        _editing("Scroll back", "PgUp", lambda e: e.timeline.scroll(-0.8)),
        _editing("Scroll on", "PgDown", lambda e: e.timeline.scroll(0.8)),
        None,
        Action("Switch between 5 and 8 kHz", "8", lambda w: w.session.switch_range()),
        Action("Switch between cursor and burst spectrum", "B", lambda w: w.switch_spectrum()),
        Action("Switch between light and dark", "Ctrl+T", lambda w: w.switch_theme(), needs_recording=False),
        None,
    ],
    "&Analyse": [
        Action("Find tokens in this recording", "Ctrl+F", batches.find_tokens_here),
        Action("Measure the study's tokens…", "Ctrl+M", batches.measure_tokens),
        *(
            Action(f"Save the study's {subject}…", "", partial(batches.save_analysis, subject))
            for subject in ("formants", "pulses", "landmarks")
        ),
        *tracker.ACTIONS,
        None,
    ],
    "&Help": [Action("Keys", "F1", lambda w: w.show_keys(), needs_recording=False)],
}
MOUSE = {
    "Click, drag": "Place the cursor, select",
    "Shift+click": "Extend the selection",
    "Double-click": "Add the chosen kind of mark",
    "Drag a mark": "Move it",
    "Drag a hollow handle": "Correct an automatic pulse or landmark",
    "Drag a track up or down": "Pin the formant there and retrack",
    "Ctrl+wheel": "Zoom at the pointer",
    "Wheel, Shift+wheel": "Scroll",
}

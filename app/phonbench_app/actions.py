"""Everything that a menu or a key does, as data. Menus, shortcuts and the list of keys all follow from it."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from phonbench.study import adjudication, token_edits, token_gestures
from phonbench.study.editor import Editor
from phonbench.study.marks import FREE_KINDS, MarkKind, title_of
from phonbench.study.token_work import TokenWork
from phonbench_app.errands import batches, exchange, gestures, labelling, statistics, studies, tracker
from phonbench_app.errands.action import Action

if TYPE_CHECKING:
    pass

NUDGE_S, NUDGE_HZ = 0.0005, 10
KIND_KEYS: dict[MarkKind, str] = dict(zip(FREE_KINDS, ("R", "V", "N", "C", "Ctrl+P", "1", "2", "3"), strict=True))


def _editing(title: str, keys: str, run: Callable[[Editor], object]) -> Action:
    return Action(title, keys, lambda window: run(window.editor))


def _working(title: str, keys: str, run: Callable[[TokenWork], object]) -> Action:
    return Action(title, keys, lambda window: run(window.session.work))


def _nudging(title: str, key: str, later_s: float, higher_hz: float) -> list[Action]:
    return [
        _editing(f"Nudge {title}", key, lambda e: e.nudge(later_s, higher_hz)),
        _editing(f"Nudge far {title}", f"Shift+{key}", lambda e: e.nudge(10 * later_s, 10 * higher_hz)),
    ]


def _revealing(actions: list[Action]) -> list[Action]:
    return [action._replace(revealing=True) for action in actions]


# None draws a line in the menu.
MENUS: dict[str, list[Action | None]] = {
    "&File": [
        Action("Start a study…", "Ctrl+Shift+N", studies.start_study, needs_recording=False),
        Action("Record a speaker", "", lambda w: w.switch_to("Record"), needs_recording=False),
        Action("Open a recording…", "Ctrl+Shift+O", lambda w: w.ask_to_open(folder=False), needs_recording=False),
        Action("Open a folder…", "Ctrl+Shift+F", lambda w: w.ask_to_open(folder=True), needs_recording=False),
        Action("Open the demo", "", lambda w: w.open_demo(), needs_recording=False),
        None,
        Action("Save the final table…", "Ctrl+E", studies.save_final_table, revealing=True),
        *_revealing(statistics.ACTIONS),
        *exchange.ACTIONS,
        None,
        Action("Quit", "Ctrl+Q", lambda w: w.close(), needs_recording=False),
    ],
    "&Edit": [
        Action("Undo", "Ctrl+Z", lambda w: w.session.travel(back=True)),
        Action("Redo", "Ctrl+Shift+Z Ctrl+Y", lambda w: w.session.travel(back=False)),
        None,
        *_nudging("earlier", "Left", -NUDGE_S, 0),
        *_nudging("later", "Right", NUDGE_S, 0),
        *_nudging("up", "Up", 0, NUDGE_HZ),
        *_nudging("down", "Down", 0, -NUDGE_HZ),
        None,
        Action("Type a label…", "T", labelling.write_label),
        Action("Add a tier…", "", labelling.add_tier),
        Action("Remove this tier", "", lambda w: w.session.labels.remove_tier()),
    ],
    "&Study": [
        Action("Choose tokens…", "Ctrl+F", studies.choose_tokens),
        Action("Choose tokens in this recording…", "", partial(studies.choose_tokens, here=True)),
        Action("Protocol…", "", studies.choose_protocol),
        None,
        Action("Blind mode on or off", "Ctrl+Shift+B", lambda w: w.session.set_blind(not w.session.blind)),
        Action("Draw an audit sample…", "", studies.draw_sample),
        None,
        Action("Merge another copy…", "", studies.merge_copy),
        Action("Adjudicate", "", studies.adjudicate),
        Action("Lock the landmarks", "", partial(studies.lock_landmarks, locked=True)),
        Action("Unlock the landmarks", "", partial(studies.lock_landmarks, locked=False)),
        None,
        Action("Use the marks with this sound", "", lambda w: w.session.trust_sound()),
    ],
    "&Token": [
        Action("Accept and go on", "Space", gestures.accept_and_go_on),
        Action("Next token", "Ctrl+Right", lambda w: w.queue.step(1)),
        Action("Previous token", "Ctrl+Left", lambda w: w.queue.step(-1)),
        None,
        _working("Next value", ".", lambda work: work.step(1)),
        _working("Previous value", ",", lambda work: work.step(-1)),
        Action("Snap to a peak", "P", gestures.snap_to_peak),
        _working("Snap to an LPC root", "L", lambda work: token_gestures.set_at_cursor(work, "LPC root")),
        Action("Cannot be measured", "X", gestures.cannot_measure),
        _working("The rest cannot be measured", "Shift+X", lambda work: work.cannot_measure(rest=True)),
        *(_working(f"Settle for judge {n}", f"Ctrl+{n}", partial(adjudication.take_vote, number=n)) for n in (1, 2, 3)),
        None,
        Action("Flag", "G", gestures.flag),
        Action("Note…", "M", labelling.write_note),
        Action("Change its labels…", "E", labelling.relabel_token),
        Action("Add a token…", "K", labelling.add_token),
        _working("Remove this token", "", token_edits.remove_token),
        None,
    ],
    "&Mark": [
        Action("Set a value, or add a mark", "Return Enter", gestures.enter),
        *(Action(f"Add {title_of(kind)}", keys, partial(gestures.add_mark, kind)) for kind, keys in KIND_KEYS.items()),
        None,
        Action("Remove", "Alt+Backspace Del", gestures.remove),
        _editing("To the nearest zero crossing", "Ctrl+0", lambda e: e.snap("zero crossing")),
        Action("Accept this kind of proposal", "A", gestures.accept_kind, revealing=True),
        Action("Fill in pulses between two", "F", lambda w: w.editor.fill_in_pulses(), revealing=True),
    ],
    "&Go": [
        _editing("Previous mark", "Alt+Left", lambda e: e.select_next(-1)),
        _editing("Next mark", "Alt+Right", lambda e: e.select_next(1)),
        Action("Previous tier or kind of mark", "Alt+Up", partial(gestures.turn, -1)),
        Action("Next tier or kind of mark", "Alt+Down", partial(gestures.turn, 1)),
        Action("Previous recording", "Ctrl+Up", lambda w: w.session.step_recording(-1)),
        Action("Next recording", "Ctrl+Down", lambda w: w.session.step_recording(1)),
        None,
        Action("Play or stop the selection", "Tab", lambda w: w.transcribe.play()),
        Action("Play the view", "Shift+Tab Shift+Backtab", lambda w: w.transcribe.play(whole_view=True)),
        Action("Stop, or let go", "Esc", gestures.escape),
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
        Action("5 or 8 kHz", "8 Ctrl+8", lambda w: w.session.switch_range()),
        Action("Cursor or burst spectrum", "B", lambda w: w.switch_spectrum()),
        Action("Light or dark", "Ctrl+T", lambda w: w.switch_theme(), needs_recording=False),
        None,
    ],
    "&Analyse": [
        Action("Measure the study's tokens…", "Ctrl+M", batches.measure_tokens, revealing=True),
        *(
            Action(f"Save the study's {subject}…", "", partial(batches.save_analysis, subject), revealing=True)
            for subject in ("formants", "pulses", "landmarks")
        ),
        *tracker.ACTIONS,
        None,
    ],
    "&Help": [Action("Keys", "F1", lambda w: w.show_keys(), needs_recording=False)],
}
MOUSE = {
    "Click": "Set the value in hand, or the cursor",
    "Drag": "Draw the formant in hand, or select",
    "Right-drag": "Draw a formant anywhere",
    "Shift+click": "Extend the selection",
    "Double-click": "Add the chosen kind of mark",
    "Drag a mark": "Move it",
    "Drag a hollow handle": "Correct a proposal",
    "Drag a track": "Pin the formant and retrack",
    "Ctrl+wheel": "Zoom at the pointer",
    "Wheel, Shift+wheel": "Scroll",
}

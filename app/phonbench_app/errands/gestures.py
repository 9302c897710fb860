"""Keys whose meaning depends on what is in hand: a tier, one of the token's values, or a free mark."""

from typing import TYPE_CHECKING, Literal

from phonbench.errors import InputError
from phonbench.study import token_edits, token_gestures
from phonbench.study.adjudication import take_means
from phonbench.study.marks import FREE_KINDS, MarkKind, subject_of

if TYPE_CHECKING:
    from phonbench_app.window import Window


def enter(window: "Window") -> None:
    session = window.session
    if session.labels.chosen:
        session.labels.add_boundary()
    elif session.work.slot:
        token_gestures.set_at_cursor(session.work)
    else:
        add_mark(session.kind, window)


def add_mark(kind: MarkKind, window: "Window") -> None:
    window.choose_kind(kind)
    window.session.labels.chosen = None
    window.editor.add_at_cursor(kind)
    window.session.work.follow(window.editor.selected)


def remove(window: "Window") -> None:
    window.session.labels.remove() if window.session.labels.chosen else window.editor.delete([window.session.kind])


def cannot_measure(window: "Window") -> None:
    window.session.work.cannot_measure() if window.session.work.slot else window.editor.toggle_measurable()


def snap_to_peak(window: "Window") -> None:
    token_gestures.set_at_cursor(window.session.work, "peak") if window.session.work.slot else window.editor.snap(
        "peak"
    )


def escape(window: "Window") -> None:
    """Stop the sound or, if there is none, let go of what is in hand."""
    session = window.session
    if not session.player.playing:
        session.labels.chosen = None
        session.work.lead_to(None)
    session.player.stop()


def accept_and_go_on(window: "Window") -> None:
    if window.session.work.token and window.session.adjudicating:
        take_means(window.session.work)
    elif window.session.work.token and not window.session.work.accept():
        raise InputError("There is no proposal for the value in hand. Set it, or press X if it cannot be measured.")
    window.queue.step(1)


def accept_kind(window: "Window") -> None:
    if (subject := subject_of(window.session.kind)) not in window.session.subjects_shown():
        raise InputError(f"The automatic {subject} must be on show before you can accept them.")
    window.editor.accept([window.session.kind])


def turn(step: Literal[-1, 1], window: "Window") -> None:
    """To another tier while one is in hand, and otherwise to another kind of mark."""
    labels = window.session.labels
    if labels.chosen in (names := list(labels.tiers)):
        labels.chosen = names[(names.index(labels.chosen) + step) % len(names)]
        window.session.redraw()
    else:
        window.choose_kind(FREE_KINDS[(FREE_KINDS.index(window.session.kind) + step) % len(FREE_KINDS)])


def flag(window: "Window") -> None:
    note = window.editor.sheet.notes.get(window.session.work.current().id)
    token_edits.set_note(window.session.work, flagged=not (note and note.flagged))

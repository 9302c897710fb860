"""Dialogs for a token's labels and note, and for the label tiers."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from phonbench.errors import InputError
from phonbench.records import TOKEN_KINDS, Token, token_id
from phonbench.study import token_edits
from phonbench.study.dossier import twin_of
from phonbench.study.marking import sole_speaker
from phonbench.study.marks import title_of
from phonbench_app.panels.forms import Form, IpaKeys, label_box

if TYPE_CHECKING:
    from phonbench_app.window import Window

LABELS = {"consonant": "Consonant", "context": "Vowel", "speaker": "Speaker", "sex": "Sex"}


def _ask_for_labels(
    window: "Window", title: str, token: Token, kinds: QComboBox | None = None
) -> dict[str, str] | None:
    boxes = {name: label_box(getattr(token, name)) for name in LABELS}
    rows: dict[str, QWidget] = {"Kind": kinds} if kinds else {}
    form = Form(window, title, rows | {LABELS[name]: box for name, box in boxes.items()} | {"": IpaKeys()})
    boxes["context" if (kinds.currentText() if kinds else token.kind) == "vowel" else "consonant"].setFocus()
    return {name: box.text().strip() for name, box in boxes.items()} if form.ask() else None


def add_token(window: "Window") -> None:
    """At the cursor, or a vowel over the selection."""
    editor, kinds = window.editor, QComboBox()
    span, time_s = editor.timeline.selection, round(editor.timeline.cursor_s, 6)
    offered = [kind for kind in TOKEN_KINDS if kind != "vowel" or span]
    kinds.addItems([title_of(kind) for kind in offered])
    kinds.setCurrentText(title_of(editor.sheet.protocol.kinds[0]))
    speaker, sex = sole_speaker(editor.sheet.tokens)
    if (labels := _ask_for_labels(window, "Add a token", Token("", speaker=speaker, sex=sex), kinds)) is not None:
        kind = offered[kinds.currentIndex()]
        start_s, end_s = (round(span[0], 6), round(span[1], 6)) if span and kind == "vowel" else (None, None)
        consonant, context, speaker, sex = (labels[name] for name in LABELS)
        token = Token(
            token_id(editor.recording, time_s, kind), kind, time_s, start_s, end_s, consonant, context, speaker, sex
        )
        if twin_of(token, editor.sheet.tokens):
            raise InputError("There is such a token here already. E changes its labels.")
        token_edits.add_token(window.session.work, token)


def relabel_token(window: "Window") -> None:
    if (labels := _ask_for_labels(window, "The token's labels", window.session.work.current())) is not None:
        token_edits.relabel(window.session.work, **labels)


def write_note(window: "Window") -> None:
    note = window.editor.sheet.notes.get(window.session.work.current().id)
    if Form(window, "Note", {"Note on this token": (box := QLineEdit(note.text if note else ""))}).ask():
        token_edits.set_note(window.session.work, text=box.text().strip())


def add_tier(window: "Window") -> None:
    name, kind = QLineEdit(), QComboBox()
    kind.addItems(["Intervals", "Points"])
    if Form(
        window, "Add a tier", {"Name": name, "Holds": kind}, "Tokens can be chosen from a tier named phones."
    ).ask():
        window.session.work.slot = None
        window.session.labels.add_tier(name.text().strip(), holds_points=bool(kind.currentIndex()))


def write_label(window: "Window") -> None:
    box = label_box(window.session.labels.in_hand().label)
    if Form(window, "Label", {"Text": box, "": IpaKeys()}).ask():
        window.session.labels.set_text(box.text().strip())

"""Adding, labelling, flagging and removing tokens by hand."""

import dataclasses
from typing import Any

from msgspec.structs import replace

from phonbench.errors import InputError
from phonbench.records import Token
from phonbench.study.edits import Note
from phonbench.study.token_work import TokenWork


def set_note(work: TokenWork, **values: Any) -> None:
    old = work.editor.sheet.notes.get(work.current().id)
    new = replace(old or Note(work.current().id), **values)
    work.editor.change(
        "note" if "text" in values else "flag", [old] if old else [], [new] if new.flagged or new.text else []
    )


def add_token(work: TokenWork, token: Token) -> None:
    work.editor.change("add a token", [], [dataclasses.replace(token, marked_by=work.editor.judge)])
    work.go_to(work.editor.sheet.by_id[token.id])


def relabel(work: TokenWork, *, consonant: str, context: str, speaker: str, sex: str) -> None:
    """A speaker who is named for the first time is taken to be the whole recording's."""
    token = work.current()
    others = [t for t in work.editor.sheet.tokens if t is not token and not t.speaker and speaker and not token.speaker]
    new = [dataclasses.replace(other, speaker=speaker, sex=sex) for other in others]
    new.append(dataclasses.replace(token, consonant=consonant, context=context, speaker=speaker, sex=sex))
    work.editor.change("label the token", [*others, token], new)


def remove_token(work: TokenWork) -> None:
    token, editor = work.current(), work.editor
    for judge, file in editor.study.dossier(editor.recording).judges.items():
        if judge != editor.judge and token.id in file.token_ids():
            raise InputError(f"{judge} has marked this token, so it stays. You can flag it with G.")
    note, marks = editor.sheet.notes.get(token.id), [mark for mark in editor.marks if mark.token == token.id]
    editor.change("remove the token", [token, *marks, *([note] if note else [])], [])
    work.lead_to(None)

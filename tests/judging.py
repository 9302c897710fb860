"""A small study of synthetic speech, and judges who mark it."""

from phonbench.audio import open_recording
from phonbench.formats.phone_tokens import tokens_from_phones
from phonbench.formats.textgrid import Tier
from phonbench.study.editor import Editor
from phonbench.study.exposure import note_on_screen
from phonbench.study.study import Study
from phonbench.study.teamwork import adding
from phonbench.study.token_work import TokenWork
from phonbench.study.worklist import Entry
from support import saved, spoken, times_of

RELEASES_S = times_of(spoken(), "stop_release")


def study_with_tokens(folder, names=("a.wav",)):
    """Each recording has the tokens d aa, n iy, k ae, m uw, b eh and t ow."""
    for name in names:
        saved(folder / name)
    study, phones = Study(folder), Tier("phones", intervals=spoken().segments)
    kinds = study.protocol.kinds
    study.do(*adding(study, [Entry(n, t) for n in names for t in tokens_from_phones(phones, n, kinds)], "ann"))
    assert study.autosave.flush()
    return study


def at_token(study, judge="ann", number=0, *, blind=True):
    editor = Editor(study, "a.wav", open_recording(study.path_of("a.wav")), judge)
    editor.blind, work = blind, TokenWork(editor)
    work.go_to(study.tokens("a.wav")[number])
    if not blind:
        note_on_screen(work, judge)
    return work


def give(work, **values):
    for name, value in values.items():
        work.lead_to(next(slot for slot in work.slots if slot.name == name))
        work.set_value(float(value))
    assert work.editor.study.autosave.flush()
    return work

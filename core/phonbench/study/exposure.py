"""Keeping account of what a person has had on screen, after which their marks there are not blind."""

from phonbench.records import LANDMARK_KINDS, Span
from phonbench.study.editor import WIDEST_ANALYSIS_S
from phonbench.study.marks import between, now
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.slots import extent_of
from phonbench.study.study import Study
from phonbench.study.token_work import TokenWork

CURSOR_REVEALS_S = 0.2  # the spectrum panels show results this far from the cursor


def note_on_screen(work: TokenWork, person: str) -> None:
    """`person` is the judge or, in adjudication, whoever was the judge before it."""
    editor, token = work.editor, work.token
    study, recording, view = editor.study, editor.recording, editor.timeline.view
    spans = [view] if view.duration_s <= WIDEST_ANALYSIS_S else []
    spans += [extent_of(editor.sheet.protocol, token)] if token else []
    if not editor.blind:
        for span in (*spans, Span(editor.timeline.cursor_s, editor.timeline.cursor_s).widened(CURSOR_REVEALS_S)):
            study.note_seen(recording, person, span)
        return
    # Even a blind judge is shown locked landmarks, and an adjudicator the judges' marks.
    for span in spans:
        for locked in (token for token in between(editor.sheet.tokens, span.widened(0.05)) if token.agreed_s):
            study.note_seen(recording, person, Span(locked.agreed_s or 0, locked.agreed_s or 0), landmark=True)
        for judge, marks in study.marks(recording).items() if editor.judge == ADJUDICATED else ():
            for mark in between(marks, span) if judge != person else ():
                study.note_seen(recording, person, Span(mark.time_s, mark.time_s), landmark=mark.kind in LANDMARK_KINDS)


def note_compared(study: Study, judge: str) -> None:
    """Whoever has seen how their marks differ from others' cannot revise them blind. Judges adjudicate together."""
    for name in study.judges() if judge == ADJUDICATED else [judge]:
        study.set_desk(name, compared_at=now(after=(mark.made_at for mark in study.marks_read(name))))


def opens_blind(study: Study, judge: str, was_blind: bool) -> bool:
    """A judge who is new to a study may have come to do its blind work."""
    if (desk := study.desk(judge)).recording or desk.blind:
        return desk.blind
    return was_blind or bool(study.settings.audit) or any(study.desk(other).blind for other in study.judges())

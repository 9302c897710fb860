"""What the plots show of the token in hand: its automatic values, and the times at which values are to be taken."""

from typing import TYPE_CHECKING

from phonbench.records import LANDMARK_KINDS, Landmark
from phonbench.study.marks import FORMANT_KINDS
from phonbench.study.results import Request
from phonbench.study.token_proposals import proposed_value
from phonbench.study.token_work import TokenWork
from phonbench_app.bridge.session import Session
from phonbench_app.views.plot import Canvas
from phonbench_app.views.theme import translucent
from phonbench_app.views.time_plot import LANE_PX

if TYPE_CHECKING:
    from phonbench.analysis.measures.rows import Row


def token_requests(work: TokenWork) -> list[Request["Row"]]:
    """The automatic values, and then those taken from the judge's landmark, which may be the same request."""
    if (proposals := work.proposals) is None:
        return []
    return [proposals.request(), proposals.request(work.editor.sheet.anchor_s(proposals.token))]


def fetch_token_rows(session: Session) -> tuple["Row | None", "Row | None"]:
    requests = token_requests(session.work)
    found = session.answers.fetch("token", {request: request for request in requests})
    return (found.get(requests[0]), found.get(requests[1])) if requests else (None, None)


def token_landmarks(session: Session) -> list[Landmark]:
    """What accepting would take. The detector may not be sure enough of these to have found them unasked."""
    plain, anchored = fetch_token_rows(session)
    found: list[Landmark] = []
    for slot, row in zip(session.work.slots, (plain, anchored), strict=False):
        if row and slot.kind in LANDMARK_KINDS and (time_s := proposed_value(row, slot)) > 0:
            found.append(Landmark(time_s, slot.kind, float(row["landmark_p"]) if row is plain and not found else 0.0))
    return found


def draw_guides(canvas: Canvas, work: TokenWork) -> None:
    """A tick for each time at which formants are taken, and a band on the one in hand."""
    times_s = work.formant_times_s()
    slot, bottom = work.slot, canvas.rect.bottom()
    canvas.uprights(times_s, canvas.theme.accent, (bottom - 7, bottom), bold=True)
    if slot and slot.kind in FORMANT_KINDS and (time_s := work.time_of(slot, wait=False)):
        canvas.uprights(times_s, translucent(canvas.theme.accent, 0.3))
        canvas.tag(
            canvas.x(time_s) + 2,
            canvas.rect.top() + 2 * LANE_PX + 2,
            slot.kind.upper(),
            canvas.theme.colour_of(slot.kind),
            solid=True,
        )

"""The values of the token in hand: manual, automatic and their difference, or each judge's when adjudicating."""

import math
from operator import is_
from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex

from phonbench.study.adjudication import take_vote, voters, votes
from phonbench.study.marks import Mark
from phonbench.study.slots import LANDMARK, Slot, is_stale
from phonbench.study.token_proposals import proposed_value
from phonbench_app.bridge.session import Session
from phonbench_app.panels.tables import Table
from phonbench_app.views.token_guides import fetch_token_rows

if TYPE_CHECKING:
    from phonbench.analysis.measures.rows import Row

STALE_SIGN, DISPUTED_SIGN = "⚠", "≠"


def _shown(slot: Slot, value: float) -> str:
    return "–" if math.isnan(value) else f"{value:.4f}" if slot.is_time else f"{value:z.0f}"


def _marked(slot: Slot, mark: Mark | None) -> str:
    return "" if mark is None else _shown(slot, mark.value) if mark.measurable else "cannot"


class TokenValues(Table[Slot]):
    def __init__(self, session: Session) -> None:
        empty = "No token here. Ctrl+Right goes to the next, Ctrl+F chooses some, and K adds one at the cursor."
        super().__init__(("Value",), self._cells, empty)
        self._session = session
        self._automatic: tuple[Row | None, Row | None] = None, None
        self._basis: tuple[object, ...] = ()
        self._token_id: str | None = None
        self.setToolTip(f"Click a row to set that value. {STALE_SIGN} was taken before the landmark moved.")
        self.clicked.connect(self._choose)
        session.changed.connect(self._refresh)

    def _refresh(self) -> None:
        session, work = self._session, self._session.work
        self._automatic = fetch_token_rows(session)
        basis = (work.editor.sheet, work.token, work.slot, *self._automatic, session.blind, session.judge)
        if self._basis and all(map(is_, basis, self._basis)):
            return
        self._basis = basis
        if session.adjudicating:
            headers = ["Settled", *(f"{number}: {judge}" for number, judge in enumerate(voters(work), 1))]
        else:
            headers = ["Yours"] if session.blind else ["Yours", "Auto", "Error"]
        self.show_rows(work.slots, ["Value", *headers])
        if work.token_id != self._token_id:
            self._token_id = work.token_id
            self.scrollToTop()
        self.highlight(work.slots.index(work.slot) if work.slot else None)
        self.viewport().update()

    def _cells(self, slot: Slot) -> list[str]:
        work, blank = self._session.work, [""] * len(self.content.headers)
        if (token := work.token) is None:
            return blank
        mark = work.filled.get(slot.name)
        own = f"{STALE_SIGN} " * bool(mark and is_stale(mark, work.editor.sheet.anchor_s(token))) + _marked(slot, mark)
        value = mark.value if mark else math.nan
        if slot.name == LANDMARK and token.agreed_s is not None:
            own, value = f"{token.agreed_s:.4f} ■", token.agreed_s
        if self._session.adjudicating:
            title = f"{DISPUTED_SIGN} " * (slot in work.editor.sheet.asked(token)) + slot.title
            return [title, own, *(_marked(slot, votes(work, slot).get(judge)) for judge in voters(work)), *blank]
        if (row := self._automatic[slot.name != LANDMARK]) is None:
            return [slot.title, own, *blank]
        automatic = proposed_value(row, slot)
        error = automatic - value
        unit = "Hz" if slot.name.endswith("_hz") else "dB" if slot.name.endswith("_db") else ""
        difference = (
            "" if math.isnan(error) else f"{1000 * error:+z.1f} ms" if slot.is_time else f"{error:+z.0f} {unit}"
        )
        return [slot.title, own, _shown(slot, automatic), difference.strip()]

    def _choose(self, index: QModelIndex) -> None:
        work = self._session.work
        work.lead_to(work.slots[index.row()])
        if self._session.adjudicating and index.column() > 1:
            with self._session.explaining():
                take_vote(work, index.column() - 1)

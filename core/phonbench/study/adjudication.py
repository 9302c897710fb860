"""Settling the values on which judges disagree. The judges' own marks stay as they were."""

from msgspec.structs import replace

from phonbench.errors import InputError
from phonbench.study.marks import Mark, new_id
from phonbench.study.pooling import ADJUDICATED
from phonbench.study.slots import Slot
from phonbench.study.token_work import TokenWork


def votes(work: TokenWork, slot: Slot) -> dict[str, Mark]:
    return work.editor.sheet.votes.get((work.token_id or "", slot.name), {})


def voters(work: TokenWork) -> list[str]:
    return sorted({judge for slot in work.slots for judge in votes(work, slot)})


def take_vote(work: TokenWork, number: int) -> None:
    """Settle the value in hand in favour of the first, second or third judge."""
    slot, judges = work.in_hand(), voters(work)
    if work.editor.judge != ADJUDICATED or number > len(judges) or judges[number - 1] not in votes(work, slot):
        raise InputError("While you adjudicate, this takes the value in that judge's column.")
    vote = work.editor.sheets.pool.mean({judges[number - 1]: votes(work, slot)[judges[number - 1]]})
    work.editor.commit(f"settle {slot.title}", [_settled(vote)])
    work.advance()


def _settled(mark: Mark) -> Mark:
    return replace(mark, id=new_id(), origin="adjudicated", first_blind=None, anchor_s=None)


def take_means(work: TokenWork) -> None:
    """For all of the token's disagreements that are still open."""
    pooled = work.editor.sheet.pooled.get(work.current().id, {})
    work.editor.commit("settle on the mean", [_settled(pooled[slot.name]) for slot in work.open])

"""What becomes of new marks: the token and slot that each answers, what it replaces, and what must be kept of that."""

import dataclasses
from collections.abc import Sequence

from msgspec.structs import replace

from phonbench.errors import InputError
from phonbench.records import TOKEN_KINDS, Span, Token, token_id
from phonbench.study.dossier import twin_of
from phonbench.study.edits import Edit, Item, Withdrawn
from phonbench.study.marks import FORMANT_KINDS, TAKEN_AS_OFFERED, Mark, Subject, between, now, subject_of
from phonbench.study.sheets import Sheet
from phonbench.study.slots import LANDMARK, VOICE_ONSET, extent_of, slots_of
from phonbench.study.study import Study

# A new mark this close to one of its kind replaces it.
SAME_MARK_S: dict[Subject, float] = {"formants": 0.0025, "pulses": 0.0005, "landmarks": 0.01, "burst": 0.0}
TOKEN_REACH_S = 0.15
LOCKED = "The judges have locked this landmark. The Study menu can unlock it."


def token_near(tokens: Sequence[Token], time_s: float, kind: str | None = None) -> Token | None:
    def distance_s(token: Token) -> float:
        inside = token.kind == "vowel" and (token.start_s or 0) <= time_s <= (token.end_s or 0)
        return 0.0 if inside else abs((token.time_s or 0.0) - time_s)

    near = (token for token in between(tokens, Span(time_s, time_s).widened(1)) if kind in (None, token.kind))
    return min((token for token in near if distance_s(token) <= TOKEN_REACH_S), key=distance_s, default=None)


def sole_speaker(tokens: Sequence[Token]) -> tuple[str, str]:
    """The speaker and sex of a recording's tokens, if they are all one person's."""
    named = {(token.speaker, token.sex) for token in tokens if token.speaker}
    return named.pop() if len(named) == 1 else ("", "")


class Marking:
    """One edit in the making."""

    def __init__(self, study: Study, recording: str, judge: str, sheet: Sheet) -> None:
        self._study, self._recording, self._judge, self._sheet = study, recording, judge, sheet
        self._file = study.marks_file(recording, judge)
        self._made_at = now(after=[study.desk(judge).compared_at, *(mark.made_at for mark in self._file.marks)])
        self._tokens = dict(sheet.by_id)
        self._removed: dict[tuple[type, str], Item] = {}
        self._added: dict[tuple[type, str], Item] = {}

    def edit(self, title: str) -> Edit:
        return Edit(title, self._recording, self._judge, (*self._removed.values(),), (*self._added.values(),))

    def _change(self, old: Sequence[Item] = (), new: Sequence[Item] = ()) -> None:
        for item in old:
            if not self._added.pop((type(item), item.id), None):
                self._removed[type(item), item.id] = item
        self._added |= {(type(item), item.id): item for item in new}

    def _has_seen(self, mark: Mark) -> bool:
        token = self._tokens.get(mark.token or "")
        spans = [Span(mark.time_s, mark.time_s), *([extent_of(self._sheet.protocol, token)] if token else [])]
        return any(self._study.has_seen(self._recording, self._judge, span, subject_of(mark.kind)) for span in spans)

    def add(self, mark: Mark) -> Mark:
        mark = replace(mark if mark.slot else self._placed(mark), made_at=self._made_at)
        token = self._tokens.get(mark.token or "")
        if token and mark.slot == LANDMARK:
            if token.agreed_s is not None:
                raise InputError(LOCKED)
            if token.marked_by == self._judge and mark.measurable and token.time_s != mark.time_s:
                self._change([token], [dataclasses.replace(token, time_s=mark.time_s)])
        replaced = self._replaced_by(mark)
        gone = [w for w in self._file.withdrawn if mark.slot and (w.mark.token, w.mark.slot) == (mark.token, mark.slot)]
        if mark.origin == "blind" and (gone or self._has_seen(mark) or any(old.origin != "blind" for old in replaced)):
            mark = replace(mark, origin="assisted")
        # While the judge is still blind, a correction is just part of making the mark.
        if mark.origin != "blind":
            blind = [*filter(None, map(_blind_one, replaced)), *(withdrawn.mark for withdrawn in gone)]
            mark = replace(mark, first_blind=blind[0] if blind else None)
            self._change(gone)
        self._change(replaced, [mark])
        return mark

    def _replaced_by(self, mark: Mark) -> list[Mark]:
        accepted = mark.origin in TAKEN_AS_OFFERED  # must not take the place of the pin that it follows
        reach_s = -1 if accepted else SAME_MARK_S[subject_of(mark.kind)]
        replaced = [
            old
            for old in between(self._file.marks, Span(mark.time_s, mark.time_s).widened(reach_s))
            if old.kind == mark.kind and not old.slot
        ]
        if mark.slot:
            replaced += [old for old in self._file.marks if old.slot == mark.slot and old.token == mark.token]
        elif not accepted:
            replaced += [old for old in self._file.marks if old.id == mark.id]
        return list({old.id: old for old in reversed(replaced)}.values())

    def _placed(self, mark: Mark) -> Mark:
        """A free mark answers a slot if it falls on one. A release or closure where there is no token makes one."""
        if mark.kind in TOKEN_KINDS:
            name, (speaker, sex) = token_id(self._recording, mark.time_s, mark.kind), sole_speaker(self._sheet.tokens)
            made = Token(name, mark.kind, mark.time_s, speaker=speaker, sex=sex, marked_by=self._judge)
            if (known := self._tokens.get(made.id) or twin_of(made, self._sheet.tokens)) is None:
                self._tokens[made.id] = made
                self._change(new=[made])
            return replace(mark, token=(known or made).id, slot=LANDMARK)
        token = token_near(self._sheet.tokens, mark.time_s, "stop_release" if mark.kind == "voice_onset" else None)
        if token is None:
            return replace(mark, token=None)
        mark, anchor_s = replace(mark, token=token.id), self._sheet.anchor_s(token)
        for slot in (slot for slot in slots_of(self._sheet.protocol, token) if slot.kind == mark.kind):
            answer, reach_s = self._sheet.filled(token).get(slot.name), SAME_MARK_S[subject_of(mark.kind)]
            if slot.name == VOICE_ONSET and (answer is None or abs(answer.time_s - mark.time_s) <= reach_s):
                return replace(mark, slot=slot.name)
            if (
                slot.kind in FORMANT_KINDS
                and anchor_s is not None
                and abs(anchor_s + slot.offset_s - mark.time_s) <= reach_s
            ):
                return replace(mark, slot=slot.name, anchor_s=anchor_s, time_s=round(anchor_s + slot.offset_s, 6))
        return mark

    def remove(self, marks: Sequence[Mark]) -> None:
        """A token that was only made by a mark goes with it."""
        kept = [blind for mark in marks if (blind := _blind_one(mark)) and (mark.first_blind or self._has_seen(mark))]
        self._change(marks, [Withdrawn(blind.id, blind) for blind in kept])
        going = {mark.id for mark in marks}
        made = [t for mark in marks if (t := self._tokens.get(mark.token or "")) and t.marked_by == self._judge]
        if made := [token for token in made if not (token.consonant or token.context)]:
            files = self._study.dossier(self._recording).judges.values()
            in_use = {m.token for file in files for m in file.marks if m.id not in going} | {m.token for m in kept}
            in_use |= {note.id for file in files for note in file.notes}
            self._change([token for token in made if token.id not in in_use])


def _blind_one(mark: Mark) -> Mark | None:
    return mark.first_blind or (mark if mark.origin == "blind" else None)

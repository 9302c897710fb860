"""What has changed in a recording since it was last paired."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from phonbench.records import Token
from phonbench.study.marks import Mark


class Version(NamedTuple):
    """All that a recording's pairs depend on. Lists that were not edited compare at once."""

    marks: Mapping[str, Sequence[Mark]]
    tokens: Sequence[Token]
    rest: object


def changed_tokens(old: Version | None, new: Version) -> frozenset[str] | None:
    """The only tokens that need pairing again, or None if all do: pulses and free marks pair with what is near."""
    if old is None or (old.tokens, old.rest, old.marks.keys()) != (new.tokens, new.rest, new.marks.keys()):
        return None
    changed: list[Mark] = []
    for judge, marks in new.marks.items():
        if any(mark.kind != "pulse" and not (mark.token and mark.slot) for mark in marks):
            return None
        if marks is not old.marks[judge]:
            before, after = ({id(mark): mark for mark in own} for own in (old.marks[judge], marks))
            changed += [before.get(key) or after[key] for key in before.keys() ^ after.keys()]
    if any(mark.kind == "pulse" or not (mark.token and mark.slot) for mark in changed):
        return None
    return frozenset(mark.token for mark in changed if mark.token)

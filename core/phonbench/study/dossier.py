"""All that a study holds about one recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from phonbench.records import Span, Token
from phonbench.study.documents import MarksFile, RecordingFile
from phonbench.study.edits import in_order
from phonbench.study.marks import between
from phonbench.study.store import Store


@dataclass
class Dossier:
    shared: RecordingFile
    judges: dict[str, MarksFile]

    @classmethod
    def read(cls, store: Store, name: str, judges: Iterable[str]) -> "Dossier":
        dossier = cls(store.read(*store.shared(name)), {j: store.read(*store.marks(name, j)) for j in judges})
        for file in dossier.judges.values():
            dossier.adopt_tokens(file)
        return dossier

    def adopt_tokens(self, file: MarksFile) -> None:
        """A judge who worked on another copy may have made tokens there, perhaps the very ones that were made here."""
        known = {token.id for token in self.shared.tokens} if file.tokens else set()
        if not (strangers := [token for token in file.tokens if token.id not in known]):
            return
        same = {token.id: twin.id for token in strangers if (twin := twin_of(token, self.shared.tokens))}
        self.shared.tokens = in_order(self.shared.tokens + [token for token in strangers if token.id not in same])
        file.marks = [replace(mark, token=same[mark.token]) if mark.token in same else mark for mark in file.marks]
        notes = sorted(file.notes, key=lambda note: note.id not in same)
        file.notes = list({(name := same.get(note.id, note.id)): replace(note, id=name) for note in notes}.values())


def twin_of(token: Token, known: Sequence[Token]) -> Token | None:
    """The one among some tokens in time order that is this token, found in another way."""
    near = between(known, Span(token.time_s or 0, token.time_s or 0).widened(0.5))
    return next((other for other in near if other.id == token.id or other.covers(token) or token.covers(other)), None)

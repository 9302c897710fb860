"""A picture made of tiles that arrive one by one."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Generic, TypeVar

from phonbench.analysis.tiles import Tile
from phonbench.study.results import Request
from phonbench_app.bridge.session import Session
from phonbench_app.bridge.workers import Urgency

Content = TypeVar("Content")


class Tiled(Generic[Content]):
    """After a zoom the last picture stays, stretched, until the new one is whole."""

    def __init__(self, session: Session, urgency: Urgency = Urgency.PICTURE) -> None:
        self._urgency = urgency
        self.pieces: list[tuple[Tile, Content]] = []
        session.recording_opened.connect(lambda: self.pieces.clear())

    def fetch(self, session: Session, tiles: Sequence[Tile], request: Callable[[Tile], Request[Content]]) -> None:
        beside = [
            tile._replace(number=tile.number + side)
            for tile, side in zip([*tiles[:1], *tiles[-1:]], (-1, 1), strict=False)
        ]
        ahead = {tile: request(tile) for tile in beside}
        ready = session.answers.fetch(self, {tile: request(tile) for tile in tiles}, self._urgency, ahead)
        if len(ready) == len(tiles) or not self.pieces or self.pieces[0][0].step == tiles[0].step:
            self.pieces = list(ready.items())

    def runs(self) -> Iterator[tuple[list[Tile], list[Content]]]:
        """Neighbouring tiles together, so that they can be drawn with no seams."""
        for _, run in groupby(enumerate(self.pieces), key=lambda item: item[1][0].number - item[0]):
            pieces = [piece for _, piece in run]
            yield [tile for tile, _ in pieces], [content for _, content in pieces]

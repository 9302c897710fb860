"""Context cells, and how a sparse one borrows tokens from those most like it (Hasegawa-Johnson 1996, §5.2.1)."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from phonbench.analysis.formants.transcribed import plain, sex_of
from phonbench.classify.cases import Case, places_of
from phonbench.classify.linear import filled, known_means
from phonbench.errors import InputError
from phonbench.records import Floats, Integers

MOST_CELLS = 1000


class Cell(NamedTuple):
    """An empty label stands for any."""

    manner: str
    sex: str
    context: str

    @classmethod
    def of(cls, case: Case) -> "Cell":
        return cls(case.features["manner"], sex_of(case.token), plain(case.token.context))

    def widenings(self) -> list["Cell"]:
        """Itself, and then with ever less known: first the sex goes, then the context, and last the manner."""
        labels = product((self.manner, ""), (self.context, ""), (self.sex, ""))
        return list(dict.fromkeys(Cell(manner, sex, context) for manner, context, sex in labels))

    def among(self, trained: Container["Cell"]) -> "Cell":
        return next((cell for cell in self.widenings() if cell in trained), Cell("", "", ""))


class Lender:
    """`profiles` has a row for each case: its formants and their amplitudes after the release."""

    def __init__(self, cases: Sequence[Case], profiles: Floats) -> None:
        self.cells, self._places = [Cell.of(case) for case in cases], places_of(cases)
        if (count := len(set(self.cells))) > MOST_CELLS:
            raise InputError(f"the tokens fall in {count} cells of context and sex, and the limit is {MOST_CELLS}")
        self._manners, self._sexes, contexts = np.array(self.cells).T
        self._contexts, self._context_of = np.unique(contexts, return_inverse=True)
        # What is left of a profile without its consonant and sex is the mark of its context.
        left = filled(profiles, known_means(profiles))
        left = left / (left.std(axis=0) + 1e-9)
        for place, manner, sex in set(zip(self._places, self._manners, self._sexes, strict=True)):
            members = (self._places == place) & (self._manners == manner) & (self._sexes == sex)
            left[members] -= left[members].mean(axis=0)
        self._centres = np.array([left[self._context_of == n].mean(axis=0) for n in range(len(self._contexts))])

    def members(self, cell: Cell, fewest: int) -> Integers:
        """The cell's cases and, for each place with too few, whole similar contexts; then other sexes and manners."""
        ranks = np.zeros(len(self._places), int)
        if cell.context:
            own = int(np.searchsorted(self._contexts, cell.context))
            distances = np.linalg.norm(self._centres - self._centres[own], axis=1)
            distances[own] = -1
            ranks = distances.argsort().argsort()[self._context_of]
        for labels, label, weight in ((self._sexes, cell.sex, 1), (self._manners, cell.manner, 2)):
            if label:
                ranks += weight * len(self._contexts) * (labels != label)
        furthest = np.zeros(len(ranks), int)
        for place in np.unique(self._places):
            furthest[self._places == place] = np.sort(ranks[self._places == place])[:fewest][-1]
        return np.flatnonzero(ranks <= furthest)

    def pools(
        self, cells: Iterable[Cell], fewest: int, only_for: Sequence[Case] = ()
    ) -> list[tuple[Integers, list[Cell]]]:
        """Sets of cases to train on, each with those of the cells, and of their widenings, that it serves."""
        sharing = defaultdict[tuple[int, ...], list[Cell]](list)
        served = {wider for own in set(cells) for wider in own.widenings()}
        if only_for:
            served = {Cell.of(case).among(served) for case in only_for}
        for cell in sorted(served):
            sharing[tuple(self.members(cell, fewest).tolist())].append(cell)
        return [(np.array(members), served) for members, served in sharing.items()]

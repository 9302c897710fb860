"""Which recording another tool's file, or a name in its table, stands for."""

import os
from collections import defaultdict
from itertools import takewhile
from pathlib import Path

from phonbench.audio import AUDIO_SUFFIXES
from phonbench.errors import InputError
from phonbench.study.study import Study

Likeness = tuple[int, bool, bool]


class Namesakes:
    def __init__(self, study: Study) -> None:
        self._by_stem: dict[str, list[tuple[str, Path]]] = defaultdict(list)
        for recording in study.recordings:
            path = study.path_of(recording)
            self._by_stem[path.stem.casefold()].append((recording, path))

    def of_file(self, file: Path) -> tuple[str, Likeness] | None:
        """a.Formant and a.wav.Formant both stand for a.wav."""
        return self.of_name(file.parent, file.stem)

    def of_name(self, folder: Path, name: str) -> tuple[str, Likeness] | None:
        """Among recordings of that name, the one whose folders are named most like it, and how alike they are."""
        named = Path(os.path.abspath(folder / name.replace("\\", "/")))  # noqa: PTH100 - links are not followed
        stem = named.stem if named.suffix.lower() in AUDIO_SUFFIXES else named.name

        def likeness(path: Path) -> Likeness:
            folders = zip(reversed(path.parent.parts), reversed(named.parent.parts), strict=False)
            shared = takewhile(lambda pair: pair[0].casefold() == pair[1].casefold(), folders)
            return len(list(shared)), path.stem == stem, path.name == named.name

        ranked = sorted((likeness(path), recording) for recording, path in self._by_stem.get(stem.casefold(), []))
        if len(ranked) > 1 and ranked[-1][0] == ranked[-2][0]:
            raise InputError(
                f"{folder / name}: could be for {ranked[-2][1]} or {ranked[-1][1]}; name its folder like theirs"
            )
        return (ranked[-1][1], ranked[-1][0]) if ranked else None

"""The phoneme-dependent tracker's parameters, estimated from transcribed releases (Hasegawa-Johnson 1996, §4.2)."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from phonbench.analysis.formants.convexity import AMPLITUDE_DB, BINS_HZ, CONVEXITY, spectra_from
from phonbench.audio import Recording
from phonbench.formats.phones import place_of
from phonbench.records import Floats, Integers, Token

REACH_MS = 60  # after the release
SMOOTHING_MS = 4.0  # a mark counts for times about this near its own
THESIS_SD_HZ = (184.0, 221.0, 303.0)  # §4.2.2
PRIOR_POINTS = 6  # an SD starts from the general one as if that had been seen this often
_TIMES_MS = np.arange(REACH_MS + 1)
# The floor lets marks at other times stand in where there are none nearby.
_NEARNESS = np.exp(-0.5 * ((_TIMES_MS[:, None] - _TIMES_MS) / SMOOTHING_MS) ** 2) + 1e-4


class Point(msgspec.Struct, frozen=True, array_like=True):
    """A formant that a judge marked, and what the spectrum is like there."""

    formant: Annotated[int, msgspec.Meta(ge=1, le=3)]
    offset_ms: Annotated[int, msgspec.Meta(ge=0, le=REACH_MS)]
    frequency_hz: Annotated[float, msgspec.Meta(gt=0, le=1e5)]
    amplitude_db: Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
    convexity: Annotated[float, msgspec.Meta(ge=-1000, le=1000)]

    @classmethod
    def at(cls, audio: Recording, release_s: float, formant: int, time_s: float, frequency_hz: float) -> "Point":
        amplitude_db, convexity = (
            np.interp(frequency_hz, BINS_HZ, row[0]) for row in spectra_from(audio, time_s, 1)[:2]
        )
        offset_ms = round(1000 * (time_s - release_s))
        return cls(formant, offset_ms, frequency_hz, round(float(amplitude_db), 2), round(float(convexity), 2))


class Transcribed(msgspec.Struct, frozen=True):
    token: Token
    points: Annotated[list[Point], msgspec.Meta(min_length=1)]


class Parameters(NamedTuple):
    """Of one release: for F1–F3, and for frequency, amplitude and convexity."""

    means: Floats  # (3, 3, each millisecond from the release)
    sds: Floats  # (3, 3)


def sex_of(token: Token) -> str:
    return token.sex.strip().lower()[:1]


def plain(label: str) -> str:
    """Without stress or length, and in one case."""
    return label.strip().lower().strip("012ˈˌːˑ")


def _cells(token: Token) -> tuple[str, str, str]:
    """Frequencies depend on place and sex, and on the next sound; amplitudes and convexities on the consonant."""
    return f"{place_of(token.consonant)} {sex_of(token)}", plain(token.context), plain(token.consonant)


class Estimator:
    def __init__(self, releases: Sequence[Transcribed]) -> None:
        owners = np.repeat(np.arange(len(releases)), [len(release.points) for release in releases])
        points = np.array([msgspec.structs.astuple(point) for release in releases for point in release.points])
        self._ids = np.array([release.token.id for release in releases])[owners]
        self._cells = np.array([_cells(release.token) for release in releases])[owners]
        self._codes = np.stack([np.unique(cells, return_inverse=True)[1] for cells in self._cells.T], axis=1)
        self._formants, self._offsets_ms, self._values = points[:, 0], points[:, 1].astype(int), points[:, 2:]

    def parameters(self, token: Token) -> Parameters:
        """From every transcribed release but this one, so that its own marks never flatter its track."""
        shared, others = self._cells == _cells(token), self._ids != token.id
        general_sds = np.column_stack([THESIS_SD_HZ, np.array(AMPLITUDE_DB)[:, 1], np.array(CONVEXITY)[:, 1]])
        means, sds = np.empty((3, 3, len(_TIMES_MS))), np.empty((3, 3))
        for formant in range(3):
            chosen = others & (self._formants == formant + 1)
            offsets_ms, codes, own = self._offsets_ms[chosen], self._codes[chosen], shared[chosen]
            for quantity, groupings in enumerate(([0, 1], [2], [2])):
                left = self._values[chosen, quantity]
                mean = _NEARNESS @ np.bincount(offsets_ms, left, len(_TIMES_MS))
                mean /= _NEARNESS @ np.bincount(offsets_ms, minlength=len(_TIMES_MS))
                left = left - mean[offsets_ms]
                for grouping in groupings:
                    effects, left = _effects(left, offsets_ms, codes[:, grouping])
                    if (members := own[:, grouping]).any():
                        mean += effects[codes[members, grouping][0]]
                left = left[own[:, 2]] if quantity else left  # the frequencies have one SD for all cells
                squares = left @ left + PRIOR_POINTS * general_sds[formant, quantity] ** 2
                means[formant, quantity], sds[formant, quantity] = mean, np.sqrt(squares / (len(left) + PRIOR_POINTS))
        return Parameters(means, sds)


def _effects(values: Floats, offsets_ms: Integers, cells: Integers) -> tuple[Floats, Floats]:
    """Each cell's mean at each time, drawn to 0 as if by one more token; and what the others leave of each value."""
    size, places = (cells.max() + 1) * len(_TIMES_MS), cells * len(_TIMES_MS) + offsets_ms
    sums, counts = (
        np.bincount(places, weights, size).reshape(-1, len(_TIMES_MS)) @ _NEARNESS for weights in (values, None)
    )
    return sums / (counts + 1), values - (sums[cells, offsets_ms] - values) / counts[cells, offsets_ms]

"""Wang's features of one token as charts."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from phonbench.analysis.measures.located import Missing
from phonbench.analysis.nasals import bark, singular
from phonbench.analysis.nasals.moments import moment_path
from phonbench.analysis.nasals.periods import MIDDLE, PERIODS, RATE_HZ, FivePeriods, pulses_around
from phonbench.audio import Recording
from phonbench.records import Floats, Integers, Landmark
from phonbench.report.parts import FAINT, INK, SERIES_COLOURS, Band, Chart, Dots, Line, range_of, strokes

NASAL, VOWEL = SERIES_COLOURS[:2]
MATRICES_A_PERIOD = 16  # the curves change slowly, and each matrix takes milliseconds
_TIME = "Time from the middle period's start (ms)"


def _times_ms(periods: FivePeriods, samples: Integers) -> Floats:
    return np.asarray(1000 * (samples - periods.edges[MIDDLE]) / RATE_HZ)


def _step(periods: FivePeriods) -> int:
    return max(len(periods.samples) // (PERIODS * MATRICES_A_PERIOD), 1)


def _over_time(
    title: str, label: str, periods: FivePeriods, layers: list[Line | Band], low: float, high: float
) -> Chart:
    edges_ms, ones = _times_ms(periods, periods.edges), np.ones(PERIODS + 1)
    pulses = strokes(edges_ms, low * ones, edges_ms, high * ones)
    return Chart(title, _TIME, label, [pulses, *layers], range_of(edges_ms), (low, high))


def _windows(periods: FivePeriods) -> Chart:
    times_ms, layers = _times_ms(periods, np.arange(len(periods.samples))), list[Line | Band]()
    for window, colour, name in ((periods.nasal_window, NASAL, "nasal"), (periods.vowel_window, VOWEL, "vowel")):
        weights = np.hamming(window.stop - window.start)
        layers.append(Band(times_ms[window], -weights, weights, colour, name))
    layers.append(Line(times_ms, periods.samples / np.abs(periods.samples).max()))
    return _over_time("five periods, two windows", "Amplitude / peak", periods, layers, -1.05, 1.5)


def _bark_spectra(periods: FivePeriods) -> Chart:
    bands, levels_db = np.arange(1.0, bark.BANDS + 1), 20 * np.log10(np.maximum(bark.combined_spectra(periods), 1e-4))
    layers = list[Line | Dots]()
    for row, colour, name in zip(levels_db, (NASAL, VOWEL), ("nasal", "vowel"), strict=True):
        layers += [Line(bands, row, colour), Dots(bands, row, colour, name, hollow=name == "vowel")]
    return Chart("the 44 combined spectra", "Bark band", "Band sum (dB)", layers, range_of(bands), range_of(*levels_db))


def _path(title: str, x_label: str, y_label: str, points: Floats, periods: FivePeriods) -> Chart:
    """One point a period, joined in time order."""
    (xs, ys), early, late = points.T, slice(MIDDLE), slice(MIDDLE + 1, None)
    nasal, vowel = (late, early) if periods.closure else (early, late)
    layers: list[Line | Dots] = [
        Line(xs, ys, FAINT),
        Dots(xs[nasal], ys[nasal], NASAL, "nasal"),
        Dots(xs[[MIDDLE]], ys[[MIDDLE]], INK, "middle"),
        Dots(xs[vowel], ys[vowel], VOWEL, "vowel", hollow=True),
    ]
    left, right = range_of(xs)
    return Chart(
        title, x_label, y_label, layers, (left, right + 0.3 * (right - left)), range_of(ys)
    )  # room for the key


def _moment_space(periods: FivePeriods) -> Chart:
    return _path(
        "path through moment space", "Mean (Hz)", "Variance (kHz²)", moment_path(periods) / np.array([1, 1e6]), periods
    )


def _singular_curves(periods: FivePeriods) -> Chart:
    starts, values = singular.singular_curves(periods, step=_step(periods))
    curves: list[Line | Band] = [Line(_times_ms(periods, starts), curve / values.max(), NASAL) for curve in values.T]
    return _over_time("ten largest singular values", "Value / largest", periods, curves, 0, 1.05)


def _singular_moments(periods: FivePeriods) -> Chart:
    points = np.array([singular.singular_moments(periods, number) for number in range(PERIODS)])
    return _path("moments of singular values", "Mean rank", "Variance of rank", points, periods)


def _averaged_moments(periods: FivePeriods) -> Chart:
    points = np.array([singular.averaged_singular_moments(periods, n, step=_step(periods)) for n in range(PERIODS)])
    return _path("moments of their averages", "Mean rank", "Variance of rank", points, periods)


def _distances(periods: FivePeriods) -> Chart:
    samples, distances = singular.distance_curve(periods)
    curve: list[Line | Band] = [Line(_times_ms(periods, samples), distances, NASAL)]
    return _over_time("distance between spectra", "Distance", periods, curve, 0, range_of(distances)[1])


CHARTS: dict[str, Callable[[FivePeriods], Chart]] = {
    "windows": _windows,
    "bark": _bark_spectra,
    "moments": _moment_space,
    "test 1": _singular_curves,
    "test 2": _singular_moments,
    "test 3": _averaged_moments,
    "test 4": _distances,
}


def nasal_chart(view: str, audio: Recording, landmark: Landmark, pulses_s: tuple[float, ...]) -> Chart:
    try:
        six_s = pulses_around(np.array(pulses_s), landmark.time_s)
        chart = CHARTS[view](FivePeriods.cut(audio, six_s, closure=landmark.kind == "nasal_closure"))
        return replace(chart, title=f"{landmark.kind.removeprefix('nasal_').capitalize()}: {chart.title}")
    except Missing as reason:
        return Chart("", instead=f"There are no five periods here: {reason}.")

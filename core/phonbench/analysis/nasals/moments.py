"""Moment space: the mean and the variance of a spectrum that is read as a probability density (Wang 2003, §2.1)."""

import numpy as np

from phonbench.analysis.nasals.periods import PERIODS, RATE_HZ, FivePeriods
from phonbench.dsp.frames import framed
from phonbench.records import Floats

TOP_HZ = 4000
GRID_POINTS = 2001


def moments(places: Floats, heights: Floats, top: float) -> tuple[float, float]:
    """The mean and variance, from 0 to `top`, of the density that a cubic spline through the heights gives."""
    from scipy.interpolate import CubicSpline

    grid = np.linspace(0, top, GRID_POINTS)
    density = np.maximum(CubicSpline(places, heights)(grid), 0)
    density /= np.trapezoid(density, grid)
    mean = np.trapezoid(grid * density, grid)
    return float(mean), float(np.trapezoid((grid - mean) ** 2 * density, grid))


def moment_path(periods: FivePeriods) -> Floats:
    """The mean in Hz and the variance in Hz² of each period, of shape (5, 2).

    A period's spectrum is the cube root of the mean power of its harmonics, as a window of its length slides over it.
    """
    path = []
    for period in map(periods.period, range(PERIODS)):
        length = period.stop - period.start
        windows = framed(periods.extended[period.start :], length, 1)[:length]
        power = (np.abs(np.fft.rfft(windows)) ** 2).mean(axis=0)
        path.append(moments(np.fft.rfftfreq(length, 1 / RATE_HZ), np.cbrt(power), TOP_HZ))
    return np.array(path)

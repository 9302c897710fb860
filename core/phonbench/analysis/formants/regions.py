"""The smallest regions that hold 50% and 90% of each posterior, as a picture. A posterior with two peaks has two."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from phonbench.analysis.formants.states import HMM_STEP_S, STATE_EDGES_HZ, hz_to_state
from phonbench.analysis.formants.track import Posteriors
from phonbench.dsp.compiled import compiled
from phonbench.records import Floats, Span

OPACITIES = (0.30, 0.28)  # of the 90% region, and what the 50% region adds
FADES_FROM_HZ, FAINTEST = 260.0, 0.22  # a wider band is drawn fainter, so that silence does not hide the speech


class Regions(NamedTuple):
    first_s: float
    densities: Floats  # per hertz: (frames, 3, states)
    levels: Floats  # (frames, 3, 3): the densities that bound the 90% and 50% regions, and how strongly to draw them

    @classmethod
    def of(cls, posteriors: Posteriors) -> "Regions":
        widths_hz = np.diff(STATE_EDGES_HZ).astype(np.float32)
        densities = posteriors.probabilities / widths_hz
        order = np.argsort(-densities, axis=2)
        held = np.take_along_axis(posteriors.probabilities, order, axis=2).cumsum(axis=2)
        ranks = np.stack([(held < share).sum(axis=2) for share in (0.9, 0.5)], axis=2)
        bounds = np.take_along_axis(densities, np.take_along_axis(order, ranks, axis=2), axis=2)
        strength = np.clip(FADES_FROM_HZ / ((densities >= bounds[:, :, :1]) @ widths_hz), FAINTEST, 1)
        regions = cls(float(posteriors.times_s[0]), densities, np.dstack([bounds * 0.97, strength]))
        # Compile here, on a worker's thread, and not when the window first paints.
        regions.paint(np.zeros((1, 1), np.uint32), Span(0, 1), Span(0, 1), 1000, np.zeros((3, 3)))
        return regions

    def paint(self, image: NDArray[np.uint32], view: Span, part: Span, top_hz: float, colours: Floats) -> None:
        """Draw `part` of the view into a premultiplied ARGB image that spans the view and 0 to `top_hz`."""
        rows, columns = image.shape
        times_s = view.start_s + (np.arange(columns) + 0.5) * view.duration_s / columns
        frames = np.where(part.holds(times_s), (times_s - self.first_s) / HMM_STEP_S, -1)
        states = hz_to_state(top_hz * (1 - (np.arange(rows) + 0.5) / rows))
        _paint(image, frames, states, self.densities, self.levels, colours)


@compiled
def _paint(
    image: NDArray[np.uint32], frames: Floats, states: Floats, densities: Floats, levels: Floats, colours: Floats
) -> None:
    count = densities.shape[2]
    density, rising = np.empty(count, np.float32), np.ascontiguousarray(-states)
    for column in range(len(frames)):
        if not 0 <= frames[column] <= len(densities) - 1:
            continue
        frame = int(frames[column])
        later, share = min(frame + 1, len(densities) - 1), frames[column] - frame
        for formant in range(3):
            now, then = levels[frame, formant], levels[later, formant]
            outer, inner = now[0] + share * (then[0] - now[0]), now[1] + share * (then[1] - now[1])
            strength, lowest, highest = now[2] + share * (then[2] - now[2]), count, -1
            for state in range(count):
                density[state] = (
                    densities[frame, formant, state] * (1 - share) + densities[later, formant, state] * share
                )
                if density[state] > 0.7 * outer:
                    lowest, highest = min(lowest, state), state
            top, bottom = (
                np.searchsorted(rising, -min(highest + 1, count - 1.001)),
                np.searchsorted(rising, -max(lowest - 1, 0)),
            )
            for row in range(top, bottom):
                state = int(states[row])
                value = density[state] + (states[row] - state) * (density[state + 1] - density[state])
                # The edges are a little soft, which hides the pixels.
                opacity = OPACITIES[0] * min(max(2.5 * (value / outer - 0.8), 0.0), 1.0)
                opacity = strength * (opacity + OPACITIES[1] * min(max(8 * (value / inner - 0.94), 0.0), 1.0))
                pixel = int(255 * opacity)
                if pixel > image[row, column] >> 24:
                    for channel in range(3):
                        pixel = pixel << 8 | int(colours[formant, channel] * opacity)
                    image[row, column] = pixel

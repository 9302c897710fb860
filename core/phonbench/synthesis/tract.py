"""The paths by which sound leaves a speaker: the mouth, the nose, and a constriction's front cavity."""

import numpy as np

from phonbench.dsp.compiled import compiled
from phonbench.records import Floats
from phonbench.synthesis.gestures import CONTROL_RATE_HZ, Gestures, Noise, gain, wander
from phonbench.synthesis.inventory import CONSONANTS
from phonbench.synthesis.voice import Voice

RATE_HZ = 16000
STEP = RATE_HZ // CONTROL_RATE_HZ
SUBGLOTTAL_HZ = (600, 1400, 2150)
MURMUR_ZERO_HZ = {"labial": 1000.0, "alveolar": 1800.0, "velar": 3300.0}
FRONT_CAVITY_HZ = {"labial": 7000, "dental": 6800, "alveolar": 4400, "palatal": 2900}


@compiled
def _section(samples: Floats, frequency_hz: Floats, bandwidth_hz: Floats, zero: bool) -> Floats:
    """A two-pole resonator or its inverse, with unit gain at 0 Hz. Its settings are spread evenly over the samples."""
    result, step = np.empty(len(samples)), len(samples) // len(frequency_hz)
    last = before_last = 0.0
    for index in range(len(frequency_hz)):
        radius = np.exp(-np.pi * bandwidth_hz[index] / RATE_HZ)
        b, c = 2 * radius * np.cos(2 * np.pi * frequency_hz[index] / RATE_HZ), -radius * radius
        for n in range(index * step, (index + 1) * step):
            if zero:
                result[n] = (samples[n] - b * last - c * before_last) / (1 - b - c)
            else:
                result[n] = (1 - b - c) * samples[n] + b * last + c * before_last
            last, before_last = samples[n] if zero else result[n], last
    return result


def resonate(samples: Floats, frequency_hz: Floats | float, bandwidth_hz: Floats | float, zero: bool = False) -> Floats:
    settings = np.broadcast_arrays(np.atleast_1d(frequency_hz), bandwidth_hz)
    return _section(samples, np.array(settings[0], float), np.array(settings[1], float), zero)


def _pole_and_zero(samples: Floats, pole_hz: Floats | float, zero_hz: Floats | float, bandwidth_hz: float) -> Floats:
    return resonate(resonate(samples, zero_hz, bandwidth_hz, zero=True), pole_hz, bandwidth_hz)


def unit_rms(samples: Floats, weights: Floats | None = None) -> Floats:
    weights = np.ones(len(samples)) if weights is None else weights + 1e-9
    return np.asarray(samples / np.sqrt(np.average(samples**2, weights=weights) + 1e-30))


class Tract:
    """One speaker's resonators, moving as the gestures say."""

    def __init__(self, formants_hz: Floats, gestures: Gestures, voice: Voice, rng: np.random.Generator) -> None:
        self.formants_hz, self.gestures, self.voice, self.rng = formants_hz, gestures, voice, rng
        self.length_ms = len(formants_hz)
        bandwidths_hz = voice.bandwidth_scale * (np.array([42, 35, 35, 60]) + formants_hz * [0.025, 0.03, 0.05, 0.045])
        for formant, log_sd in enumerate((0.25, 0.3, 0.4, 0.35)):
            bandwidths_hz[:, formant] *= self.varied(1, log_sd) * self.drift(log_sd, 130)
        self.bandwidths_hz = bandwidths_hz + gestures.spread[:, None] * [self.varied(200, 0.4), 70, 50, 30]

    def varied(self, typical: float, log_sd: float) -> float:
        return typical * float(np.exp(log_sd * self.voice.variability * self.rng.standard_normal()))

    def drift(self, log_sd: float, period_ms: float) -> Floats:
        return np.asarray(np.exp(log_sd * self.voice.variability * wander(self.length_ms, period_ms, self.rng)))

    def above_f4(self, samples: Floats) -> Floats:
        """Poles as dense as a uniform tube's fill the band, which keeps the lower formants' levels natural."""
        spacing_hz = 1000 * self.voice.tract_scale
        count = max(round(RATE_HZ / 2 / spacing_hz) - 4, 1)
        gap_hz = (RATE_HZ / 2 - self.formants_hz[:, 3]) / (count + 0.5)
        for number in range(count, 0, -1):
            pole_hz = self.formants_hz[:, 3] + gap_hz * (number + 0.6 * np.tanh(np.log(self.drift(0.3, 200))))
            samples = resonate(samples, pole_hz, self.varied(220 + 110 * number, 0.4))
        return samples

    def mouth(self, source: Floats, opening: Floats) -> Floats:
        gestures, voice = self.gestures, self.voice
        coupling = np.minimum(voice.tracheal_coupling + gestures.spread * self.varied(0.7, 0.4), 1.3)
        for pole_hz in SUBGLOTTAL_HZ:
            pole = self.varied(pole_hz * voice.tract_scale**0.8, 0.06)
            source = _pole_and_zero(source, pole, pole * (1 - coupling * self.varied(0.06, 0.5)), self.varied(150, 0.3))
        # An open velum adds a pole, and a zero that moves away from it.
        nasality = np.minimum(voice.nasality + gestures.velum, 1)
        for pole_hz, shift in ((260, 0.3), (1000, 0.14), (2100, 0.05)):
            pole = self.varied(pole_hz * voice.tract_scale**0.6, 0.12)
            sign = -1 if pole_hz > 500 and self.rng.random() < 0.4 else 1
            zero_hz = pole * (1 + sign * nasality * min(self.varied(shift, 0.5), 0.5))
            source = _pole_and_zero(source, pole, zero_hz, self.varied(70 + 0.07 * pole, 0.3))
        # Side cavities, such as the piriform sinuses, leave a dip among the higher formants.
        dip_hz = min(self.varied(4300 * voice.tract_scale, 0.17), 7500) * self.drift(0.03, 150)
        source = resonate(resonate(source, dip_hz, self.varied(400, 0.5), zero=True), dip_hz, self.varied(900, 0.4))
        source = self.above_f4(source)
        for formant in (3, 2, 1):
            source = resonate(source, self.formants_hz[:, formant], self.bandwidths_hz[:, formant])
        # The open glottis damps F1 within each cycle, so F1 is set four times a millisecond.
        losses_hz = np.repeat(self.bandwidths_hz[:, 0] + self.varied(60, 0.5) * nasality, 4)
        damping_hz = self.varied(45, 0.8) * opening[:: STEP // 4]
        return resonate(source, np.repeat(self.formants_hz[:, 0], 4), losses_hz + damping_hz)

    def nose(self, source: Floats) -> Floats:
        """A murmur: the shut mouth is a side branch, whose length sets a zero."""
        scale = self.voice.tract_scale
        nasals = [
            (CONTROL_RATE_HZ * edge_s, MURMUR_ZERO_HZ[consonant.place])
            for segment in self.gestures.segments
            if (consonant := CONSONANTS.get(segment.label)) and consonant.manner == "nasal"
            for edge_s in (segment.start_s, segment.end_s)
        ]
        if not nasals:
            return np.zeros_like(source)
        zero_hz = np.interp(np.arange(self.length_ms), *np.transpose(nasals)) * self.varied(scale, 0.15)
        nasal_pole_hz = self.varied(1000 * scale**0.7, 0.15)
        paired = _pole_and_zero(source, nasal_pole_hz, np.minimum(zero_hz, 5000), self.varied(220, 0.4))
        source = self.above_f4(paired * np.repeat(np.maximum(zero_hz / nasal_pole_hz / 1.3, 1), STEP) ** 0.7)
        for pole_hz in (2000, 3000):
            pole = self.varied(pole_hz * scale, 0.15)
            source = _pole_and_zero(source, pole, self.varied(pole, 0.1), self.varied(250, 0.4))
        for formant in (3, 2, 1):
            bandwidth_hz = self.bandwidths_hz[:, formant] * self.varied(2.2, 0.5)
            source = resonate(source, self.formants_hz[:, formant], bandwidth_hz)
        source = resonate(source, self.varied(270 * scale**0.6, 0.08), self.varied(90, 0.3))
        return resonate(source, self.varied(620 * scale, 0.25), self.varied(700, 0.3), zero=True)

    def walls(self, source: Floats) -> Floats:
        """The voice bar of a closure."""
        muffled = resonate(source, self.varied(500, 0.6), 1200)
        return resonate(muffled, self.varied(210 * self.voice.tract_scale**0.6, 0.1), self.varied(130, 0.3))

    def constriction(self, noise: Noise) -> Floats:
        """Frication or a burst, from the noise's start to its end."""
        length, scale = (noise.end_ms - noise.start_ms) * STEP, self.voice.tract_scale
        now = np.minimum(np.arange(noise.start_ms, noise.end_ms), self.length_ms - 1)
        formants_hz, phase = self.formants_hz[now], np.arange(length) / length
        source = self.rng.standard_normal(length)
        if noise.burst:
            source *= np.exp(-self.varied(2.2, 0.4) * phase) * np.minimum(4 * (1 - phase), 1)
            source *= np.minimum(np.arange(length) / self.varied(8, 1.0), 1)
            source[0] += self.rng.choice([-1, 1]) * self.varied(5, 0.7)
            if noise.place == "velar" and self.rng.random() < 0.4 * self.voice.variability:
                source[self.rng.integers(length // 8, length // 2)] += self.varied(6, 0.5)  # velars often burst twice
        else:
            source *= np.minimum(np.minimum(phase / min(self.varied(0.22, 0.9), 0.6), (1 - phase) / 0.15), 1)
        if noise.place == "velar":
            front_hz = formants_hz[:, 1 if formants_hz[0, 1] < 1950 * scale else 2]
            shaped = resonate(np.diff(source, prepend=0), front_hz, self.varied(190, 0.4))
            upper = resonate(np.diff(source, prepend=0), np.minimum(front_hz * 2.9, 7000), self.varied(600, 0.4))
            shaped = unit_rms(shaped) + self.varied(0.3, 0.6) * unit_rms(upper)
        elif noise.place == "labial" and noise.burst:
            shaped = unit_rms(resonate(source, self.varied(700, 0.4), 2000)) + self.varied(0.3, 0.6) * source
        else:
            front = min(self.varied(FRONT_CAVITY_HZ[noise.place] * scale, 0.14), 7600)
            width_hz = self.varied(3500 if noise.place in ("labial", "dental") else 0.14 * front, 0.4)
            upper = resonate(np.diff(source, prepend=0), min(self.varied(1.45 * front, 0.12), 7800), 2 * width_hz)
            steepness = 2 if noise.place == "alveolar" and not noise.burst else 1
            shaped = unit_rms(resonate(np.diff(source, steepness, prepend=[0] * steepness), front, width_hz))
            shaped += self.varied(0.45, 0.6) * unit_rms(upper)
        shaped = unit_rms(shaped)
        for formant in range(4):  # the back cavity shows through
            leak = resonate(np.diff(source, prepend=0), formants_hz[:, formant], 1.5 * self.bandwidths_hz[now, formant])
            weak = noise.burst or noise.place in ("labial", "dental")
            shaped += (-1) ** formant * self.varied(0.25 if weak else 0.05, 0.7) * unit_rms(leak)
        return np.asarray(gain(noise.level_db) * unit_rms(shaped))

"""What rooms, microphones and telephone lines do to speech. None of it moves an event in time."""

import numpy as np
from scipy import fft, signal

from phonbench.records import Floats
from phonbench.synthesis.gestures import gain
from phonbench.synthesis.tract import RATE_HZ, resonate, unit_rms


def reverberant(samples: Floats, decay_s: float, direct_db: float, rng: np.random.Generator) -> Floats:
    """Add a diffuse tail that falls 60 dB in `decay_s`, with `direct_db` less energy than the direct sound."""
    times_s = np.arange(int(decay_s * RATE_HZ)) / RATE_HZ
    response = rng.standard_normal(len(times_s)) * gain(-60) ** (times_s / decay_s) * (times_s > 0.003)
    response *= gain(-direct_db) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(signal.fftconvolve(samples, response)[: len(samples)])


def noisy(samples: Floats, snr_db: float, slope_db_octave: float, rng: np.random.Generator) -> Floats:
    size = fft.next_fast_len(len(samples), real=True)
    octaves = np.log2(np.maximum(fft.rfftfreq(size, 1 / RATE_HZ), 50) / 1000)
    noise = fft.irfft(fft.rfft(rng.standard_normal(size)) * 10 ** (slope_db_octave * octaves / 20), size)
    return np.asarray(samples + unit_rms(noise[: len(samples)]) * samples.std() * gain(-snr_db))


def _coloured(samples: Floats, rng: np.random.Generator) -> Floats:
    size = fft.next_fast_len(len(samples) + 512, real=True)
    frequencies_hz = fft.rfftfreq(size, 1 / RATE_HZ)
    octaves = np.log2(np.maximum(frequencies_hz, 100) / 1000)
    knots_hz = np.array([0, 200, 500, 1000, 1700, 2500, 3400, 4400, 5500, 6800, 8000])
    spread_db = rng.uniform(0.3, 1) * np.array([3, 3, 2.5, 2.5, 3, 3.5, 4, 6, 8, 8, 8])
    level_db = np.interp(frequencies_hz, knots_hz * rng.uniform(0.85, 1.15), spread_db * rng.standard_normal(11))
    level_db += rng.normal(0, 1.8) * octaves - rng.uniform(0, 14) * np.clip((frequencies_hz - 3800) / 2000, 0, 1)
    # A microphone close to the mouth lifts the bass, and one that cancels noise cuts it.
    level_db += rng.triangular(-20, 2, 9) / (1 + (frequencies_hz / rng.uniform(250, 700)) ** 3)
    return np.asarray(fft.irfft(fft.rfft(samples, size) * 10 ** (level_db / 20), size)[: len(samples)])


def _with_clicks(samples: Floats, rng: np.random.Generator) -> Floats:
    """Lips, tongue and saliva."""
    samples = samples.copy()
    for start in rng.integers(len(samples) - 200, size=rng.poisson(1.5)):
        click = resonate(np.eye(1, 200)[0], np.exp(rng.uniform(np.log(300), np.log(6000))), rng.uniform(300, 2000))
        samples[start : start + 200] += click / np.abs(click).max() * 0.5 * gain(rng.uniform(-50, -24))
    return samples


def _band_limited(samples: Floats, top_hz: float) -> Floats:
    return np.asarray(signal.fftconvolve(samples, signal.firwin(161, top_hz, window=("kaiser", 9), fs=RATE_HZ), "same"))


def recorded(samples: Floats, rng: np.random.Generator, *, harshness: float = 1.0) -> Floats:
    """The speech as some random set-up would have recorded it. Less `harshness` makes the bad ones rarer."""
    samples = _coloured(_with_clicks(samples, rng), rng)
    if rng.random() < 0.5:  # a desk or a wall close by
        delay = rng.integers(8, 120)
        samples[delay:] += rng.uniform(-0.3, 0.3) * samples[:-delay]
    if rng.random() < 0.4 * harshness:
        samples = reverberant(samples, rng.uniform(0.1, 0.7), rng.triangular(-2, 20, 28), rng)
    snr_db = rng.uniform(3, 28) if rng.random() < 0.3 * harshness else rng.uniform(28, 65)
    samples = noisy(samples, snr_db, rng.uniform(-7, 1), rng)
    if rng.random() < 0.15:
        hum = np.sin(2 * np.pi * rng.choice([50, 60, 100, 120]) * np.arange(len(samples)) / RATE_HZ)
        samples += hum * samples.std() * gain(rng.uniform(-45, -20))
    telephone = rng.random() < 0.07 * harshness
    low_hz = rng.uniform(200, 350) if telephone else np.exp(rng.uniform(np.log(15), np.log(160)))
    high_pass = signal.butter(4 if telephone else rng.integers(1, 4), low_hz, "high", fs=RATE_HZ, output="sos")
    samples = signal.sosfilt(high_pass, samples)
    if rng.random() < 0.04 * harshness:
        limit = np.abs(samples).max() * rng.uniform(0.3, 0.9)
        samples = samples.clip(-limit, limit)
    if telephone or rng.random() < 0.25:
        top_hz = rng.uniform(3100, 3900) if telephone else rng.choice([3850, 4800, 5300, 7000, 7400, 7600, 7600])
        samples = _band_limited(samples, top_hz)
        if rng.random() < 0.5:
            samples = noisy(samples, rng.uniform(40, 70), 0, rng)
    if rng.random() < 0.1:  # a file cut from a longer one, or padded with digital silence
        samples[: rng.integers(1, RATE_HZ // 12)] = samples[-rng.integers(1, RATE_HZ // 12) :] = 0
    return np.asarray(rng.choice([-0.5, 0.5]) * samples / np.abs(samples).max(), np.float32)


def not_speech(rng: np.random.Generator) -> Floats:
    """A second or so of noise, a tone or a sweep, which may start and stop."""
    length = int(rng.uniform(0.6, 1.6) * RATE_HZ)
    if rng.random() < 0.6:
        samples = noisy(rng.standard_normal(length), -60, rng.uniform(-9, 3), rng)
        if rng.random() < 0.6:  # a narrow band of noise is nearly periodic
            centre_hz, width_hz = np.exp(rng.uniform(np.log([30, 60]), np.log([2000, 800])))
            samples = noisy(
                resonate(resonate(samples, centre_hz, width_hz), centre_hz, 2 * width_hz), rng.uniform(30, 90), 0, rng
            )
    else:
        sweep = np.geomspace(1, rng.choice([1, 1, rng.uniform(0.5, 2)]), length)
        frequency_hz = np.exp(rng.uniform(np.log(50), np.log(3500))) * sweep
        samples = noisy(np.sin(2 * np.pi * np.cumsum(frequency_hz) / RATE_HZ), rng.uniform(30, 110), 0, rng)
    if rng.random() < 0.5:
        samples[: rng.integers(1, length // 3)] = samples[-rng.integers(1, length // 3) :] = 0
    return np.asarray(0.5 * samples / np.abs(samples).max(), np.float32)
